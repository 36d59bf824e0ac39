"""The installed package, through the small projects in this folder."""

import shutil
from pathlib import Path

import pytest

from projects import built_output, command, flat, status_lines
from sandbox import EMPTY_LIBRARY, MACHINES, SYSTEM_LIBRARY


def test_reconfiguring_follows_the_machine_both_ways(box):
    for has_device in (True, False, True):
        box.devinfo() if has_device else box.no_device()
        (line,) = status_lines(box.check(*command("c_only")))
        assert ("InfiniBand enabled" if has_device else "lists no RDMA device") in line
        assert built_output(box) == ("verbs success\n" if has_device else "tcp\n")


def test_the_package_works_from_a_path_with_spaces(box):
    box.devinfo()
    moved = shutil.copytree(box.prefix, box.root / "a b")
    box.check(*command("c_only", f"-DIBDetect_ROOT={moved}"))
    assert f"IBDetect_DIR:PATH={moved}" in (box.root / "out/CMakeCache.txt").read_text()
    assert built_output(box) == "verbs success\n"


@pytest.mark.parametrize("way", ["CMAKE_PREFIX_PATH", "LIBRARY_PATH"])
def test_the_program_loads_the_library_that_was_proved(box, way):
    box.devinfo()
    prefix = box.verbs("café x")
    if way == "LIBRARY_PATH":
        box.check(*command("c_only"), LIBRARY_PATH=prefix / "lib")
    else:
        box.check(*command("c_only", f"-D{way}=/no/such;{prefix}"))
    assert built_output(box) == "verbs success\n"
    assert f"{prefix}/lib/libibverbs.so.1" in box.check("ldd", "out/probe")


def test_the_consumers_flags_judge_the_link(box):
    box.devinfo()
    log = box.check(*command("c_only", "-DCMAKE_EXE_LINKER_FLAGS=-static"),
                    IBDETECT_VERBS_ROOT=box.verbs("no archive"))
    assert "does not link" in log
    assert built_output(box) == "tcp\n"


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=pytest.mark.thorough)])
def test_strict_cxx_flags_do_not_spoil_the_link_test(box, compiler):
    box.devinfo()
    flags = "-std=c++20 -O3 -Wall -Werror -Wold-style-cast -fno-rtti -include cstdio"
    assert "ENABLED=TRUE" in box.check(*command("components"), CXX=compiler, CXXFLAGS=flags)


@pytest.mark.parametrize("name", ["a$<b>", "a,b", "a|b", "a:b", "a\tb", "a$(b)"])
def test_a_path_that_cmake_cannot_carry_is_refused(box, name):
    box.devinfo()
    log = box.check(*command("components"), IBDETECT_VERBS_ROOT=box.verbs(name))
    assert "ENABLED=FALSE" in log and "cannot carry" in log


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_path_with_any_other_punctuation_builds(box, generator):
    box.devinfo()
    prefix = box.verbs("a!#$%&'()*+-<=>?@[]^`{}~b")
    box.check(*command("c_only", "-G", generator), IBDETECT_VERBS_ROOT=prefix)
    assert built_output(box) == "verbs success\n"
    assert f"{prefix}/lib/libibverbs.so.1" in box.check("ldd", "out/probe")


def test_ignored_paths_are_not_searched(box):
    box.devinfo()
    prefix = box.verbs("p")
    log = box.check(*command("components", f"-DCMAKE_PREFIX_PATH={prefix}",
                             f"-DCMAKE_IGNORE_PATH={prefix}/lib"))
    assert f"VERBS_LIBRARY={SYSTEM_LIBRARY}" in log


@pytest.mark.parametrize("arguments, expected", [
    ("", "FOUND=1 -- ENABLED=FALSE -- build_FOUND=TRUE -- device_FOUND=FALSE"),
    ("", "target config -- target verbs -- target probe"),
    ("REQUIRED;COMPONENTS;build;OPTIONAL_COMPONENTS;port;gloo",
     "port_FOUND=FALSE -- gloo_FOUND=TRUE"),
    ("REQUIRED;OPTIONAL_COMPONENTS;from_a_later_release", "-- FOUND=1"),
    ("QUIET;COMPONENTS;device", "-- FOUND=0"),
    ("REQUIRED;COMPONENTS;link", "ENABLED=TRUE -- build_FOUND=TRUE"),
])
def test_components_without_a_device(box, arguments, expected):
    box.no_device()
    result = box.call(*command("components", f"-DFIND_ARGUMENTS={arguments}"))
    assert (result.returncode, result.stderr) == (0, "")
    assert expected in flat(result.stdout)
    assert bool(status_lines(result.stdout)) == ("QUIET" not in arguments)


