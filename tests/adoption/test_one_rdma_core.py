"""A program gets one rdma-core, with conda-forge's releases beside the system's."""

import json
import re
import shutil

import pytest

from adopter import flat, loaded_verbs
from sandbox import SOURCE_DIR, SYSTEM_LIBRARY, codes

PROJECTS = SOURCE_DIR / "tests/cmake"
SYSTEM_DIR = SYSTEM_LIBRARY.parent
NEW_VERB = "-DNEW_VERB=ibv_alloc_dmah"  # of the symbol version IBVERBS_1.15


@pytest.fixture
def newest(box, downloads):
    """The system's older library is in LD_LIBRARY_PATH, and Debian's gcc writes a RUNPATH."""
    prefix = box.root / "the user's rdma"
    prefix.symlink_to(downloads.conda("rdma-core-newest"))
    box.devinfo()
    box.env |= {"CC": "/usr/bin/gcc", "CFLAGS": NEW_VERB, "LD_LIBRARY_PATH": str(SYSTEM_DIR),
                "IBDETECT_VERBS_ROOT": str(prefix)}
    return prefix


def assert_loads(box, program, prefix):
    box.check(program)
    assert loaded_verbs(box, box.root / program).resolve().parent == prefix.resolve() / "lib"


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_cmake_build_loads_the_library_that_was_chosen(box, newest, generator):
    result = box.call("cmake", "-S", PROJECTS / "lists_devices", "-B", "out", "-G", generator)
    assert result.stderr == "" and "comes before LD_LIBRARY_PATH" in result.stdout
    box.check("cmake", "--build", "out")
    box.check("cmake", "--install", "out", "--prefix", "installed")
    assert_loads(box, "out/devices", newest)
    assert_loads(box, "installed/bin/devices", newest)


def test_gloos_switches_do_so_too(box, newest):
    box.env["LIBRARY_PATH"] = f"{newest}/lib"  # CMake gives such a folder no run path
    switches = box.check(box.program, "flags", "gloo").splitlines()
    box.check("cmake", "-S", PROJECTS / "finds_like_gloo", "-B", "out", *switches)
    box.check("cmake", "--build", "out")
    assert_loads(box, "out/devices", newest)


def test_the_report_says_how_to_link(box, newest):
    report = box.report()
    assert "link-options-needed" in codes(report) and "library-shadowed" not in codes(report)
    verbs = report["verbs"]
    link = ["/usr/bin/gcc", NEW_VERB, "-I", verbs["include_dir"], "-o", "devices",
            PROJECTS / "lists_devices/devices.c", verbs["library"],
            "-Xlinker", "-rpath=" + verbs["run_path"]]
    box.check(*link)
    assert "version `IBVERBS_1." in box.call("./devices").stderr
    box.check(*link, *verbs["link_options"])
    assert_loads(box, "./devices", newest)


@pytest.mark.parametrize("action, off", [("env", "IBDETECT_ENABLED='0'"),
                                         ("flags pytorch", "USE_GLOO_IBVERBS=0")])
def test_it_is_not_handed_over_without_the_link_options(box, newest, action, off):
    for mode, status in (("auto", 0), ("on", 1)):
        result = box.run(*action.split(), "--mode", mode)
        assert result.returncode == status and off in result.stdout
        assert "LD_LIBRARY_PATH" in result.stderr and "lacks IBVERBS_1." in result.stderr


def test_a_build_that_wants_no_run_path_stops(box, newest):
    result = box.call("cmake", "-S", PROJECTS / "lists_devices", "-B", "out",
                      "-DCMAKE_SKIP_RPATH=Y")
    assert result.returncode != 0 and "under LD_LIBRARY_PATH" in flat(result)


def test_a_folder_that_no_run_path_can_name_is_refused(box, newest):
    report = box.report("--verbs-root", newest.rename(box.root / "a$b"))
    assert report["verbs"] is None and codes(report)[0] == "library-replaced"


