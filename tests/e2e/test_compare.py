"""`compare` on nodes whose network was written into a real snapshot."""

import ipaddress
import json

import pytest

from sandbox import MACHINES, ONE_DEVICE, SANITIZED, SOURCE_DIR

pytestmark = pytest.mark.usefixtures("no_toolkits")

ROCE_PORT = """hca_id:\t{device}
\ttransport:\t\t\tInfiniBand (0)
\t\tport:\t1
\t\t\tstate:\t\t\t{state}
\t\t\tactive_mtu:\t\t1024 (3)
\t\t\tlink_layer:\t\tEthernet
\t\t\tgid_tbl_len:\t\t8
\t\t\tactive_width:\t\t4X (2)
\t\t\tactive_speed:\t\t25.0 Gbps (32)
\t\t\tGID[  0]:\t\tfe80::{node}:{rail}, RoCE v2
\t\t\tGID[  1]:\t\t::ffff:{address}, RoCE v2
"""


def edited(box, name, change):
    file = box.root / "nodes" / f"{name}.json"
    snapshot = json.loads(file.read_text())
    change(snapshot["host"])
    file.write_text(json.dumps(snapshot))


def route(interface, network, gateway="0.0.0.0"):
    destination, via, mask = (ipaddress.ip_address(address).packed[::-1].hex().upper() for address
                              in (network.network_address, gateway, network.netmask))
    flags = "0001" if gateway == "0.0.0.0" else "0003"
    return f"{interface}\t{destination}\t{via}\t{flags}\t0\t0\t0\t{mask}\t0\t0\t0"


def add_node(box, number, *rails, routed=False, down=None):
    """Records node `number` with one port for each address in `rails`."""
    rails = [ipaddress.ip_interface(rail) for rail in rails]
    box.devinfo("".join(
        ROCE_PORT.format(device=f"rxe{at}", node=number, rail=at, address=rail.ip,
                         state="PORT_DOWN (1)" if at == down else "PORT_ACTIVE (4)")
        for at, rail in enumerate(rails)))
    box.check(box.program, "snapshot", "-o", f"nodes/n{number}.json")

    def change(host):
        host["system"].update(hostname=f"n{number}", arch="x86_64", memlock="unlimited unlimited")
        routes = host["text"]["/proc/net/route"] = []
        host["text"]["/proc/net/ipv6_route"] = ""
        for at, rail in enumerate(rails):
            routes.append(route(f"eth{at}", rail.network))
            if routed:
                routes.append(route(f"eth{at}", ipaddress.ip_network("10.0.0.0/8"), rail.ip + 1))
            host["text"][f"/sys/class/infiniband/rxe{at}/ports/1/gid_attrs/ndevs/1"] = f"eth{at}"
    edited(box, f"n{number}", change)


def network(box, *arguments):
    """The faults with their machines, and the option; after checking the exit status."""
    result = box.run("compare", "nodes", "--format", "json", *arguments)
    comparison = json.loads(result.stdout)
    assert result.returncode == (0 if comparison["alike"] else 1)
    faults = {fault["code"]: fault["machines"] for fault in comparison["network"]["faults"]}
    assert not (faults and comparison["alike"])
    return faults, comparison["network"]["option"]


def test_the_printed_subnet_mends_swapped_rails(box):
    add_node(box, 1, "10.1.0.1/24", "10.2.0.1/24")
    add_node(box, 2, "10.1.0.2/24", "10.2.0.2/24")
    assert box.check(box.program, "compare", "nodes").startswith("2 machines, all alike")
    add_node(box, 3, "10.2.0.3/24", "10.1.0.3/24")
    faults, option = network(box)
    assert faults == {"choices-differ": ["n3"], "rail-swapped": ["n3"]}
    assert option == ["--subnet", "10.1.0.0/24"] and network(box, *option) == ({}, None)
    shown = (SOURCE_DIR / "docs/compare.md").read_text().split("```text\n")[1]
    assert shown.startswith(box.run("compare", "nodes").stdout + "```")


