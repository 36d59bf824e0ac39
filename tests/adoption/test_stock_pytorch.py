"""A stock PyTorch has no ibverbs transport. A job that it can run must run with ib-detect too."""

import pytest

from downloads import Downloads
from sandbox import SOURCE_DIR, Sandbox

JOB = SOURCE_DIR / "tests/rig/torch_job.py"


@pytest.fixture
def node(box: Sandbox, downloads: Downloads) -> Sandbox:
    """An active InfiniBand port, and conda's environment activated."""
    conda = downloads.conda("pytorch-cpu")
    box.devinfo()
    box.env |= {"PATH": f"{conda}/bin:{box.env['PATH']}", "CONDA_PREFIX": str(conda),
                # The test's own limit is whatever it is, and a TCP job locks no memory.
                "IBDETECT_MIN_MEMLOCK": "0", "GLOO_SOCKET_IFNAME": "lo"}
    return box


@pytest.mark.parametrize("job_line", [
    'ib-detect run -- python "$0"',
    'eval "$(ib-detect env --require port)" && python "$0"',
], ids=["run", "env"])
@pytest.mark.parametrize("interface", ["named", "unnamed"])
def test_the_job_finishes_over_tcp(node: Sandbox, job_line: str, interface: str) -> None:
    if interface == "unnamed":
        del node.env["GLOO_SOCKET_IFNAME"]
    result = node.call("sh", "-c", job_line, JOB)
    assert (result.returncode, result.stdout) == (0, "right sum\n"), result.stderr
    assert "TCP" in result.stderr


def test_requiring_pytorch_starts_nothing(node: Sandbox) -> None:
    result = node.run("run", "--require", "pytorch", "--", "python", JOB)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr


def test_this_pytorch_really_lacks_the_transport(node: Sandbox) -> None:
    result = node.call("python", JOB, GLOO_DEVICE_TRANSPORT="IBVERBS")
    assert result.returncode != 0
    assert "unsupported gloo device" in result.stderr
