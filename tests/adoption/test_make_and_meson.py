"""The recipes in examples/make and examples/meson, as they stand."""

import shutil

import pytest

from adopter import WITH_VERBS, flat, loaded_verbs
from downloads import need
from sandbox import SOURCE_DIR


@pytest.fixture(params=["make", "meson"])
def build(request, box):
    """Builds the example, or builds it again, and leaves `the example/app`."""
    tool = need(request.param, request.param)
    folder = shutil.copytree(SOURCE_DIR / "examples" / request.param, box.root / "the example")

    def make(**env):
        return box.call(tool, "-C", folder, **env)

    def meson(**env):
        again = ["--reconfigure"] if (folder / "build/build.ninja").exists() else []
        result = box.call(tool, "setup", *again, folder / "build", folder, **env)
        if result.returncode == 0:
            box.check("ninja", "-C", folder / "build")
            shutil.copy(folder / "build/app", folder)
        return result

    return make if request.param == "make" else meson


def test_program_follows_the_machine(box, build):
    for prepare, expected in ((box.devinfo, WITH_VERBS), (box.no_device, "tcp\n")):
        prepare()
        result = build()
        assert result.returncode == 0, flat(result)
        assert box.check(box.root / "the example/app") == expected


def test_library_under_a_path_with_spaces(box, build):
    box.devinfo()
    verbs = box.verbs("rdma core's  prefix")
    header = verbs / "include/infiniband/verbs.h"
    header.write_text(header.read_text() + '#define ibv_wc_status_str(status) "own header"\n')
    result = build(IBDETECT_VERBS_ROOT=verbs)
    assert result.returncode == 0, flat(result)
    assert box.check(box.root / "the example/app") == "ibverbs: own header\n"


def test_private_library_is_the_one_loaded(box, build):
    box.devinfo()
    verbs = box.verbs("rdma core")
    result = build(IBDETECT_VERBS_ROOT=verbs)
    assert result.returncode == 0, flat(result)
    assert loaded_verbs(box, box.root / "the example/app").parent == verbs / "lib"


def test_mode_on_without_a_library_stops_the_build(box, build):
    result = build(IBDETECT_MODE="on", IBDETECT_VERBS_ROOT=box.root / "tmp")
    assert result.returncode != 0 and "libibverbs" in flat(result)
    assert not (box.root / "the example/app").exists()
