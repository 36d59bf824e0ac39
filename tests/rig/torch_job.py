"""PyTorch programs that know nothing of ib-detect. Each is right on TCP.

    torch_job.py [CASE...]

For each case it runs two ranks, and prints "CASE: OUTCOME". Importing torch is the slow part, so
the ranks are forked afterwards.
"""

import datetime
import mmap
import os
import select
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Callable

import torch  # type: ignore
import torch.distributed as dist  # type: ignore

RIGHT = "right"
PATIENCE_S = int(os.environ.get("PATIENCE_S", "600"))  # after which a case counts as hung
Join = Callable[[], object]  # starts the process group


def sum_of(rank: int, elements: int = 4) -> str:
    values = torch.full((elements,), rank + 1, dtype=torch.int32)
    dist.all_reduce(values)
    return RIGHT if values.min() == values.max() == 1 + 2 else f"wrong sum {values[:4].tolist()}"


def bucket(rank: int, join: Join) -> str:
    """25 MiB is one bucket of DistributedDataParallel."""
    join()
    return sum_of(rank, 25 * 2**20 // 4)


def overlap(rank: int, join: Join) -> str:
    """A message is under way during the group's first collective. Rank 1 posts its receive only
    afterwards. The message is as large as the collective's pieces, so a mix-up overruns nothing."""
    join()
    message = torch.full((1,), 100 * (1 - rank), dtype=torch.int32)
    transfer = dist.isend(message, 1) if rank == 0 else None
    outcome = sum_of(rank)
    if outcome == RIGHT:
        (transfer or dist.irecv(message, 0)).wait()
    return outcome if outcome != RIGHT or message.item() == 100 else "wrong message"


def regroup(rank: int, join: Join) -> str:
    join()
    for _ in range(30):
        group = dist.new_group()
        dist.all_reduce(torch.ones(4), group=group)
        dist.destroy_process_group(group)
    return sum_of(rank)


def many_sends(rank: int, join: Join) -> str:
    join()
    messages = [torch.full((4,), number * (1 - rank)) for number in range(64)]
    post = dist.isend if rank == 0 else dist.irecv
    for transfer in [post(message, 1 - rank) for message in messages]:
        transfer.wait()
    return RIGHT if [message[0] for message in messages] == list(range(64)) else "wrong message"


def any_source(rank: int, join: Join) -> str:
    join()
    message = torch.full((4,), 1 - rank)
    if rank == 0:
        dist.send(message, 1)
    else:
        dist.recv(message)
    return RIGHT if message[0] == 1 else "wrong message"


def read_only(rank: int, join: Join) -> str:
    join()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryFile() as file:
        file.write(b"\7" * 4096)
        file.flush()
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if rank == 0:
        dist.send(torch.frombuffer(mapped, dtype=torch.uint8), 1)
        return RIGHT
    message = torch.zeros(4096, dtype=torch.uint8)
    dist.recv(message, 0)
    return RIGHT if message.min() == 7 else "wrong message"


def own_interface(rank: int, join: Join) -> str:
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    join()
    return sum_of(rank)


def raises(action: Callable[[], object]) -> str:
    try:
        action()
    except RuntimeError:
        return RIGHT
    return "no error"


def late_peer(rank: int, join: Join) -> str:
    """The peer never sends, so the receive must end in an error at the group's timeout."""
    join()
    group = dist.new_group(timeout=datetime.timedelta(seconds=5))
    return RIGHT if rank == 0 else raises(lambda: dist.recv(torch.zeros(4), 0, group=group))


def dead_peer(rank: int, join: Join) -> str:
    """The peer ends, so the collective must end in an error."""
    join()
    sum_of(rank)
    if rank == 0:
        time.sleep(1)
        os._exit(0)
    time.sleep(2)
    return raises(lambda: sum_of(rank))


CASES = {case.__name__.replace("_", "-"): case for case in (
    bucket, overlap, regroup, many_sends, any_source, read_only, own_interface, late_peer,
    dead_peer)}


def start_rank(case: str, rank: int, folder: str) -> tuple[int, int]:
    """Returns the process and the pipe on which it answers. It then waits to be killed, because
    tearing Gloo down can abort its partner."""
    answers, answer = os.pipe()
    if process := os.fork():
        os.close(answer)
        return process, answers
    try:
        torch.set_num_threads(1)
        outcome = CASES[case](rank, lambda: dist.init_process_group(
            "gloo", init_method=f"file://{folder}/store", rank=rank, world_size=2,
            timeout=datetime.timedelta(seconds=2 * PATIENCE_S)))
    except Exception as error:
        outcome = "error: " + str(error).splitlines()[0]
    os.write(answer, outcome.encode())
    while True:
        signal.pause()


def outcome_of(case: str) -> str:
    """The first outcome that is not right."""
    with tempfile.TemporaryDirectory() as folder:
        running = {pipe: process for process, pipe in
                   (start_rank(case, rank, folder) for rank in (0, 1))}
        awaited = list(running)
        outcome = RIGHT
        while awaited and outcome == RIGHT:
            ready = select.select(awaited, [], [], PATIENCE_S)[0]
            if not ready:
                outcome = "hang"
                break
            awaited.remove(ready[0])
            outcome = os.read(ready[0], 4096).decode()
            if not outcome:
                code = os.waitstatus_to_exitcode(os.waitpid(running.pop(ready[0]), 0)[1])
                outcome = signal.Signals(-code).name if code < 0 else RIGHT
        for process in running.values():
            os.kill(process, signal.SIGKILL)
            os.waitpid(process, 0)
    return outcome


if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        print(f"{name}: {outcome_of(name)}", flush=True)
    os._exit(0)  # Python's own clean-up of torch takes seconds here
