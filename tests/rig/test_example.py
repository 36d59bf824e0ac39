"""A build sees the guest's device, and examples/allreduce sums over it."""

import re
import subprocess
from pathlib import Path

import pytest

from debian_testing import current_gloo_flags
from guest import PATIENT, PREFIX, Guest
from states import STATES, staged

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "allreduce"


def build(prefix: Path, folder: Path, mode: str) -> Path:
    """Builds the example on the host, where that is many times faster, and returns the program."""
    subprocess.run(["cmake", "-Werror=author", "-S", EXAMPLE, "-B", folder,
                    f"-DIBDETECT_MODE={mode}", f"-DCMAKE_PREFIX_PATH={prefix}"], check=True)
    subprocess.run(["cmake", "--build", folder], check=True)
    return folder / "allreduce"


@pytest.fixture(scope="module")
def built_with_device(guest: Guest, prefix: Path, tmp_path_factory: pytest.TempPathFactory) -> str:
    guest.copy_in(build(prefix, tmp_path_factory.mktemp("example"), "on"), "/opt/allreduce")
    return "/opt/allreduce"


def test_cmake_in_the_guest_turns_ibverbs_on(guest: Guest) -> None:
    with staged(guest, STATES["healthy"].setup):
        printed = guest.output(f"""cd "$(mktemp -d)"
            cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 4.4)
project(user LANGUAGES NONE)
find_package(IBDetect REQUIRED COMPONENTS link gloo)
message(STATUS "enabled: ${{IBDetect_ENABLED}}")
END
            {PATIENT} cmake -Werror=author -B build -DCMAKE_PREFIX_PATH={PREFIX}""")
    assert re.search("^-- enabled: (ON|TRUE|1)$", printed, re.MULTILINE), printed


def test_a_static_program_opens_the_device(guest: Guest, prefix: Path, tmp_path: Path) -> None:
    """The provider that a dynamic program would load is hidden, so this one must hold its own."""
    subprocess.run(["cmake", "-S", Path(__file__).parents[1] / "cmake/lists_devices",
                    "-B", tmp_path, "-DCMAKE_EXE_LINKER_FLAGS=-static",
                    f"-DCMAKE_PREFIX_PATH={prefix}"], check=True)
    subprocess.run(["cmake", "--build", tmp_path], check=True)
    guest.copy_in(tmp_path / "devices", "/opt/static-devices")
    with staged(guest, STATES["provider-hidden"].setup):
        assert guest.output("/opt/static-devices") == "rxe0\n"


@pytest.mark.parametrize("name", ["first-down", "gid-holes", "memlock-1g"])
def test_sums_over_the_port_selected_at_run_time(guest: Guest, built_with_device: str,
                                                 name: str) -> None:
    state = STATES[name]
    assert state.works_on
    device, port, gid_index = state.works_on
    with staged(guest, state.setup):
        printed = guest.output(f"{PATIENT} {state.runner} {built_with_device}")
    assert re.fullmatch(
        f"transport: ibverbs, .*dev={device}, port={port}, index={gid_index}\nsum: 3\n", printed)


@pytest.mark.parametrize("name", ["no-device", "port-down", "memlock-8m", "mtu-low"])
def test_gives_the_cause_and_never_falls_back_to_tcp(guest: Guest, built_with_device: str,
                                                     name: str) -> None:
    state = STATES[name]
    with staged(guest, state.setup):
        result = guest.run(f"{PATIENT} {state.runner} {built_with_device}")
    assert (result.status, result.stdout) == (1, "")
    assert state.findings[0] in result.stderr


def test_sums_with_current_gloo_too(guest: Guest, prefix: Path) -> None:
    guest.build_in(EXAMPLE / "allreduce.cpp", "/opt/example", "-DIBDETECT_HAVE_IBVERBS=1",
                   f"-I{prefix}/include", str(next(prefix.rglob("libibdetect.a"))),
                   *current_gloo_flags(guest.testing))
    with staged(guest, STATES["first-down"].setup):
        printed = guest.output(f"{PATIENT} /opt/example")
    assert re.fullmatch("transport: ibverbs, .*dev=rxe1, port=1, index=1\nsum: 3\n", printed)


def test_sums_over_tcp_when_built_without_ibverbs(prefix: Path, tmp_path: Path) -> None:
    printed = subprocess.check_output([build(prefix, tmp_path, "off")], text=True)
    assert re.fullmatch(r"transport: tcp, .*127\.0\.0\.1.*\nsum: 3\n", printed)
