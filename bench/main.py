"""Times every command, the library call and every CMake route, each beside its baseline.

A row's jobs take turns, so a change in the machine's speed falls on both sides. Times are medians
of the wall clock. CPU time counts child processes and threads; peak memory is that of our own
process alone. Every run's exit status and output are checked. It needs CMake, autoconf, C and C++
compilers, pkg-config, libibverbs with ibv_devinfo, jq, and 1 GB in TMPDIR. One baseline needs nvcc.
"""

import argparse
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import cmake_routes
import commands
import jobs
import names
import snapshots
import table
from measure import Trial, measure
from workspace import Workspace, exit_with

GROUPS: dict[str, Callable[[Workspace], Iterator[Trial]]] = {
    "commands": commands.everyday,
    "large": commands.large,
    "library": commands.library,
    "jobs": jobs.starting,
    "snapshots": snapshots.one_machine,
    "compare": snapshots.clusters,
    "package": cmake_routes.package,
    "names": names.in_cmake,
    "autoconf": names.in_autoconf,
    "python": cmake_routes.python_module,
    "backends": cmake_routes.backends,
    "hip": cmake_routes.hip,
    "subdirectory": cmake_routes.subdirectory,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prefix", type=Path, help="where a Release build is installed")
    parser.add_argument("groups", nargs="*", metavar="group",
                        help=f"any of {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--runs", type=int, help="runs of each job (default: 3 to 31, by its cost)")
    parser.add_argument("--strict", action="store_true", help="exit with 1 if a goal is missed")
    arguments = parser.parse_intermixed_args()
    for group in arguments.groups:
        if group not in GROUPS:
            parser.error(f"'{group}' is not one of {', '.join(GROUPS)}")
    if arguments.runs is not None and arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if not (arguments.prefix / "bin/ib-detect").is_file():
        parser.error(f"{arguments.prefix} has no bin/ib-detect")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    prefix = arguments.prefix.resolve()
    missed = False
    with tempfile.TemporaryDirectory(prefix="ib-detect-bench.") as folder:
        os.chdir(folder)
        space = Workspace(Path(folder), prefix)
        print(table.heading(), flush=True)
        for group in arguments.groups or GROUPS:
            for trial in GROUPS[group](space):
                timings = measure(space, trial, arguments.runs or trial.runs)
                for row in trial.rows:
                    line, met = table.format_row(row, timings)
                    missed = missed or not met
                    print(line, flush=True)
    return 1 if missed and arguments.strict else 0


if __name__ == "__main__":
    exit_with(main, "bench/run")
