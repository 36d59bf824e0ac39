"""Finding and refusing libibverbs, with the real compiler and real package files."""

import shutil
from pathlib import Path

import pytest

from sandbox import EMPTY_LIBRARY, MULTIARCH, SYSTEM_LIBRARY, codes

CLANG = pytest.param("clang", marks=pytest.mark.thorough)
CLANG_WITH_LLD = pytest.param("clang -fuse-ld=lld", marks=pytest.mark.thorough)
INSTALL = "apt-get install" if Path("/etc/debian_version").exists() else "nstall"


@pytest.fixture(autouse=True)
def device(box):
    box.devinfo()


def test_system_install(box):
    report = box.report()
    version = box.check("pkg-config", "--modversion", "libibverbs").strip().split(".", 2)[2]
    assert report["enabled"]
    assert report["verbs"] == {"include_dir": "/usr/include", "library": str(SYSTEM_LIBRARY),
                               "version": version}


@pytest.mark.parametrize("lib", ["lib", "lib64", f"lib/{MULTIARCH}"])
@pytest.mark.parametrize("variable", ["CMAKE_PREFIX_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH",
                                      "CONDA_PREFIX", "IBDETECT_VERBS_ROOT"])
def test_prefix_known_through_one_variable(box, variable, lib):
    prefix = box.verbs("café d'été, $HOME", lib)
    value = prefix / lib if "LIBRARY" in variable else prefix
    if variable.endswith("PATH"):
        value = f"::/no/such:{box.write('a file')}:relative:{value}//:"
    verbs = box.report(**{variable: value})["verbs"]
    assert verbs["library"] == f"{prefix}/{lib}/libibverbs.so"
    assert verbs["include_dir"] == f"{prefix}/include"


