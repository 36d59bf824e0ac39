"""Real PyTorch, started by `ib-detect run` as an ordinary user, gets ibverbs only if it asks."""

from collections.abc import Iterator

import pytest

from guest import PATIENT, PREFIX, Guest, Result
from oracle import CURRENT_GLOO, at, right_sum
from pytorch import JOB, as_user, pytorch_installed
from states import CRASHES, MIB, STATES, nobody, staged

RUN = f"{PREFIX}/bin/ib-detect run"
# Each rank sends 25 MiB, in packets of at most 1024 bytes.
LEAST_PACKETS = 2 * 25 * MIB // 1024
LOW_SOFT_LIMIT = nobody(f"{8 * MIB}:unlimited")


@pytest.fixture(scope="module", autouse=True)
def rxe0_down_and_two_up(guest: Guest) -> Iterator[None]:
    """Left to itself, PyTorch takes rxe0 and GID 0. Here GID 0 works on no device, and rxe2 has
    its address at index 2."""
    setup = (f"{STATES['first-down'].setup}; add_device 2; add_address 2 2 192.0.2.30/32;"
             "remove_address 2 1 192.0.2.3/32; disable_ipv6 d1; disable_ipv6 d2")
    with pytorch_installed(guest), staged(guest, setup):
        yield


def with_packets(guest: Guest, settings: str, command: str) -> tuple[Result, list[int]]:
    """Also gives the number of packets that rxe1 and rxe2 sent meanwhile."""
    counters = "cat /sys/class/infiniband/rxe[12]/ports/1/hw_counters/sent_pkts"
    before = guest.output(counters).split()
    result = as_user(guest, settings, command)
    after = guest.output(counters).split()
    return result, [int(now) - int(then) for then, now in zip(before, after)]


def test_a_job_that_does_not_ask_computes_what_it_does_on_tcp(guest: Guest) -> None:
    result, sent = with_packets(guest, "GLOO_SOCKET_IFNAME=lo",
                                f"{RUN} -- {JOB} overlap any-source own-interface")
    assert result.stdout == "overlap: right\nany-source: right\nown-interface: right\n", result
    assert sent == [0, 0]


def test_a_job_that_asks_runs_over_rdma_with_its_known_faults(guest: Guest) -> None:
    """If `overlap` comes right, Gloo has been mended: run transport_faults.py, and update
    docs/jobs.md."""
    result, sent = with_packets(guest, "GLOO_SOCKET_IFNAME=d1 TORCH_GLOO_IBV_NAME=rxe2",
                                f"{RUN} --require pytorch -- {JOB} bucket overlap")
    assert result.stdout.startswith("bucket: right\noverlap: wrong sum"), result
    assert sent[0] == 0 and sent[1] >= LEAST_PACKETS, result


def test_either_way_to_ask_gives_the_same_settings(guest: Guest) -> None:
    """Importing torch is slow here, so only the test above does it with these."""
    show = ("python3 -c 'import os; print(*map(os.getenv, (\"GLOO_DEVICE_TRANSPORT\", "
            "\"TORCH_GLOO_IBV_NAME\", \"TORCH_GLOO_IBV_INDEX\", \"GLOO_SOCKET_IFNAME\")))'")
    for settings, option in (("GLOO_DEVICE_TRANSPORT=IBVERBS", ""), ("", "--require pytorch")):
        result = as_user(guest, f"GLOO_SOCKET_IFNAME=d1 {settings}", f"{RUN} {option} -- {show}")
        assert (result.status, result.stdout) == (0, "IBVERBS rxe1 1 None\n"), result


@pytest.mark.parametrize("settings", [
    "TORCH_GLOO_IBV_NAME=rxe0", "TORCH_GLOO_IBV_NAME=rxe9",
    "TORCH_GLOO_IBV_NAME=rxe2 TORCH_GLOO_IBV_INDEX=1",
])
def test_a_preset_that_cannot_work_starts_nothing(guest: Guest, settings: str) -> None:
    result = as_user(guest, settings, f"{RUN} --require pytorch -- python3 -c 'print(1)'")
    assert (result.status, result.stdout) == (1, ""), result


def test_only_run_makes_up_for_a_low_soft_limit(guest: Guest) -> None:
    allreduce = f"{CURRENT_GLOO} {25 * MIB} 300"
    place = ("rxe1", 1, 1)
    assert CRASHES in guest.run(f"{at(place)} {LOW_SOFT_LIMIT} {allreduce}").stderr

    ib_detect = f"{PATIENT} {LOW_SOFT_LIMIT} {PREFIX}/bin/ib-detect"
    exported = guest.run(f"{ib_detect} env --require port")
    assert exported.status == 1 and "memlock-low" in exported.stderr, exported
    assert guest.output(f"{ib_detect} run -- {allreduce}") == right_sum(place)
