"""Times ib-detect against `ibv_devinfo -v` on many Soft-RoCE devices with filled GID tables.

The goal: the time beyond the tool's stays under a quarter of the tool's, and grows linearly.
"extra" is the difference of two timings, and so is noisy. "alone" measures the same work
directly, with a stand-in for the tool that prints its saved output. Times are the best of the runs.
"""

import json

from guest import PATIENT, PREFIX, Guest, boot
from script import main, parser, timed
from states import STAGE_FUNCTIONS

GIDS = 256
TOOL = "ibv_devinfo -v"
OURS = f"{PATIENT} {PREFIX}/bin/ib-detect --mode off --require port"
STAND_IN = "/tmp/saved-devinfo"


def add_device(guest: Guest, number: int) -> None:
    """The addresses come first: the kernel then fills the table in one pass."""
    addresses = "\n".join(f"address add 198.18.{number}.{host}/32 dev d{number}"
                          for host in range(1, GIDS))
    guest.output(f"{STAGE_FUNCTIONS}\nadd_interface {number}\n"
                 f"ip -batch - <<END\n{addresses}\nEND\n"
                 f"attach_rxe {number}\nawait gid_filled {number} {GIDS - 1}")


def measure(guest: Guest, devices: int, runs: int) -> list[float]:
    """Returns the times of the tool, of ib-detect, and of ib-detect with the stand-in."""
    listed = int(guest.output(f"{TOOL} >{STAND_IN}.txt; grep -c 'GID\\[' {STAND_IN}.txt"))
    commands = (TOOL, OURS, f"{OURS} --devinfo {STAND_IN}")
    seen = len(json.loads(guest.output(f"{commands[-1]} --format json"))["devices"])
    if (seen, listed) != (devices, devices * GIDS):
        raise RuntimeError(f"wanted {devices} devices of {GIDS} GIDs; got {seen}, {listed} GIDs")
    rounds = [[float(guest.output(timed(command))) for command in commands] for _ in range(runs)]
    return [min(times) for times in zip(*rounds)]


def report() -> None:
    command_line = parser(__doc__)
    command_line.add_argument("--runs", type=int, default=9, help="runs of each (default 9)")
    arguments = command_line.parse_args()

    with boot(arguments.cache) as guest:
        guest.copy_in(arguments.prefix, PREFIX)
        guest.output(f"printf '#!/bin/sh\\nexec cat {STAND_IN}.txt\\n' >{STAND_IN}; "
                     f"chmod +x {STAND_IN}")
        print(f"{GIDS} GIDs a device; best of {arguments.runs} runs, in seconds")
        print("devices  ibv_devinfo  ib-detect  extra/tool   alone  alone/tool")
        present = 0
        for devices in (8, 16, 32, 64):
            for number in range(present, devices):
                add_device(guest, number)
            present = devices
            tool, ours, alone = measure(guest, devices, arguments.runs)
            print(f"{devices:7}  {tool:11.2f}  {ours:9.2f}  {(ours - tool) / tool:10.3f}  "
                  f"{alone:6.2f}  {alone / tool:10.3f}", flush=True)


if __name__ == "__main__":
    main(report)
