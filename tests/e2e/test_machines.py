"""Each snapshot in tests/machines gives the report of the same name in tests/machines/expected.

IBDETECT_TEST_REFRESH=1 writes those reports anew.
"""

import json
import os

import jsonschema
import pytest

from sandbox import MACHINES, SOURCE_DIR

SCHEMA = json.loads((SOURCE_DIR / "docs/report.schema.json").read_text())


@pytest.mark.parametrize("snapshot", sorted(MACHINES.glob("*.json")), ids=lambda path: path.stem)
def test_machine(box, snapshot):
    report = box.report("--replay", snapshot, "--with", "traffic,gloo,cuda,rocm,ipu,gpudirect")
    expected = MACHINES / "expected" / snapshot.name
    if os.environ.get("IBDETECT_TEST_REFRESH"):
        expected.write_text(json.dumps(report, indent=1) + "\n")
    assert report == json.loads(expected.read_text())
    jsonschema.validate(report, SCHEMA)


@pytest.mark.parametrize("name, options, device, port, selected", [
    ("b200-roce", "", "pass", "pass", "mlx5_4"),
    ("b200-no-network", "", "fail", "fail", None),
    ("rail-down", "--min-ports 3", "pass", "pass", "mlx5_1"),
    ("rail-down", "--min-ports 4", "pass", "fail", "mlx5_1"),
    ("all-rails-down", "", "pass", "fail", None),
    ("roce-and-ib-storage", "", "pass", "pass", "mlx5_1"),
    ("unaddressed-twin", "", "pass", "pass", "mlx5_1"),
    ("ib-and-spare-ethernet", "", "pass", "pass", "mlx5_2"),
    ("roce-and-spare-ib", "", "pass", "pass", "mlx5_2"),
    ("small-mtu", "", "pass", "fail", None),
    ("mana", "", "fail", "fail", None),
    ("limited-partition", "", "pass", "fail", None),
    ("xdr", "--min-rate 800", "pass", "pass", "mlx5_0"),
])
def test_layouts_like_real_nodes(box, name, options, device, port, selected):
    """These answers are model-labelled, and a refresh does not change them."""
    report = box.report("--replay", MACHINES / f"made-up-{name}.json", *options.split())
    assert (report["checks"]["device"], report["checks"]["port"]) == (device, port)
    assert (report["selected"] or {}).get("device") == selected


def test_the_schema_fits_live_reports_and_rejects_wrong_ones(box):
    for arguments in (["--mode", "off"], ["--compiler", "none"], ["--with", "cuda,rocm,ipu"]):
        report = box.report(*arguments)
        jsonschema.validate(report, SCHEMA)
    report["checks"]["build"] = "maybe"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, SCHEMA)
