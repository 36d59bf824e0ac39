"""What `cmake --install` leaves, used from outside the checkout."""

import re
import shlex
import subprocess

import pytest

from adopter import PROBE_SOURCE
from downloads import need
from sandbox import SOURCE_DIR


@pytest.fixture
def own_flags(build_dir):
    """The sanitizers, if the library was built with any: its users must link them too."""
    cache = (build_dir / "CMakeCache.txt").read_text()
    return re.findall(r"-fsanitize=\S+", re.findall(r"^CMAKE_CXX_FLAGS:.*", cache, re.M)[0])


def test_the_cmake_package_stays_where_every_project_looks(box):
    """A project that enables no language searches neither lib64 nor lib/<arch>."""
    box.check("cmake", "-S", SOURCE_DIR, "-B", "build", "-DBUILD_TESTING=OFF",
              "-DCMAKE_INSTALL_LIBDIR=lib64")
    script = (box.root / "build/cmake_install.cmake").read_text()
    assert set(re.findall(r"/(\w+)/cmake/IBDetect\b", script)) == {"lib"}
    assert "/lib64/pkgconfig" in script


def test_only_the_traffic_program_links_libibverbs(box):
    programs = [*box.prefix.glob("bin/*"), *box.prefix.glob("libexec/*/*")]
    linking = {path.name: "libibverbs" in box.check("readelf", "-d", path) for path in programs}
    assert linking == {"ib-detect": False, "ib-detect-cmake": False, "ib-detect-traffic": True}
    symbols = box.check("nm", "--undefined-only", next(box.prefix.rglob("libibdetect.a")))
    assert " U " in symbols and not re.search(r" U (ibv_|dlopen)", symbols)


@pytest.mark.parametrize("header", sorted(path.name for path in SOURCE_DIR.glob("include/*/*.h")))
def test_public_header_compiles_alone(box, header):
    source = box.write("alone.cpp", f"#include <ibdetect/{header}>\n")
    result = box.call("c++", "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-fsyntax-only",
                      "-I", box.prefix / "include", source)
    assert (result.returncode, result.stderr) == (0, "")


def test_pkg_config_file_builds_a_program(box, own_flags):
    box.devinfo()
    flags = box.check(need("pkg-config", "pkg-config"), "--cflags", "--libs", "ibdetect",
                      PKG_CONFIG_PATH=next(box.prefix.rglob("pkgconfig")))
    box.check("c++", "-std=c++17", box.write("probe.cpp", PROBE_SOURCE), *shlex.split(flags),
              *own_flags, "-o", "probe")
    assert box.check("./probe") == "enabled\n"


def help_entries(box, *command):
    """The (term, description) pairs of a help text."""
    entries = re.findall(r"^  (\S.*?)  +(\S.*)$", box.check(box.program, *command, "--help"), re.M)
    assert entries
    return entries


def commands(box):
    return [term for term, _ in help_entries(box) if term.isalpha()]


def test_manual_page_says_all_that_help_does(box):
    result = subprocess.run(
        [need("groff", "groff-base"), "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n",
         box.prefix / "share/man/man1/ib-detect.1"], capture_output=True, text=True)
    assert result.stderr == ""
    page = " ".join(result.stdout.split())
    assert "snapshot" in commands(box) and "Exit status: 0" in page
    for command in ([], *([name] for name in commands(box))):
        for term, description in help_entries(box, *command):
            assert description in page
            assert term.replace(",--", ", --") in page or term.endswith("REQUIRED")


def complete(box, *words):
    script = ('. "$0"; COMP_WORDS=(ib-detect "$@"); COMP_CWORD=$#; '
              '$(complete -p ib-detect | cut -d" " -f3); printf "%s\\n" "${COMPREPLY[@]}"')
    file = box.prefix / "share/bash-completion/completions/ib-detect"
    return {line for line in box.check("bash", "-c", script, file, *words).splitlines() if line}


def test_completion_offers_every_command_and_option(box):
    def flags(*command):
        return {flag for term, _ in help_entries(box, *command) if term.startswith("-")
                for flag in term.split()[0].split(",")}

    assert complete(box, "") == set(commands(box))
    for command in commands(box):
        assert complete(box, command, "-") == flags(command)
    assert complete(box, "-") == flags()


@pytest.mark.parametrize("words, expected", [
    (["--mode", "o"], {"on", "off"}),
    (["--mode", "=", "a"], {"auto"}),
    (["--format", "j"], {"json", "junit"}),
    (["--require", "build,g"], {"build,gloo", "build,gpudirect"}),
    (["--timeout", ""], set()),
    (["flags", "p"], {"pytorch", "paddle", "poptorch"}),
    (["compare", "node"], {"node 1.json", "nodes"}),
    (["--sysroot", "node"], {"nodes"}),
])
def test_completion_of_values(box, words, expected):
    box.write("node 1.json")
    box.write("nodes/2.json")
    assert complete(box, *words) == expected


def test_completion_passes_shellcheck(box):
    result = box.call(need("shellcheck", "shellcheck"),
                      box.prefix / "share/bash-completion/completions/ib-detect")
    assert (result.returncode, result.stdout) == (0, "")
