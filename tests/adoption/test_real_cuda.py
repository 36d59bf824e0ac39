"""Our switches, judged by conda's nvcc and by each of CMake's ways to find CUDA.

The system's nvcc stays first on PATH as a rival.
"""

import pytest

LANGUAGE = """find_package(CUDAToolkit REQUIRED)
enable_language(CUDA)
add_library(kernel kernel.cu)
target_link_libraries(kernel CUDA::cudart)
message(STATUS "versions: ${CUDAToolkit_VERSION_MAJOR} ${CMAKE_CUDA_COMPILER_VERSION}")
"""
OLD_MODULE = """find_package(CUDA REQUIRED)
cuda_add_library(kernel kernel.cu)
message(STATUS "versions: ${CUDA_VERSION_MAJOR} ${CUDA_VERSION}")
"""


@pytest.fixture
def conda(box, downloads, cuda_toolkit):
    prefix = downloads.conda("nvcc-12.6")
    box.env["PATH"] = "/usr/local/cuda/bin:" + box.env["PATH"]
    box.env |= {"CUDA_HOME": str(prefix), "CUDAARCHS": "70"}  # CUDA 13 rejects 70
    box.write("app/kernel.cu", "__global__ void kernel() {}\n")
    box.devinfo()
    return prefix


def flags(box, project, **env):
    return box.check(box.program, "flags", project, **env).splitlines()


def build(box, body, *definitions, **env):
    box.write("app/CMakeLists.txt",
              "cmake_minimum_required(VERSION 3.18)\nproject(p C CXX)\n" + body)
    log = box.check("cmake", "-S", "app", "-B", "out", *definitions, **env)
    assert "versions: 12 12.6" in log
    box.check("cmake", "--build", "out", **env)


def test_gloos_switches_give_one_toolkit(box, conda):
    build(box, LANGUAGE, *flags(box, "gloo"))


# Each is turned on by hand, because this small toolkit has no cuBLAS or cuDNN.
def test_paddles_switches_suit_the_old_module(box, conda):
    box.env["CUDAHOSTCXX"] = box.env.pop("NVCC_CCBIN")  # the only one that this module reads
    build(box, OLD_MODULE, *flags(box, "paddle", WITH_GPU="ON"))


def test_pytorchs_environment_suits_the_old_module(box, conda):
    box.env["CUDAHOSTCXX"] = box.env.pop("NVCC_CCBIN")
    build(box, OLD_MODULE, **dict(line.split("=", 1) for line in flags(box, "pytorch", USE_CUDA=1)))


def test_cuda_is_on_exactly_where_nvcc_takes_the_host_compiler(box, conda):
    del box.env["NVCC_CCBIN"]
    answers = []
    for env in ({}, {"NVCC_PREPEND_FLAGS": " -ccbin=/usr/bin/g++"},
                {"NVCC_APPEND_FLAGS": "-allow-unsupported-compiler"}):
        nvcc = box.call(conda / "bin/nvcc", "-E", "app/kernel.cu", "-o", "kernel.ii", **env)
        answers.append(nvcc.returncode == 0)
        assert ("-DUSE_CUDA=ON" in flags(box, "gloo", **env)) == answers[-1], nvcc.stderr
    assert answers == [False, True, True]


def test_find_package_steers_the_language_to_the_same_toolkit(box, conda):
    build(box, "find_package(IBDetect REQUIRED COMPONENTS cuda)\n" + LANGUAGE)


def test_find_package_follows_the_compiler_that_the_user_names(box, conda):
    build(box, "find_package(IBDetect REQUIRED COMPONENTS cuda)\n" + LANGUAGE,
          CUDA_HOME="/usr/local/cuda", CUDACXX=conda / "bin/nvcc")
