"""Where InfiniBand is out of the question, the project builds and we compile nothing."""

import pytest

from adopter import flat
from downloads import need


@pytest.fixture(autouse=True)
def no_host_compiler(box, adopter):
    box.env |= {"IBDETECT_CACHE_DIR": str(box.root / "cache"), "IBDETECT_HOST_CXX": "false"}


def mingw():
    return ["-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_SYSTEM_PROCESSOR=x86_64",
            "-DCMAKE_CXX_COMPILER=" + need("x86_64-w64-mingw32-g++", "g++-mingw-w64-x86-64-posix")]


@pytest.mark.parametrize("route", ["installed", "fetch"])
def test_mingw_builds_a_windows_program(adopter, box, route):
    adopter.write(route, "find_package(IBDetect REQUIRED OPTIONAL_COMPONENTS cuda)", "CXX", """
        ibdetect_configure_gloo()
        ibdetect_target_link(app PRIVATE)
        target_compile_options(app PRIVATE -Werror=undef)
        if(USE_IBVERBS OR TARGET IBDetect::probe)
          message(FATAL_ERROR "a part for Linux was offered")
        endif()""")
    output = adopter.configure(*mingw())
    assert "InfiniBand disabled: it needs Linux, and this build is for Windows" in output
    assert "Warning" not in output and not (box.root / "cache").exists()
    assert adopter.results()["cuda_FOUND"] == "FALSE"
    assert adopter.build().with_suffix(".exe").read_bytes().startswith(b"MZ")


@pytest.mark.parametrize("find, argument, message", [
    ("REQUIRED", "-DIBDETECT_MODE=on", "IBDETECT_MODE asks for InfiniBand, but it needs Linux"),
    ("REQUIRED", "-DIBDETECT_MODE=maybe", "IBDETECT_MODE: 'maybe' is not a mode"),
    ("REQUIRED COMPONENTS link", "-DIBDETECT_MODE=auto", "These components are required: link")])
def test_what_windows_cannot_give_is_refused(adopter, find, argument, message):
    adopter.write("subdirectory", f"find_package(IBDetect {find})", "CXX")
    result = adopter.try_configure(*mingw(), argument)
    assert result.returncode != 0 and message in flat(result)


@pytest.mark.parametrize("variable, system", [
    ("CMAKE_HOST_SYSTEM_NAME", "Darwin"), ("CMAKE_HOST_SYSTEM_NAME", "Windows"),
    ("CMAKE_SYSTEM_NAME", "FreeBSD")])
def test_a_simulated_system_is_calmly_disabled(adopter, variable, system):
    adopter.write("subdirectory", f"set({variable} {system})\nfind_package(IBDetect REQUIRED)")
    output = adopter.configure()
    assert "InfiniBand disabled" in output and system in output and "Warning" not in output
    assert adopter.output() == "tcp\n"


def test_mode_off_compiles_nothing(adopter, box):
    adopter.write("subdirectory")
    assert "the mode is off, from IBDETECT_MODE" in adopter.configure("-DIBDETECT_MODE=off")
    assert adopter.output() == "tcp\n" and not (box.root / "cache").exists()
