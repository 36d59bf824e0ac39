"""The scratch folder that jobs run in, and the stand-ins and small programs that they share."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from adapters import devinfo_output

BENCH_DIR = Path(__file__).resolve().parent


class BenchError(Exception):
    """A job did not do the work that it was to be timed on."""


def exit_with(main: Callable[[], int], name: str) -> None:
    """Exits with main's status, or with 2 and one line if nothing could be measured."""
    try:
        sys.exit(main())
    except (BenchError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        sys.exit(2)


class Workspace:
    def __init__(self, root: Path, prefix: Path) -> None:
        self.root = root
        self.prefix = prefix
        self.program = str(prefix / "bin/ib-detect")
        # The user's own settings would change what is searched, and so what is timed.
        self.env = {"PATH": os.environ["PATH"], "HOME": str(root), "TMPDIR": str(root),
                    "CCACHE_DISABLE": "1"}

    def write(self, name: str, text: str = "") -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def output(self, *command: str | Path) -> str:
        result = subprocess.run(command, env=self.env, capture_output=True, text=True)
        if result.returncode != 0:
            raise BenchError(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
        return result.stdout

    def devinfo(self, name: str, output: str, first: str = "") -> str:
        """A stand-in for ibv_devinfo. It is quicker than the real one, which counts against us."""
        self.write(f"{name}.txt", output)
        tool = self.write(name, f'#!/bin/sh\n{first}\nexec cat "$0.txt"\n')
        tool.chmod(0o755)
        return str(tool)

    @cached_property
    def eight_adapters(self) -> str:
        return self.devinfo("eight-adapters", devinfo_output(8))

    @cached_property
    def peak_reporter(self) -> str:
        library = self.root / "peak.so"
        self.output("cc", "-shared", "-fPIC", BENCH_DIR / "peak.c", "-o", library)
        return str(library)
