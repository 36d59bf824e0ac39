"""Shows what each program of torch_job.py does on TCP and on Gloo's ibverbs transport.

ib-detect takes no part. docs/jobs.md lists the outcomes. Some are a hang or depend on a race, so
the tests run only a few of the programs.
"""

import argparse
from pathlib import Path

from guest import boot
from pytorch import JOB, as_user, pytorch_installed
from script import main
from states import MIB, STATES, staged

TRANSPORTS = {
    "TCP": "",
    # Without the rig's slower resends, so that a dead peer is met as it would be anywhere.
    "ibverbs": "GLOO_DEVICE_TRANSPORT=IBVERBS TORCH_GLOO_IBV_NAME=rxe0 TORCH_GLOO_IBV_INDEX=1 "
               "LD_PRELOAD=",
}


def show() -> None:
    command_line = argparse.ArgumentParser(description=__doc__)
    command_line.add_argument("cache", type=Path, help="a folder that keeps the downloads")
    command_line.add_argument("cases", nargs="*", help="names from torch_job.py (default all)")
    arguments = command_line.parse_args()

    with boot(arguments.cache) as guest, pytorch_installed(guest), \
            staged(guest, STATES["healthy"].setup):
        guest.fix_addresses()
        for name, settings in TRANSPORTS.items():
            result = as_user(guest, f"PATIENCE_S=30 {settings}",
                             " ".join((JOB, *arguments.cases)), 1024 * MIB)
            print(f"On {name}:\n{result.stdout}\n{result.stderr}", flush=True)


if __name__ == "__main__":
    main(show)
