"""A build whose flags say -static gets the archives, with every provider."""

import json
import shlex
import shutil

import pytest

from projects import command, flat
from sandbox import SOURCE_DIR, SYSTEM_LIBRARY, codes

pytestmark = pytest.mark.usefixtures("no_toolkits")

PROJECTS = SOURCE_DIR / "tests/cmake"
ARCHIVE = SYSTEM_LIBRARY.with_name("libibverbs.a")


def assert_holds_providers(box, program="out/devices"):
    box.check("cmake", "--build", "out")
    box.check(program)
    assert "NEEDED" not in box.check("readelf", "-d", program)
    symbols = box.check("nm", program).split()
    assert "verbs_provider_rxe" in symbols and "verbs_provider_mlx5" in symbols


def archives(box, name):
    """A prefix with copies of the system's archives."""
    prefix = box.verbs(name)
    description = SYSTEM_LIBRARY.parent / "pkgconfig/libibverbs.pc"
    box.write(prefix / "lib/pkgconfig/libibverbs.pc", description.read_text())
    for word in box.check("pkg-config", "--static", "--libs-only-l", "libibverbs").split():
        if word not in ("-lpthread", "-lm") and not word.startswith("-lnl"):
            shutil.copy(SYSTEM_LIBRARY.with_name(f"lib{word[2:]}.a"), prefix / "lib")
    return prefix


@pytest.mark.parametrize("argument", [
    "-DCMAKE_EXE_LINKER_FLAGS=-static", "-DDIRECTORY_OPTIONS=-static",
    pytest.param("-DCMAKE_C_FLAGS=-static -fuse-ld=lld", marks=pytest.mark.thorough)])
def test_the_target_brings_the_providers(box, argument):
    assert str(ARCHIVE) in box.check(*command("lists_devices", argument))
    assert_holds_providers(box)


def test_a_static_pie_gets_no_run_path(box):
    """glibc refuses to start one that has a run path, and conda-forge's gcc adds its own."""
    prefix = archives(box, "own verbs")
    box.check(*command("lists_devices"), CC="/usr/bin/gcc", CFLAGS="-fPIE", LDFLAGS="-static-pie",
              LIBRARY_PATH=prefix / "lib")
    link = (box.root / "out/CMakeFiles/devices.dir/link.txt").read_text()
    assert f"{prefix}/lib/libmlx4.a" in link
    assert_holds_providers(box)


def test_gloos_switches_bring_the_providers(box):
    box.env["LDFLAGS"] = "-static"
    switches = box.check(box.program, "flags", "gloo", "--mode", "on")
    box.check(*command("finds_like_gloo", *switches.splitlines()))
    assert_holds_providers(box)


def test_the_companions_targets_are_static_too(box):
    assert "libmlx5.a" in box.check(*command("links_only"), LDFLAGS="-static")
    assert_holds_providers(box, "out/probe")


def test_an_installed_library_brings_companions_and_providers(box):
    box.env["LDFLAGS"] = "-static"
    box.check(*command("exported_components", "-DCOMPONENTS=link;mlx5;rdmacm", out="net"))
    box.check("cmake", "--build", "net")
    box.check("cmake", "--install", "net", "--prefix", "installed")
    box.check(*command("library_user", f"-Dnet_ROOT={box.root}/installed"))
    assert_holds_providers(box, "out/user")


def test_configure_writes_the_whole_link_and_answers_for_the_archives(box):
    box.check(box.program, "configure", "-o", "config", "--require", "link,rdmacm,mlx5,efa,umad",
              "ECE=ibv_query_ece", "DEVX=mlx5dv_devx_obj_create", "NONE=ibv_nothing",
              LDFLAGS="-static")
    header = (box.root / "config/ibdetect_config.h").read_text()
    assert "#define ECE 1\n#define DEVX 1\n/* #undef NONE */" in header
    flags = box.check("pkg-config", "--cflags", "--libs", "config/ibdetect-verbs.pc").split()
    box.check("cc", "-static", PROJECTS / "library_user/user.c",
              PROJECTS / "exported_components/net.c", *flags, "-o", "user")
    assert "verbs_provider_rxe" in box.check("nm", "user").split()


def test_configure_carries_archives_from_a_path_with_a_space(box):
    box.check(box.program, "configure", "-o", "config", "--require", "link",
              "--verbs-root", archives(box, "own verbs"), LDFLAGS="-static")
    flags = shlex.split(box.check("pkg-config", "--libs", "config/ibdetect-verbs.pc"))
    box.check("cc", "-static", PROJECTS / "lists_devices/devices.c", *flags, "-o", "devices")
    assert "verbs_provider_rxe" in box.check("nm", "devices").split()


def test_the_reports_recipe_links_as_it_stands(box):
    verbs = box.report("--mode", "on", CC="cc -static")["verbs"]
    assert verbs["library"] == str(ARCHIVE) and "run_path" not in verbs
    box.check("cc", "-static", PROJECTS / "lists_devices/devices.c", verbs["library"],
              *verbs["further_libraries"], *verbs["link_options"], "-o", "devices")
    assert "verbs_provider_rxe" in box.check("nm", "devices").split()


@pytest.mark.parametrize("gone, code, cause", [
    ("pkgconfig/libibverbs.pc", "library-unusable", "libibverbs.pc that lists them"),
    ("all_providers.c.o", "library-unusable", "it lacks verbs_provider_all"),
    ("libibverbs.a", "link-failed", "static link")])
def test_an_installation_that_would_see_no_device_loses(box, gone, code, cause):
    prefix = archives(box, "p")
    if gone.endswith(".o"):
        box.check("ar", "d", prefix / "lib/libibverbs.a", gone)
    else:
        (prefix / "lib" / gone).unlink()
    report = box.report("--mode", "on", "--verbs-root", prefix, CC="cc -static")
    finding = report["findings"][0]
    assert report["verbs"] is None and finding["code"] == code and cause in finding["message"]
    assert "-DENABLE_STATIC=1" in finding["fix"]
    report = box.report("--mode", "on", CC="cc -static", CMAKE_PREFIX_PATH=prefix)
    assert report["verbs"]["library"] == str(ARCHIVE) and code in codes(report)


@pytest.mark.parametrize("action, off", [("env", "IBDETECT_ENABLED='0'"),
                                         ("flags pytorch", "USE_GLOO_IBVERBS=0")])
def test_no_archive_goes_where_its_providers_cannot_follow(box, action, off):
    result = box.run(*action.split(), "--mode", "on", CC="cc -static")
    assert result.returncode == 1 and off in result.stdout
    assert "without providers" in flat(result.stderr)


def test_snapshots_keep_their_verdicts(box):
    box.devinfo()
    box.check(box.program, "snapshot", "--redact", "-o", "new.json", CC="cc -static")
    assert box.report("--replay", "new.json")["verbs"] == box.report(CC="cc -static")["verbs"]

    # Earlier releases tried the shared library, as is still done where a script hides the flag.
    hiding = box.script("hiding-cc", 'exec cc -static "$@"')
    old = json.loads(box.check(box.program, "snapshot", "--compiler", hiding))
    old["settings"]["compiler"] += " -static"
    box.write("old.json", json.dumps(old))
    assert box.report("--replay", "old.json")["checks"]["build"] == "fail"
