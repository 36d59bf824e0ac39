"""`ib-detect configure`, the optional names, and the checks `link`, `headers` and `umad`."""

import json
import re
import shutil

import pytest

from sandbox import MACHINES, SYSTEM_LIBRARY, codes

pytestmark = pytest.mark.usefixtures("no_toolkits")

NAMES = {
    "ibv_query_ece": True, "ibv_post_send": True, "ibv_reg_mr": True, "IBV_QPT_RC": True,
    "ibv_ece": True, "ibv_gid": True, "ibv_qp_type": True, "ibv_port_attr.active_mtu": True,
    "ibv_send_wr.wr.atomic.swap": True, "ibv_gid.global.subnet_prefix": True,
    "ibv_flow_action_esp_encap.val_ptr": True, "RDMA_DRIVER_MLX5": True,
    "mlx5dv_query_device": True, "mlx5dv_context.flags": True, "umad_init": True,
    "rdma_post_send": True, "rsocket": True, "umad_class_str": True, "umad_sa_packet.data": True,
    "ib_user_mad_t": True, "ib_user_mad_t.length": True,
    "ibv_none": False, "ibv_port_attr.none": False, "ibv_none.state": False, "ibv_qp_type.x": False,
    "ibv_send_wr.wr.none.swap": False, "ibv_query_ece.x": False, "mlx5dv_none": False,
    "_compat_ibv_port_attr": False,  # declared, and never defined
    "struct": False, "while": False, "sizeof": False, "ibv_port_attr.int": False, "used": False,
}


def configure(box, *arguments, **env):
    return box.run("configure", "-o", "out", *arguments, **env)


def defined(box):
    text = (box.root / "out/ibdetect_config.h").read_text()
    return dict(re.findall(r"^#define (\w+) (\d)$", text, re.MULTILINE))


def answers(box, names, *arguments, **env):
    result = configure(box, *arguments, *(f"N{at}={name}" for at, name in enumerate(names)), **env)
    assert result.returncode == 0, result.stderr
    return {name: f"N{at}" in defined(box) for at, name in enumerate(names)}


def flags(box, kind):
    return box.check("pkg-config", kind, "ibdetect-verbs", PKG_CONFIG_PATH="out").split()


@pytest.mark.parametrize("compiler", ["cc -Werror -Wall -fmax-errors=1", "clang++-22 -Werror"])
def test_each_kind_of_name(box, compiler):
    assert answers(box, NAMES, "--require=link,mlx5,rdmacm,umad", CC=compiler) == NAMES


def test_a_compiler_that_stops_at_its_first_errors_hides_no_name(box):
    names = {name: NAMES[name] for name in ("ibv_ece", "ibv_gid", "ibv_none", "ibv_post_send")}
    wrapper = box.script("impatient", 'exec cc "$@" -fmax-errors=2')
    assert answers(box, names, "--require=link", CC=wrapper) == names


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_a_name_must_link_unless_only_the_headers_are_asked_for(box, linker):
    prefix = box.verbs("p")
    header = prefix / "include/infiniband/verbs.h"
    header.write_text(header.read_text() + """
        int ibv_newer(void);
        static inline int ibv_inner(void) { return ibv_newer(); }
        static inline int ibv_outer(void) { return ibv_inner(); }""")
    names = ["ibv_newer", "ibv_outer", "ibv_post_send", "ibv_query_ece"]
    env = {"IBDETECT_VERBS_ROOT": prefix, "CC": f"/usr/bin/gcc -fuse-ld={linker}"}
    assert [*answers(box, names, "--require=link", **env).values()] == [False, False, True, True]
    assert all(answers(box, names, "--require=headers", **env).values())


@pytest.mark.parametrize("failure", ["kill -9 $$", "echo 'cc: fatal error: no licence' >&2; exit 1",
                                     "echo 'cc1: out of memory allocating 8 bytes' >&2; exit 1"])
