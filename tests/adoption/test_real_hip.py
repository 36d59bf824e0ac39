"""Our answer on ROCm, judged by whether Debian's HIP builds a small CMake project."""

import pytest

from downloads import need
from sandbox import MACHINES

PROJECT = """cmake_minimum_required(VERSION 4.4)
project(p CXX)
if(ASK)
  find_package(IBDetect REQUIRED OPTIONAL_COMPONENTS rocm)
  ibdetect_configure_gloo()
  message(STATUS "USE_ROCM=${USE_ROCM} with ${CMAKE_HIP_COMPILER}")
endif()
enable_language(HIP)
add_library(kernel STATIC kernel.hip)
add_executable(app main.cpp)
target_link_libraries(app kernel hip-lang::amdhip64)
set_target_properties(app PROPERTIES LINKER_LANGUAGE CXX)
"""


@pytest.fixture
def hip(box):
    """The clang++ and the options that hipcc itself would use."""
    box.devinfo()
    box.env["CUDA_HOME"] = "/nowhere"
    box.write("app/CMakeLists.txt", PROJECT)
    box.write("app/kernel.hip", "#include <hip/hip_runtime.h>\n__global__ void kernel() {}\n"
              "void launch() { kernel<<<1, 1>>>(); }\n")
    box.write("app/main.cpp", "void launch();\nint main() { launch(); }\n")
    said = box.check(need("hipcc", "hipcc"), "--offload-arch=gfx90a", "-###", "-c",
                     "app/kernel.hip", HIPCC_VERBOSE=1)
    clang, *words = said.replace('"', "").partition("hipcc-cmd:")[2].split()
    return {"HIPCXX": clang, "HIPFLAGS": " ".join(
        word for word in words if word.startswith(("--hip-", "--rocm-")))}


def logging_clang(box, hip):
    """Writes its arguments to the file `calls`. HIP's CMake package looks in the lib beside it."""
    clang = box.script("llvm-tools/bin/clang++",
                       f'echo "$*" >>{box.root}/calls; exec {hip["HIPCXX"]} "$@"')
    (box.root / "llvm-tools/lib").symlink_to("/usr/lib")
    return clang


def gloo_flags(box, *arguments, **env):
    result = box.run("flags", "gloo", *arguments, **env)
    return result.stdout.splitlines(), result.stderr


@pytest.mark.parametrize("change, cause", [
    ({}, ""),
    ({"HIPCXX": "", "HIPFLAGS": ""}, None),  # whether this builds depends on Debian's release
    ({"HIPFLAGS": "--hip-device-lib-path=/nowhere"}, "cannot find"),
    ({"PYTORCH_ROCM_ARCH": "gfx90a:nonsense+"}, "invalid target ID"),
    ({"CXX": "c++ -Wl,--wrap=hipLaunchKernel"}, "undefined reference"),
])
def test_rocm_is_on_exactly_where_the_project_builds(box, hip, change, cause):
    env = hip | {"PYTORCH_ROCM_ARCH": "gfx90a"} | change
    switches, remarks = gloo_flags(box, **env)
    is_on = "-DUSE_ROCM=ON" in switches
    if not is_on:
        switches, _ = gloo_flags(box, USE_ROCM="ON", **env)
    builds = (box.call("cmake", "-S", "app", "-B", "out", *switches, **env).returncode == 0
              and box.call("cmake", "--build", "out", **env).returncode == 0)
    assert is_on == builds, remarks
    assert cause is None or (cause in remarks and is_on == (not cause))


def test_the_trial_is_for_the_targets_gpus(box, hip):
    report = box.report("--with", "rocm", "--target", MACHINES / "made-up-amd.json",
                        **hip | {"HIPCXX": logging_clang(box, hip)})
    assert report["backends"]["rocm"]["architectures"] == ["gfx90a"]
    calls = (box.root / "calls").read_text()
    assert calls.count("--offload-arch") == calls.count("--offload-arch=gfx90a") == 1


def test_targets_without_a_device_library_leave_the_default_list(box, hip):
    hip["HIPCXX"] = box.script("clang++", f"""case "$*" in
        *--print-supported-cpus*) echo gfx90a gfx950 ;;
        *gfx950*) echo 'error: cannot find ROCm device library for gfx950; provide it' >&2; exit 1;;
        *) exec {hip["HIPCXX"]} "$@" ;; esac""")
    assert {"-DUSE_ROCM=ON", "-DGLOO_ROCM_ARCH=gfx90a"} <= set(gloo_flags(box, **hip)[0])


def test_a_later_configure_keeps_the_answer_and_compiles_nothing(box, hip):
    clang = logging_clang(box, hip)
    configure = ["cmake", "-S", "app", "-B", "out", "-DASK=ON"]
    hip["PYTORCH_ROCM_ARCH"] = "gfx90a"
    assert f"USE_ROCM=ON with {clang}" in box.check(*configure, **hip | {"HIPCXX": clang})
    box.check("cmake", "--build", "out")
    (box.root / "calls").write_text("")
    later = box.call(*configure, ROCM_PATH=box.root)
    assert f"USE_ROCM=ON with {clang}" in later.stdout and "builds for gfx90a\n" in later.stdout
    assert "--fresh" in later.stderr
    calls = (box.root / "calls").read_text().splitlines()
    assert calls and all("-###" in call or "--print-supported-cpus" in call for call in calls)