def test_the_systems_library_loses_to_an_older_one_that_would_be_loaded(box, downloads):
    old = downloads.conda("rdma-core-28-whole")
    box.env["LD_LIBRARY_PATH"] = f"{old}/lib"
    result = box.call("cmake", "-S", PROJECTS / "lists_devices", "-B", "out",
                      "-DIBDETECT_VERBS_MIN_VERSION=32")
    assert result.returncode != 0
    assert f"LD_LIBRARY_PATH the loader takes {old}/lib/libibverbs.so.1" in flat(result)
    report = box.report("--mode", "on", CMAKE_PREFIX_PATH="/usr")
    assert report["verbs"]["version"] == "28.9" and "library-replaced" in codes(report)


def test_a_newer_library_may_stand_in_unless_a_companion_needs_the_older(box, downloads):
    alone = box.root / "alone"
    alone.mkdir()
    shutil.copy(downloads.conda("rdma-core-newest") / "lib/libibverbs.so.1", alone)
    report = box.report("--mode", "on", "--with", "mlx5,rdmacm", CMAKE_PREFIX_PATH="/usr",
                        LD_LIBRARY_PATH=alone)
    assert report["verbs"]["library"] == str(SYSTEM_LIBRARY) and len(report["verbs"]) == 3
    assert (report["checks"]["mlx5"], report["checks"]["rdmacm"]) == ("fail", "pass")
    assert "lacks IBVERBS_PRIVATE_" in str(report["findings"])


def test_a_companion_that_would_be_replaced_gets_the_run_path(box, newest, downloads):
    """Release 55 has the symbol versions of Debian 12's libibverbs, and more in its libmlx5."""
    report = box.report("--require", "mlx5", IBDETECT_VERBS_ROOT=downloads.conda("rdma-core-55"))
    assert report["verbs"]["link_options"] and "lacks MLX5_1." in str(report["findings"])


def test_snapshots_keep_their_verdicts(box, newest):
    box.check(box.program, "snapshot", "--redact", "-o", "new.json")
    assert "link-options-needed" in codes(box.report("--replay", "new.json"))
    old = json.loads(box.check(box.program, "snapshot"))
    old["host"]["search"] = {subject: answer for subject, answer in old["host"]["search"].items()
                             if "_1.0|" not in subject}
    box.write("old.json", json.dumps(old))
    assert "IBDETECT_ENABLED='1'" in box.check(box.program, "env", "--replay", "old.json")
    assert "library-shadowed" in codes(box.report("--replay", "old.json"))


@pytest.mark.parametrize("component, file", [("link", SYSTEM_LIBRARY),
                                             ("headers", "/usr/include/infiniband/verbs.h")])
def test_sibling_directories_agree_or_stop(box, downloads, component, file):
    conda = downloads.conda("rdma-core-55")
    box.write("app/CMakeLists.txt", "cmake_minimum_required(VERSION 4.4)\nproject(p C)\n"
              "add_subdirectory(any)\nadd_subdirectory(new)\n")
    find = "find_package(IBDetect REQUIRED COMPONENTS link)\n"
    box.write("app/any/CMakeLists.txt", find.replace("link", component))
    box.write("app/new/CMakeLists.txt", "set(IBDETECT_VERBS_MIN_VERSION 50)\n" + find)
    result = box.call("cmake", "-S", "app", "-B", "out", CMAKE_PREFIX_PATH=f"/usr:{conda}")
    assert result.returncode != 0 and f"app/any chose {file}" in flat(result)
    assert f"app/new chose {conda}/" in flat(result)
    box.check("cmake", "out", f"-DIBDETECT_VERBS_ROOT={conda}")


def test_the_recipe_gives_every_file_the_chosen_headers(box, downloads):
    page = (SOURCE_DIR / "docs/replace.md").read_text()
    (recipe,) = re.findall(r"^include_directories\(.*", page, re.M)
    box.write("app/CMakeLists.txt", "cmake_minimum_required(VERSION 4.4)\nproject(p C)\n"
              f"find_package(IBDetect REQUIRED COMPONENTS link)\n{recipe}\n"
              f'add_library(outside OBJECT "{PROJECTS}/lists_devices/devices.c")\n')
    box.check("cmake", "-S", "app", "-B", "out", CFLAGS=NEW_VERB,
              CMAKE_PREFIX_PATH=downloads.conda("rdma-core-newest"))
    box.check("cmake", "--build", "out")