@pytest.mark.parametrize("round_marked_by", ["enum {", "_used = (long)"])
def test_a_compiler_that_fails_is_an_error(box, failure, round_marked_by):
    wrapper = box.script("flaky", f"""if grep -qsF '{round_marked_by}' "$TMPDIR/source"; then
        {failure}; fi; exec cc "$@" """)
    result = configure(box, "--require=link", "A=ibv_query_ece", "B=ibv_none", CC=wrapper)
    assert result.returncode == 2 and "could not be checked: the compiler failed" in result.stderr
    assert not (box.root / "out/ibdetect_config.h").exists()


@pytest.mark.parametrize("arguments, cause", [
    ("ibv_ece", "VARIABLE=NAME"), ("1A=ibv_ece", "VARIABLE=NAME"), ("A=", "a C name"),
    ("A=ibv_ece.", "a C name"), ("A=f()", "a C name"), ("A=a..b", "a C name"),
    ("A=ibv_ece A=ibv_gid", "for both"), ("A=mlx5dv_query_device", "Add mlx5"),
    ("--with=mlx5 A=RDMA_PS_TCP", "Add rdmacm"), ("--verbs-symbols=efadv_query_device", "Add efa"),
    ("A=DEVX_SET", "Add mlx5"), ("A=hnsdv_query_device", "libhns, which"),
    ("A=IONIC_DV_PUEC_NPLANES_MAX", "libionic, which"), ("A=mlx4dv_init_obj", "libmlx4, which"),
    ("--with=link IBDETECT_HAVE_IBVERBS=ibv_none", "rename IBDETECT_HAVE_IBVERBS"),
    (" ".join(["A=b"] * 2001), "at most 2,000")], ids=lambda text: text[:20])
def test_a_bad_name_is_refused(box, arguments, cause):
    result = configure(box, *arguments.split())
    assert result.returncode == 2 and cause in result.stderr


def test_required_names_take_members_and_companions(box):
    asked = ["--require=link,mlx5", "--verbs-symbols=ibv_port_attr.lid,mlx5dv_context.flags"]
    assert box.report(*asked)["outcome"] == "pass"
    report = box.report(*asked, "--verbs-symbols=ibv_port_attr.none")
    assert "does not provide ibv_port_attr.none" in report["reason"]
    for options in ([], ["--redact"]):
        box.run("snapshot", "-o", "node.json", *options, *asked)
        assert box.report("--replay=node.json", "--require=link")["outcome"] == "pass"


def test_the_files_follow_the_verdict_and_are_rewritten_only_on_a_change(box):
    box.devinfo()
    assert answers(box, ["ibv_ece"], "--with=rdmacm") == {"ibv_ece": True}
    assert flags(box, "--libs") == [str(SYSTEM_LIBRARY.with_name("librdmacm.so")),
                                    str(SYSTEM_LIBRARY), "-l:librdmacm.so", "-l:libibverbs.so"]
    assert flags(box, "--variable=N0") == ["1"]
    files = [box.root / "out" / name for name in ("ibdetect_config.h", "ibdetect-verbs.pc")]
    stamps = [file.stat().st_ctime_ns for file in files]
    answers(box, ["ibv_ece"], "--with=rdmacm")
    assert [file.stat().st_ctime_ns for file in files] == stamps

    box.no_device()
    assert answers(box, ["ibv_ece"], "--with=rdmacm") == {"ibv_ece": False}
    assert defined(box)["IBDETECT_HAVE_IBVERBS"] == "0"
    assert flags(box, "--libs") == [] and flags(box, "--cflags") == [f"-I{box.root}/out"]


