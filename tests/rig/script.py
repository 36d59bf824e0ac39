"""What the rig's benchmarks and its recorder share."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from cache import Unavailable


def parser(description: str) -> argparse.ArgumentParser:
    command_line = argparse.ArgumentParser(description=description)
    command_line.add_argument("prefix", type=Path, help="where ib-detect is installed")
    command_line.add_argument("cache", type=Path, help="a folder that keeps the downloads")
    return command_line


def timed(command: str) -> str:
    """A script that prints the seconds that `command` took, which must succeed. The guest's shell
    does the timing, which leaves the rig's own overhead out."""
    return f"bash -ec 'TIMEFORMAT=%R; time {command} >/tmp/output 2>&1' 2>&1 || ! cat /tmp/output"


def main(work: Callable[[], None]) -> None:
    try:
        work()
    except Unavailable as reason:
        sys.exit(str(reason))
