"""Records tests/machines/softroce-<state>.json again, from real runs in the guest."""

import argparse
import sys
from pathlib import Path

from guest import PREFIX, boot
from kernel import Unavailable
from states import STATES, staged

MACHINES = Path(__file__).resolve().parents[1] / "machines"
RECORDED = ("healthy", "first-down", "provider-hidden", "all-nodes-hidden", "memlock-64k")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where ib-detect is installed")
    parser.add_argument("cache", type=Path, help="a folder that keeps the downloaded kernel")
    arguments = parser.parse_args()

    with boot(arguments.cache) as guest:
        guest.copy_in(arguments.prefix, PREFIX)
        for name in RECORDED:
            with staged(guest, STATES[name].setup):
                snapshot = guest.output(
                    f"{STATES[name].runner} env -i PATH=/usr/bin:/bin "
                    f"{PREFIX}/bin/ib-detect snapshot --redact --with traffic --timeout 600")
            path = MACHINES / f"softroce-{name}.json"
            path.write_text(snapshot)
            print(path)


if __name__ == "__main__":
    try:
        main()
    except Unavailable as reason:
        sys.exit(str(reason))