def test_search_order(box):
    order = ["CMAKE_PREFIX_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "CONDA_PREFIX"]
    env = {name: box.verbs(name) / ("lib" if "LIBRARY" in name else "") for name in order}
    for name in order:
        assert box.report(**env)["verbs"]["include_dir"] == f"{box.root}/{name}/include"
        del env[name]


def test_a_library_flag_does_not_hide_what_the_compiler_says_of_itself(box):
    """conda's activation sets -L, and its compiler's sysroot excludes the system's files."""
    prefix = box.verbs("p")
    assert box.report(CC=f"gcc -L{prefix}/lib", PKG_CONFIG="none")["verbs"]["library"] == (
        f"{prefix}/lib/libibverbs.so")
    sysroot = box.write("x86_64-conda-linux-gnu/sysroot/file").parent
    finding = box.report("--mode", "on", CC=f"gcc --sysroot={sysroot} -L{box.root}")["findings"][0]
    assert finding["fix"] == "conda install -c conda-forge rdma-core"


def test_an_empty_entry_is_not_the_working_directory(box):
    shutil.copy(SYSTEM_LIBRARY, box.root)
    assert box.report(LIBRARY_PATH=":")["verbs"]["library"] == str(SYSTEM_LIBRARY)


@pytest.mark.parametrize("style", ["variables", "flags"])
def test_pkg_config_with_headers_elsewhere(box, style):
    lib = box.verbs("a b", "odd", headers=False) / "odd"
    include = box.verbs("c") / "include"
    escaped = str(lib).replace(" ", "\\ ")
    head = f"libdir={escaped}\nincludedir={include}\n" if style == "variables" else ""
    box.write("pc/libibverbs.pc", f"{head}Name: v\nDescription: v\nVersion: 1\n"
              f"Libs: -L{escaped} -libverbs\nCflags: -I{include}\n")
    verbs = box.report(PKG_CONFIG_PATH=box.root / "pc")["verbs"]
    assert (verbs["library"], verbs["include_dir"]) == (f"{lib}/libibverbs.so", str(include))


@pytest.mark.parametrize("variable", ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"])
def test_headers_in_another_prefix(box, variable):
    lib, include = box.verbs("l", headers=False) / "lib", box.verbs("h") / "include"
    verbs = box.report(LIBRARY_PATH=lib, **{variable: include})["verbs"]
    assert (verbs["library"], verbs["include_dir"]) == (f"{lib}/libibverbs.so", str(include))


def test_the_header_reported_is_the_one_that_builds_get(box):
    include = box.verbs("h") / "include"
    assert box.report(CPATH=include)["verbs"]["include_dir"] == str(include)


def test_a_lone_soname_links_by_full_path(box):
    prefix = box.verbs("p")
    (prefix / "lib/libibverbs.so").unlink()
    assert box.report("--verbs-root", "p")["verbs"]["library"] == f"{prefix}/lib/libibverbs.so.1"
    flags = box.run("flags", "pytorch", "--verbs-root", "p")
    assert "USE_GLOO_IBVERBS=0\n" in flags.stdout
    assert "named libibverbs.so" in flags.stderr
    assert box.run("flags", "pytorch", "--verbs-root", "p", "--mode", "on").returncode == 1


def spoil(box, how):
    """A prefix that is wrong in one way."""
    prefix = box.verbs("bad")
    real = (prefix / "lib/libibverbs.so").resolve()
    whole = real.read_bytes()
    headers = prefix / "include/infiniband"
    if how in ("no-library", "archive", "dangling-archive"):
        shutil.rmtree(prefix / "lib")
    if how == "archive":
        box.write(prefix / "lib/libibverbs.a", EMPTY_LIBRARY)
    elif how == "dangling-archive":
        (prefix / "lib").mkdir()
        (prefix / "lib/libibverbs.a").symlink_to("gone")
    elif how == "no-headers":
        shutil.rmtree(headers)
    elif how == "dangling":
        real.unlink()
    elif how == "stub":
        box.shared_library(real, "void ibv_get_device_list(void) {}")
    elif how == "dependency":
        names = box.check("nm", "-D", "--defined-only", real).split()
        verbs = {name.split("@")[0] for name in names if name.startswith("ibv_")}
        needed = box.shared_library(box.root / "libgone.so", "void gone(void) {}",
                                    "-Wl,-soname,libgone.so")
        box.shared_library(real, "void gone(void);" + "".join(
            f"void {verb}(void) {{ gone(); }}" for verb in verbs), needed)
        needed.unlink()
    elif how == "half-header":
        (headers / "verbs.h").write_bytes((headers / "verbs.h").read_bytes()[:20000])
    elif how == "empty-header":
        (headers / "verbs.h").write_text("")
    elif how == "one-header-gone":
        (headers / "verbs_api.h").unlink()
    elif how != "no-library":
        real.write_bytes({"foreign": whole[:18] + b"\x15\0" + whole[20:], "empty": b"",
                          "truncated": whole[:4096], "garbage": b"<html>404</html>\n"}[how])
    return prefix


@pytest.mark.parametrize("how, code, cause", [
    ("no-library", "library-missing", "only "),
    ("no-headers", "header-missing", "verbs.h"),
    ("dangling", "library-unusable", "dangling"),
    ("dangling-archive", "library-unusable", "dangling"),
    ("foreign", "library-unusable", "powerpc64le"),
    ("truncated", "library-unusable", "damaged"),
    ("garbage", "library-unusable", "not an ELF file"),
    ("empty", "library-unusable", "empty"),
    ("archive", "library-unusable", "without providers"),
    ("stub", "link-failed", "stub"),
    ("dependency", "link-failed", "libgone.so"),
    ("half-header", "header-unusable", "do not compile"),
    ("empty-header", "header-unusable", "do not compile"),
    ("one-header-gone", "header-unusable", "verbs_api.h"),
])
@pytest.mark.parametrize("compiler", ["cc", CLANG, CLANG_WITH_LLD])
def test_refused_with_the_cause_named(box, compiler, how, code, cause):
    report = box.report("--verbs-root", spoil(box, how), CC=compiler)
    assert (report["enabled"], report["checks"]["build"], report["verbs"]) == (False, "fail", None)
    assert report["findings"][0]["code"] == code
    assert cause in report["findings"][0]["message"]
    # A package would not help while the root names a folder that has no library at all.
    assert ("--verbs-root" if how == "no-library" else INSTALL) in report["findings"][0]["fix"]


@pytest.mark.parametrize("compiler", [
    "cc -fuse-ld=gold -Wl,--icf=all",
    pytest.param("cc -fuse-ld=lld -Xlinker --icf=all", marks=pytest.mark.thorough)])
def test_every_linker_passes_over_a_library_that_could_never_be_loaded(box, compiler):
    bad, good = spoil(box, "dependency"), box.verbs("good")
    box.env |= {"CC": compiler, "CMAKE_PREFIX_PATH": f"{bad}:{good}"}
    report = box.report()
    assert report["verbs"]["library"] == f"{good}/lib/libibverbs.so"
    assert "libgone.so" in report["findings"][0]["message"]

    gone = box.shared_library(box.root / "deps/libgone.so", "void gone(void) {}",
                              "-Wl,-soname,libgone.so")
    box.shared_library(good / "lib/libefa.so",
                       "void gone(void); void efadv_create_driver_qp(void) { gone(); }", gone)
    assert box.report("--with", "efa")["checks"]["efa"] == "fail"
    report = box.report(CC=f"{compiler} -Wl,-rpath,{gone.parent}")
    assert report["verbs"]["library"] == f"{bad}/lib/libibverbs.so"


def test_a_bad_candidate_loses_to_a_good_one_and_its_tool_with_it(box):
    del box.env["IBDETECT_DEVINFO"]
    bad, good = spoil(box, "stub"), box.verbs("good")
    box.no_device(bad / "bin/ibv_devinfo")
    box.devinfo(name=good / "bin/ibv_devinfo")
    box.env["CMAKE_PREFIX_PATH"] = f"{bad}:{good}"
    report = box.report()
    assert report["enabled"] and "link-failed" in codes(report)
    assert report["verbs"]["library"] == f"{good}/lib/libibverbs.so"
    assert box.run("--quiet").returncode == 0
    assert f"{bad}/lib/libibverbs.so is a stub" in box.run("--verbose").stdout


@pytest.mark.parametrize("compiler, code", [
    ("no-such-cc", "compiler-missing"), ("false", "compiler-failed"),
    ("cc -fno-such-flag", "compiler-failed"), ("cc -lno-such-library", "compiler-failed")])
def test_without_a_working_compiler_nothing_is_enabled_or_blamed(box, compiler, code):
    report = box.report("--compiler", compiler)
    assert (report["enabled"], report["checks"]["build"]) == (False, "unknown")
    assert [found for found in codes(report) if found != "memlock-low"] == [code]
    assert box.run("env", "--compiler", compiler, "--mode", "on").returncode == 1


@pytest.mark.parametrize("switch, build", [
    ("-H", "unknown"), ("-Xlinker", "unknown"), ("-pipe", "pass")])
def test_a_compiler_that_refuses_a_switch_of_ours_never_blames_the_files(box, switch, build):
    picky = box.script("pgcc", f'case " $* " in *" {switch} "*) '
                       f'echo "Unknown switch: {switch}" >&2; exit 1;; esac; exec cc "$@"')
    report = box.report("--compiler", picky)
    assert report["checks"]["build"] == build
    assert build == "pass" or f"Unknown switch: {switch}" in report["findings"][0]["message"]


@pytest.mark.parametrize("directory", ["lib", "lib64"])
def test_pytorch_flags_lead_a_cmake_search_past_a_rival(box, directory):
    bad, good = spoil(box, "stub"), box.verbs("good", directory)
    lines = box.check(box.program, "flags", "pytorch", CMAKE_PREFIX_PATH=bad,
                      LIBRARY_PATH=good / directory).splitlines()
    box.write("app/CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(p C)\n"
              "find_library(L ibverbs)\nfind_path(I infiniband/verbs.h)\n"
              'message(STATUS "got ${L} ${I}")')
    forwarded = [f"-D{line}" for line in lines if line.startswith("CMAKE_")]
    assert f"got {good}/{directory}/libibverbs.so {good}/include" in box.check(
        "cmake", "-S", "app", "-B", "out", *forwarded, CMAKE_PREFIX_PATH=bad)


MISLEADING = ["invalid", "old: corrupt", "out of memory", "undefined static link", "error: ibv_x"]


@pytest.mark.parametrize("words", MISLEADING)
@pytest.mark.parametrize("compiler", ["cc", CLANG])
def test_words_in_a_header_are_no_cause(box, compiler, words):
    prefix = box.verbs("p")
    box.write(prefix / "include/infiniband/verbs.h", f'#error "too old: upgrade, {words}"\n')
    finding = box.report("--verbs-root", prefix, CC=compiler)["findings"][0]
    assert finding["code"] == "header-unusable" and "too old: upgrade" in finding["message"]


@pytest.mark.parametrize("words", MISLEADING)
@pytest.mark.parametrize("how, cause", [("stub", "it lacks ibv_"), ("dependency", "does not link")])
def test_words_in_a_path_are_no_cause(box, how, cause, words):
    prefix = spoil(box, how).rename(box.root / words)
    finding = box.report("--verbs-root", prefix)["findings"][0]
    assert finding["code"] == "link-failed" and cause in finding["message"]
    assert INSTALL in finding["fix"]


def test_a_folder_named_like_the_library_is_no_rival(box):
    (box.root / "libibverbs-notes").mkdir()
    assert box.check(box.program, "flags", "pytorch") == box.check(
        box.program, "flags", "pytorch", LIBRARY_PATH=box.root / "libibverbs-notes")


@pytest.mark.thorough
@pytest.mark.usefixtures("cuda_toolkit")
def test_nvcc_judges_the_link_through_its_host_compiler(box):
    nvcc = "/usr/local/cuda/bin/nvcc"
    prefix = box.verbs("$(touch pwned)")
    assert box.report("--verbs-root", prefix, CC=nvcc)["enabled"]
    assert not (box.root / "pwned").exists()
    assert "link-failed" in codes(box.report("--verbs-root", spoil(box, "stub"), CC=nvcc))
    assert box.report(CC=f"{nvcc} -ccbin=false")["checks"]["build"] == "unknown"
    assert box.report(CC=nvcc, NVCC_PREPEND_FLAGS="-ccbin clang")["enabled"]
