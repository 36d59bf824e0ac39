"""FetchContent and add_subdirectory: the installed package's answers, with no install step."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from adopter import FIND, PROBE_SOURCE, WITH_VERBS, Adopter, flat
from downloads import need
from sandbox import TOOLS_PATH

COMPILING = "compiling ib-detect-cmake"
WITH_COMPONENTS = "find_package(IBDetect REQUIRED build OPTIONAL_COMPONENTS device cuda ipu)"


@pytest.mark.parametrize("route", ["subdirectory", "fetch", "override", "find-first"])
def test_results_are_those_of_the_installed_package(adopter, box, route):
    adopter.write("installed", WITH_COMPONENTS)
    adopter.configure()
    installed = adopter.results()
    assert installed["ENABLED"] == "TRUE" and installed["ipu_FOUND"] == "FALSE"

    adopter.start_afresh()
    adopter.write(route, WITH_COMPONENTS)
    adopter.configure()
    assert adopter.results() == installed
    assert adopter.output() == WITH_VERBS

    box.no_device()
    assert COMPILING not in adopter.configure()
    assert adopter.results()["device_FOUND"] == "FALSE"
    assert adopter.output() == "tcp\n"


@pytest.mark.parametrize("find, message", [
    ("find_package(IBDetect REQUIRED bogus)", "'bogus' is not a component"),
    ("find_package(IBDetect 0.99 REQUIRED)", 'compatible with requested version "0.99"'),
    ("find_package(IBDetect 99 REQUIRED)", 'compatible with requested version "99"'),
])
def test_override_does_not_find_what_is_not_there(adopter, find, message):
    adopter.write("override", find)
    result = adopter.try_configure()
    assert result.returncode != 0
    assert message in flat(result)


def test_parent_gains_nothing(adopter, box):
    def survey():
        adopter.configure()
        adopter.build()
        box.check("cmake", "--install", adopter.build_dir, "--prefix", "staged")
        cache = (adopter.build_dir / "CMakeCache.txt").read_text().splitlines()
        entries = {line.replace(str(adopter.build_dir), "") for line in cache
                   if line[:1].isalpha() and not line.upper().startswith("IBDETECT_")
                   and not line.startswith("CMAKE_NUMBER_OF_MAKEFILES")}
        return (entries, (adopter.build_dir / "install_manifest.txt").read_text(),
                box.check("ctest", "-N", "--test-dir", adopter.build_dir).splitlines()[-1],
                box.check("ninja", "-C", adopter.build_dir, "-t", "commands", "all"))

    own = """add_executable(app app.cpp)
             install(TARGETS app)
             enable_testing()
             add_test(NAME app COMMAND app)"""
    adopter.write("installed", "", "CXX", own, app=False)
    alone = survey()
    assert alone[2] == "Total Tests: 1"
    adopter.start_afresh()
    adopter.write("subdirectory", FIND, "CXX", own, app=False)
    assert survey() == alone


def test_c_parent_is_not_given_cxx(adopter):
    adopter.write("subdirectory")
    adopter.configure()
    assert "CMAKE_CXX_COMPILER" not in (adopter.build_dir / "CMakeCache.txt").read_text()


def test_probe_library_builds_under_the_parents_strict_flags(adopter, box):
    box.write("the project/probe.cpp", PROBE_SOURCE)
    adopter.write("fetch", language="CXX", app=False, then="""
        add_executable(app probe.cpp)
        target_link_libraries(app PRIVATE IBDetect::probe)""")
    adopter.configure("-DCMAKE_CXX_FLAGS=-Werror -Wpadded -fno-exceptions",
                      "-DCMAKE_CXX_STANDARD=11")
    assert adopter.output() == "enabled\n"


def cached_copy(adopter, box):
    """Gives the test a cache of its own, which holds a copy of the shared probe."""
    adopter.write("subdirectory")
    adopter.configure()
    rules = (adopter.build_dir / "build.ninja").read_text()
    folder = re.findall(r"(\w+)/ib-detect-cmake", rules)[0]
    shutil.copytree(f"{box.env['IBDETECT_CACHE_DIR']}/{folder}", box.root / "cache" / folder)
    box.env["IBDETECT_CACHE_DIR"] = str(box.root / "cache")
    return box.root / "cache" / folder / "ib-detect-cmake"


def stop_every_compile(box):
    """A compile that stops at once is enough to show that one was started."""
    box.write("poison/optional", "#include <stop-here>\n")
    for name in ("g++", "clang++", "g++-16", "clang++-22"):  # trying c++ is enough
        box.script(f"poison/{name}", "exit 1")
    return {"CPATH": box.root / "poison", "PATH": f"{box.root}/poison:{TOOLS_PATH}"}


def test_a_damaged_probe_is_not_used(adopter, box):
    program = cached_copy(adopter, box)
    whole = program.read_bytes()
    for content, mode in [(whole, 0o644), (b"", 0o755), (whole.replace(b"FALSE", b"TRUE "), 0o755)]:
        program.write_bytes(content)
        program.chmod(mode)
        assert "stop-here" in flat(adopter.try_configure(**stop_every_compile(box)))


def test_two_cross_builds_replace_a_damaged_probe_once(adopter, box, repository):
    """The build takes nothing from their toolchain, and needs neither nlohmann-json nor CLI11."""
    program = cached_copy(adopter, box)
    program.write_bytes(program.read_bytes()[:100_000])
    for header in ("nlohmann/json.hpp", "CLI/CLI.hpp"):
        box.write(f"poison/{header}", "#error this route must not need it\n")
    need("aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu")
    box.env |= {
        "CPATH": str(box.root / "poison"), "CXX": "aarch64-linux-gnu-g++",
        "CXXFLAGS": "-march=armv8-a", "LDFLAGS": "-Wl,--fix-cortex-a53-843419",
        "CMAKE_TOOLCHAIN_FILE": str(box.write("arm64.cmake", """set(CMAKE_SYSTEM_NAME Linux)
            set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)"""))}
    trees = [Adopter(box, repository) for _ in range(2)]
    for number, tree in enumerate(trees):
        tree.build_dir = box.root / f"tree {number}"
        tree.write("subdirectory", language="CXX")
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(Adopter.configure, trees))
    assert " ".join(outputs).count(COMPILING) == 1
    assert all("InfiniBand disabled" in output for output in outputs)
    assert sorted(path.name for path in box.root.glob("cache/*/*")) == [
        "cmake.lock", "ib-detect-cmake", "ib-detect-cmake.md5"]


@pytest.mark.parametrize("file", ["src/cli/cmake_main.cpp", "src/support/text.h",
                                  "include/ibdetect/report.h"])
def test_changed_source_is_not_served_by_the_old_program(adopter, box, repository, file):
    adopter.repository = shutil.copytree(repository, box.root / "vendored [1]")
    adopter.write("subdirectory")
    adopter.configure()
    with (adopter.repository / file).open("a") as source:
        source.write("\n")
    result = box.call("cmake", "--build", adopter.build_dir, **stop_every_compile(box))
    assert result.returncode != 0 and "stop-here" in flat(result)


def test_an_old_host_compiler_leaves_an_optional_package_not_found(adopter, old_cxx):
    adopter.write("subdirectory", "find_package(IBDetect)", app=False)
    output = adopter.configure(f"-DIBDETECT_HOST_CXX={old_cxx}")
    assert output.count("needs GCC 16 or clang 22") == 1 and "-DIBDETECT_HOST_CXX=" in output
    assert "it is GNU 8.5.0" in output and COMPILING not in output
    assert adopter.results()["FOUND"] == "0" and adopter.results()["ENABLED"] == "FALSE"


def test_removed_subproject_does_not_hide_the_installed_package(adopter, box):
    adopter.write("subdirectory")
    adopter.configure()
    adopter.write("installed", then='message(STATUS "from ${IBDetect_DIR}")')
    assert f"from {box.prefix}" in adopter.configure()


@pytest.mark.parametrize("as_variable", [True, False])
def test_target_decides(adopter, box, as_variable):
    node = box.root / "node.json"
    box.check(box.program, "snapshot", "-o", node)
    box.no_device()
    adopter.write("fetch")
    if as_variable:
        adopter.configure(f"-DIBDETECT_TARGET={node}")
    else:
        adopter.configure(IBDETECT_TARGET=node)
    assert adopter.results()["ENABLED"] == "TRUE"


def test_target_without_json_names_the_package(adopter):
    adopter.write("subdirectory")
    result = adopter.try_configure("-DIBDETECT_TARGET=node.json",
                                   "-DCMAKE_IGNORE_PATH=/usr/include;/usr/local/include")
    assert result.returncode != 0
    assert "IBDETECT_TARGET needs nlohmann-json" in flat(result)


def test_traffic_is_tried_as_when_installed(adopter, box):
    """The device is a stand-in, so only a real ib-detect-traffic can say that it is not there."""
    box.devinfo((box.root / "ibv_devinfo.out").read_text().replace("mlx5_0", "absent_0"))
    messages = []
    for route in ("installed", "subdirectory"):
        adopter.start_afresh()
        adopter.write(route, "find_package(IBDetect COMPONENTS traffic)", app=False)
        output = adopter.configure(f"-DIBDETECT_VERBS_ROOT={box.verbs(route + ' verbs')}")
        messages.append(output.split("Reason given by package:")[1].split("-- Configuring")[0])
    assert "the loopback test failed on absent_0:1" in messages[0]
    assert messages[1] == messages[0]


def test_machine_tests_neither_fetch_nor_compile_again(adopter, box, repository):
    machines = box.root / "the project/machines"
    machines.mkdir(parents=True)
    box.check(box.program, "snapshot", "-o", machines / "node.json")
    box.no_device()
    box.check(box.program, "snapshot", "-o", machines / "laptop.json")
    adopter.repository = shutil.copytree(repository, box.root / "remote")
    adopter.write("override", then="""enable_testing()
        ibdetect_add_machine_tests(DIRECTORY machines ENABLED node DISABLED laptop)""")
    adopter.configure(f"-DIBDETECT_CACHE_DIR={box.env.pop('IBDETECT_CACHE_DIR')}")
    shutil.rmtree(adopter.repository)
    output = box.check("ctest", "--test-dir", adopter.build_dir, "-V", PATH=TOOLS_PATH)
    assert "100% tests passed" in output and "out of 2" in output
    assert output.count(COMPILING) <= 1


@pytest.mark.parametrize("package, name", [("CLI11", "libcli11-dev"),
                                           ("nlohmann_json", "nlohmann-json3-dev")])
def test_top_level_build_names_the_missing_package(box, repository, package, name):
    result = box.call("cmake", "-S", repository, "-B", "build",
                      f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON")
    assert result.returncode != 0
    assert name in flat(result) and flat(result).count("(apt)") == 1


def test_a_library_is_exported_and_used_without_ib_detect(adopter, box):
    adopter.write("fetch", language="CXX", app=False, then="""
        add_library(net INTERFACE)
        ibdetect_target_link(net INTERFACE)
        install(TARGETS net EXPORT net)
        install(EXPORT net FILE netConfig.cmake DESTINATION lib/cmake/net)
        add_library(with_probe INTERFACE)
        target_link_libraries(with_probe INTERFACE IBDetect::probe)
        install(TARGETS with_probe EXPORT with_probe)
        install(EXPORT with_probe DESTINATION lib/cmake/with_probe)""")
    adopter.configure()
    box.check(adopter.cmake, "--install", adopter.build_dir, "--prefix", "staged")
    assert '"IBDetect::probe"' in (
        box.root / "staged/lib/cmake/with_probe/with_probe.cmake").read_text()

    box.no_device()
    adopter.start_afresh()
    adopter.write("installed", "find_package(net REQUIRED)", app=False, then="""
        add_executable(app app.c)
        target_link_libraries(app PRIVATE net)""")
    adopter.configure(f"-Dnet_ROOT={box.root}/staged", "-DCMAKE_DISABLE_FIND_PACKAGE_IBDetect=ON")
    assert adopter.output() == WITH_VERBS


def test_a_cache_folder_that_cannot_be_made_is_named(adopter, box):
    adopter.write("subdirectory")
    result = adopter.try_configure(f"-DIBDETECT_CACHE_DIR={box.write('a file')}")
    assert result.returncode != 0 and "IBDETECT_CACHE_DIR must be a folder" in flat(result)
