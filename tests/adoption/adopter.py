"""A small CMake project that takes up IBDetect by one of its routes."""

import re
from pathlib import Path

from sandbox import SOURCE_DIR, TOOLS_PATH, Result, Sandbox

DECLARE = """include(FetchContent)
FetchContent_Declare(IBDetect GIT_REPOSITORY "file://{repository}" GIT_TAG main {extra})
"""
ROUTES = {
    "installed": "",
    "subdirectory": 'add_subdirectory("{repository}" ib-detect)',
    "fetch": DECLARE.replace("{extra}", "") + "FetchContent_MakeAvailable(IBDetect)",
    "override": DECLARE.replace("{extra}", "OVERRIDE_FIND_PACKAGE"),
    "find-first": (DECLARE.replace("{extra}", "FIND_PACKAGE_ARGS")
                   + "FetchContent_MakeAvailable(IBDetect)"),
}

VERSION = re.findall(r"ibdetect_version (\d+\.\d+)", (SOURCE_DIR / "CMakeLists.txt").read_text())[0]
FIND = f"find_package(IBDetect {VERSION} REQUIRED)"

# The C++ half of a program with a kernel. Its libstdc++ must be as new as its compiler.
NEEDS_A_NEW_LIBSTDCXX = """#include <chrono>
void launch();
int main() { launch(); return std::chrono::get_tzdb().zones.empty(); }
"""

WRITE_RESULTS = """
get_cmake_property(names VARIABLES)
list(FILTER names INCLUDE REGEX "^IBDetect_")
list(FILTER names EXCLUDE REGEX "^IBDetect_(DIR|CONFIG|CONSIDERED_.*|SOURCE_DIR|BINARY_DIR)$")
file(WRITE "${CMAKE_BINARY_DIR}/results.txt" "")
foreach(name IN LISTS names)
  string(REPLACE "\\n" " " value "${${name}}")
  file(APPEND "${CMAKE_BINARY_DIR}/results.txt" "${name}=${value}\\n")
endforeach()
"""

APP = """
add_executable(app {source})
target_link_libraries(app PRIVATE IBDetect::config)
set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${{CMAKE_BINARY_DIR}}>")
"""

# Valid as C and as C++.
APP_SOURCE = """#include <stdio.h>
#if IBDETECT_HAVE_IBVERBS
#include <infiniband/verbs.h>
int main(void) { return printf("ibverbs: %s\\n", ibv_wc_status_str(IBV_WC_SUCCESS)) < 0; }
#else
int main(void) { return puts("tcp") < 0; }
#endif
"""
WITH_VERBS = "ibverbs: success\n"

PROBE_SOURCE = """#include <ibdetect/detect.h>
#include <cstdio>
int main() { return std::puts(ibdetect::detect().enabled ? "enabled" : "disabled") < 0; }
"""


def flat(result: Result) -> str:
    """All that a command printed, without the line breaks that CMake puts into messages."""
    return " ".join((result.stdout + result.stderr).split())


def loaded_verbs(box: Sandbox, program: Path) -> Path:
    lines = [line for line in box.check("ldd", program).splitlines() if "libibverbs" in line]
    return Path(lines[0].split(" => ")[1].rsplit(" (", 1)[0]).resolve()


class Adopter:
    def __init__(self, box: Sandbox, repository: Path) -> None:
        self.box = box
        self.repository = repository
        self.cmake = Path("cmake")
        self.generator = "Ninja"
        self.build_dir = box.root / "the build"
        self.route = "installed"

    def write(self, route: str, find: str = FIND, language: str = "C", then: str = "",
              app: bool = True) -> None:
        source = "app.cpp" if language == "CXX" else "app.c"
        self.route = route
        self.box.write(f"the project/{source}", APP_SOURCE)
        self.box.write("the project/CMakeLists.txt", "\n".join([
            "cmake_minimum_required(VERSION 3.16)", f"project(Adopter {language})",
            ROUTES[route].format(repository=self.repository), find, WRITE_RESULTS,
            APP.format(source=source) if app else "", then, ""]))

    def try_configure(self, *arguments: object, **env: object) -> Result:
        # CMake looks for packages beside every folder on PATH.
        path = self.box.env["PATH"] if self.route == "installed" else TOOLS_PATH
        return self.box.call(self.cmake, "-S", "the project", "-B", self.build_dir,
                             "-Werror=author", "-G", self.generator, *arguments,
                             **{"PATH": path} | env)

    def configure(self, *arguments: object, **env: object) -> str:
        result = self.try_configure(*arguments, **env)
        assert result.returncode == 0, result.stdout + result.stderr
        return flat(result)

    def results(self) -> dict[str, str]:
        """What find_package set, by name without `IBDetect_`."""
        lines = (self.build_dir / "results.txt").read_text().splitlines()
        return dict(line.removeprefix("IBDetect_").split("=", 1) for line in lines)

    def build(self, *arguments: object) -> Path:
        self.box.check(self.cmake, "--build", self.build_dir, *arguments)
        return self.build_dir / "app"

    def output(self) -> str:
        return self.box.check(self.build())

    def start_afresh(self) -> None:
        self.build_dir = self.build_dir.with_name(self.build_dir.name + " again")
