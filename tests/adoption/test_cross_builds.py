"""Debian's aarch64 compiler with a sysroot of real arm64 packages, and conda's compiler."""

import json
import shutil
from pathlib import Path

import pytest

from adopter import WITH_VERBS, loaded_verbs
from downloads import need
from sandbox import codes

ARM64_VERBS = "usr/lib/aarch64-linux-gnu/libibverbs.so"


@pytest.fixture
def cross_gcc():
    need("aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu")
    return "/usr/bin/aarch64-linux-gnu-gcc"


@pytest.fixture
def sysroot(cross_gcc, downloads):
    return downloads.arm64_sysroot()


def toolchain(box, sysroot=""):
    return "-DCMAKE_TOOLCHAIN_FILE=" + str(box.write("arm64.cmake", f"""
        set(CMAKE_SYSTEM_NAME Linux)
        set(CMAKE_SYSTEM_PROCESSOR aarch64)
        set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
        set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
        set(CMAKE_SYSROOT "{sysroot}")
        set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
        set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
        {"set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)" if sysroot else ""}"""))


def assert_arm64_with_verbs(box, program):
    text = box.check("readelf", "-hd", program)
    assert "AArch64" in text and "libibverbs.so.1" in text


def test_command_line_takes_the_sysroots_library(box, cross_gcc, sysroot):
    box.devinfo()
    native = box.verbs("native")
    report = box.report("--compiler", cross_gcc, "--sysroot", sysroot, CMAKE_PREFIX_PATH=native,
                        LD_LIBRARY_PATH=native / "lib", CONDA_PREFIX=native)
    assert report["verbs"]["library"] == str(sysroot / ARM64_VERBS)
    assert report["verbs"]["include_dir"] == str(sysroot / "usr/include")
    assert report["checks"]["device"] == "unknown" and not report["enabled"]
    assert "IBDETECT_TARGET" in report["reason"] and "mode on" in report["reason"]


def test_build_machines_library_is_never_taken(box, cross_gcc, sysroot):
    bare = shutil.copytree(sysroot, box.root / "bare", symlinks=True,
                           ignore=shutil.ignore_patterns("libibverbs*"))
    report = box.report("--compiler", cross_gcc, "--sysroot", bare, "--mode", "on",
                        CMAKE_PREFIX_PATH="/usr")
    assert report["checks"]["build"] == "fail" and report["verbs"] is None
    assert "library-missing" in codes(report)


@pytest.mark.parametrize("route, language", [("installed", "C"), ("fetch", "CXX")])
def test_cmake_links_the_sysroots_library(adopter, box, sysroot, route, language):
    adopter.write(route, language=language)
    package = next(box.prefix.glob("lib*/**/cmake/IBDetect"))
    output = adopter.configure(toolchain(box, sysroot),
                               *([f"-DIBDetect_DIR={package}"] if route == "installed" else []))
    assert adopter.results()["ENABLED"] == "FALSE"
    assert "-DIBDETECT_TARGET=node.json" in output and "-DIBDETECT_MODE=on" in output

    adopter.configure("-DIBDETECT_MODE=on")
    assert adopter.results()["VERBS_LIBRARY"] == str(sysroot / ARM64_VERBS)
    assert_arm64_with_verbs(box, adopter.build())


def test_target_gives_a_cross_build_its_device(adopter, box, sysroot):
    box.check(box.program, "snapshot", "-o", "node.json")
    adopter.write("subdirectory")
    adopter.configure(toolchain(box, sysroot), f"-DIBDETECT_TARGET={box.root}/node.json")
    assert adopter.results()["device_FOUND"] == "FALSE", "the target is of another architecture"
    snapshot = json.loads((box.root / "node.json").read_text())
    snapshot["host"]["system"]["arch"] = "aarch64"
    box.write("node.json", json.dumps(snapshot))
    adopter.configure()
    assert adopter.results()["device_FOUND"] == "TRUE"
    assert_arm64_with_verbs(box, adopter.build())


@pytest.fixture
def conda_cc(downloads):
    return downloads.conda("gcc-8") / "bin/x86_64-conda-linux-gnu-gcc"


def test_conda_compiler_is_not_given_the_systems_library(adopter, conda_cc):
    adopter.write("installed")
    adopter.configure(CC=conda_cc, CONDA_PREFIX=conda_cc.parent.parent)
    assert adopter.results()["build_FOUND"] == "FALSE"
    assert adopter.output() == "tcp\n"


def test_conda_compiler_is_given_condas_library(adopter, box, downloads, conda_cc):
    conda = downloads.conda("rdma-core-55")
    adopter.write("installed")
    adopter.configure(CC=conda_cc, CONDA_PREFIX=conda)
    assert Path(adopter.results()["VERBS_LIBRARY"]).parent == conda / "lib"
    assert adopter.output() == WITH_VERBS
    assert loaded_verbs(box, adopter.build()).parent == conda / "lib"