def test_a_port_and_its_settings_concern_only_a_build_that_asks(box):
    box.devinfo()
    with_port = command("components", "-DFIND_ARGUMENTS=OPTIONAL_COMPONENTS;port")
    assert "port_FOUND=TRUE" in box.check(*with_port)
    assert "IBDETECT_SUBNET: 'near'" in box.call(*with_port, IBDETECT_SUBNET="near").stderr

    log = flat(box.check(*command("components", "-DFIND_ARGUMENTS="), IBDETECT_SUBNET="near"))
    assert "ENABLED=TRUE" in log and "port_FOUND=FALSE" in log


def test_the_link_component_looks_at_no_hardware(box):
    box.devinfo(then=f"touch {box.root}/ran")
    box.check(*command("components", "-DFIND_ARGUMENTS=COMPONENTS;link;OPTIONAL_COMPONENTS;efa"))
    assert not (box.root / "ran").exists()


@pytest.mark.parametrize("arguments, cause", [
    (["-DFIND_ARGUMENTS=REQUIRED;COMPONENTS;device"], "lists no RDMA device"),
    (["-DFIND_ARGUMENTS=REQUIRED;COMPONENTS;cdua"], "'cdua' is not a component"),
    (["-DFIND_ARGUMENTS=REQUIRED;COMPONENTS;fabric"], "'fabric' is not a component"),
    (["-DFIND_ARGUMENTS=REQUIRED;COMPONENTS;link", "-DIBDETECT_VERBS_ROOT=/nowhere"],
     "fix (library-missing)"),
    (["-DIBDETECT_TIMEOUT=soon"], "IBDETECT_TIMEOUT: 'soon'"),
    (["-DIBDETECT_VERBS_MIN_VERSION=new"], "IBDETECT_VERBS_MIN_VERSION: 'new'"),
    (["-DIBDETECT_VERBS_SYMBOLS=ibv_ok;a-b"], "IBDETECT_VERBS_SYMBOLS: 'a-b'"),
    (["-DIBDETECT_SYSROOT=/nowhere"], "IBDETECT_SYSROOT"),
    (["-DUSE_IBVERBS=perhaps"], "USE_IBVERBS: 'perhaps'"),
    (["-DIBDETECT_MODE=maybe"], "IBDETECT_MODE: 'maybe' is not a mode"),
    (["-DIBDETECT_MODE=ON", "-DIBDETECT_VERBS_ROOT=/nowhere"], "fix (library-missing)"),
    (["-DUSE_IBVERBS=ON", "-DIBDETECT_VERBS_ROOT=/nowhere"], "from USE_IBVERBS"),
    (["-DIBDETECT_TARGET=none.json"], "none.json: No such file"),
    (["-DIBDETECT_TARGET=none.json"], "IBDETECT_TARGET: "),
])
def test_errors_name_their_cause(box, arguments, cause):
    box.no_device()
    result = box.call(*command("components", *arguments))
    assert result.returncode != 0 and cause in flat(result.stderr)


def test_an_unknown_check_warns(box):
    box.devinfo("", "kill -SEGV $$")
    result = box.call(*command("components", "-DFIND_ARGUMENTS=COMPONENTS;build"))
    assert result.returncode == 0 and "ENABLED=FALSE" in result.stdout
    assert "CMake Warning" in result.stderr and "crashed" in result.stderr


def test_a_compiler_that_is_not_there_is_named_even_without_a_device(box):
    box.no_device()
    result = box.call(*command("components", "-DIBDETECT_COMPILER=/no/cc"))
    assert "IBDETECT_COMPILER: '/no/cc' was not found" in flat(result.stderr)


def test_no_variable_leaks(box):
    box.devinfo()
    box.check(*command("no_leaks"))
    before, after = ((box.root / "out" / name).read_text() for name in ("before.txt", "after.txt"))
    assert "PACKAGE_PREFIX_DIR=mine" in before
    assert after.splitlines() == before.splitlines()


def test_gloo_gets_exactly_the_proved_files_and_nothing_sticks(box):
    prefix = box.verbs("p")
    stale = "-DIBVERBS_LIBRARIES:FILEPATH=/stale.so"
    for has_device in (True, False, True):
        box.devinfo() if has_device else box.no_device()
        log = box.check(*command("configure_gloo", stale, "-Wno-deprecated"),
                        LD_LIBRARY_PATH=prefix / "lib")
        files = f"{prefix}/lib/libibverbs.so {prefix}/include"
        assert f"transport: {files if has_device else 'tcp'}\n" in log
        assert "USE_IBVERBS:" not in log + (box.root / "out/CMakeCache.txt").read_text()


def test_the_users_own_switch_is_the_mode(box):
    box.no_device()
    log = box.check(*command("configure_gloo", "-DUSE_IBVERBS=ON"), USE_GLOO_IBVERBS="0")
    assert f"transport: {SYSTEM_LIBRARY}" in log
    assert "second call: the mode is on, from USE_IBVERBS" in log
    assert "transport: tcp" in box.check(*command("configure_gloo", "-DIBDETECT_MODE=off"))


