"""The commands that probe this machine, and the library call."""

import sys
from collections.abc import Iterator

from adapters import devinfo_output
from measure import Job, Row, Trial
from workspace import BENCH_DIR, Workspace

CLI_GOAL = 1.25
ENABLED = "InfiniBand enabled"
PYTHON_CHECK = """import subprocess, sys
listing = subprocess.run(["ibv_devinfo", "--list"], capture_output=True, text=True)
sys.exit(listing.returncode != 0 or listing.stdout.startswith("0 HCAs"))
"""


def link_job(name: str = "one compile-and-link", **env: str) -> Job:
    return Job(name, ["cc", "-O0", BENCH_DIR / "verbs.c", "-libverbs", "-o", "verbs"], env)


def tool_job(tool: str) -> Job:
    return Job("`ibv_devinfo -v`", [tool, "-v"], statuses=(0, 1, 255))


def command_job(space: Workspace, arguments: str, prints: str, tool: str = "",
                machine: str = "8 adapters") -> Job:
    """GPU toolkits are hidden from `flags`, because the group "backends" times their trials."""
    env = {"IBDETECT_DEVINFO": tool or space.eight_adapters, "CUDA_HOME": "/nowhere",
           "ROCM_PATH": "/nowhere"}
    return Job(f"`{arguments}`, {machine}", [space.program, *arguments.split()], env, prints=prints)


def everyday(space: Workspace) -> Iterator[Trial]:
    link = link_job()
    baselines = [link, tool_job(space.eight_adapters)]
    rows = [Row(command_job(space, arguments, prints), baselines, CLI_GOAL)
            for arguments, prints in [("check", ENABLED), ("check --format json", '"mlx5_7"'),
                                      ("check --quiet", "^$"), ("env", "ENABLED='1'"),
                                      ("flags gloo", "USE_IBVERBS=ON")]]
    rows.append(Row(command_job(space, "flags pytorch", "IBVERBS=1"), baselines))

    has_device = '"device": "pass"' in space.output("sh", "-c", '"$0" --format json; :',
                                                    space.program)
    machine = "this machine" if has_device else "no device"
    status = (0 if has_device else 1,)
    rows.append(Row(Job(f"`check`, {machine}", [space.program], statuses=status),
                    [link, tool_job("ibv_devinfo")], CLI_GOAL))
    script = Job("Python running `ibv_devinfo --list`",
                 [sys.executable, space.write("check.py", PYTHON_CHECK)], statuses=(0, 1),
                 prints="^$")
    rows.append(Row(Job(f"`check --quiet`, {machine}", [space.program, "--quiet"], statuses=status),
                    [script], None if has_device else 1 / 8))
    yield Trial(rows, runs=31)


def large(space: Workspace) -> Iterator[Trial]:
    link = link_job()
    many = space.devinfo("many", devinfo_output(64, gids=256))
    slow = space.devinfo("slow", devinfo_output(8), first="sleep 0.2")
    rows = [Row(command_job(space, arguments, prints, tool, machine), [link, tool_job(tool)],
                CLI_GOAL)
            for arguments, prints, tool, machine in [
                ("check", ENABLED, many, "64 adapters of 256 GIDs"),
                ("check --format json", '"mlx5_63"', many, "64 adapters of 256 GIDs"),
                ("check", ENABLED, slow, "a tool that takes 0.2 s")]]

    folders = ":".join(str(space.write(f"p/{number}/file").parent) for number in range(1000))
    env = {"PATH": f"{folders}:{space.env['PATH']}", "LIBRARY_PATH": folders}
    long_paths = command_job(space, "check", ENABLED,
                             machine="1,000 folders on `PATH` and `LIBRARY_PATH`")
    long_paths.env |= env
    rows.append(Row(long_paths, [link_job("one compile-and-link there", **env)], CLI_GOAL))
    yield Trial(rows, runs=15)


def library(space: Workspace) -> Iterator[Trial]:
    program = space.root / "ib-detect-call"
    space.output("c++", "-std=c++17", "-O2", BENCH_DIR / "call.cpp", f"-I{space.prefix}/include",
                 *space.prefix.glob("lib*/**/libibdetect.a"), "-pthread", "-o", program)
    call = Job("`ibdetect::detect()`, 8 adapters", [program],
               {"IBDETECT_DEVINFO": space.eight_adapters})
    yield Trial([Row(call, [link_job(), tool_job(space.eight_adapters)], CLI_GOAL)], runs=31)
