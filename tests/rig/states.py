"""The states of a machine that the rig stages, and what ib-detect should say of each."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from guest import PROVIDERS, Guest

STAGE_FUNCTIONS = Path(__file__).with_name("stage.sh").read_text()


@dataclass(frozen=True)
class State:
    name: str
    setup: str  # shell, with the functions of stage.sh
    findings: tuple[str, ...] = ()  # must be reported
    may_find: tuple[str, ...] = ()  # also true here; any further warning or error is a false alarm
    # Where Gloo works, the right device, port and GID index. Elsewhere, words from Gloo's error.
    works_on: tuple[str, int, int] | None = None
    gloo_error: str = ""
    runner: str = ""  # a command prefix that sets the job's user and limits
    # Gloo gets by on `works_on` within this machine, but a real job would not: it is refused.
    refused: bool = False

    @property
    def job_bytes(self) -> int:
        """Where the limit of locked memory matters, one bucket of DistributedDataParallel."""
        return 25 * MIB if self.name.startswith("memlock") else MIB // 4


def nobody(memlock: int | str = "unlimited") -> str:
    """A command prefix for an ordinary user with that limit, in bytes or as SOFT:HARD."""
    return f"prlimit --memlock={memlock} setpriv --reuid 65534 --regid 65534 --clear-groups"


MIB = 2**20
ONE = "add_device 0"
TWO = "add_device 0; add_device 1"
NOT_LISTED = "Unable to find device"
NOT_REGISTERED = "mr_"  # the null memory region, in each of the checks that may meet it first
CRASHES = "Segmentation fault"  # current Gloo uses a buffer that it could not register
UNREACHABLE = "101 vs 0"

STATES = {state.name: state for state in (
    State("healthy", ONE, works_on=("rxe0", 1, 1)),
    State("no-device", "", ("no-device",), gloo_error="No ibverbs devices present"),
    State("port-down", f"{ONE}; take_down 0", ("port-down",), gloo_error=UNREACHABLE),
    State("first-down", f"{TWO}; take_down 0", ("default-device-unusable",), ("port-down",),
          works_on=("rxe1", 1, 1)),

    State("provider-hidden", f"{ONE}; hide /etc/libibverbs.d {PROVIDERS}", ("provider-missing",),
          gloo_error=NOT_LISTED),
    State("all-nodes-hidden", f"{TWO}; rm /dev/infiniband/uverbs*", ("device-node-missing",),
          gloo_error=NOT_LISTED),
    State("some-nodes-hidden", f"{TWO}; rm /dev/infiniband/uverbs0", ("device-node-missing",),
          works_on=("rxe1", 1, 1)),
    State("first-node-unreadable", f"{TWO}; chmod 600 /dev/infiniband/uverbs0",
          ("device-permission",), ("default-device-unusable",), works_on=("rxe1", 1, 1),
          runner=nobody()),
    State("only-node-unreadable", f"{ONE}; chmod 600 /dev/infiniband/uverbs0",
          ("device-permission",), gloo_error=NOT_LISTED, runner=nobody()),

    State("memlock-0", ONE, ("memlock-low",), ("traffic-failed",), gloo_error=NOT_REGISTERED,
          runner=nobody(0)),
    State("memlock-64k", ONE, ("memlock-low",), ("traffic-failed",), gloo_error=CRASHES,
          runner=nobody(64 * 1024)),
    # The kernel's default.
    State("memlock-8m", ONE, ("memlock-low",), gloo_error=CRASHES, runner=nobody(8 * MIB)),
    State("memlock-256m", ONE, ("memlock-low",), works_on=("rxe0", 1, 1), refused=True,
          runner=nobody(256 * MIB)),
    State("memlock-256m-allowed", ONE, may_find=("memlock-low",), works_on=("rxe0", 1, 1),
          runner=f"env IBDETECT_MIN_MEMLOCK=256M {nobody(256 * MIB)}"),
    State("memlock-1g", ONE, works_on=("rxe0", 1, 1), runner=nobody(1024 * MIB)),
    # CAP_IPC_LOCK lifts the limit.
    State("memlock-0-as-root", ONE, works_on=("rxe0", 1, 1), runner="prlimit --memlock=0"),

    # Packets within one device never meet the MTU. networks.py has it between two nodes.
    State("mtu-low", f"{ONE}; ip link set d0 mtu 1000", ("mtu-low",), works_on=("rxe0", 1, 1),
          refused=True),
    State("first-mtu-low", f"{TWO}; ip link set d0 mtu 1000", (),
          ("mtu-low", "default-device-unusable"), works_on=("rxe1", 1, 1)),

    # Leaves link-local at 0, global IPv6 at 2 and IPv4 at 4.
    State("gid-holes",
          f"{ONE}; add_address 0 2 2001:db8::1/64; add_address 0 3 192.0.2.101/32;"
          "add_address 0 4 192.0.2.102/32;"
          "remove_address 0 1 192.0.2.1/32; remove_address 0 3 192.0.2.101/32",
          works_on=("rxe0", 1, 4)),
    State("gid-ipv6-only",
          f"{ONE}; add_address 0 2 2001:db8::1/64; remove_address 0 1 192.0.2.1/32",
          works_on=("rxe0", 1, 2)),
    State("gid-link-local", f"{ONE}; remove_address 0 1 192.0.2.1/32", ("gid-link-local",),
          works_on=("rxe0", 1, 0)),
    # The link-local GID stays in the table with no address behind it.
    State("gid-unroutable", f"{ONE}; remove_address 0 1 192.0.2.1/32; disable_ipv6 d0",
          ("gid-missing",), gloo_error=UNREACHABLE),
    State("gid-missing", "add_device_without_gid 0", ("gid-missing",), gloo_error="22 vs 0"),

    # The pod's interface has the same name as ours, and the earlier GID.
    State("gid-of-a-pod", "add_interface 0; attach_rxe 0; add_pod 0 1 198.51.100.7/24;"
                          "add_address 0 2 192.0.2.1/32", works_on=("rxe0", 1, 2)),
    # This kernel lets a container send from its host's address. NVIDIA's drivers do not.
    State("gid-of-the-host", ONE, ("gid-missing",), works_on=("rxe0", 1, 1), refused=True,
          runner="unshare --net"),
    State("gid-of-a-tunnel", "add_bond 0; attach_rxe 0; add_tunnel 0 1 192.0.2.1/32;"
                             "add_address 0 2 192.0.2.1/32", works_on=("rxe0", 1, 2)),
)}


@contextmanager
def staged(guest: Guest, setup: str) -> Iterator[None]:
    """Runs `setup` with the functions of stage.sh, and undoes it afterwards."""
    try:
        guest.output(f"{STAGE_FUNCTIONS}\n{setup}")
        yield
    finally:
        guest.output(f"{STAGE_FUNCTIONS}\nunstage")
