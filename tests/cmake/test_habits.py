"""The package behaves as CMake's users expect, and serves projects that have no Gloo."""

import pytest

from projects import built_output, command, flat, status_lines
from sandbox import SYSTEM_LIBRARY


def test_settings_show_with_their_help_and_hold_only_the_users_input(box):
    box.devinfo()
    box.check(*command("habits", "-DIBDETECT_TIMEOUT=9"), IBDETECT_MODE="on")
    listing = box.check("cmake", "-LH", "-N", "out")
    assert "// The only prefix to search for libibverbs\nIBDETECT_VERBS_ROOT:STRING=\n" in listing
    assert "IBDETECT_MODE:STRING=\n" in listing and "IBDETECT_TIMEOUT:STRING=9\n" in listing
    assert "IBDETECT_MODE-STRINGS:INTERNAL=auto;on;off" in (
        box.root / "out/CMakeCache.txt").read_text()
    assert "the mode is" not in box.check(*command("habits"))


def test_feature_summary_lists_the_transport_once(box):
    box.devinfo()
    log = flat(box.check(*command("habits")))
    assert "have been enabled: * InfiniBand, the ibverbs transport: libibverbs" in log
    box.no_device()
    log = flat(box.check(*command("habits")))
    assert "have been disabled: * InfiniBand" in log and log.count("* InfiniBand") == 1
    assert "-DIBDETECT_MODE=on" in log and "mode on" not in log


def test_a_later_version_is_not_accepted(box):
    result = box.call(*command("components", "-DFIND_ARGUMENTS=0.99;REQUIRED"))
    assert result.returncode != 0 and 'requested version "0.99"' in flat(result.stderr)


def test_a_project_that_only_links_gets_its_libraries_and_no_verdict(box):
    box.no_device()
    log = box.check(*command("links_only", "-DUSE_IBVERBS=OFF"), USE_GLOO_IBVERBS="0")
    (line,) = status_lines(log)
    assert "libibverbs" in line and "librdmacm" in line and "InfiniBand" not in line
    assert f"mlx5: TRUE {SYSTEM_LIBRARY.parent}/libmlx5.so" in log
    assert built_output(box) == "RDMA_CM_EVENT_ESTABLISHED\n"


@pytest.mark.parametrize("setting, found", [
    ("MIN_VERSION=30", True), ("MIN_VERSION=999", False),
    ("SYMBOLS=ibv_query_ece;ibv_fork_init", True), ("SYMBOLS=ibv_fork_init;ibv_teleport", False)])
def test_a_project_can_ask_for_more_of_libibverbs(box, setting, found):
    result = box.call(*command("components", "-DFIND_ARGUMENTS=OPTIONAL_COMPONENTS;link",
                               f"-DIBDETECT_VERBS_{setting}"))
    assert (result.returncode, result.stderr) == (0, "")
    assert f"-- FOUND=1 -- ENABLED={str(found).upper()}" in flat(result.stdout)


@pytest.mark.parametrize("arguments, env", [
    (["-DIBDETECT_MODE=Off"], {"IBDETECT_MODE": "on"}), ([], {"IBDETECT_MODE": " no "}),
    (["-DUSE_IBVERBS=OFF"], {"USE_GLOO_IBVERBS": "1"}),
    (["-DUSE_IBVERBS=AUTO"], {"USE_GLOO_IBVERBS": "0"}),
    (["-DIBDETECT_MODE=auto"], {"USE_GLOO_IBVERBS": "0"})])
def test_mode_off_is_worded_the_same_whether_or_not_the_program_runs(box, arguments, env):
    box.devinfo()
    short_cut, with_program = (
        status_lines(box.check(*command("components", f"-DFIND_ARGUMENTS={find}", *arguments),
                               **env))
        for find in ("", "OPTIONAL_COMPONENTS;device"))
    assert short_cut == with_program
    assert ("enabled" in short_cut[0]) == ("-DIBDETECT_MODE=auto" in arguments)


def test_mode_off_gives_the_same_results_whether_or_not_the_program_runs(box):
    box.write("app/CMakeLists.txt", """cmake_minimum_required(VERSION 4.4)
        project(p NONE)
        find_package(IBDetect REQUIRED ${FIND_ARGUMENTS})
        ibdetect_configure_gloo()
        get_target_property(IBDetect_macros IBDetect::config INTERFACE_COMPILE_DEFINITIONS)
        get_cmake_property(names VARIABLES)
        list(FILTER names INCLUDE REGEX "^IBDetect_|IBVERBS")
        foreach(name IN LISTS names)
          message(STATUS "result ${name}=${${name}}")
        endforeach()""")
    short_cut, with_program = (
        [line for line in box.check("cmake", "-S", "app", "-B", "out", "-DIBDETECT_MODE=off",
                                    f"-DFIND_ARGUMENTS={find}").splitlines() if "result " in line]
        for find in ("", "OPTIONAL_COMPONENTS;device"))
    assert short_cut == with_program and "-- result USE_IBVERBS=OFF" in short_cut


@pytest.mark.parametrize("system", ["Linux", "FreeBSD"])
@pytest.mark.parametrize("name", ["USE_IBVERBS", "IBDETECT_MODE"])
def test_truth_values_are_cmakes_own_on_every_system(box, system, name):
    box.no_device()
    box.write("app/CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.16)
        project(p NONE)
        set(CMAKE_SYSTEM_NAME {system})
        find_package(IBDetect REQUIRED)""")

    def configure(value):
        result = box.call("cmake", "-S", "app", "-B", "out", f"-D{name}={value}")
        return result.returncode, flat(result.stdout + result.stderr)

    for value in ("N", "0", "no", "False", "IGNORE", "NOTFOUND", "x-NOTFOUND"):
        status, log = configure(value)
        assert status == 0 and (f"off, from {name}" if system == "Linux" else "needs Linux") in log
    for value in ("Y", "yes", "2", "-1", "0.5"):
        assert (f"on, from {name}" if system == "Linux" else "asks for Inf") in configure(value)[1]
    status, log = configure("2x")
    assert status != 0 and f"{name}: '2x' is not" in log
