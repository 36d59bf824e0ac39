"""A library that was built with IBDetect is installed, and another project uses it."""

import shutil
from pathlib import Path

import pytest

from projects import built_output, command, flat
from sandbox import SYSTEM_LIBRARY


def install_library(box, has_device, *arguments, **env):
    """Afterwards the machine has a device only if it had none for the library."""
    box.devinfo() if has_device else box.no_device()
    box.check(*command("exported_library", *arguments, out="net"), **env)
    box.check("cmake", "--build", "net")
    box.check("cmake", "--install", "net", "--prefix", "installed")
    box.no_device() if has_device else box.devinfo()


def user(box, *arguments):
    return command("library_user", f"-Dnet_ROOT={box.root}/installed", *arguments)


@pytest.mark.parametrize("has_device, scope, output", [
    (False, "PUBLIC", "macro 0, tcp\n"), (True, "PUBLIC", "macro 1, success\n"),
    (True, "PRIVATE", "success\n")])
def test_target_link_needs_no_ib_detect_afterwards(box, has_device, scope, output):
    install_library(box, has_device, f"-DSCOPE={scope}")
    export = (box.root / "installed/lib/cmake/net/netTargets.cmake").read_text()
    assert "IBDetect" not in export and "/usr" not in export
    box.check(*user(box, "-DCMAKE_DISABLE_FIND_PACKAGE_IBDetect=ON"))
    assert built_output(box, "out/user") == output


@pytest.mark.parametrize("way", ["IBDETECT_VERBS_ROOT", "LIBRARY_PATH"])
def test_target_link_keeps_a_libibverbs_that_is_not_the_systems(box, way):
    prefix = box.verbs("own verbs")
    env = {way: prefix / "lib" if way == "LIBRARY_PATH" else prefix}
    install_library(box, True, "-DSCOPE=PRIVATE", **env)
    box.check(*user(box), **env)
    assert built_output(box, "out/user") == "success\n"
    assert f"{prefix}/lib/libibverbs.so.1" in box.check("ldd", "out/user")


@pytest.mark.parametrize("has_device, output", [(False, "macro 0, tcp\n"),
                                                (True, "macro 1, success\n")])
def test_find_dependency_gives_the_built_value(box, has_device, output):
    install_library(box, has_device)
    box.check(*user(box), USE_GLOO_IBVERBS="0")
    assert built_output(box, "out/user") == output


def test_two_verdicts_in_one_program_are_refused(box):
    install_library(box, False)
    result = box.call(*user(box, "-DOWN_VERDICT=ON"))
    assert result.returncode != 0 and "IBDETECT_HAVE_IBVERBS" in result.stderr
    assert "does not agree" in flat(result.stderr)


def test_an_export_that_holds_no_verdict_is_refused(box):
    """A library gets one if it links a global IBDetect::config from another directory."""
    install_library(box, False)
    export = box.root / "installed/lib/cmake/net/netTargets.cmake"
    lines = [line for line in export.read_text().splitlines() if "IBDETECT_HAVE" not in line]
    opening = "net::net PROPERTIES\n"
    export.write_text("\n".join(lines).replace(
        opening, opening + '  INTERFACE_LINK_LIBRARIES "IBDetect::config"\n'))
    result = box.call(*user(box))
    assert result.returncode != 0 and "ibdetect_target_link(<target> PUBLIC)" in flat(result.stderr)


@pytest.mark.parametrize("is_systems", [True, False])
def test_target_link_exports_components(box, is_systems):
    prefix = Path("/usr")
    if not is_systems:
        prefix = box.verbs("own verbs")
        shutil.copytree("/usr/include/rdma", prefix / "include/rdma")
        for name in ("libmlx5.so", "libmlx5.so.1", "librdmacm.so"):
            shutil.copy(SYSTEM_LIBRARY.with_name(name), prefix / "lib")
    box.check(*command("exported_components", "-DCOMPONENTS=mlx5;rdmacm", out="net"),
              IBDETECT_VERBS_ROOT=prefix)
    box.check("cmake", "--build", "net")
    box.check("cmake", "--install", "net", "--prefix", "installed")
    export = (box.root / "installed/lib/cmake/net/netConfig.cmake").read_text()
    assert "IBDetect" not in export and "/usr" not in export
    box.check(*user(box, "-DCMAKE_DISABLE_FIND_PACKAGE_IBDetect=ON"))
    assert built_output(box, "out/user") == "RDMA_CM_EVENT_ESTABLISHED\n"
    assert (f"{prefix}/lib/libmlx5.so.1" in box.check("ldd", "out/user")) != is_systems


@pytest.mark.parametrize("is_systems", [True, False])
def test_target_link_exports_the_headers_alone(box, is_systems):
    prefix = Path("/usr") if is_systems else box.verbs("own verbs")
    box.check(*command("exported_library", "-DSCOPE=PUBLIC;headers",
                       "-DFIND_ARGUMENTS=COMPONENTS;headers"), IBDETECT_VERBS_ROOT=prefix)
    box.check("cmake", "--build", "out")
    box.check("cmake", "--install", "out", "--prefix", "installed")
    export = (box.root / "installed/lib/cmake/net/netTargets.cmake").read_text()
    assert "IBDetect" not in export and "libibverbs" not in export
    assert (f"{prefix}/include" in export) != is_systems


@pytest.mark.parametrize("component", ["efa", "config", "device"])
def test_target_link_names_a_component_that_it_cannot_give(box, component):
    result = box.call(*command("exported_components", f"-DCOMPONENTS=link;{component}"))
    assert result.returncode != 0 and f"'{component}' is not a library" in flat(result.stderr)


def test_target_link_names_a_bad_scope(box):
    result = box.call(*command("exported_library", "-DSCOPE=PUBLIK"))
    assert result.returncode != 0 and "Usage: ibdetect_target_link" in result.stderr
