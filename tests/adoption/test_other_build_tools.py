"""The recipes in examples/ for Make, Meson, autotools and setup.py, as they stand."""

import shutil

import pytest

from adopter import flat, loaded_verbs
from downloads import need
from sandbox import SOURCE_DIR, SYSTEM_LIBRARY

PYTHON = "/usr/bin/python3"


class Example:
    def __init__(self, box, tool):
        self.box = box
        self.tool = tool
        self.folder = shutil.copytree(SOURCE_DIR / "examples" / tool, box.root / "the example")

    def call(self, script, **env):
        return self.box.call("sh", "-ec", f'cd "$0"; {script}', self.folder, **env)

    def try_build(self, **env):
        """Builds it, or builds it again."""
        return self.call({
            "make": "make",
            "meson": "meson setup $(test ! -e build/build.ninja || echo --reconfigure) build; "
                     "ninja -C build; cp build/app .",
            "autotools": "test -e configure || autoreconf -i; ./configure; make",
            "setuptools": f"{PYTHON} setup.py build_ext --inplace",
        }[self.tool], **env)

    def output(self, **env):
        result = self.try_build(**env)
        assert result.returncode == 0, flat(result)
        is_module = self.tool == "setuptools"
        return self.call(f"{PYTHON} -c 'import app; print(app.transport())'" if is_module
                         else "./app").stdout

    def products(self):
        return [*self.folder.glob("app"), *self.folder.glob("app.*.so")]


@pytest.fixture(params=["make", "meson", "autotools", "setuptools"])
def example(request, box):
    need("autoreconf", "autoconf")
    need("meson", "meson")
    return Example(box, request.param)


def test_program_follows_the_machine_and_the_installation(box, example):
    result = example.try_build(IBDETECT_MODE="on", IBDETECT_VERBS_ROOT=box.root / "tmp")
    assert result.returncode != 0 and "libibverbs was not found" in flat(result)
    assert not example.products()

    box.devinfo()
    assert example.output() == "ibverbs: success, with dma-buf\n"
    box.no_device()
    assert example.output() == "tcp\n"

    box.devinfo()
    verbs = box.verbs("rdma core's  prefix")
    header = verbs / "include/infiniband/verbs.h"
    header.write_text(header.read_text().replace("ibv_reg_dmabuf_mr", "ibv_renamed"))
    assert example.output(IBDETECT_VERBS_ROOT=verbs) == "ibverbs: success, without dma-buf\n"
    assert loaded_verbs(box, example.products()[0]).parent == verbs / "lib"


@pytest.mark.parametrize("tool", ["make", "meson", "autotools"])
def test_a_static_program_holds_its_providers(box, tool):
    box.devinfo()
    example = Example(box, tool)
    assert example.output(LDFLAGS="-static") == "ibverbs: success, with dma-buf\n"
    assert "verbs_provider_rxe" in box.check("nm", example.folder / "app").split()


def test_an_older_library_in_ld_library_path_is_not_loaded(box, example, downloads):
    """Debian's gcc writes a RUNPATH, which that variable would beat."""
    box.devinfo()
    newest = downloads.conda("rdma-core-newest")
    box.env |= {"CC": "/usr/bin/gcc", "LD_LIBRARY_PATH": str(SYSTEM_LIBRARY.parent)}
    assert example.output(IBDETECT_VERBS_ROOT=newest) == "ibverbs: success, with dma-buf\n"
    assert loaded_verbs(box, example.products()[0]).parent == newest / "lib"


@pytest.mark.parametrize("in_prefix", [False, True])
def test_libtool_passes_the_library_on(box, in_prefix):
    library_dir = box.verbs("p") / "lib" if in_prefix else SYSTEM_LIBRARY.parent
    box.check(box.program, "configure", "-o", "out", "--require=link",
              *(["--verbs-root=p"] if in_prefix else []))
    flags = box.check("pkg-config", "--libs", "out/ibdetect-verbs.pc").split()
    box.write("part.c", "int ibv_fork_init(void); int start(void) { return ibv_fork_init(); }")
    libtool = [need("libtool", "libtool-bin"), "--tag=CC"]
    box.check(*libtool, "--mode=compile", "cc", "-c", "part.c")
    box.check(*libtool, "--mode=link", "cc", "-o", "libpart.la", "part.lo", *flags)
    box.check(*libtool, "--mode=link", "cc", "-o", "libwhole.la", "libpart.la", "-rpath", "/opt",
              *(flag for flag in flags if flag.startswith("-Wl,-rpath")))
    assert loaded_verbs(box, box.root / ".libs/libwhole.so").parent.samefile(library_dir)
