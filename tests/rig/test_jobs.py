"""Real PyTorch, started by `ib-detect run` as an ordinary user, sums 25 MiB over ibverbs."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from debian_testing import TESTING
from guest import PATIENT, PREFIX, Guest
from oracle import CURRENT_GLOO, PATIENT_ACKS, at, right_sum
from states import CRASHES, MIB, STATES, nobody, staged

JOB = "/opt/torch_job.py"
PRELOAD = "/opt/patient-acks.so"
BORROWED = "dev opt proc sys tmp"
# Each rank sends 25 MiB, in packets of at most 1024 bytes.
LEAST_PACKETS = 2 * 25 * MIB // 1024
LOW_SOFT_LIMIT = nobody(f"{8 * MIB}:unlimited")


@pytest.fixture(scope="module", autouse=True)
def rxe0_down_and_two_up(guest: Guest) -> Iterator[None]:
    """Left to itself, PyTorch takes rxe0 and GID 0. Here GID 0 works on no device, and rxe2 has
    its address at index 2."""
    guest.copy_in(Path(__file__).with_name("torch_job.py"), JOB)
    guest.build_in(PATIENT_ACKS, PRELOAD, "-shared", "-fPIC")
    guest.output(f"for name in {BORROWED}; do mount --bind /$name {TESTING}/$name; done")
    with staged(guest, f"{STATES['first-down'].setup}; add_device 2; add_address 2 2 192.0.2.30/32;"
                       "remove_address 2 1 192.0.2.3/32; disable_ipv6 d1; disable_ipv6 d2"):
        yield
    guest.output(f"for name in {BORROWED}; do umount {TESTING}/$name; done")


def packets_sent(guest: Guest) -> dict[str, int]:
    counts = guest.output("cat /sys/class/infiniband/rxe[12]/ports/1/hw_counters/sent_pkts")
    return dict(zip(("rxe1", "rxe2"), map(int, counts.split())))


@pytest.mark.parametrize("settings, device", [
    ("", "rxe1"),
    ("GLOO_SOCKET_IFNAME=d1", "rxe1"),
    ("TORCH_GLOO_IBV_NAME=rxe2", "rxe2"),
])
def test_pytorch_sums_over_ibverbs(guest: Guest, settings: str, device: str) -> None:
    """The user's soft limit is the kernel's default, under which this job would crash."""
    before = packets_sent(guest)
    # Only chroot needs root, so it stands between the limits and the change of user.
    result = guest.run(f"{PATIENT} {settings} LD_PRELOAD={PRELOAD} "
                       f"prlimit --memlock={8 * MIB}:unlimited "
                       f"/usr/sbin/chroot --userspec=65534:65534 {TESTING} "
                       f"{PREFIX}/bin/ib-detect run -- python3 {JOB}")
    assert (result.status, result.stdout) == (0, "right sum\n"), result
    sent = {name: count - before[name] for name, count in packets_sent(guest).items()}
    assert sent.pop(device) >= LEAST_PACKETS, result
    assert list(sent.values()) == [0]


@pytest.mark.parametrize("settings", [
    "TORCH_GLOO_IBV_NAME=rxe0", "TORCH_GLOO_IBV_NAME=rxe9",
    "TORCH_GLOO_IBV_NAME=rxe2 TORCH_GLOO_IBV_INDEX=1",
])
def test_a_preset_that_cannot_work_starts_nothing(guest: Guest, settings: str) -> None:
    result = guest.run(f"{PATIENT} {settings} /usr/sbin/chroot {TESTING} "
                       f"{PREFIX}/bin/ib-detect run -- python3 -c 'print(1)'")
    assert (result.status, result.stdout) == (1, ""), result


def test_only_run_makes_up_for_a_low_soft_limit(guest: Guest) -> None:
    allreduce = f"{CURRENT_GLOO} {25 * MIB} 300"
    place = ("rxe1", 1, 1)
    assert CRASHES in guest.run(f"{at(place)} {LOW_SOFT_LIMIT} {allreduce}").stderr

    ib_detect = f"{PATIENT} {LOW_SOFT_LIMIT} {PREFIX}/bin/ib-detect"
    exported = guest.run(f"{ib_detect} env --require port")
    assert exported.status == 1 and "memlock-low" in exported.stderr, exported
    assert guest.output(f"{ib_detect} run -- {allreduce}") == right_sum(place)
