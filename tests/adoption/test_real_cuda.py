"""Our switches, judged by conda's nvcc and by each of CMake's ways to find CUDA.

The system's nvcc stays first on PATH as a rival.
"""

import shutil
import time

import pytest

from adopter import NEEDS_A_NEW_LIBSTDCXX
from downloads import need
from sandbox import CUDA, MACHINES

H100 = MACHINES / "made-up-ib-8gpu.json"
LANGUAGE = """find_package(CUDAToolkit REQUIRED)
enable_language(CUDA)
add_executable(program kernel.cu main.cpp)
target_link_libraries(program CUDA::cudart)
message(STATUS "versions: ${CUDAToolkit_VERSION_MAJOR} ${CMAKE_CUDA_COMPILER_VERSION}")
"""
FIND = """find_package(IBDetect REQUIRED COMPONENTS cuda)
message(STATUS "answer: ${IBDetect_cuda_COMPILER} ${CUDAToolkit_ROOT} ${CMAKE_CUDA_HOST_COMPILER} "
  "${IBDetect_cuda_ARCHITECTURES}")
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
    del box.env["NVCC_CCBIN"]
    box.write("app/kernel.cu", "__global__ void kernel() {}\nvoid launch() { kernel<<<1, 1>>>(); }")
    box.write("app/main.cpp", NEEDS_A_NEW_LIBSTDCXX)
    box.devinfo()
    return prefix


def flags(box, project, **env):
    return box.check(box.program, "flags", project, **env).splitlines()


def configure(box, body, *definitions, **env):
    box.write("app/CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p C CXX)\n"
              "set(CMAKE_CXX_STANDARD 20)\n" + body)
    return box.call("cmake", "-S", "app", "-B", "out", *definitions, **env)


def build(box, body, *definitions, **env):
    result = configure(box, body, *definitions, **env)
    assert result.returncode == 0 and "versions: 12 12.6" in result.stdout, result.stderr
    box.check("cmake", "--build", "out", **env)
    return result


def answer_in(result):
    assert result.returncode == 0, result.stderr
    (line,) = (line for line in result.stdout.splitlines() if "answer: " in line)
    return line


def answer_and_outcome(box):
    """Whether CUDA is on, and whether the project builds, with CUDA forced on if need be."""
    switches = flags(box, "gloo")
    is_on = "-DUSE_CUDA=ON" in switches
    result = configure(box, LANGUAGE, *(switches if is_on else flags(box, "gloo", USE_CUDA=1)))
    return is_on, result.returncode == 0 and box.call("cmake", "--build", "out").returncode == 0


def test_gloos_switches_give_one_toolkit(box, conda):
    build(box, LANGUAGE, *flags(box, "gloo"))


# Each is turned on by hand, because this small toolkit has no cuBLAS or cuDNN.
def test_paddles_switches_suit_the_old_module(box, conda):
    build(box, OLD_MODULE, *flags(box, "paddle", WITH_GPU="ON"))


def test_pytorchs_environment_suits_the_old_module(box, conda):
    build(box, OLD_MODULE, **dict(line.split("=", 1) for line in flags(box, "pytorch", USE_CUDA=1)))


@pytest.mark.parametrize("release, host, expected", [
    ("12.6", "12", True), ("12.6", "14", False), ("12.6", "newest", False),
    ("13", "12", True), ("13", "14", True), ("13", "newest", False)])
def test_cuda_is_on_exactly_where_a_project_builds(box, conda, downloads, release, host, expected):
    if release == "13":
        box.env |= {"CUDA_HOME": str(CUDA), "CUDAARCHS": "80"}
    box.env["CUDAHOSTCXX"] = (
        str(downloads.conda("gcc-14") / "bin/x86_64-conda-linux-gnu-g++") if host == "14"
        else "/usr/bin/g++" if host == "12" else "c++")
    assert answer_and_outcome(box) == (expected, expected)


@pytest.mark.parametrize("release, archs, cause", [
    ("13", "80;90a", ""), ("13", "80;80a", "sm_80a"), ("13", "all-major", "sm_110"),
    ("12.6", "80", "curand_mtgp32_kernel.h")])
def test_clang_as_the_cuda_compiler_is_tried_too(box, conda, release, archs, cause):
    box.env |= {"CUDACXX": need("clang++-22", "clang-22"), "CUDAARCHS": archs,
                "CUDA_HOME": str(CUDA if release == "13" else conda)}
    assert answer_and_outcome(box) == (not cause, not cause)
    assert not cause or cause in box.run("flags", "gloo").stderr


@pytest.mark.parametrize("compiler", ["nvcc", "clang++-22"])
def test_the_kernel_is_compiled_for_the_chosen_architectures(box, conda, compiler):
    header = box.write("no_80.h", "#if __CUDA_ARCH__ == 800\n#error not for 80\n#endif\n")
    box.env |= {"CUDAFLAGS": f"-include {header}", "CUDAARCHS": "75;80;90",
                "CUDA_HOME": str(CUDA), "CUDACXX": compiler}
    result = box.run("flags", "gloo", NVCC_CCBIN="/usr/bin/g++")
    assert "-DUSE_CUDA=OFF" in result.stdout and "not for 80" in result.stderr

    del box.env["CUDAARCHS"]
    header.write_text("#if defined __CUDA_ARCH__ && __CUDA_ARCH__ != 900\n#error\n#endif\n")
    result = box.run("flags", "gloo", "--target", box.with_new_driver(H100))
    assert "-DUSE_CUDA=ON" in result.stdout, result.stderr


def test_an_older_host_compilers_libraries_are_kept_out_of_the_link(box, conda, old_cxx):
    switches = flags(box, "gloo", CUDAHOSTCXX=old_cxx)
    without = [switch for switch in switches if "EXCLUDE" not in switch]
    assert configure(box, LANGUAGE, *without).returncode == 0
    result = box.call("cmake", "--build", "out")
    assert result.returncode != 0 and "ld returned 1" in result.stderr, result.stderr
    build(box, LANGUAGE, "--fresh", *switches)


@pytest.mark.parametrize("cmake", ["3.31", "4"])
def test_paddle_links_with_an_older_host_compiler(box, conda, downloads, old_cxx, cmake):
    if cmake == "3.31":
        box.env["PATH"] = f"{downloads.conda('cmake-3.31')}/bin:{box.env['PATH']}"
    switches = flags(box, "paddle", WITH_GPU="ON", CUDAHOSTCXX=old_cxx)
    without = [switch for switch in switches if "IMPLICIT_LINK" not in switch]
    assert configure(box, LANGUAGE, *without).returncode == 0
    assert "ld returned 1" in box.call("cmake", "--build", "out").stderr
    build(box, LANGUAGE, *switches)


def test_each_project_is_tried_as_it_builds(box, conda, old_cxx):
    def remarks(project, **env):
        return box.run("flags", project, **env).stderr

    assert "needs C++20" in remarks("pytorch", CUDAHOSTCXX=old_cxx)
    assert "needs C++20" not in remarks("gloo", CUDAHOSTCXX=old_cxx)
    box.check(box.program, "snapshot", "--redact", "-o", "node.json", CUDAHOSTCXX=old_cxx)
    assert "needs C++20" in box.run("flags", "pytorch", "--replay", "node.json").stderr
    nvcc = box.script("wrapper/nvcc", f'NVCC_CCBIN={old_cxx} exec {conda}/bin/nvcc "$@"')
    assert f"-DCMAKE_CUDA_HOST_COMPILER={old_cxx}" in flags(box, "gloo", CUDACXX=nvcc)
    assert "CUDAHOSTCXX=/usr/bin/g++" in "\n".join(flags(box, "pytorch", CUDACXX=nvcc, USE_CUDA=1))
    assert "nothing.h" in remarks("pytorch", CUDAFLAGS="-include nothing.h")
    assert "nothing.h" not in remarks("paddle", CUDAFLAGS="-include nothing.h")


def test_the_advice_for_a_refused_compiler_works(box, conda):
    result = box.run("flags", "gloo", "--require", "cuda", CUDAHOSTCXX="c++")
    assert result.returncode == 1 and "unsupported GNU version" in result.stderr
    advised = result.stderr.split("export CUDAHOSTCXX=")[1].split()[0]
    box.check(box.program, "flags", "gloo", "--require", "cuda", CUDAHOSTCXX=advised)


def test_the_users_flags_and_every_architecture_are_tried(box, conda):
    for variable, value, words in [("CUDAFLAGS", "-include nothing.h", "nothing.h: No such file"),
                                   ("CUDAARCHS", "70;80a", "Unsupported gpu architecture"),
                                   ("LDFLAGS", "-lnothing", "cannot find -lnothing")]:
        result = box.run("flags", "gloo", **{variable: value, "NVCC_CCBIN": "/usr/bin/g++"})
        assert "-DUSE_CUDA=OFF" in result.stdout and words in result.stderr


def test_find_package_keeps_its_answer_and_the_toolkit_that_cmake_enabled(box, conda):
    del box.env["CUDAARCHS"]
    first = answer_in(build(box, FIND + LANGUAGE))
    del box.env["CUDA_HOME"]
    again = configure(box, FIND + LANGUAGE)
    assert answer_in(again) == first and "--fresh" not in again.stderr
    other = configure(box, FIND + LANGUAGE, f"-DCUDAToolkit_ROOT={CUDA}")
    assert answer_in(other) == first and "--fresh" in other.stderr


def test_find_package_remembers_clang(box, conda):
    body = FIND + 'message(STATUS "compiler: ${CMAKE_CUDA_COMPILER}")'
    for env in ({"CUDACXX": "clang++-22"}, {}):
        result = configure(box, body, CUDA_HOME=CUDA, CUDAARCHS="80", **env)
        assert "compiler: /usr/bin/clang++-22" in result.stdout


def test_find_package_mends_the_link_of_a_language_that_is_enabled_already(box, conda):
    build(box, "enable_language(CUDA)\n" + FIND + LANGUAGE, CUDA_HOME=CUDA,
          CUDACXX=conda / "bin/nvcc", CUDAHOSTCXX="/usr/bin/g++")


def test_a_ccache_link_brings_the_toolkit_behind_it(box, conda):
    link = box.root / "cuda/bin/nvcc"
    link.parent.mkdir(parents=True)
    link.symlink_to(need("ccache", "ccache"))
    for folder in ("include", "lib64"):
        (box.root / "cuda" / folder).symlink_to(CUDA / folder)
    box.env["PATH"] = f"{conda}/bin:{box.env['PATH']}"
    assert f"-DCUDAToolkit_ROOT={conda}" in flags(box, "gloo", CUDACXX=link)
    result = box.run("flags", "gloo", CUDA_HOME=box.root / "cuda", CUDAHOSTCXX="/usr/bin/g++")
    assert "-DUSE_CUDA=OFF" in result.stdout and "belongs to another toolkit" in result.stderr


def test_a_later_configure_compiles_nothing_and_is_never_stale(box, conda):
    calls = box.root / "calls"
    nvcc = box.script("wrapper/nvcc", f'echo "$*" >>{calls}; exec {conda}/bin/nvcc "$@"')
    header = box.write("headers/forced.h")
    definitions = [f"-DCMAKE_CUDA_FLAGS=-I{header.parent} -include forced.h"]

    def answer_and_compiles(**env):
        time.sleep(0.1)  # a file that has only just changed is not trusted
        calls.write_text("")
        return answer_in(configure(box, FIND, *definitions, **env)), " -c " in calls.read_text()

    first, compiles = answer_and_compiles(CUDACXX=nvcc)
    assert str(nvcc) in first and compiles
    del box.env["CUDA_HOME"], box.env["CUDAARCHS"]
    assert answer_and_compiles() == (first, False)
    shutil.copy(box.write("bad.h", "#error spoilt\n"), header)
    broken, compiles = answer_and_compiles()
    assert str(nvcc) not in broken and compiles
    assert answer_and_compiles() == (broken, False)
    header.write_text("")
    assert answer_and_compiles() == (first, True)
