"""Runs the `ib-detect` command that came with this package, and returns what it printed."""

import json
import os
import subprocess
import sys

# Importing `typing` and `pathlib` would slow every call.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["PREFIX", "Error", "detect", "flags"]

PREFIX = os.path.dirname(__file__)
"""The folder that holds the command and the CMake package, for `-DIBDetect_ROOT`."""


class Error(RuntimeError):
    """The command refused its input, or something that was required is missing."""


def detect(*arguments: str) -> "Any":
    """Returns the JSON report, also when its outcome is "fail" or "unknown".

    The arguments are the command's own, as in `detect("--require", "port")`.
    """
    return json.loads(_run(["--format", "json", *arguments], statuses=(0, 1, 3)))


def flags(project: str, *arguments: str) -> list[str]:
    """Returns the lines of `ib-detect flags PROJECT`. Its remarks go to standard error."""
    lines = _run(["flags", project, *arguments], statuses=(0,)).splitlines()
    return [os.fsdecode(line) for line in lines]


def _run(arguments: list[str], statuses: tuple[int, ...]) -> bytes:
    result = subprocess.run([f"{PREFIX}/bin/ib-detect", *arguments], capture_output=True)
    remarks = result.stderr.decode(errors="replace")
    if result.returncode not in statuses:
        raise Error(remarks.strip() or f"ib-detect ended with status {result.returncode}")
    print(remarks, end="", file=sys.stderr)
    return result.stdout
