"""In each staged state ib-detect names the cause, and agrees with a real allreduce of 25 MiB."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest

from guest import PATIENT, PREFIX, Guest, Result
from oracle import CURRENT_GLOO, OLD_GLOO, Endpoint, at, endpoints, right_sum
from states import MIB, STATES, State, staged

QUESTION = "--format json --require port,traffic"
# 25 MiB is one bucket of PyTorch's DistributedDataParallel.
ALLREDUCE = f"{CURRENT_GLOO} {25 * MIB} 300"


@dataclass(frozen=True)
class Answer:
    status: int
    report: dict[str, Any]

    @property
    def selected(self) -> Endpoint | None:
        choice = self.report["selected"]
        return (choice["device"], choice["port"], choice["gid_index"] or 0) if choice else None


def ib_detect(guest: Guest, state: State, arguments: str) -> Result:
    return guest.run(f"{PATIENT} {state.runner} {PREFIX}/bin/ib-detect {arguments}")


def parse(result: Result) -> Answer:
    assert result.stdout.startswith("{"), result
    return Answer(result.status, json.loads(result.stdout))


@pytest.fixture(scope="module", params=list(STATES))
def state(request: pytest.FixtureRequest, guest: Guest) -> Iterator[State]:
    with staged(guest, STATES[request.param].setup):
        yield STATES[request.param]


@pytest.fixture(scope="module")
def live(guest: Guest, state: State) -> Answer:
    return parse(ib_detect(guest, state, QUESTION))


def test_run_starts_gloo_if_and_only_if_it_works(guest: Guest, state: State) -> None:
    started = ib_detect(guest, state, f"run -- {ALLREDUCE}")
    if state.works_on and not state.refused:
        assert (started.status, started.stdout) == (0, right_sum(state.works_on)), started
    else:
        assert (started.status, started.stdout) == (1, ""), started
        assert state.findings[0] in started.stderr


def test_gloo_fares_as_the_state_claims(guest: Guest, state: State) -> None:
    """Tests the rig: a state that broke Gloo in some other way would prove nothing. Where the test
    above ran current Gloo, this one runs the old."""
    if state.works_on:
        job = ALLREDUCE if state.refused else f"{OLD_GLOO} {MIB} 300"
        result = guest.run(f"{at(state.works_on)} {state.runner} {job}")
        assert (result.status, result.stdout) == (0, right_sum(state.works_on)), result
    else:
        default_device = ("", 1, 0)
        results = [guest.run(f"{at(place)} {state.runner} {ALLREDUCE}")
                   for place in (default_device, *endpoints(guest))]
        assert all(result.status != 0 for result in results), results
        assert any(state.gloo_error in result.stdout + result.stderr for result in results), results


def test_passes_on_the_right_port_or_fails(state: State, live: Answer) -> None:
    if state.works_on and not state.refused:
        assert (live.status, live.selected) == (0, state.works_on), live.report
    else:
        assert live.status == 1, live.report


def test_names_the_cause_and_no_other(state: State, live: Answer) -> None:
    findings = live.report["findings"]
    alarms = {finding["code"] for finding in findings if finding["severity"] != "info"}
    assert set(state.findings) <= {finding["code"] for finding in findings}, findings
    assert alarms <= {*state.findings, *state.may_find}, findings


def test_replay_gives_the_live_report(guest: Guest, state: State, live: Answer) -> None:
    snapshot = f"/tmp/{state.name}.json"
    recorded = ib_detect(guest, state, f"snapshot --with traffic -o {snapshot}")
    assert recorded.status == 0, recorded
    # As root and with no device nodes in sight, so that a look at the live machine would show.
    replayed = guest.run(f"{PATIENT} unshare --mount sh -ec 'mount -t tmpfs none /sys; "
                         "[ ! -d /dev/infiniband ] || mount -t tmpfs none /dev/infiniband; "
                         f"{PREFIX}/bin/ib-detect {QUESTION} --replay {snapshot}'")
    assert parse(replayed) == live
