"""`snapshot --redact` with real compilers, and on the recorded machines."""

import json
import re

import pytest

from sandbox import MACHINES, codes

EVERYTHING = ["--with", "traffic,gloo,cuda,rocm,ipu,gpudirect,pytorch,rdmacm,mlx5,efa"]


def redacted(box, *arguments, **env):
    box.check(box.program, "snapshot", "--redact", "-o", "public.json", *arguments, **env)
    return box.root / "public.json"


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=pytest.mark.thorough)])
@pytest.mark.parametrize("header, enabled", [(None, True), ("#error hush on zeus.corp\n", False)])
def test_a_real_compiler_repeats_no_secret(box, compiler, header, enabled):
    box.devinfo()
    prefix = box.verbs("alice/my run=1/apollo-10.77.88.99")
    if header:
        box.write(prefix / "include/infiniband/verbs.h", header)
    file = redacted(box, "--verbs-root", prefix,
                    CC=f"{compiler} -DTOKEN=ghp_hunter2 -DPIN=48213977 -I/net/zeus.corp/include")
    assert not re.findall(r"hunter|ghp_|48213977|zeus|corp|hush|alice|apollo|77\.88",
                          file.read_text())
    report = box.report("--replay", file)
    assert report["enabled"] == enabled and report["selected"]["device"] == "mlx5_0"


@pytest.mark.parametrize("snapshot", sorted(MACHINES.glob("*.json")), ids=lambda path: path.stem)
def test_a_recorded_machine_keeps_its_report(box, snapshot):
    before = box.report("--replay", snapshot, *EVERYTHING)
    after = box.report("--replay", redacted(box, "--replay", snapshot), *EVERYTHING)
    for device in before["devices"] + after["devices"]:
        for port in device["ports"]:
            del port["address"]
    for key in ("checks", "devices", "selected", "verbs", "gpudirect"):
        assert after[key] == before[key]
    assert codes(after) == codes(before)


def test_each_of_many_home_folders_gets_an_alias_of_its_own(box):
    homes = ":".join(f"/home/person{number}/bin" for number in range(300))
    text = redacted(box, PATH=f"/usr/bin:{homes}").read_text()
    assert len(set(json.loads(text)["host"]["env"]["PATH"].split(":"))) == 301
    assert "person" not in text


def test_a_home_outside_home_loses_both_its_names(box):
    box.devinfo()
    prefix = box.verbs("data/pascal/local")
    home = box.root / "u" / "ada"
    home.parent.mkdir()
    home.symlink_to(box.root / "data/pascal")
    box.check(box.program, "snapshot", "-o", "plain.json", "--verbs-root", prefix, HOME=home,
              CC=f"gcc -I{home}/include -L/scratch/ada")
    file = redacted(box, "--replay", "plain.json")
    assert not re.findall(r"\b(ada|pascal)\b", file.read_text())
    assert box.report("--replay", file)["enabled"]
