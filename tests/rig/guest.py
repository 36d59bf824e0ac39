"""A virtual machine with Debian's kernel and Soft-RoCE, which runs the host's own programs.

It is emulated and has no link to the host's network, so it needs neither root nor KVM. It sees the
host's /usr, default compiler and CMake, and Debian testing's packages read-only, and whatever is
copied in.
"""

import functools
import itertools
import os
import platform
import select
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cache import Unavailable
from debian_testing import fetch_testing
from kernel import Kernel, fetch_kernel

PREFIX = "/opt/ib-detect"  # where the guest keeps the install under test
# Only there to end a hang: an emulated guest on a loaded host can be very slow.
DEADLINE_S = 900
# The product's own deadline for its children is meant for real machines.
PATIENT = "IBDETECT_TIMEOUT=600"

BUSYBOX = "/bin/busybox"
PROVIDERS = "/usr/lib/x86_64-linux-gnu/libibverbs"
PACKAGES = ("busybox-static", "cpio", "ibverbs-providers", "ibverbs-utils", "iproute2", "kmod",
            "libgloo-dev", "libibverbs-dev", "make", "qemu-system-x86")
# All that the guest takes from /etc, so that the host's identity and settings stay out of it.
ETC = ("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "libibverbs.d", "os-release")


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str


class Guest:
    """A running guest. Get one from boot()."""

    def __init__(self, qemu: "subprocess.Popen[bytes]", folder: Path, testing: Path) -> None:
        self.testing = testing  # the host's path to what the guest sees as TESTING
        self._qemu = qemu
        self._folder = folder
        self._share = folder / "share"
        self._names = (str(number) for number in itertools.count())
        self._read_line("booting")

    def run(self, script: str) -> Result:
        """Runs `script` as root under `sh -eu`, with nothing in the environment but PATH."""
        job = next(self._names)
        (self._share / f"{job}.sh").write_text(script)
        assert self._qemu.stdin is not None
        if self._qemu.poll() is None:
            self._qemu.stdin.write(f"{job}\n".encode())
        status = int(self._read_line(f"running {script!r}"))
        stdout, stderr = ((self._share / f"{job}.{stream}").read_text(errors="replace")
                          for stream in ("stdout", "stderr"))
        return Result(status, stdout, stderr)

    def output(self, script: str) -> str:
        """Runs a script that must succeed, and returns its stdout."""
        result = self.run(script)
        if result.status != 0:
            raise RuntimeError(f"{script}\nexited {result.status}:\n{result.stdout}{result.stderr}")
        return result.stdout

    def fix_addresses(self) -> None:
        """Turns address randomization off. The emulator can reuse its translation of a program,
        which then starts much sooner."""
        self.output("echo 0 >/proc/sys/kernel/randomize_va_space")

    def copy_in(self, source: Path, destination: str) -> None:
        """Copies a file or folder to a new path in the guest, where every user can read it."""
        name = next(self._names)
        if source.is_dir():
            shutil.copytree(source, self._share / name, symlinks=True)
        else:
            shutil.copy(source, self._share / name)
        path = shlex.quote(destination)
        self.output(f"cp -R /share/{name} {path}; chmod -R a+rX {path}")

    def build_in(self, source: str | Path, destination: str, *flags: str) -> None:
        """Compiles a C++ file, on the host for speed, and copies the result in."""
        built = self._folder / "built"
        built.write_bytes(_compile(Path(__file__).parent / source, *flags))
        built.chmod(0o755)
        self.copy_in(built, destination)

    def _read_line(self, activity: str) -> str:
        assert self._qemu.stdout is not None
        line = b""
        while not line.endswith(b"\n"):
            answered = select.select([self._qemu.stdout], [], [], DEADLINE_S)[0]
            byte = self._qemu.stdout.read(1) if answered else b""
            if not byte:
                self._qemu.kill()  # a late answer would be taken for the next job's
                logs = "".join(log.read_text(errors="replace")[-4000:]
                               for log in sorted(self._folder.glob("*.log")))
                raise RuntimeError(
                    f"the guest {'stopped' if answered else 'hung'} while {activity}\n{logs}")
            line += byte
        return line.decode()


@contextmanager
def boot(cache: Path, cpus: int = 2, hardware: Sequence[str] = ()) -> Iterator[Guest]:
    """Starts a guest with no RDMA device, and kills it afterwards. Raises Unavailable.

    `hardware` holds further options for QEMU.
    """
    _require_host()
    kernel, testing = fetch_kernel(cache), fetch_testing(cache)
    command = [*_qemu_command(kernel, testing), "-smp", str(cpus), *hardware]
    with tempfile.TemporaryDirectory(prefix="ib-detect-rig-") as name:
        folder = Path(name)
        (folder / "share").mkdir()
        _write_initramfs(kernel, folder)
        with (folder / "qemu.log").open("wb") as log, subprocess.Popen(
                command, cwd=folder, bufsize=0, stdin=subprocess.PIPE,
                stdout=subprocess.PIPE, stderr=log) as qemu:
            try:
                yield Guest(qemu, folder, testing)
            finally:
                qemu.kill()


@functools.cache
def _compile(source: Path, *flags: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["c++", "-o", f"{folder}/built", source, *flags], check=True)
        return Path(folder, "built").read_bytes()


@functools.cache
def _tool_folders() -> list[Path]:
    """Where the default GCC and CMake are installed, if that is outside /usr. The guest sees them
    at the same paths, since a program that this GCC built looks there for its libstdc++."""
    gcc_parts = subprocess.run(["c++", "-print-libgcc-file-name"], capture_output=True, text=True,
                               check=True).stdout.strip()  # PREFIX/lib/gcc/TARGET/VERSION/libgcc.a
    prefixes = {Path(gcc_parts).resolve().parents[4], _default_tool("cmake").resolve().parents[1]}
    return sorted(prefix for prefix in prefixes if not prefix.is_relative_to("/usr"))


def _default_tool(name: str) -> Path:
    path = shutil.which(name)
    if path is None:
        raise Unavailable(f"there is no {name} on PATH")
    return Path(path)


def _require_host() -> None:
    if platform.system() != "Linux" or platform.machine() != "x86_64":
        raise Unavailable("the guest runs the host's programs, so the host must be x86-64 Linux")
    if shutil.which("dpkg-query") is None:
        raise Unavailable("the guest is made of Debian's packages, and this host has no dpkg")
    query = ["dpkg-query", "-W", "-f", "${Package} ${db:Status-Status}\n", *PACKAGES]
    known = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    missing = [package for package in PACKAGES if f"{package} installed" not in known]
    if missing:
        raise Unavailable(f"missing Debian packages: {' '.join(missing)}")
    if not os.path.islink("/bin"):
        raise Unavailable("the guest sees only /usr, so /bin and /lib must be merged into it")


def _write_initramfs(kernel: Kernel, folder: Path) -> None:
    root = folder / "root"
    for name in ("dev", "etc", "opt", "proc", "rig/bin", "run", "share", "sys", "testing", "tmp",
                 "usr", "var/run"):
        (root / name).mkdir(parents=True)
    for name in ("bin", "lib", "lib64", "sbin"):
        (root / name).symlink_to(f"usr/{name}")
    (root / "rig/tools").write_text("".join(f"{path}\n" for path in _tool_folders()))
    shutil.copy(BUSYBOX, root / "rig/bin/busybox")
    (root / "rig/bin/sh").symlink_to("busybox")
    shutil.copytree(kernel.modules, root / "rig/modules")
    shutil.copyfile(Path(__file__).with_name("init.sh"), root / "init")
    (root / "init").chmod(0o755)
    subprocess.run(["cp", "-RP", *(f"/etc/{name}" for name in ETC), root / "etc"], check=True)
    subprocess.run("chmod -R a+rX . && find . | cpio --quiet -o -H newc -R 0:0 > ../initramfs",
                   shell=True, cwd=root, check=True)


def option_value(path: Path) -> str:
    """A path as QEMU reads it inside a comma-separated option."""
    return str(path.resolve()).replace(",", ",,")


def _qemu_command(kernel: Kernel, testing: Path) -> list[str]:
    read_only = "security_model=none,readonly=on,multidevs=remap"
    return [
        "setpriv", "--pdeathsig", "KILL",  # no guest outlives a test run that was killed
        "qemu-system-x86_64", "-accel", "tcg", "-m", "2048",
        "-cpu", "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt",  # x86-64-v2, which current tools assume
        "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot",
        "-kernel", str(kernel.image.resolve()), "-initrd", "initramfs",
        # The boot-time timer check panics when the host deschedules the guest at a bad moment.
        "-append", "console=ttyS0 quiet panic=-1 no_timer_check mitigations=off "
                   "cryptomgr.notests",
        "-serial", "file:console.log", "-serial", "stdio",
        "-virtfs", f"local,path=/usr,mount_tag=usr,{read_only}",
        "-virtfs", f"local,path={option_value(testing)},mount_tag=testing,{read_only}",
        "-virtfs", "local,path=share,mount_tag=share,security_model=none",
        *(word for number, path in enumerate(_tool_folders()) for word in (
            "-virtfs", f"local,path={option_value(path)},mount_tag=tool{number},{read_only}")),
    ]
