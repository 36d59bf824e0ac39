"""What ib-detect-traffic asks of a real verbs device, and its dialogue between nodes."""

from collections.abc import Iterator

import pytest

from guest import PREFIX, Guest
from states import STATES, staged

TRAFFIC = f"{PREFIX}/bin/ib-detect-traffic rxe0 1 1"
REMOTE_READ, REMOTE_ATOMIC = 4, 8
STRICT = "/opt/strict-device.so"


@pytest.fixture(scope="module", autouse=True)
def healthy_device(guest: Guest) -> Iterator[None]:
    guest.build_in("strict_device.cpp", STRICT, "-shared", "-fPIC", "-ldl")
    with staged(guest, STATES["healthy"].setup):
        yield


@pytest.mark.parametrize("access", [REMOTE_READ, REMOTE_ATOMIC])
@pytest.mark.parametrize("verb", ["ibv_reg_mr", "ibv_modify_qp"])
def test_fails_on_a_device_that_refuses_what_gloo_asks(guest: Guest, verb: str,
                                                       access: int) -> None:
    result = guest.run(f"REFUSED={access} REFUSED_BY={verb} LD_PRELOAD={STRICT} {TRAFFIC}")
    assert result.status == 1
    assert result.stdout.startswith(f"failed: {verb}")
    assert result.stdout.endswith(": Operation not supported\n")


@pytest.mark.parametrize("partners, answers", [
    ('"$b" "$a"', ["ok"] * 4),
    # The fifth field of a card is the signature. The first pair reaches itself and expects another.
    ('''"$(echo "$a" | sed 's/[^:]*/1/5')" "$b"''',
     ["ok", "ok", "failed: RDMA write: the data came back to its sender", "ok"]),
    ('"" "$b"', ["failed: connect: the partner has no queue pair", "ok"] * 2),
])
def test_answers_for_each_pair_by_itself(guest: Guest, partners: str, answers: list[str]) -> None:
    assert guest.output(f"""cd "$(mktemp -d)"; mkfifo in out
        {TRAFFIC} 2 0 <in >out &
        exec 3>in 4<out; read -r a <&4; read -r b <&4
        printf '%s\\n' {partners} 60000 >&3; exec 3>&-
        cat <&4; wait $!""").splitlines() == answers
