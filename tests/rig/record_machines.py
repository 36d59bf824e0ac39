"""Records staged states as tests/machines/softroce-<state>.json, from real runs in the guest.

It never replaces a recording: each one also shows that the snapshots of its release still replay.
"""

from pathlib import Path

from guest import PREFIX, boot
from script import main, parser
from states import STATES, staged

MACHINES = Path(__file__).resolve().parents[1] / "machines"


def record() -> None:
    command_line = parser(__doc__)
    command_line.add_argument("states", nargs="+", choices=STATES, metavar="state",
                              help="a name from states.py")
    arguments = command_line.parse_args()
    paths = {name: MACHINES / f"softroce-{name}.json" for name in arguments.states}
    for path in filter(Path.exists, paths.values()):
        command_line.error(f"{path} exists, and a recording is never replaced")

    with boot(arguments.cache) as guest:
        guest.copy_in(arguments.prefix, PREFIX)
        for name, path in paths.items():
            with staged(guest, STATES[name].setup):
                snapshot = guest.output(
                    f"{STATES[name].runner} env -i PATH=/usr/bin:/bin "
                    f"{PREFIX}/bin/ib-detect snapshot --redact --with traffic --timeout 600")
            path.write_text(snapshot)
            print(path)


if __name__ == "__main__":
    main(record)
