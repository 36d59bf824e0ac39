"""A stock PyTorch has no ibverbs transport. Its jobs compute the same with ib-detect as without."""

from pathlib import Path

import pytest

from downloads import Downloads
from sandbox import SOURCE_DIR, Sandbox

JOB = SOURCE_DIR / "tests/rig/torch_job.py"
# A collective beside an outstanding send, which Gloo's ibverbs transport can mix up.
MIXED_JOB = """
import os, sys, torch, torch.distributed as dist
rank = int(os.fork() == 0)
dist.init_process_group("gloo", init_method=f"file://{sys.argv[1]}", rank=rank, world_size=2)
message, total = torch.full((4,), 100 * rank), torch.arange(4) + rank
request = dist.isend(message, 0) if rank else dist.irecv(message, 1)
dist.all_reduce(total)
request.wait()
dist.barrier()
if rank == 0:
    names = ("GLOO_DEVICE_TRANSPORT", "GLOO_SOCKET_IFNAME", "TORCH_GLOO_LAZY_INIT")
    print(total.tolist(), message.tolist(), *map(os.environ.get, names), flush=True)
    os.wait()
os._exit(0)
"""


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
    'ib-detect run -- python "$0" bucket',
    'eval "$(ib-detect env --require port)" && python "$0" bucket',
], ids=["run", "env"])
@pytest.mark.parametrize("interface", ["named", "unnamed"])
def test_the_job_finishes_over_tcp(node: Sandbox, job_line: str, interface: str) -> None:
    if interface == "unnamed":
        del node.env["GLOO_SOCKET_IFNAME"]
    result = node.call("sh", "-c", job_line, JOB)
    assert (result.returncode, result.stdout) == (0, "bucket: right\n"), result.stderr
    assert "TCP" in result.stderr


def test_plain_run_changes_no_result(node: Sandbox, tmp_path: Path) -> None:
    job = node.write("mixed.py", MIXED_JOB)
    node.env["TORCH_GLOO_LAZY_INIT"] = "0"
    alone = node.check("python", job, tmp_path / "first")
    assert alone == "[1, 3, 5, 7] [100, 100, 100, 100] None lo 0\n"
    assert node.check(node.program, "run", "--", "python", job, tmp_path / "second") == alone


@pytest.mark.parametrize("transport", ["IBVERBS", "tcp"])
def test_a_transport_that_pytorch_rejects_starts_nothing(node: Sandbox, transport: str) -> None:
    node.env["GLOO_DEVICE_TRANSPORT"] = transport
    job = ["python", "-c", "import torch.distributed as dist; "
           "dist.init_process_group('gloo', store=dist.HashStore(), rank=0, world_size=1)"]
    assert "unsupported gloo device" in node.call(*job).stderr
    result = node.run("run", "--", *job)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    assert "Fix: " in result.stderr and "unsupported gloo device" not in result.stderr


def test_requiring_pytorch_starts_nothing(node: Sandbox) -> None:
    result = node.run("run", "--require", "pytorch", "--", "python", JOB)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
