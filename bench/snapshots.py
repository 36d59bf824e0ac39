"""The commands that write or read snapshots."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from adapters import FIRMWARE, GUID
from commands import CLI_GOAL, ENABLED, command_job, link_job
from measure import Job, Row, Trial
from workspace import Workspace


def routed_snapshot(space: Workspace) -> str:
    """A real snapshot, in which each adapter is on a subnet 10.RAIL.0.0/16 of its own."""
    recorded = space.output(space.program, "snapshot", "--devinfo", space.eight_adapters)
    snapshot = json.loads(recorded)
    texts = snapshot["host"]["text"]
    texts["/proc/net/route"] = [f"eth{rail} 0000{rail:02X}0A 00000000 0001 0 0 0 0000FFFF 0 0 0"
                                for rail in range(8)]
    for path in texts:
        if rail := re.search(r"mlx5_(\d)/ports/1/gid_attrs/ndevs/", path):
            texts[path] = f"eth{rail[1]}"
    return re.sub(r"198\.18\.(\d)\.(\d)", r"10.\1.HOST\2", json.dumps(snapshot, indent=1))


def make_nodes(space: Workspace, count: int) -> Path:
    """Copies of a real snapshot, each with its own name and addresses, and a few with a fault."""
    before, key, rest = routed_snapshot(space).partition('"hostname": "')
    after = rest[rest.index('"'):]
    for number in range(count):
        name = f"node{number:05}"
        text = f"{before}{key}{name}{after}".replace(GUID, f"0200:5e10:{number:04x}")
        for host in (1, 2):
            text = text.replace(f"HOST{host}", f"{number // 100}.{number % 100 * 2 + host}")
        if number % 50 == 1:
            text = text.replace(FIRMWARE, "28.36.1010")
        if number % 97 == 2:
            text = text.replace("PORT_ACTIVE (4)", "PORT_DOWN (1)", 1)
        if number % 211 == 3:
            text = text.replace("4X (2)", "1X (1)", 1)
        space.write(f"nodes-{count}/{name}.json", text)
    return Path(f"nodes-{count}")


def one_machine(space: Workspace) -> Iterator[Trial]:
    nodes = make_nodes(space, 100)
    node = nodes / "node00000.json"
    link = link_job()
    live = command_job(space, "check", ENABLED)
    live.name = "a live `check`"

    def reading(name: str, *arguments: str | Path) -> Job:
        return Job(name, [space.program, *arguments], prints=ENABLED)

    homes = ":".join(f"/home/person{number}/bin" for number in range(300))
    crowded = Job("`snapshot`", [space.program, "snapshot"], {"PATH": f"/usr/bin:{homes}"})
    redacting = Job("`snapshot --redact`, 300 home folders", [*crowded.argv, "--redact"],
                    crowded.env, prints="/home/x300x")

    yield Trial([
        Row(command_job(space, "snapshot", "mlx5_7"), [link]),
        Row(command_job(space, "snapshot --redact", "mlx5_7"), [link]),
        Row(redacting, [crowded]),
        Row(reading("`--replay`, 8 adapters", "--replay", node), [live], 0.1),
        Row(reading("`--target`, 1 node", "--target", node), [link], CLI_GOAL),
        Row(reading("`--target`, 100 nodes", "--target", nodes), [link]),
    ], runs=21)


def clusters(space: Workspace) -> Iterator[Trial]:
    folders = {count: make_nodes(space, count) for count in (2, 1000, 10000)}
    compare = {count: Job(f"`compare`, {count:,} nodes", [space.program, "compare", folder],
                          statuses=(1,), prints="28.36.1010")
               for count, folder in folders.items()}

    def jq(count: int) -> Job:
        return Job("`jq empty`", ["jq", "empty", *sorted(folders[count].iterdir())])

    yield Trial([Row(compare[2], [jq(2)]),
                 Row(compare[1000], [jq(1000)], 1, most_megabytes=200)], runs=7)
    # Linear is 10; the rest allows for noise.
    yield Trial([Row(compare[10000], [compare[1000]], 11, most_megabytes=200)], runs=3)
    for folder in folders.values():
        shutil.rmtree(folder)
