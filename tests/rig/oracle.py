"""What real Gloo does in a guest, found out with no help from ib-detect. See gloo_oracle.cpp."""

import re
from pathlib import Path

from debian_testing import current_gloo_flags
from guest import Guest

CURRENT_GLOO = "/opt/current-gloo"
PATIENT_ACKS = str(Path(__file__).with_name("patient_acks.cpp"))

Endpoint = tuple[str, int, int]  # device, port, GID index


def install_current_gloo(guest: Guest) -> None:
    guest.build_in("gloo_oracle.cpp", CURRENT_GLOO, "-O1", PATIENT_ACKS,
                   *current_gloo_flags(guest.testing))


def at(endpoint: Endpoint) -> str:
    """A command prefix that sends an oracle to that endpoint."""
    return ("IBDETECT_SELECTED_DEVICE={} IBDETECT_SELECTED_PORT={} IBDETECT_SELECTED_GID_INDEX={}"
            .format(*endpoint))


def right_sum(endpoint: Endpoint) -> str:
    """What an oracle prints when Gloo works on that endpoint."""
    return "{} {} {}\nright sum\n".format(*endpoint)


def endpoints(guest: Guest) -> list[Endpoint]:
    """All that a user might try: GID 0 of each device that the kernel has, and each filled GID."""
    listing = guest.run("cd /sys/class/infiniband; echo */ports/1/gids/0; "
                        "grep -l '[1-9a-f]' */ports/1/gids/[0-9]").stdout
    return sorted({(device, 1, int(index))
                   for device, index in re.findall(r"(\w+)/ports/1/gids/(\d)", listing)})
