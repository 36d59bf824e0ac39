"""A virtual machine with Debian's kernel and Soft-RoCE, which runs the host's own programs.

It is emulated and has no network card, so it needs neither root nor KVM. It sees the host's /usr
read-only, and whatever is copied in. Host paths never appear in it.
"""

import itertools
import os
import platform
import select
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kernel import Kernel, Unavailable, fetch_kernel

PREFIX = "/opt/ib-detect"  # where the guest keeps the install under test
# Only there to end a hang: an emulated guest on a loaded host can be very slow.
DEADLINE_S = 900
# The product's own deadline for its children is meant for real machines.
PATIENT = "IBDETECT_TIMEOUT=600"

BUSYBOX = "/bin/busybox"
PROVIDERS = "/usr/lib/x86_64-linux-gnu/libibverbs"
PACKAGES = ("busybox-static", "cmake", "cpio", "g++", "ibverbs-providers", "ibverbs-utils",
            "iproute2", "kmod", "libgloo-dev", "libibverbs-dev", "make", "qemu-system-x86")
# All that the guest takes from /etc, so that the host's identity and settings stay out of it.
ETC = ("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "libibverbs.d", "os-release")


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str


class Guest:
    """A running guest. Get one from boot()."""

    def __init__(self, qemu: "subprocess.Popen[bytes]", folder: Path) -> None:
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

    def copy_in(self, source: Path, destination: str) -> None:
        """Copies a file or folder to a new path in the guest, where every user can read it."""
        name = next(self._names)
        if source.is_dir():
            shutil.copytree(source, self._share / name, symlinks=True)
        else:
            shutil.copy(source, self._share / name)
        path = shlex.quote(destination)
        self.output(f"cp -R /share/{name} {path}; chmod -R a+rX {path}")

    def build_in(self, source: str, destination: str, *flags: str) -> None:
        """Compiles one of the rig's C++ files, on the host for speed, and copies the result in."""
        built = self._folder / "built"
        subprocess.run(["/usr/bin/g++", "-std=c++17", "-o", built,
                        Path(__file__).with_name(source), *flags], check=True)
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
def boot(cache: Path) -> Iterator[Guest]:
    """Starts a guest with no RDMA device, and kills it afterwards. Raises Unavailable."""
    _require_host()
    kernel = fetch_kernel(cache)
    with tempfile.TemporaryDirectory(prefix="ib-detect-rig-") as name:
        folder = Path(name)
        (folder / "share").mkdir()
        _write_initramfs(kernel, folder)
        with (folder / "qemu.log").open("wb") as log, subprocess.Popen(
                _qemu_command(kernel), cwd=folder, bufsize=0, stdin=subprocess.PIPE,
                stdout=subprocess.PIPE, stderr=log) as qemu:
            try:
                yield Guest(qemu, folder)
            finally:
                qemu.kill()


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
    for name in ("dev", "etc", "opt", "proc", "rig/bin", "share", "sys", "tmp", "usr"):
        (root / name).mkdir(parents=True)
    for name in ("bin", "lib", "lib64", "sbin"):
        (root / name).symlink_to(f"usr/{name}")
    shutil.copy(BUSYBOX, root / "rig/bin/busybox")
    (root / "rig/bin/sh").symlink_to("busybox")
    shutil.copytree(kernel.modules, root / "rig/modules")
    shutil.copyfile(Path(__file__).with_name("init.sh"), root / "init")
    (root / "init").chmod(0o755)
    subprocess.run(["cp", "-RP", *(f"/etc/{name}" for name in ETC), root / "etc"], check=True)
    subprocess.run("chmod -R a+rX . && find . | cpio --quiet -o -H newc -R 0:0 > ../initramfs",
                   shell=True, cwd=root, check=True)


def _qemu_command(kernel: Kernel) -> list[str]:
    """Paths inside QEMU's comma-separated options are relative, so that none needs escaping."""
    return [
        "setpriv", "--pdeathsig", "KILL",  # no guest outlives a test run that was killed
        "qemu-system-x86_64", "-accel", "tcg", "-smp", "2", "-m", "2048",
        "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot",
        "-kernel", str(kernel.image.resolve()), "-initrd", "initramfs",
        # The boot-time timer check panics when the host deschedules the guest at a bad moment.
        "-append", "console=ttyS0 quiet panic=-1 no_timer_check mitigations=off "
                   "cryptomgr.notests",
        "-serial", "file:console.log", "-serial", "stdio",
        "-virtfs", "local,path=/usr,mount_tag=usr,security_model=none,readonly=on,multidevs=remap",
        "-virtfs", "local,path=share,mount_tag=share,security_model=none",
    ]
