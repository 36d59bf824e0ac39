"""Runs the programs of torch_job.py in a guest, with Debian testing's PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from debian_testing import TESTING
from guest import PATIENT, Guest, Result
from oracle import PATIENT_ACKS
from states import MIB

JOB = "python3 /opt/torch_job.py"
PRELOAD = "/opt/patient-acks.so"
BORROWED = "dev opt proc sys tmp"


@contextmanager
def pytorch_installed(guest: Guest) -> Iterator[None]:
    guest.copy_in(Path(__file__).with_name("torch_job.py"), JOB.split()[1])
    guest.build_in(PATIENT_ACKS, PRELOAD, "-shared", "-fPIC")
    guest.output(f"for name in {BORROWED}; do mount --bind /$name {TESTING}/$name; done")
    yield
    guest.output(f"for name in {BORROWED}; do umount {TESTING}/$name; done")


def as_user(guest: Guest, settings: str, command: str, soft_limit: int = 8 * MIB) -> Result:
    """Runs a command among Debian testing's packages as an ordinary user. The soft limit of locked
    memory is by default the kernel's, under which a large job would crash."""
    # Only chroot needs root, so it stands between the limits and the change of user.
    return guest.run(f"{PATIENT} LD_PRELOAD={PRELOAD} {settings} "
                     f"prlimit --memlock={soft_limit}:unlimited "
                     f"/usr/sbin/chroot --userspec=65534:65534 {TESTING} {command}")
