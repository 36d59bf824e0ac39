from collections.abc import Iterator

import pytest

from job import UNSHARE, Job
from sandbox import Sandbox


@pytest.fixture
def job(box: Sandbox) -> Iterator[Job]:
    trial = box.call(*UNSHARE, "--uts", "--mount", "--net", "true")
    if trial.returncode != 0:
        pytest.skip(f"no namespaces here: {trial.stderr.strip()}")
    made = Job(box)
    yield made
    made.close()
