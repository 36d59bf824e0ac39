"""Fixtures that every end-to-end test shares."""

import os
import subprocess
from pathlib import Path

import pytest

from sandbox import CUDA, Sandbox, unavailable


@pytest.fixture(scope="session")
def build_dir() -> Path:
    default = Path(__file__).parent.parent / "build"
    return Path(os.environ.get("IBDETECT_TEST_BUILD_DIR", default)).resolve()


@pytest.fixture(scope="session")
def prefix(build_dir: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A fresh install, moved afterwards, so that every test also shows that it is relocatable."""
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", str(build_dir), "--prefix", str(folder / "first")],
                   check=True, stdout=subprocess.DEVNULL)
    return (folder / "first").rename(folder / "prefix")


@pytest.fixture
def box(tmp_path: Path, prefix: Path) -> Sandbox:
    return Sandbox(tmp_path, prefix)


@pytest.fixture
def cuda_toolkit(box: Sandbox) -> None:
    """nvcc refuses a compiler that is newer than itself, so its users name an older one."""
    if not (CUDA / "bin/nvcc").exists():
        unavailable(f"there is no CUDA toolkit in {CUDA}")
    box.env["NVCC_CCBIN"] = "/usr/bin/g++"


@pytest.fixture
def no_toolkits(box: Sandbox) -> None:
    """Every snapshot would otherwise wait for the trials of this machine's CUDA and ROCm."""
    box.env |= {"CUDA_HOME": "/nowhere", "ROCM_PATH": "/nowhere"}
