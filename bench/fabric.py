"""Counts the rounds and the file operations of the `fabric` check as a job grows.

Every rank is a process on this machine, with stand-ins for ibv_devinfo and the traffic program.
A file operation is a call into the C library that names a path in the shared folder. The
time is mostly that of starting so many processes here, and says little about a cluster.
"""

import argparse
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from table import line_of
from workspace import BENCH_DIR, BenchError, Workspace, exit_with

STAND_INS = BENCH_DIR.parent / "tests" / "launch"
# Linear growth keeps the operations for each rank level. Polling makes them vary somewhat.
MOST_GROWTH = 1.5


@dataclass
class Cost:
    rounds: int
    operations: int
    seconds: float


def launch(space: Workspace, ranks: int, per_node: int) -> Cost:
    work = Path(tempfile.mkdtemp(dir=space.root))
    peers = work / "peers"
    peers.mkdir()
    env = space.env | {
        "IBDETECT_DEVINFO": str(STAND_INS / "devinfo.sh"), "IBDETECT_MIN_MEMLOCK": "64K",
        "IBDETECT_TIMEOUT": "120", "SLURM_JOB_ID": "1", "SLURM_STEP_ID": "0",
        "SLURM_STEP_NUM_TASKS": str(ranks), "LD_PRELOAD": str(space.root / "counter.so"),
        "BENCH_FOLDER": str(peers), "BENCH_COUNTS": str(work / "counts")}
    # ib-detect runs the traffic program that lies beside it.
    program = shutil.copy(space.program, work)
    (work / "ib-detect-traffic").symlink_to(STAND_INS / "traffic.sh")
    start = time.perf_counter()
    processes = []
    for rank in range(ranks):
        node = f"node{rank // per_node}"
        with (work / f"report{rank}").open("w") as report:
            processes.append(subprocess.Popen(
                [program, "check", "--mode", "off", "--peers", str(peers)], stdout=report,
                stderr=subprocess.STDOUT,
                env=env | {"SLURM_PROCID": str(rank), "SLURMD_NODENAME": node, "NODE": node}))
    statuses = {process.wait() for process in processes}
    seconds = time.perf_counter() - start

    summary = " ".join((work / "report0").read_text().split())
    rounds = re.search(r"in (\d+) rounds", summary)
    if statuses != {0} or not rounds or any(peers.iterdir()):
        raise BenchError(f"{ranks} ranks ended with {statuses}, or left files: {summary}")
    counts = [int(count) for count in (work / "counts").read_text().split()]
    if len(counts) != ranks:
        raise BenchError(f"only {len(counts)} of {ranks} ranks were counted")
    return Cost(int(rounds[1]), sum(counts), seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prefix", type=Path, help="where a Release build is installed")
    parser.add_argument("ranks", type=int, nargs="*", default=[64, 256, 1024])
    arguments = parser.parse_args()
    print(line_of("Ranks", "Nodes", "Rounds", "File operations", "For each rank", "Time", "Met"))
    print("|--:|--:|--:|--:|--:|--:|---|", flush=True)
    missed = False
    with tempfile.TemporaryDirectory(prefix="ib-detect-bench.") as folder:
        space = Workspace(Path(folder), arguments.prefix.resolve())
        space.output("cc", "-shared", "-fPIC", BENCH_DIR / "file_operations.c", "-o",
                     space.root / "counter.so")
        for per_node in (1, 8):
            goal = None
            for ranks in arguments.ranks:
                cost = launch(space, ranks, per_node)
                each = cost.operations / ranks
                goal = goal or (cost.rounds, MOST_GROWTH * each)
                met = cost.rounds == goal[0] and each <= goal[1]
                missed = missed or not met
                print(line_of(f"{ranks:,}", f"{ranks // per_node:,}", str(cost.rounds),
                              f"{cost.operations:,}", f"{each:.0f}", f"{cost.seconds:.1f} s",
                              "yes" if met else "**no**"), flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    exit_with(main, "bench/fabric.py")
