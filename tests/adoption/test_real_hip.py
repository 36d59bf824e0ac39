"""Our answer on ROCm, judged by whether Debian's HIP builds a small CMake project."""

from pathlib import Path

import pytest

from adopter import NEEDS_A_NEW_LIBSTDCXX
from downloads import need
from sandbox import MACHINES

PROJECT = """cmake_minimum_required(VERSION 4.4)
project(p CXX)
if(ASK)
  find_package(IBDetect REQUIRED OPTIONAL_COMPONENTS rocm)
  get_target_property(macros IBDetect::config INTERFACE_COMPILE_DEFINITIONS)
  message(STATUS "${macros}")
  ibdetect_configure_gloo()
  message(STATUS "USE_ROCM=${USE_ROCM} with ${CMAKE_HIP_COMPILER}")
endif()
set(CMAKE_CXX_STANDARD 20)
enable_language(HIP)
find_package(hip REQUIRED)
add_library(kernel STATIC kernel.hip)
add_executable(app main.cpp)
target_link_libraries(app kernel hip::host)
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
    box.write("app/main.cpp", NEEDS_A_NEW_LIBSTDCXX)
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


def builds(box, switches, **env):
    return (box.call("cmake", "--fresh", "-S", "app", "-B", "out", *switches, **env).returncode == 0
            and box.call("cmake", "--build", "out", **env).returncode == 0)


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
    assert is_on == builds(box, switches, **env), remarks
    assert cause is None or (cause in remarks and is_on == (not cause))


def test_the_platform_is_amd_unless_the_user_says_otherwise(box, hip):
    env = hip | {"PYTORCH_ROCM_ARCH": "gfx90a"}
    switches, remarks = gloo_flags(box, HIP_PLATFORM="nvidia", **env)
    assert "-DUSE_ROCM=OFF" in switches and "export HIP_PLATFORM=amd" in remarks
    env["PATH"] = f"{box.script('other/hipconfig', 'printf nvidia').parent}:{box.env['PATH']}"
    assert builds(box, gloo_flags(box, **env)[0], **env)


def test_rocm_is_off_where_its_cmake_package_finds_no_runtime_for_clang(box, hip):
    env = hip | {"HIPCXX": logging_clang(box, hip), "PYTORCH_ROCM_ARCH": "gfx90a"}
    (box.root / "llvm-tools/lib").unlink()
    switches, remarks = gloo_flags(box, **env)
    assert "-DUSE_ROCM=OFF" in switches and "libclang-rt-dev" in remarks
    assert not builds(box, gloo_flags(box, USE_ROCM="ON", **env)[0], **env)
    asked = box.call("cmake", "--fresh", "-S", "app", "-B", "out", "-DASK=ON", **env)
    assert "IBDETECT_HAVE_ROCM=0" in asked.stdout and "libclang-rt-dev" in asked.stderr


def test_other_build_tools_get_rocm_where_only_hipcc_builds(box, hip):
    env = {"HIPFLAGS": "--hip-device-lib-path=/nowhere", "PYTORCH_ROCM_ARCH": "gfx90a"}
    for cxx, value in [("c++", 1), ("c++ -Wl,--wrap=hipLaunchKernel", 0)]:
        result = box.run("configure", "-o", "out", "--with", "rocm", CXX=cxx, **env)
        assert f"IBDETECT_HAVE_ROCM {value}" in (box.root / "out/ibdetect_config.h").read_text()
        assert ("rocm is off" in result.stderr) == (not value)


def test_rocm_is_off_until_cmake_can_find_what_its_packages_need(box, hip):
    real = next(Path("/usr/lib").glob("*/cmake/hip-lang")).parent
    for package in ("hip", "hip-lang"):
        box.write(f"rocm/lib/cmake/{package}/{package}-config.cmake",
                  "find_package(helper REQUIRED)\n"
                  f"include({real}/{package}/{package}-config.cmake)\n")
    for name, target in [("include/hip", "/usr/include/hip"), ("bin/hipcc", "/usr/bin/hipcc"),
                         ("lib/libamdhip64.so", real.parent / "libamdhip64.so")]:
        (box.root / "rocm" / name).parent.mkdir(exist_ok=True)
        (box.root / "rocm" / name).symlink_to(target)
    env = hip | {"ROCM_PATH": box.root / "rocm", "PYTORCH_ROCM_ARCH": "gfx90a"}
    box.write("rocm/lib/cmake/helper/helper-config.cmake")
    switches, remarks = gloo_flags(box, **env)
    assert "-DUSE_ROCM=OFF" in switches and '"helper"' in remarks
    assert not builds(box, gloo_flags(box, USE_ROCM="ON", **env)[0], **env)

    env["CMAKE_PREFIX_PATH"] = box.root / "rocm"
    switches, remarks = gloo_flags(box, **env)
    assert "-DUSE_ROCM=ON" in switches and builds(box, switches, **env), remarks


def test_an_older_libstdcxx_of_clangs_is_kept_out_of_the_link(box, hip, old_cxx):
    old = Path(box.check(old_cxx, "-print-file-name=libstdc++.a").strip())
    (box.root / "gcc/8").mkdir(parents=True)
    (box.root / "gcc/8/libstdc++.a").symlink_to(old)
    box.write("mine/libmine.a", "!<arch>\n")
    hip["HIPFLAGS"] += f" -L{box.root}/gcc/8 -L {box.root}/mine -lmine"
    switches, _ = gloo_flags(box, PYTORCH_ROCM_ARCH="gfx90a", **hip)
    assert not builds(box, [switch for switch in switches if "EXCLUDE" not in switch], **hip)
    assert builds(box, switches, **hip)


def test_a_redacted_snapshot_gives_the_live_switches(box, hip):
    env = hip | {"PYTORCH_ROCM_ARCH": "gfx90a", "TMPDIR": box.root / "t;mp"}
    env["TMPDIR"].mkdir()
    box.check(box.program, "snapshot", "--redact", "-o", "node.json", **env)
    live, replayed = gloo_flags(box, **env)[0], gloo_flags(box, "--replay", "node.json")[0]
    assert "-DUSE_ROCM=ON" in replayed and not (box.root / "t").exists()
    assert [line.split("=")[0] for line in replayed] == [line.split("=")[0] for line in live]


def test_the_platform_is_remembered(box, hip):
    box.write("app/CMakeLists.txt", PROJECT.partition("set(CMAKE_CXX_STANDARD")[0])
    configure = ["cmake", "-S", "app", "-B", "out", "-DASK=ON"]
    assert "USE_ROCM=ON" in box.check(*configure, HIP_PLATFORM="amd", PYTORCH_ROCM_ARCH="gfx90a",
                                      **hip)
    assert "USE_ROCM=ON" in box.check(*configure)
    assert "_HIP_PLATFORM:INTERNAL=amd" in (box.root / "out/CMakeCache.txt").read_text()


def test_the_trial_is_for_the_targets_gpus(box, hip):
    report = box.report("--with", "rocm", "--target", MACHINES / "made-up-amd.json",
                        **hip | {"HIPCXX": logging_clang(box, hip)})
    assert report["backends"]["rocm"]["architectures"] == ["gfx90a"]
    calls = (box.root / "calls").read_text()
    assert calls.count("--offload-arch") == calls.count("--offload-arch=gfx90a") == 1


def test_targets_without_a_device_library_leave_the_default_list(box, hip):
    (box.root / "lib").symlink_to("/usr/lib")
    hip["HIPCXX"] = box.script("bin/clang++", f"""case "$*" in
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
