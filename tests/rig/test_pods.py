"""What a pod chooses. Soft-RoCE carries no traffic from a pod's address, so no job runs here."""

import json
from pathlib import Path

from guest import PATIENT, PREFIX, Guest
from sandbox import Sandbox
from states import TWO, staged


def test_a_pod_chooses_its_own_address_also_in_a_redacted_snapshot(guest: Guest, box: Sandbox,
                                                                   tmp_path: Path) -> None:
    """The pod sees rxe0, which is the host's alone, and the host's earlier GIDs on rxe1."""
    in_pod = f"{PATIENT} ip netns exec pod {PREFIX}/bin/ib-detect"
    snapshot = tmp_path / "snapshot.json"
    with staged(guest, f"{TWO}; add_pod 1 2 198.51.100.7/24"):
        live = json.loads(guest.output(f"{in_pod} --compiler none --require port --format json"))
        snapshot.write_text(guest.output(f"{in_pod} snapshot --compiler none --redact"))
    assert "198.51.100" not in snapshot.read_text()
    for report in (live, box.report("--replay", snapshot, "--require", "port")):
        assert (report["selected"]["device"], report["selected"]["gid_index"]) == ("rxe1", 2)
        assert report["devices"][0]["ports"][0]["passed_over"] == "in another network namespace"
