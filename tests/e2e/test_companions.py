"""librdmacm, libmlx5 and libefa, a minimum release and required symbols, on real package files."""

import json
import re
import shutil

import jsonschema
import pytest

from sandbox import EMPTY_LIBRARY, MACHINES, SOURCE_DIR, SYSTEM_LIBRARY, codes

pytestmark = pytest.mark.usefixtures("no_toolkits")

HEADERS = {"rdmacm": "rdma/rdma_cma.h", "mlx5": "infiniband/mlx5dv.h", "efa": "infiniband/efadv.h"}
ALL = ",".join(HEADERS)
RELEASE = SYSTEM_LIBRARY.resolve().name.split(".", 4)[4]


@pytest.fixture(autouse=True)
def device(box):
    box.devinfo()


def installation(box, name):
    """A prefix with libibverbs and every companion."""
    prefix = box.verbs(name)
    (prefix / "include/rdma").mkdir()
    shutil.copy("/usr/include/rdma/rdma_cma.h", prefix / "include/rdma")
    for companion in HEADERS:
        shutil.copy(SYSTEM_LIBRARY.with_name(f"lib{companion}.so"), prefix / "lib")
    return prefix


def with_release(box, name, release):
    prefix = box.verbs(name)
    real = (prefix / "lib/libibverbs.so").resolve()
    (prefix / "lib/libibverbs.so.1").unlink()
    if release:
        (prefix / "lib/libibverbs.so.1").symlink_to(f"libibverbs.so.1.14.{release}")
    real.rename(prefix / f"lib/libibverbs.so.1{release and '.14.' + release}")
    return prefix


def finding(report, code):
    return report["findings"][codes(report).index(code)]


def test_three_companions_take_one_more_link(box):
    prefix = installation(box, "a b")
    counting = box.script("counting-cc", 'echo "$*" >> "$0.log"; exec cc "$@"')
    report = box.report("--require", ALL, CMAKE_PREFIX_PATH=prefix, CC=counting)
    assert report["companions"] == {
        name: {"version": RELEASE, "include_dir": f"{prefix}/include",
               "library": f"{prefix}/lib/lib{name}.so"} for name in HEADERS}
    assert (box.root / "counting-cc.log").read_text().count("libibverbs.so") == 2
    jsonschema.validate(report, json.loads((SOURCE_DIR / "docs/report.schema.json").read_text()))


@pytest.mark.parametrize("name, how, code, cause", [
    ("mlx5", "no-library", "companion-missing", "there is no libmlx5 beside"),
    ("rdmacm", "no-header", "companion-missing", "has no rdma/rdma_cma.h"),
    ("efa", "dangling", "companion-unusable", "dangling"),
    ("efa", "archive", "companion-unusable", "static archive"),
    ("mlx5", "stub", "companion-unusable", "mlx5dv_query_device"),
    ("rdmacm", "garbage", "companion-unusable", "not an ELF file"),
    ("efa", "bad-header", "companion-unusable", "do not compile"),
])
def test_one_bad_companion_fails_alone_and_is_never_borrowed(box, name, how, code, cause):
    prefix = installation(box, "p")
    library, header = prefix / f"lib/lib{name}.so", prefix / "include" / HEADERS[name]
    (header if "header" in how else library).unlink()
    if how == "dangling":
        library.symlink_to("gone")
    elif how == "archive":
        box.write(library.with_suffix(".a"), EMPTY_LIBRARY)
    elif how == "stub":
        box.shared_library(library, "void other(void) {}")
    elif how in ("garbage", "bad-header"):
        box.write(library if how == "garbage" else header, "<html>404</html>\n")
    report = box.report("--with", ALL, CMAKE_PREFIX_PATH=prefix)
    assert report["enabled"] and report["verbs"]["library"] == f"{prefix}/lib/libibverbs.so"
    assert report["checks"][name] == "fail" and set(report["companions"]) == set(HEADERS) - {name}
    assert cause in finding(report, code)["message"]
    assert f"{prefix}/lib/libibverbs.so" in finding(report, code)["fix"]


def test_a_header_that_another_copy_hides_is_refused(box):
    other = installation(box, "other")
    shutil.rmtree(other / "include/infiniband")
    report = box.report("--with", ALL, CPATH=other / "include")
    assert set(report["companions"]) == {"mlx5", "efa"}
    message = finding(report, "companion-unusable")["message"]
    assert f"took {other}/include/rdma/rdma_cma.h" in message


