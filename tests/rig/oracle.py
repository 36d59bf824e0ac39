"""What real Gloo does in the guest, found out with no help from ib-detect."""

import re
import shlex

from guest import Guest, Result

PROGRAM = "/opt/gloo-oracle"

Endpoint = tuple[str, int, int]  # device, port, GID index


class Oracle:
    def __init__(self, guest: Guest) -> None:
        self._guest = guest
        guest.build_in("gloo_oracle.cpp", PROGRAM, "-pthread", "-lgloo")

    def allreduce(self, runner: str, endpoint: Endpoint) -> Result:
        """Status 0 means that both ranks got the right sum. Gloo's error is on stdout."""
        return self._guest.run(f"{runner} {PROGRAM} {shlex.join(map(str, endpoint))}")

    def endpoints(self) -> list[Endpoint]:
        """All that a user might try: Gloo's default device, then each that the kernel has, with
        GID indices 0 and 1 and every other that is filled."""
        names = self._guest.output("ls /sys/class/infiniband").split()
        endpoints = [("", 1, 0)]
        for name in names:
            table = f"/sys/class/infiniband/{name}/ports/1/gids"
            filled = self._guest.run(f"grep -l '[1-9a-f]' {table}/*")
            indices = {0, 1, *map(int, re.findall(r"\d+$", filled.stdout, re.MULTILINE))}
            endpoints += [(name, 1, index) for index in sorted(indices)]
        return endpoints