def test_link_needs_no_adapter_and_may_be_optional(box):
    box.devinfo(then='touch "$0.ran"')
    report = box.report("--require=link", USE_GLOO_IBVERBS="0")
    assert (report["outcome"], report["checks"]["device"]) == ("pass", "skipped")
    assert report["reason"].endswith("no adapter was looked for")
    assert not (box.root / "ibv_devinfo.ran").exists()
    box.no_device()
    assert box.report("--require=link,device")["outcome"] == "fail"

    nowhere = f"--verbs-root={box.root}/tmp"
    result = configure(box, "--require=link", nowhere)
    assert result.returncode == 1 and "): Correct or unset --verbs-root" in result.stderr
    assert answers(box, ["ibv_ece"], "--with=link", nowhere) == {"ibv_ece": False}


def test_headers_need_no_library(box):
    prefix = box.verbs("p")
    shutil.rmtree(prefix / "lib")
    assert answers(box, ["ibv_query_ece"], "--require=headers", CMAKE_PREFIX_PATH=prefix) == {
        "ibv_query_ece": True}
    assert flags(box, "--cflags")[1:] == [f"-I{prefix}/include"] and flags(box, "--libs") == []
    assert defined(box)["IBDETECT_HAVE_IBVERBS"] == "1"
    # With a library, the headers are that library's.
    assert box.report("--require=headers,link", CMAKE_PREFIX_PATH=prefix)["headers"] == (
        "/usr/include")

    box.write(prefix / "include/infiniband/verbs_api.h", "#error broken\n")
    report = box.report("--require=headers", CMAKE_PREFIX_PATH=prefix)
    assert (report["headers"], codes(report)) == ("/usr/include", ["header-unusable"])
    assert box.report("--require=headers", "--verbs-root", prefix)["outcome"] == "fail"
    assert codes(box.report("--require=headers", "--verbs-root=tmp")) == ["header-missing"]
    assert box.report("--require=headers", "--verbs-min-version=9999")["outcome"] == "fail"
    assert box.report("--require=headers", CC="false")["outcome"] == "unknown"


@pytest.mark.parametrize("check", ["link", "headers"])
def test_mode_off_does_not_take_away_what_was_required(box, check):
    prefix = box.verbs("p")
    assert answers(box, ["ibv_ece"], "--require", check, "--verbs-root", prefix,
                   IBDETECT_MODE="off") == {"ibv_ece": True}
    assert f"-I{prefix}/include" in flags(box, "--cflags")
    assert defined(box)["IBDETECT_HAVE_IBVERBS"] == "0"


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_the_flags_link_the_chosen_library_ahead_of_one_on_the_search_path(box, linker):
    box.shared_library(box.root / "other/libibverbs.so", "int unrelated;",
                       "-Wl,-soname,libibverbs.so.1")
    assert configure(box, "--require=link", "--verbs-root", box.verbs("p")).returncode == 0
    source = box.write("a.c", "int ibv_fork_init(void); int main(void) { return ibv_fork_init(); }")
    box.check("/usr/bin/gcc", f"-fuse-ld={linker}", "-Lother", source, *flags(box, "--libs"))
    assert "ibv_fork_init@IBVERBS_1.1" in box.check("nm", "-D", "a.out")


def test_a_path_that_a_shell_would_expand_is_refused(box):
    result = configure(box, "--require=link", "--verbs-root", box.verbs("a$HOME"))
    assert result.returncode == 2 and "pkg-config cannot" in result.stderr


@pytest.mark.parametrize("code, errors, ending", [
    (0, [], "rxe0"),
    (1, ["required-symbol-ibv_none:1:15: error: 'ibv_none' undeclared", ""], "provide ibv_none")])
def test_a_snapshot_of_release_0_1_keeps_its_verdict_on_symbols(box, code, errors, ending):
    snapshot = json.loads((MACHINES / "softroce-healthy.json").read_text())
    snapshot["settings"]["verbs_symbols"] = "ibv_ece,ibv_none"
    key = "symbols /usr/lib/x86_64-linux-gnu/libibverbs.so with /usr/include"
    snapshot["host"]["run"][key] = {"code": code, "ending": "exited", "stderr": errors}
    report = box.report("--replay", box.write("old.json", json.dumps(snapshot)))
    assert report["enabled"] == (code == 0) and ending in report["reason"]
