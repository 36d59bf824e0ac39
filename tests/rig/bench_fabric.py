"""Times `ib-detect check --peers` on two healthy Soft-RoCE nodes against the same test by hand.

By hand is one `ibv_devinfo -v` and two runs of `ibv_rc_pingpong`, one in each direction. The goal
is to take no longer. A command that runs on both nodes at once counts with the slower node's time.
Of a ping-pong only the client is timed, after its server has started. Times are medians.
"""

import statistics
from collections.abc import Callable

from guest import PATIENT, PREFIX
from networks import A, NETWORKS
from nodes import FUNCTIONS, Nodes, boot_nodes
from script import main, parser, timed

LISTENING = "grep -q ':4853 [0:]* 0A' /proc/net/tcp /proc/net/tcp6"  # on ping-pong's port, 18515


def on_both(nodes: Nodes, command: str) -> float:
    return max(map(float, nodes.output(timed(command))))


def ping_pongs(nodes: Nodes, options: str) -> float:
    command = f"ibv_rc_pingpong -d rxe0 -g 1 {options}"
    seconds = 0.0
    for server in (0, 1):
        nodes.guests[server].output(
            f"{FUNCTIONS}\n{command} >/dev/null 2>&1 &\nawait {LISTENING}")
        address = A[server].partition("/")[0]
        seconds += float(nodes.guests[1 - server].output(timed(f"{command} {address}")))
    return seconds


def measure() -> None:
    command_line = parser(__doc__)
    command_line.add_argument("--runs", type=int, default=9, help="runs of each (default 9)")
    arguments = command_line.parse_args()

    with boot_nodes(arguments.cache) as nodes:
        for guest in nodes.guests:
            guest.copy_in(arguments.prefix, PREFIX)
        nodes.wire(*NETWORKS["healthy"].setups)
        ours = f"{PATIENT} {PREFIX}/bin/ib-detect"
        peers = nodes.new_folder()
        jobs: dict[str, Callable[[], float]] = {
            "by hand": lambda: on_both(nodes, "ibv_devinfo -v") + ping_pongs(nodes, ""),
            "by hand, one exchange a run": (
                lambda: on_both(nodes, "ibv_devinfo -v") + ping_pongs(nodes, "-n 1")),
            "check --peers": lambda: on_both(nodes, f"{ours} check --peers {peers}"),
            "run --peers -- true": lambda: on_both(nodes, f"{ours} run --peers {peers} -- true"),
        }
        _warm_up, *rounds = [[job() for job in jobs.values()] for _ in range(arguments.runs + 1)]
        medians = [statistics.median(times) for times in zip(*rounds)]
        print(f"median of {arguments.runs} runs{'seconds':>20}  ratio")
        for name, seconds in zip(jobs, medians):
            print(f"{name:29}{seconds:7.2f}{seconds / medians[0]:7.2f}")


if __name__ == "__main__":
    main(measure)
