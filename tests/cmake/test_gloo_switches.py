"""ibdetect_configure_gloo() and `ib-detect flags gloo` give one answer."""

import pytest

from projects import command
from sandbox import CUDA, MACHINES

pytestmark = pytest.mark.usefixtures("cuda_toolkit")


@pytest.fixture(autouse=True)
def gpu_node(box):
    target = box.with_new_driver(MACHINES / "made-up-ib-8gpu.json")
    box.env |= {"IBDETECT_TARGET": str(target), "CUDA_HOME": str(CUDA)}


def printed(box, **env):
    return box.check(box.program, "flags", "gloo", **env).splitlines()


def configured(box, like, *arguments):
    """The values of the switches that `like` names, and the macros."""
    names = ";".join(line[2:].split("=")[0] for line in like)
    lines = box.check(*command("gloo_switches", f"-DSWITCHES={names}", *arguments)).splitlines()
    (macros,) = (line for line in lines if "macros:" in line)
    return [line[3:] for line in lines if line.startswith("-- -D")], macros


def test_both_routes_agree_even_after_gloo_has_cached_its_defaults(box):
    flags = printed(box)
    assert "-DUSE_CUDA=ON" in flags
    switches, macros = configured(box, flags, "-DBACKENDS=")
    assert "-DUSE_CUDA=" in switches and "IBDETECT_HAVE_CUDA=0" in macros
    for _ in range(2):
        switches, macros = configured(box, flags, "-DBACKENDS=cuda;rocm")
        assert switches == flags and "IBDETECT_HAVE_CUDA=1" in macros
    for arguments in (["-DUSE_CUDA=OFF"], []):
        assert "-DUSE_CUDA=OFF" in configured(box, flags, *arguments)[0]


@pytest.mark.parametrize("variable", ["USE_CUDA", "LATE_USE_CUDA"])
def test_the_users_switch_wins_and_the_macro_follows_it(box, variable):
    flags = printed(box, USE_CUDA="OFF")
    switches, macros = configured(box, flags, "-DBACKENDS=cuda;rocm", f"-D{variable}=OFF")
    assert switches == flags and "IBDETECT_HAVE_CUDA=0" in macros


@pytest.mark.parametrize("argument", ["-DCMAKE_CUDA_FLAGS=--no-such-flag", "-DLATE_USE_CUDA=OFF"])
def test_a_required_backend_that_gloo_does_not_get_stops_the_run(box, argument):
    result = box.call(*command("gloo_switches", "-DREQUIRED_BACKENDS=cuda", argument))
    assert result.returncode != 0 and "cuda is required" in " ".join(result.stderr.split())
