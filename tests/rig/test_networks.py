"""Between two nodes, a job starts wherever real Gloo can work, on a choice that works."""

import itertools
import json
from collections.abc import Sequence

import pytest

from guest import PREFIX, Result
from networks import NETWORKS, Gloo, Network
from nodes import Nodes
from oracle import CURRENT_GLOO, Endpoint, at, endpoints
from sandbox import Sandbox
from states import MIB

IB_DETECT = f"IBDETECT_TIMEOUT=60 {PREFIX}/bin/ib-detect"

# The fault that `compare` must name, wherever snapshots can show one.
FAULTS = {
    "swapped-rails": "rail-swapped",
    "first-rail-down": "rail-down",
    "first-rail-unaddressed": "rail-down",
    "each-lost-another-rail": "rail-down",
    "management-address-first": "choices-differ",
    "dual-stack-and-ipv6-only": "choices-differ",
    "no-route": "no-common-network",
    "no-family-in-common": "no-common-family",
    "same-address": "duplicate-address",
    "same-address-but-link-local": "duplicate-address",
    "first-rail-same-address": "duplicate-address",
}
# Here the nodes themselves differ.
DIFFERING = ("mtu-9000-and-1500", "mtu-below-1024", "one-node-has-no-device")


def allreduce(nodes: Nodes, seconds: int = 120) -> str:
    return f"{CURRENT_GLOO} {MIB // 32} {seconds} {nodes.new_folder()}"


def sums_right(results: list[Result]) -> bool:
    return all(result.status == 0 and result.stdout.endswith("\nright sum\n") for result in results)


def gloo_by_hand(nodes: Nodes, pair: Sequence[Endpoint], seconds: int) -> list[Result]:
    job = allreduce(nodes, seconds)
    return nodes.run(*(f"{at(place)} {job}" for place in pair))


def assert_gloo_fails_as_claimed(nodes: Nodes, network: Network) -> None:
    """Tests the rig. Gloo needs a fraction of the second after which it counts as hung."""
    choices = [endpoints(guest) for guest in nodes.guests]
    if network.gloo is Gloo.FAILS:
        pairs = list(itertools.product(*choices))
    else:
        pairs = [tuple(max(place for place in places if place <= ("rxe0", 1, 1))
                       for places in choices)]
    for pair in pairs:
        results = gloo_by_hand(nodes, pair, 1)
        assert not sums_right(results), results


def assert_every_rank_starts_where_gloo_works_or_none_does(nodes: Nodes, network: Network) -> None:
    peers = nodes.new_folder()
    results = nodes.run(f"{IB_DETECT} run --peers {peers} -- {allreduce(nodes)}")
    if network.gloo is Gloo.FAILS:
        assert [(result.status, result.stdout) for result in results] == [(1, "")] * 2, results
    else:
        assert sums_right(results), results
        assert list(nodes.on_host(peers).iterdir()) == []


def assert_compare_flags_what_snapshots_show(nodes: Nodes, network: Network, box: Sandbox) -> None:
    folder = nodes.new_folder()
    nodes.output(f"{IB_DETECT} snapshot --compiler none -o {folder}/%h.json")
    result = box.run("compare", "--format", "json", nodes.on_host(folder))
    assert result.returncode in (0, 1), result.stderr
    comparison = json.loads(result.stdout)
    faults = [fault["code"] for fault in comparison["network"]["faults"]]
    if network.name in FAULTS:
        assert FAULTS[network.name] in faults, comparison
    if network.gloo is Gloo.WORKS:
        assert faults == [], comparison
    if network.name in (*FAULTS, *DIFFERING):
        assert result.returncode == 1, comparison
    elif network.gloo is Gloo.WORKS:
        assert result.returncode == 0, comparison

    if network.name == "same-address-but-link-local":
        # Snapshots cannot show that link-local addresses share a cable, so those are never offered.
        assert comparison["network"]["option"] is None, comparison
    # Where another address serves both nodes, the printed option must lead real Gloo to it.
    elif network.name in FAULTS and network.gloo is Gloo.WORKS_ELSEWHERE:
        option = comparison["network"]["option"]
        assert option, comparison
        results = nodes.run(f"{IB_DETECT} run {' '.join(option)} -- {allreduce(nodes)}")
        assert sums_right(results), (option, results)


@pytest.mark.parametrize("name", NETWORKS)
def test_network(nodes: Nodes, name: str, box: Sandbox) -> None:
    network = NETWORKS[name]
    nodes.wire(*network.setups)
    if network.gloo is not Gloo.WORKS:
        assert_gloo_fails_as_claimed(nodes, network)
    assert_every_rank_starts_where_gloo_works_or_none_does(nodes, network)
    # Snapshots cannot show the trouble of the other networks.
    if network.gloo is Gloo.WORKS or name in (*FAULTS, *DIFFERING):
        assert_compare_flags_what_snapshots_show(nodes, network, box)