def test_a_routed_fabric_is_no_fault_and_a_device_avoids_its_dead_rail(box):
    add_node(box, 1, "10.1.1.1/24", "10.2.1.1/24", routed=True)
    add_node(box, 2, "10.1.2.1/24", "10.2.2.1/24", routed=True)
    assert network(box) == ({}, None)
    add_node(box, 3, "10.1.3.1/24", "10.2.3.1/24", routed=True, down=0)
    assert network(box) == ({"rail-down": ["n3"]}, ["--device", "rxe1:1"])
    assert network(box, "--device", "rxe1:1") == ({}, None)


def test_separate_subnets_are_a_fault_only_where_routes_were_recorded(box):
    add_node(box, 1, "10.1.0.1/24")
    add_node(box, 2, "10.2.0.1/24")
    assert network(box) == ({"no-common-network": ["n2"]}, None)
    edited(box, "n2", lambda host: host["text"].pop("/proc/net/route"))
    assert "hold no routes: n2" in box.check(box.program, "compare", "nodes")


def test_a_duplicate_address_is_named_but_not_between_redacted_files(box):
    add_node(box, 1, "10.1.0.1/24")
    add_node(box, 2, "10.1.0.1/24")
    assert network(box) == ({"duplicate-address": ["n1", "n2"]}, None)
    add_node(box, 2, "10.1.0.2/24")
    for file in ("nodes/n1.json", "nodes/n2.json"):
        box.check(box.program, "snapshot", "--redact", "--replay", file, "-o", file)
    assert "redacted: n1, n2" in box.check(box.program, "compare", "nodes")


def test_partitions_that_differ_are_named(box):
    box.devinfo(ONE_DEVICE)
    for name, key in {"n1": "0x8001", "n2": "0x8001", "n3": "0x8002"}.items():
        box.check(box.program, "snapshot", "-o", f"nodes/{name}.json")
        edited(box, name, lambda host: host["text"].update(
            {"/sys/class/infiniband/mlx5_0/ports/1/pkeys/0": key}))
    assert network(box)[0] == {"no-common-network": ["n3"], "partition-differs": ["n3"]}


@pytest.mark.parametrize("machine, old, new, field", [
    ("made-up-ib-8gpu", "NVIDIA H100", "NVIDIA H200", "cuda models"),
    ("made-up-ib-8gpu", '"nvidia_peermem ', '"nv_peer_mem ', "peer-memory module"),
    ("softroce-healthy", '"ok",', '"failed: retry counter exceeded",', "traffic test"),
])
def test_gpus_modules_and_failed_traffic_tell_nodes_apart(box, machine, old, new, field):
    text = (MACHINES / f"{machine}.json").read_text()
    box.write("nodes/n1.json", text)
    box.write("nodes/n2.json", text.replace(old, new))
    comparison = json.loads(box.run("compare", "nodes", "--format", "json").stdout)
    assert [entry["field"] for entry in comparison["groups"][1]["differences"]] == [field]
    assert network(box)[0] == ({"traffic-failed": ["n2"]} if field == "traffic test" else {})


@pytest.mark.parametrize("machine", ["softroce-memlock-64k", "softroce-provider-hidden"])
def test_mode_off_gives_the_same_reason_as_mode_auto(box, machine):
    def reason(mode):
        result = box.run("compare", MACHINES / f"{machine}.json", "--mode", mode,
                         "--require", "port", "--format", "json")
        return json.loads(result.stdout)["falling_short"][0]["reason"]
    assert reason("off") == reason("auto") != "port: "


def test_a_listing_of_millions_of_names_is_refused(box):
    add_node(box, 1, "10.1.0.1/24")
    edited(box, "n1", lambda host: host["list"].update({"/sys/class/infiniband/*": "a\n" * 10**6}))
    assert "over 500,000 entries" in box.run("compare", "nodes").stderr


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need more address space than the limit")
def test_a_file_that_exhausts_memory_hides_no_other(box):
    for number in (1, 2, 3):
        add_node(box, number, f"10.1.0.{number}/24")
    edited(box, "n2", lambda host: host["text"].update({"/proc/net/route": "0" * (31 << 20)}))
    for arguments in ("compare nodes", "--target nodes"):
        result = box.call("sh", "-c", f"ulimit -v 40000; exec ib-detect {arguments}")
        assert result.returncode == 2 and "n2.json: there is not enough memory" in result.stderr
        assert ("2 machines: n1, n3" in result.stdout) == (arguments == "compare nodes")