def test_a_required_companion_moves_the_search_to_an_installation_that_has_it(box):
    bare, whole = box.verbs("bare"), installation(box, "whole")
    report = box.report("--require", "mlx5", CMAKE_PREFIX_PATH=f"{bare}:{whole}")
    assert report["verbs"]["library"] == f"{whole}/lib/libibverbs.so"
    assert report["companions"] == {"mlx5": {"version": RELEASE, "include_dir": f"{whole}/include",
                                             "library": f"{whole}/lib/libmlx5.so"}}
    assert finding(report, "companion-missing")["severity"] == "info"
    assert box.run("--quiet", "--require", "mlx5", CMAKE_PREFIX_PATH=bare).returncode == 0


def test_without_any_such_installation_only_the_companion_fails(box):
    report = box.report("--require", "mlx5", "--verbs-root", box.verbs("bare"))
    assert (report["checks"]["build"], report["checks"]["mlx5"]) == ("pass", "fail")
    assert finding(report, "companion-missing")["severity"] == "error"


@pytest.mark.parametrize("system, conda, fix", [
    ("debian", "", "apt-get install libibverbs-dev librdmacm-dev librdmacm1"),
    ("rhel", "", "dnf install rdma-core-devel librdmacm"),
    ("sles", "", "zypper install rdma-core-devel librdmacm1"),
    ("debian", "env", "conda install --force-reinstall -c conda-forge rdma-core")])
def test_the_fix_names_the_packages(box, system, conda, fix):
    env = {"CONDA_PREFIX": box.verbs(conda)} if conda else {}
    text = box.check(box.program, "snapshot", **env)
    text = text.replace('/rdma_cma.h": "file"', '/rdma_cma.h": null')
    text = re.sub(r"ID=(?!\|)", f"ID={system} ", text)
    report = box.report("--replay", box.write("node.json", text), "--with", "rdmacm")
    assert finding(report, "companion-missing")["fix"].endswith(fix)


def test_what_a_snapshot_did_not_record_is_unknown(box):
    old = box.report("--replay", MACHINES / "made-up-ib-8gpu.json", "--require", "mlx5")
    assert (old["checks"]["build"], old["checks"]["mlx5"]) == ("pass", "unknown")
    box.check(box.program, "snapshot", "-o", "node.json", CMAKE_PREFIX_PATH=box.verbs("bare"))
    assert box.report("--replay", "node.json", "--with", "mlx5")["checks"]["mlx5"] == "fail"
    assert box.report("--replay", "node.json", "--require", "mlx5")["checks"]["mlx5"] == "unknown"


@pytest.mark.parametrize("release, minimum, build", [
    ("28.9", "28", "pass"), ("28.9", "28.9.0", "pass"), ("28.9", "28.10", "fail"),
    ("100.0", "v32", "pass"), ("9.0", "32", "fail"), ("", "1", "fail")])
def test_minimum_release(box, release, minimum, build):
    report = box.report("--verbs-root", with_release(box, "p", release),
                        IBDETECT_VERBS_MIN_VERSION=minimum)
    assert report["checks"]["build"] == build
    if build == "fail":
        assert (release or "unknown release") in finding(report, "library-old")["message"]
        assert f"rdma-core {minimum} or later" in finding(report, "library-old")["fix"]


def test_an_old_release_loses_to_a_later_installation(box):
    report = box.report("--verbs-min-version", "30", CONDA_PREFIX=with_release(box, "p", "28.9"))
    assert report["verbs"]["library"] == str(SYSTEM_LIBRARY)
    assert finding(report, "library-old")["severity"] == "info"
    report = box.report("--verbs-min-version", "900", CONDA_PREFIX=box.root / "p")
    assert finding(report, "library-old")["fix"] == "conda install -c conda-forge 'rdma-core>=900'"


@pytest.mark.parametrize("compiler", ["cc", "c++ -O2 -flto -Wl,--gc-sections",
                                      pytest.param("clang", marks=pytest.mark.thorough)])
def test_every_kind_of_name_is_a_symbol(box, compiler):
    names = "ibv_query_ece,ibv_post_send,ibv_reg_mr,IBV_QPT_RC,ibv_ece,ibv_gid,ibv_mtu"
    assert box.report("--verbs-symbols", names, CC=compiler)["checks"]["build"] == "pass"
    report = box.report("--verbs-symbols", f"ibv_e,{names},IBV_NONE", CC=compiler)
    assert finding(report, "symbol-missing")["message"].endswith("provide ibv_e, IBV_NONE")

    prefix = box.verbs("newer-headers")
    with (prefix / "include/infiniband/verbs.h").open("a") as header:
        header.write("int ibv_new(void);\nstatic inline int ibv_wrap(void) { return ibv_new(); }\n"
                     "struct ibv_declared;\n")
    for name in ("ibv_new", "ibv_wrap", "ibv_declared"):
        report = box.report("--verbs-symbols", name, "--verbs-root", prefix, CC=compiler)
        assert finding(report, "symbol-missing")["message"].endswith(f"provide {name}")
