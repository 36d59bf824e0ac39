"""The ways in which the rig wires two nodes, and what is right for a job on each."""

from dataclasses import dataclass
from enum import Enum, auto

# Three subnets, each with the address of node 0 and of node 1.
A = ("192.0.2.1/24", "192.0.2.2/24")
B = ("198.51.100.1/24", "198.51.100.2/24")
C = ("203.0.113.1/24", "203.0.113.2/24")
V6 = ("2001:db8::1/64", "2001:db8::2/64")


class Gloo(Enum):
    """Where real Gloo gets the right sum between the two nodes."""

    WORKS = auto()  # on each node's first device and its first address
    WORKS_ELSEWHERE = auto()  # not there, but on another device or address
    FAILS = auto()  # nowhere


@dataclass(frozen=True)
class Network:
    name: str
    gloo: Gloo
    setups: tuple[str, str]  # shell for each node, with the functions of stage_network.sh


def both(setup: str) -> tuple[str, str]:
    """{a}, {b}, {c} and {v6} stand for each node's address in that subnet."""
    first, second = (setup.format(a=A[node], b=B[node], c=C[node], v6=V6[node]) for node in (0, 1))
    return first, second


def then(setups: tuple[str, str], node0: str = "true", node1: str = "true") -> tuple[str, str]:
    return f"{setups[0]}; {node0}", f"{setups[1]}; {node1}"


def routed(mtu: int) -> tuple[str, str]:
    """Node 0 is in subnet A and node 1 in subnet B. Each has a router, so that their ports are of
    one kind and rate. The cable between the routers has that MTU."""
    def behind_router(node: int, address: str, gateway: str) -> str:
        return (f"router {gateway}/24 {C[node]} {mtu}; adapter 0 9 {address};"
                f"ip route add default via {gateway};"
                f"ip -n router route add default via {C[1 - node].removesuffix('/24')}")

    return behind_router(0, A[0], "192.0.2.254"), behind_router(1, B[1], "198.51.100.254")


ONE_RAIL = both("adapter 0 0 {a}")
TWO_RAILS = both("adapter 0 0 {a}; adapter 1 1 {b}")
WORKS, WORKS_ELSEWHERE, FAILS = Gloo.WORKS, Gloo.WORKS_ELSEWHERE, Gloo.FAILS

NETWORKS = {network.name: network for network in (
    Network("healthy", WORKS, both("adapter 0 0 {a} link-local")),
    Network("two-healthy-rails", WORKS, TWO_RAILS),
    Network("routed", WORKS, routed(1500)),
    Network("vlan", WORKS, both("vlan 0 10 {a}; adapter 0 0")),
    Network("mtu-9000-and-1500", WORKS, (f"ip link set eth0 mtu 9000; {ONE_RAIL[0]}", ONE_RAIL[1])),
    # Just room for Gloo's 1024 bytes and their headers.
    Network("mtu-1104", WORKS, both("ip link set eth0 mtu 1104; adapter 0 0 {a}")),
    Network("link-local-only", WORKS, both("adapter 0 0 link-local")),
    Network("ipv6-only", WORKS, both("adapter 0 0 {v6}")),
    Network("routes-without-a-gateway", WORKS,
            then((ONE_RAIL[0], f"adapter 0 0 {B[1]}"), *["ip route add default dev eth0"] * 2)),

    Network("swapped-rails", WORKS_ELSEWHERE,
            (TWO_RAILS[0], f"adapter 0 1 {B[1]}; adapter 1 0 {A[1]}")),
    Network("first-rail-down", WORKS_ELSEWHERE, then(TWO_RAILS, node1="unplug 0 0")),
    Network("first-rail-unaddressed", WORKS_ELSEWHERE,
            (TWO_RAILS[0], f"adapter 0 0; adapter 1 1 {B[1]}")),
    Network("spare-port-first", WORKS_ELSEWHERE,
            (f"adapter 0 2 link-local; adapter 1 0 {A[0]} link-local",
             f"adapter 0 0 {A[1]} link-local")),
    Network("management-address-first", WORKS_ELSEWHERE,
            (f"adapter 0 0 {C[0]} {A[0]}", ONE_RAIL[1])),
    Network("dual-stack-and-ipv6-only", WORKS_ELSEWHERE,
            (f"adapter 0 0 {A[0]} {V6[0]}", f"adapter 0 0 {V6[1]}")),
    Network("first-rail-drops-roce", WORKS_ELSEWHERE, then(TWO_RAILS, node0="drop_roce 0")),
    Network("first-rail-same-address", WORKS_ELSEWHERE,
            both(f"adapter 0 0 {A[0]}; adapter 1 1 {{b}}")),
    Network("second-vlan-in-common", WORKS_ELSEWHERE,
            (f"vlan 0 10 {A[0]}; vlan 0 30 {B[0]}; adapter 0 0",
             f"vlan 0 20 {A[1]}; vlan 0 30 {B[1]}; adapter 0 0")),
    Network("one-subnet-first-cable-astray", WORKS_ELSEWHERE,
            (f"adapter 0 2 {A[0]}; adapter 1 0 192.0.2.11/24", ONE_RAIL[1])),
    Network("no-route-but-link-local", WORKS_ELSEWHERE,
            (f"adapter 0 0 {A[0]} link-local", f"adapter 0 0 {B[1]} link-local")),
    Network("same-address-but-link-local", WORKS_ELSEWHERE, both(f"adapter 0 0 {A[0]} link-local")),
    Network("one-subnet-crossed-cables", WORKS_ELSEWHERE,
            (f"adapter 0 0 {A[0]}; adapter 1 1 192.0.2.11/24",
             f"adapter 0 1 {A[1]}; adapter 1 0 192.0.2.12/24")),
    Network("only-third-rail-passes-roce", WORKS_ELSEWHERE,
            then(both("adapter 0 0 {a}; adapter 1 1 {b}; adapter 2 2 {c}"),
                 "drop_roce 0", "drop_roce 1")),
    # No port shows the duplicate, as with a container bridge that was given the wrong subnet.
    Network("partners-address-on-loopback", WORKS_ELSEWHERE,
            then(TWO_RAILS, node0="ip address add 192.0.2.2/32 dev lo")),

    Network("no-route", FAILS, (ONE_RAIL[0], f"adapter 0 0 {B[1]}")),
    Network("different-vlans", FAILS,
            (f"vlan 0 10 {A[0]}; adapter 0 0", f"vlan 0 20 {A[1]}; adapter 0 0")),
    Network("roce-dropped", FAILS, then(ONE_RAIL, node1="drop_roce 0")),
    Network("mtu-below-1024", FAILS, (ONE_RAIL[0], f"ip link set eth0 mtu 1000; {ONE_RAIL[1]}")),
    Network("same-address", FAILS, (ONE_RAIL[0], ONE_RAIL[0])),
    Network("no-family-in-common", FAILS, (ONE_RAIL[0], f"adapter 0 0 {V6[1]}")),
    # Both ports report a good MTU, and small packets get through.
    Network("small-mtu-on-the-route", FAILS, routed(1000)),
    Network("each-lost-another-rail", FAILS, then(TWO_RAILS, "unplug 0 0", "unplug 1 1")),
    Network("one-node-has-no-device", FAILS, (ONE_RAIL[0], f"configure eth0 {A[1]}")),
)}