def test_repeated_calls_share_targets_and_report_a_conflict(box):
    box.devinfo()
    assert "still asked for: TRUE" in box.check(*command("subdirectory_first"))
    assert built_output(box, "out/outer") == "verbs success\n"
    result = box.call(*command("subdirectory_first", f"-DLATER_ROOT={box.verbs('other')}"))
    assert result.returncode != 0 and "same search settings" in flat(result.stderr)


def test_a_changed_target_reconfigures_the_build(box):
    target = shutil.copy(MACHINES / "made-up-ib-8gpu.json", box.root / "node.json")
    box.check(*command("c_only", f"-DIBDETECT_TARGET={MACHINES}/made-up-amd.json,{target}"))
    assert built_output(box) == "verbs success\n"
    shutil.copy(MACHINES / "made-up-efa.json", target)
    assert built_output(box) == "tcp\n"


@pytest.mark.usefixtures("cuda_toolkit")
def test_find_cuda_toolkit_is_steered(box):
    root = box.root / "elsewhere"
    root.symlink_to("/usr/local/cuda")
    target = box.with_new_driver(MACHINES / "made-up-ib-8gpu.json")
    log = box.check(*command("steering", "-DBACKEND=cuda", f"-DIBDETECT_TARGET={target}"),
                    CUDA_HOME=root)
    assert f"theirs: {root}/bin/nvcc" in log and "architectures: 90\n" in log
    assert f"compiler: {root}/bin/nvcc" in log


def test_hips_package_is_steered(box):
    for name in ("include/hip/hip_runtime.h", "include/hip/hip_version.h",
                 "lib/cmake/hip/hip-config.cmake"):
        box.write(f"rocm/{name}")
    box.write("rocm/lib/libamdhip64.so", EMPTY_LIBRARY)
    log = box.check(*command("steering", "-DBACKEND=rocm",
                             f"-DIBDETECT_TARGET={MACHINES}/made-up-amd.json"),
                    ROCM_PATH=box.root / "rocm")
    assert f"theirs: {box.root}/rocm/lib/cmake/hip" in log and "architectures: gfx90a\n" in log


def test_a_custom_op_builds_on_a_made_up_poplar_sdk(box):
    poplar, popart = (box.root / "sdk" / f"{name}-ubuntu_20_04-3.3.0+1-ab"
                      for name in ("poplar", "popart"))
    box.write(poplar / "include/poplar/Graph.hpp", 'extern "C" int poplar_call();')
    box.write(poplar / "include/poplar/Engine.hpp")
    box.write(popart / "include/popart/version.hpp", "#define POPART_VERSION_MAJOR 3\n"
              '#define POPART_VERSION_MINOR 3\nextern "C" int popart_call();')
    box.shared_library(poplar / "lib/libpoplar.so", "int poplar_call(void) { return 1; }")
    box.shared_library(popart / "lib/libpopart.so", "int popart_call(void) { return 2; }")
    assert "versions: 3.3.0 3.3\n" in box.check(*command("custom_op"),
                                                POPLAR_SDK_DIR=box.root / "sdk")
    box.check("cmake", "--build", "out")


def test_machine_tests_check_what_the_caller_expects(box):
    (box.root / "machines").mkdir()
    for name, source in {"ib": "ib-8gpu", "efa": "efa", "wrong": "efa", "unlisted": "amd"}.items():
        shutil.copy(MACHINES / f"made-up-{source}.json", box.root / f"machines/{name}.json")
    box.check(*command("machine_tests", f"-DMACHINES={box.root}/machines", "-DENABLED=ib;wrong",
                       "-DDISABLED=efa"))
    output = box.call("ctest", "--test-dir", "out", "--output-on-failure").stdout
    assert "2 tests failed out of 4" in output
    assert "machine.wrong (Failed)" in output and "machine.unlisted (Failed)" in output
    assert "Gloo cannot drive" in flat(output)


def test_the_link_component_honours_mode_off(box):
    log = box.check(*command("components", "-DFIND_ARGUMENTS=REQUIRED;COMPONENTS;link",
                             "-DIBDETECT_MODE=off"))
    assert "ENABLED=FALSE" in log and "target verbs" in log


def test_relative_settings_start_at_the_source_and_leave_nothing_there(box):
    source = shutil.copytree(Path(__file__).parent / "components", box.root / "source")
    box.verbs("source/rdma")
    box.devinfo(name="source/tool")
    log = box.check("cmake", "-S", source, "-B", "out", "-DIBDETECT_VERBS_ROOT=rdma",
                    "-DIBDETECT_DEVINFO=./tool", "-DCMAKE_EXE_LINKER_FLAGS=-Wl,-Map=app.map")
    assert "ENABLED=TRUE" in log and f"LIBRARY={source}/rdma/lib/" in log
    assert not (source / "app.map").exists()
