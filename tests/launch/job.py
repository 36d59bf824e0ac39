"""Starts the ranks of a job on made-up nodes, with stand-ins for their adapters."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sandbox import TOOLS_PATH, Sandbox, codes

HERE = Path(__file__).resolve().parent
UNSHARE = ["unshare", *([] if os.geteuid() == 0 else ["--map-root-user"])]
# Long enough for any loaded machine. A test that passes never waits for it.
PATIENCE = 120
# For the rank whose deadline is under test. Its stand-in for ibv_devinfo must also end within it.
SHORT = 3


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


@dataclass
class Ending:
    status: int
    stdout: str
    stderr: str

    @property
    def report(self) -> Any:
        assert self.stdout, self.stderr
        return json.loads(self.stdout)

    @property
    def summary(self) -> str:
        findings = self.report["findings"]
        return str(next(each["message"] for each in findings if each["check"] == "fabric"))

    def assert_stopped(self, code: str, cause: str, nodes: Sequence[str], status: int = 1) -> None:
        assert self.status == status, self.stdout + self.stderr
        assert code in codes(self.report), self.summary
        assert cause in self.summary
        assert self.report["nodes_at_fault"] == list(nodes)


class Job:
    """Each node has a host name of its own. Its ranks are told their numbers in RANK."""

    def __init__(self, box: Sandbox) -> None:
        self.box = box
        self.peers = box.root / "peers"
        self.peers.mkdir()
        self.starts = box.write("starts")
        self.processes: list[subprocess.Popen[str]] = []
        # ib-detect runs the traffic program that lies beside it.
        program = box.root / "bin" / "ib-detect"
        program.parent.mkdir()
        os.link(box.program, program)
        program.with_name("ib-detect-traffic").symlink_to(HERE / "traffic.sh")
        box.env |= {"PATH": TOOLS_PATH, "IBDETECT_DEVINFO": str(HERE / "devinfo.sh"),
                    "IBDETECT_MIN_MEMLOCK": "64K", "IBDETECT_TIMEOUT": str(PATIENCE),
                    "STARTS": str(self.starts)}
        self.check = [str(program), "check", "--mode", "off", "--peers", str(self.peers),
                      "--format", "json"]
        # The job is to leave a file that is named after its node.
        self.run = [str(program), "run", "--peers", str(self.peers), "--",
                    "sh", "-c", 'mktemp "$HOME/ran.$NODE.XXXXXX" >/dev/null']

    def start(self, rank: int, size: int, node: str = "", command: Sequence[str] = (),
              setup: str = "", **env: object) -> subprocess.Popen[str]:
        """`setup` runs first, in the rank's own mount namespace."""
        settings = {"RANK": rank, "WORLD_SIZE": size, "NODE": node or f"node{rank}"} | env
        process = subprocess.Popen(
            [*UNSHARE, "--uts", "--mount", "sh", "-ec", f'hostname "$NODE"\n{setup}\nexec "$@"',
             "-", *(command or self.check)],
            env=self.box.env | {name: str(value) for name, value in settings.items()},
            cwd=self.box.root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, text=True)
        self.processes.append(process)
        return process

    def launch(self, size: int, command: Sequence[str] = (), **env: Any) -> list[Ending]:
        return finish(*(self.start(rank, size, "", command, **env) for rank in range(size)))

    def await_file(self, pattern: str) -> Path:
        """A file or folder of a meeting, once it is there."""
        def matches() -> list[Path]:
            return [path for path in self.peers.glob(f"*/{pattern}") if path.suffix != ".tmp"]
        wait_until(matches)
        return matches()[0]

    def nodes_that_ran(self) -> list[str]:
        return sorted(path.name.split(".")[1] for path in self.box.root.glob("ran.*"))

    def left_behind(self) -> list[Path]:
        return list(self.peers.iterdir())

    def close(self) -> None:
        for process in self.processes:
            if process.poll() is None:
                process.send_signal(signal.SIGKILL)
                process.communicate()


def finish(*processes: subprocess.Popen[str]) -> list[Ending]:
    outputs = [process.communicate(timeout=PATIENCE) for process in processes]
    return [Ending(process.returncode, *output) for process, output in zip(processes, outputs)]
