"""examples/allreduce, configured and built in the guest as its user would."""

import re
from pathlib import Path

import pytest

from debian_testing import current_gloo_flags
from guest import PATIENT, PREFIX, Guest
from states import STATES, staged

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "allreduce"


@pytest.fixture(scope="module")
def source(guest: Guest) -> str:
    guest.copy_in(EXAMPLE, "/tmp/allreduce")
    return "/tmp/allreduce"


def build(guest: Guest, source: str, state: str) -> str:
    """Builds the example on a machine in that state, and returns the program's path."""
    folder = f"/tmp/build-{state}"
    with staged(guest, STATES[state].setup):
        guest.output(f"{PATIENT} cmake -Werror=dev -S {source} -B {folder} "
                     f"-DCMAKE_PREFIX_PATH={PREFIX}")
    guest.output(f"cmake --build {folder}")
    return f"{folder}/allreduce"


@pytest.fixture(scope="module")
def built_with_device(guest: Guest, source: str) -> str:
    return build(guest, source, "healthy")


@pytest.mark.parametrize("name", ["healthy", "first-down", "gid-holes", "memlock-1g"])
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


def test_sums_over_tcp_when_built_with_no_device(guest: Guest, source: str) -> None:
    printed = guest.output(build(guest, source, "no-device"))
    assert re.fullmatch(r"transport: tcp, .*127\.0\.0\.1.*\nsum: 3\n", printed)
