"""In each staged state ib-detect names the cause, and agrees with a real allreduce."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from guest import PATIENT, PREFIX, Guest, Result
from oracle import CURRENT_GLOO, Endpoint, at, endpoints, right_sum
from sandbox import Sandbox
from states import STATES, State, staged

# The link test does not depend on the state, and is slow here. test_example.py runs it.
QUESTION = "--compiler none --format json --require port,traffic"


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


def allreduce(state: State) -> str:
    return f"{CURRENT_GLOO} {state.job_bytes} 300"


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


def assert_gloo_fares_as_claimed(guest: Guest, state: State) -> None:
    """Tests the rig: a state that broke Gloo in some other way would prove nothing."""
    job = f"{state.runner} {allreduce(state)}"
    if state.works_on:
        result = guest.run(f"{at(state.works_on)} {job}")
        assert (result.status, result.stdout) == (0, right_sum(state.works_on)), result
    else:
        default_device = ("", 1, 0)
        places = endpoints(guest) or [default_device]
        results = [guest.run(f"{at(place)} {job}") for place in places]
        assert all(result.status != 0 for result in results), results
        assert any(state.gloo_error in result.stdout + result.stderr for result in results), results


def test_run_starts_gloo_if_and_only_if_it_works(guest: Guest, state: State) -> None:
    started = ib_detect(guest, state, f"run -- {allreduce(state)}")
    if state.works_on and not state.refused:
        assert (started.status, started.stdout) == (0, right_sum(state.works_on)), started
    else:
        assert (started.status, started.stdout) == (1, ""), started
        assert state.findings[0] in started.stderr
        assert_gloo_fares_as_claimed(guest, state)


def test_passes_on_the_right_port_or_fails(state: State, live: Answer) -> None:
    if state.works_on and not state.refused:
        assert (live.status, live.selected) == (0, state.works_on), live.report
    else:
        assert live.status == 1, live.report


def test_names_the_cause_and_no_other(state: State, live: Answer) -> None:
    findings = live.report["findings"]
    alarms = {finding["code"] for finding in findings if finding["severity"] != "info"}
    assert set(state.findings) <= {finding["code"] for finding in findings}, findings
    assert alarms <= {*state.findings, *state.may_find, "compiler-missing"}, findings


def test_replay_gives_the_live_report(guest: Guest, state: State, live: Answer, box: Sandbox,
                                      tmp_path: Path) -> None:
    """The host replays it, so that a look at the live machine would show."""
    recorded = ib_detect(guest, state, "snapshot --compiler none --with traffic")
    assert recorded.status == 0, recorded
    snapshot = tmp_path / "snapshot.json"
    snapshot.write_text(recorded.stdout)
    replayed = box.run(*QUESTION.split(), "--replay", snapshot)
    assert Answer(replayed.returncode, json.loads(replayed.stdout)) == live
