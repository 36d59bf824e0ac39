"""Real toolkits, and the example that uses them."""

import re
from pathlib import Path

import pytest

from sandbox import SOURCE_DIR

CUDA = Path("/usr/local/cuda")
needs_cuda = pytest.mark.skipif(not (CUDA / "bin/nvcc").exists(), reason="no CUDA toolkit")


def build_example(box, **env):
    log = box.check("cmake", "-S", SOURCE_DIR / "examples/backends", "-B", "out", **env)
    box.check("cmake", "--build", "out")
    return log, box.check("out/backends")


@needs_cuda
def test_cuda_agrees_with_nvcc(box):
    cuda = box.report("--with", "cuda")["backends"]["cuda"]
    assert f"release {cuda['version']}," in box.check(CUDA / "bin/nvcc", "--version")
    supported = re.findall(r"\d+", box.check(CUDA / "bin/nvcc", "--list-gpu-arch"))
    assert cuda["architectures"] and set(cuda["architectures"]) <= set(supported)


def test_debians_hip_agrees_with_its_package(box):
    rocm = box.report("--with", "rocm", ROCM_PATH="/usr")["backends"]["rocm"]
    package = box.check("dpkg-query", "-W", "-f=${Version}", "libamdhip64-dev")
    assert rocm["found"] and rocm["version"].split(".")[:2] == package.split(".")[:2]


@needs_cuda
def test_the_example_compiles_a_kernel(box):
    box.devinfo()
    _, output = build_example(box, CUDAARCHS="80")
    assert "InfiniBand: 1" in output and "CUDA: 1" in output and "kernel: " in output
    assert b"sm_80" in (box.root / "out/backends").read_bytes()


def test_the_example_builds_with_no_backend(box):
    box.no_device()
    log, output = build_example(box, CUDA_HOME="/nowhere", ROCM_PATH="/nowhere")
    assert "InfiniBand disabled" in log
    assert output == "InfiniBand: 0\nCUDA: 0\nROCm: 0\nIPU: 0\n"
