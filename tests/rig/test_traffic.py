"""The answers of ib-detect-traffic, which ib-detect parses, on a real verbs device."""

from collections.abc import Iterator

import pytest

from guest import PREFIX, Guest
from states import STATES, nobody, staged

TRAFFIC = f"{PREFIX}/bin/ib-detect-traffic"


@pytest.fixture(scope="module", autouse=True)
def rxe0_down_and_rxe1_up(guest: Guest) -> Iterator[None]:
    with staged(guest, STATES["first-down"].setup):
        yield


@pytest.fixture(scope="module")
def faulty_device(guest: Guest) -> str:
    library = "/opt/faulty-device.so"
    guest.build_in("faulty_device.cpp", library, "-shared", "-fPIC", "-ldl")
    return library


@pytest.mark.parametrize("gid_index", [0, 1])
def test_passes_within_one_mebibyte_of_locked_memory(guest: Guest, gid_index: int) -> None:
    result = guest.run(f"{nobody('1048576')} {TRAFFIC} rxe1 1 {gid_index}")
    assert (result.status, result.stdout, result.stderr) == (0, "ok\n", "")


@pytest.mark.parametrize("memlock, arguments, failure", [
    ("unlimited", "rxe0 1 1", "ibv_modify_qp to RTR: Network is unreachable"),
    ("unlimited", "rxe1 1 5", "ibv_modify_qp to RTR: Invalid argument"),
    ("unlimited", "rxe1 1 5000", "ibv_query_gid: Invalid argument"),
    ("unlimited", "rxe1 2 1", "ibv_query_port: Invalid argument"),
    ("unlimited", "rxe9 1 1", "ibv_get_device_list: No such device"),
    ("65536", "rxe1 1 1", "ibv_reg_mr: Cannot allocate memory"),
])
def test_names_the_step_that_failed(guest: Guest, memlock: str, arguments: str,
                                    failure: str) -> None:
    result = guest.run(f"{nobody(memlock)} {TRAFFIC} {arguments}")
    assert (result.status, result.stdout) == (1, f"failed: {failure}\n")


@pytest.mark.parametrize("fault, failure", [
    ("drop", "no completion within 3 s"),
    ("truncate", "the bytes did not arrive intact"),
    ("immediate", "the immediate data did not arrive intact"),
    ("key", "remote access error"),
])
def test_notices_a_faulty_device(guest: Guest, faulty_device: str, fault: str,
                                 failure: str) -> None:
    result = guest.run(f"FAULT={fault} LD_PRELOAD={faulty_device} {TRAFFIC} rxe1 1 1")
    assert (result.status, result.stdout) == (1, f"failed: RDMA write: {failure}\n")


@pytest.mark.parametrize("arguments", [
    "", "rxe1 1", "rxe1 1 1 1", "'' 1 1", "rxe1 0 1", "rxe1 256 1", "rxe1 1x 1", "rxe1 1 -1",
    "rxe1 1 ''",
])
def test_rejects_bad_usage(guest: Guest, arguments: str) -> None:
    result = guest.run(f"{TRAFFIC} {arguments}")
    assert (result.status, result.stdout) == (2, "")
    assert result.stderr.startswith("usage: ib-detect-traffic DEVICE PORT GID_INDEX")
