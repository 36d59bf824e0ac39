"""One guest serves the tests of a single machine, and two more serve those of a network."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from cache import Unavailable
from guest import PREFIX, Guest, boot
from nodes import Nodes, boot_nodes
from oracle import install_current_gloo


@contextmanager
def skipped_if_unavailable() -> Iterator[None]:
    try:
        yield
    except Unavailable as reason:
        if os.environ.get("CI") == "true":
            pytest.fail(f"CI may not skip the Soft-RoCE rig: {reason}", pytrace=False)
        pytest.skip(f"Soft-RoCE rig: {reason}")


def equip(guest: Guest, prefix: Path) -> None:
    guest.fix_addresses()
    # Each verbs program would otherwise load every provider, and each snapshot would try the host's
    # GPU compilers. Both are slow in an emulator.
    guest.output("""find /etc/libibverbs.d -type f ! -name rxe.driver -delete
        for path in /usr/local/cuda* /usr/include/hip /usr/bin/hip* /usr/bin/nvcc \\
            /usr/local/bin/nvcc; do
          [ ! -f "$path" ] || /rig/bin/mount -o bind /dev/null "$path"
          [ ! -d "$path" ] || /rig/bin/mount -t tmpfs no-gpu "$path"
        done""")
    guest.copy_in(prefix, PREFIX)
    install_current_gloo(guest)


@pytest.fixture(scope="session")
def guest(build_dir: Path, prefix: Path) -> Iterator[Guest]:
    # Emulating a second processor costs more than it gains.
    with skipped_if_unavailable(), boot(build_dir / "rig-cache", cpus=1) as running:
        equip(running, prefix)
        yield running


@pytest.fixture(scope="session")
def nodes(build_dir: Path, prefix: Path) -> Iterator[Nodes]:
    with skipped_if_unavailable(), boot_nodes(build_dir / "rig-cache") as running:
        for node in running.guests:
            equip(node, prefix)
        yield running
