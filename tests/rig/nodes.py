"""Two guests, joined by cables and by a shared folder, as two nodes of a cluster are."""

import itertools
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from guest import Guest, Result, boot, option_value
from states import STAGE_FUNCTIONS

CABLES = 3
NAMES = ("node0", "node1")
SHARED = "/opt/shared"
FUNCTIONS = STAGE_FUNCTIONS + Path(__file__).with_name("stage_network.sh").read_text()


class Nodes:
    """Two running guests. Get them from boot_nodes()."""

    def __init__(self, guests: Sequence[Guest], shared: Path) -> None:
        self.guests = guests
        self._shared = shared
        self._names = itertools.count()

    def run(self, *scripts: str) -> list[Result]:
        """Runs one script on both nodes at once, or a script for each. They get RANK and
        WORLD_SIZE, as from a launcher."""
        def run_rank(rank: int) -> Result:
            return self.guests[rank].run(f"export RANK={rank} WORLD_SIZE=2\n"
                                         + scripts[rank % len(scripts)])

        with ThreadPoolExecutor() as pool:
            return list(pool.map(run_rank, range(2)))

    def output(self, *scripts: str) -> list[str]:
        """Like run(), for scripts that must succeed. Returns each node's stdout."""
        results = self.run(*scripts)
        if any(result.status != 0 for result in results):
            raise RuntimeError(f"{scripts}\n{results}")
        return [result.stdout for result in results]

    def new_folder(self) -> str:
        """The guests' path to a new, empty folder that both see."""
        name = str(next(self._names))
        (self._shared / name).mkdir()
        return f"{SHARED}/{name}"

    def on_host(self, path: str) -> Path:
        return self._shared / Path(path).relative_to(SHARED)

    def wire(self, *setups: str) -> None:
        """Undoes the last wiring, and runs each setup with the functions of stage_network.sh."""
        self.output(*(f"{FUNCTIONS}\nunwire\n{setup}" for setup in setups))


@contextmanager
def boot_nodes(cache: Path) -> Iterator[Nodes]:
    """Starts two guests with no RDMA device, and kills them afterwards. Raises Unavailable."""
    with tempfile.TemporaryDirectory(prefix="ib-detect-rig-") as name, ExitStack() as stack:
        folder = Path(name)
        (folder / "shared").mkdir()
        nodes = Nodes([stack.enter_context(boot(cache, 1, _hardware(folder, node)))
                       for node in range(2)], folder / "shared")
        nodes.output(f"hostname node$RANK; mkdir {SHARED}\n/rig/bin/mount -t 9p "
                     f"-o trans=virtio,version=9p2000.L,cache=none shared {SHARED}")
        yield nodes


def _hardware(folder: Path, node: int) -> list[str]:
    """A cable is a pair of Unix sockets, which carry Ethernet frames between the two emulators."""
    path = option_value(folder)
    options = ["-virtfs", f"local,path={path}/shared,mount_tag=shared,security_model=none"]
    for cable in range(CABLES):
        options += [
            "-netdev", f"dgram,id=c{cable},local.type=unix,local.path={path}/{cable}-{node},"
                       f"remote.type=unix,remote.path={path}/{cable}-{1 - node}",
            "-device", f"virtio-net-pci,netdev=c{cable},mac=02:00:00:00:0{node}:0{cable},romfile="]
    return options
