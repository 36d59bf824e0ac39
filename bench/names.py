"""Optional names, beside CMake's own checks and autoconf's. Both sides include the search."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cmake_routes import configure_job
from measure import Job, Row, Trial
from workspace import Workspace

HEADER = "infiniband/verbs.h"
STOCK_SEARCH = f"""find_library(VERBS_LIBRARY ibverbs)
find_path(VERBS_INCLUDE_DIR {HEADER})
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_INCLUDES ${{VERBS_INCLUDE_DIR}})
set(CMAKE_REQUIRED_LIBRARIES ${{VERBS_LIBRARY}})
"""
# The clock is read after the compiler has been found, as in the CMake projects.
AUTOCONF = """AC_INIT([timed], [1])
AC_CONFIG_HEADERS([config.h])
AC_PROG_CC
AC_CHECK_INCLUDES_DEFAULT
start=$(date +%s%6N)
{lines}
echo microseconds=$(($(date +%s%6N) - start))
"""


@dataclass
class Name:
    text: str
    statement: str  # that uses it
    autoconf: str


def sample(count: int) -> list[Name]:
    """Functions, enum values, types and members in turn. A third of them are missing."""
    text = Path("/usr/include", HEADER).read_text()
    bodies = re.findall(r"^struct (ibv_\w+) \{(.*?)^\}", text, re.MULTILINE | re.DOTALL)
    kinds = [re.findall(r"^\w[\w *]*[ *](ibv_\w+)\(", text, re.MULTILINE),
             re.findall(r"^\t(IBV_\w+)", text, re.MULTILINE), [tag for tag, _ in bodies],
             [f"{tag}.{member}" for tag, body in bodies
              for member in re.findall(r"^\tuint\d+_t\s+(\w+);", body, re.MULTILINE)]]
    kinds = [random.Random(1).sample(sorted(set(kind)), len(set(kind))) for kind in kinds]
    include = f"[], [], [[#include <{HEADER}>]])"
    names = []
    for at in range(count):
        kind = kinds[at % 4]
        name = kind[at // 4 % len(kind)] + (f"_new{at}" if at % 3 == 2 else "")
        tag, _, member = name.partition(".")
        value = f"#ifndef {name}\nreturn (long){name} == argc;\n#endif"
        names.append([
            Name(name, value, f"AC_CHECK_DECLS([{name}], {include}"),  # it may be inline
            Name(name, value, f"AC_CHECK_DECLS([{name}], {include}"),
            Name(name, f"return sizeof(struct {name});",
                 f"AC_CHECK_TYPES([struct {name}], {include}"),
            Name(name, f"return sizeof(((struct {tag} *)0)->{member});",
                 f"AC_CHECK_MEMBERS([struct {name}], {include}")][at % 4])
    return names


def pairs(names: list[Name]) -> list[str]:
    return [f"HAVE_{at}={name.text}" for at, name in enumerate(names)]


def in_cmake(space: Workspace) -> Iterator[Trial]:
    found = "HAVE_0 AND HAVE_1 AND NOT HAVE_2 AND HAVE_3"
    stock_lines = STOCK_SEARCH + "".join(
        f"check_cxx_source_compiles([[#include <{HEADER}>\nint main(int argc, char **) {{\n"
        f"{name.statement}\n}}]] HAVE_{at})\n" for at, name in enumerate(sample(40)))

    def ours(count: int, when: str) -> Job:
        lines = ("find_package(IBDetect REQUIRED COMPONENTS link)\n"
                 f"ibdetect_check({' '.join(pairs(sample(count)))})")
        return configure_job(space, f"`ibdetect_check()`, {count} names, {when} configure", lines,
                             found, again=when == "later")

    def stock(when: str) -> Job:
        return configure_job(space, f"CMake's own checks, {when} configure", stock_lines, found,
                             again=when == "later")

    forty = ours(40, "first")
    yield Trial([Row(forty, [stock("first")], 0.1), Row(ours(400, "first"), [forty], 2)], runs=3)
    yield Trial([Row(ours(40, "later"), [stock("later")])], runs=11)


def in_autoconf(space: Workspace) -> Iterator[Trial]:
    names = sample(40)
    ours = f"'{space.program}' configure -o config --require link {' '.join(pairs(names))} || exit"
    stock = "\n".join([f"AC_CHECK_HEADERS([{HEADER}])",
                       "AC_CHECK_LIB([ibverbs], [ibv_get_device_list])",
                       *(name.autoconf for name in names)])
    jobs = []
    for folder, title, lines, prints in (
            ("ours", "`ib-detect configure`, 40 names", ours, "27 of 40 names"),
            ("stock", "autoconf's own checks", stock, rf"{names[0].text} is declared\.\.\. yes")):
        space.write(f"{folder}/configure.ac", AUTOCONF.format(lines=lines))
        space.output("autoreconf", space.root / folder)
        jobs.append(Job(title, ["sh", "-c", f"cd {folder} && ./configure"], prints=prints,
                        remove_first=space.root / folder / "config"))
    yield Trial([Row(jobs[0], [jobs[1]], 0.1)], runs=3)
