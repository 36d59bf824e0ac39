"""A PyTorch job that knows nothing of ib-detect: two ranks add up 25 MiB, the size of a DDP bucket.

Importing torch is the slow part, so the second rank is forked afterwards.
"""

import datetime
import os
import sys
import tempfile

import torch  # type: ignore
import torch.distributed as dist  # type: ignore

ELEMENTS = 25 * 2**20 // 4


def sums_right(rank: int, folder: str) -> bool:
    torch.set_num_threads(1)
    dist.init_process_group("gloo", init_method=f"file://{folder}/store", rank=rank, world_size=2,
                            timeout=datetime.timedelta(minutes=5))
    values = torch.full((ELEMENTS,), rank + 1, dtype=torch.int32)
    dist.all_reduce(values)
    return bool(values.min() == values.max() == 1 + 2)


def main() -> None:
    """Neither rank leaves before both have their sum, or tears Gloo down, which can abort."""
    with tempfile.TemporaryDirectory() as folder:
        answers, answer = os.pipe()
        ended, running = os.pipe()
        if os.fork() == 0:
            os.close(running)
            os.write(answer, b"y" if sums_right(1, folder) else b"n")
            os.read(ended, 1)
            os._exit(0)
        os.close(answer)
        right = sums_right(0, folder) and os.read(answers, 1) == b"y"
    print("right sum" if right else "wrong sum")
    sys.stdout.flush()
    os._exit(0 if right else 1)


if __name__ == "__main__":
    main()
