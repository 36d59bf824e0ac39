"""One guest serves the tests of a single machine, and two more serve those of a network."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from cache import Unavailable
from guest import PREFIX, Guest, boot
from nodes import Nodes, boot_nodes
from oracle import install_current_gloo, install_old_gloo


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
    guest.copy_in(prefix, PREFIX)
    install_current_gloo(guest)


@pytest.fixture(scope="session")
def guest(build_dir: Path, prefix: Path) -> Iterator[Guest]:
    with skipped_if_unavailable(), boot(build_dir / "rig-cache") as running:
        equip(running, prefix)
        install_old_gloo(running)
        yield running


@pytest.fixture(scope="session")
def nodes(build_dir: Path, prefix: Path) -> Iterator[Nodes]:
    with skipped_if_unavailable(), boot_nodes(build_dir / "rig-cache") as running:
        for node in running.guests:
            equip(node, prefix)
        yield running
