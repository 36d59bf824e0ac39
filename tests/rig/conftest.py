"""One guest serves every test in this folder."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from guest import PREFIX, Guest, boot
from kernel import Unavailable


@pytest.fixture(scope="session")
def guest(build_dir: Path, prefix: Path) -> Iterator[Guest]:
    try:
        with boot(build_dir / "rig-cache") as running:
            running.copy_in(prefix, PREFIX)
            yield running
    except Unavailable as reason:
        if os.environ.get("CI") == "true":
            pytest.fail(f"CI may not skip the Soft-RoCE rig: {reason}", pytrace=False)
        pytest.skip(f"Soft-RoCE rig: {reason}")
