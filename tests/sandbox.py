"""A scratch folder in which a test lays out packages and tools, and runs the installed product."""

import json
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any, NoReturn

import pytest

SOURCE_DIR = Path(__file__).resolve().parent.parent
MACHINES = SOURCE_DIR / "tests" / "machines"
# Empty unless the product was built with sanitizers, which whatever links to it needs too.
SANITIZER_FLAGS = os.environ.get("IBDETECT_TEST_SANITIZER_FLAGS", "")
SANITIZED = bool(SANITIZER_FLAGS)
MULTIARCH = f"{platform.machine()}-linux-gnu"
SYSTEM_LIBRARY = next(library for folder in (f"lib/{MULTIARCH}", "lib64", "lib")
                      if (library := Path("/usr", folder, "libibverbs.so")).exists())
CUDA = Path("/usr/local/cuda")
# Of the caller's PATH, only the folders with the default compilers and CMake are kept.
_TOOL_DIRS = {os.path.dirname(shutil.which(tool) or "/usr/bin/") for tool in ("cc", "c++", "cmake")}
TOOLS_PATH = ":".join(dict.fromkeys(
    [*(folder for folder in os.get_exec_path() if folder.rstrip("/") in _TOOL_DIRS),
     "/usr/bin", "/bin"]))

ONE_DEVICE = """hca_id:\tmlx5_0
\ttransport:\t\t\tInfiniBand (0)
\tfw_ver:\t\t\t\t28.39.1002
\tnode_guid:\t\t\t0c42:a103:0017:5b6e
\tphys_port_cnt:\t\t\t1
\t\tport:\t1
\t\t\tstate:\t\t\tPORT_ACTIVE (4)
\t\t\tactive_mtu:\t\t4096 (5)
\t\t\tlink_layer:\t\tInfiniBand
\t\t\tgid_tbl_len:\t\t8
\t\t\tactive_width:\t\t4X (2)
\t\t\tactive_speed:\t\t50.0 Gbps (64)
\t\t\tGID[  0]:\t\tfe80:0000:0000:0000:0c42:a103:0017:5b6e
"""
EMPTY_LIBRARY = "!<arch>\n"

Result = subprocess.CompletedProcess[str]


def unavailable(reason: str) -> NoReturn:
    """CI has everything that the tests need, so there a gap is a failure."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def codes(report: Any) -> list[str]:
    return [finding["code"] for finding in report["findings"]]


class Sandbox:
    """Programs run in `root` with `env` alone, so the developer's own settings cannot leak in."""

    def __init__(self, root: Path, prefix: Path) -> None:
        self.root = root
        self.prefix = prefix
        self.program = prefix / "bin" / "ib-detect"
        (root / "tmp").mkdir()
        self.env = {"PATH": f"{prefix}/bin:{TOOLS_PATH}", "HOME": str(root),
                    "TMPDIR": str(root / "tmp"), "IBDETECT_MIN_MEMLOCK": "0"}

    def write(self, name: str | Path, text: str = "") -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def script(self, name: str | Path, body: str) -> Path:
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def devinfo(self, output: str = ONE_DEVICE, then: str = "", name: str | Path = "") -> Path:
        """A stand-in ibv_devinfo. Unless it is given a name, every later run uses it."""
        tool = self.script(name or "ibv_devinfo", f'cat "$0.out"\n{then}')
        self.write(f"{tool}.out", output)
        if not name:
            self.env["IBDETECT_DEVINFO"] = str(tool)
        return tool

    def no_device(self, name: str | Path = "") -> Path:
        return self.devinfo("", "echo 'No IB devices found' >&2; exit 255", name)

    def verbs(self, name: str, lib: str = "lib", headers: bool = True) -> Path:
        """A prefix with a copy of the system's real libibverbs."""
        folder = self.root / name / lib
        folder.mkdir(parents=True)
        real = SYSTEM_LIBRARY.resolve()
        shutil.copy(real, folder)
        (folder / "libibverbs.so.1").symlink_to(real.name)
        (folder / "libibverbs.so").symlink_to("libibverbs.so.1")
        if headers:
            shutil.copytree("/usr/include/infiniband", self.root / name / "include/infiniband")
        return self.root / name

    def with_new_driver(self, snapshot: Path) -> Path:
        """A copy of the snapshot whose NVIDIA driver runs any CUDA."""
        return self.write(snapshot.name,
                          re.sub(r", \d{3}\.[\d.]+, ", ", 999.1, ", snapshot.read_text()))

    def shared_library(self, path: Path, source: str, *flags: object) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.check("cc", "-shared", "-fPIC", "-w", self.write("library.c", source), "-o", path,
                   *flags)
        return path

    def call(self, *command: object, **env: object) -> Result:
        return subprocess.run([str(word) for word in command], cwd=self.root, capture_output=True,
                              env=self.env | {name: str(value) for name, value in env.items()},
                              encoding="utf-8", errors="surrogateescape", timeout=900,
                              stdin=subprocess.DEVNULL)

    def check(self, *command: object, **env: object) -> str:
        result = self.call(*command, **env)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def run(self, *arguments: object, **env: object) -> Result:
        return self.call(self.program, *arguments, **env)

    def report(self, *arguments: object, **env: object) -> Any:
        """The JSON report, after checking that the exit status agrees with it."""
        result = self.run("--format", "json", *arguments, **env)
        assert result.stdout, result.stderr
        report = json.loads(result.stdout)
        assert result.returncode == {"pass": 0, "fail": 1, "unknown": 3}[report["outcome"]]
        return report
