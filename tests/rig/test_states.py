"""In each staged state ib-detect names the cause, and agrees with a real Gloo allreduce."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest

from guest import PATIENT, PREFIX, Guest, Result
from oracle import Endpoint, Oracle
from states import STATES, State, staged

QUESTION = "--format json --require port,traffic"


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


@pytest.fixture(scope="module")
def oracle(guest: Guest) -> Oracle:
    return Oracle(guest)


@pytest.fixture(scope="module", params=list(STATES))
def state(request: pytest.FixtureRequest, guest: Guest) -> Iterator[State]:
    with staged(guest, STATES[request.param].setup):
        yield STATES[request.param]


@pytest.fixture(scope="module")
def live(guest: Guest, state: State) -> Answer:
    return parse(ib_detect(guest, state, QUESTION))


def test_gloo_fares_as_the_state_claims(oracle: Oracle, state: State) -> None:
    """Tests the rig: a state that broke Gloo in some other way would prove nothing."""
    if state.works_on:
        result = oracle.allreduce(state.runner, state.works_on)
        assert (result.status, result.stdout) == (0, "right sum\n"), result
    else:
        results = {place: oracle.allreduce(state.runner, place) for place in oracle.endpoints()}
        assert all(result.status != 0 for result in results.values()), results
        assert any(state.gloo_error in result.stdout for result in results.values()), results


def test_exit_status_agrees_with_gloo(oracle: Oracle, state: State, live: Answer) -> None:
    places = [live.selected] if live.selected else oracle.endpoints()
    gloo_works = any(oracle.allreduce(state.runner, place).status == 0 for place in places)
    assert live.status == (0 if gloo_works else 1), live.report


def test_passes_on_the_right_port_or_fails(state: State, live: Answer) -> None:
    if state.works_on:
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
