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


def test_the_schema_fits_live_reports_and_rejects_wrong_ones(box):
    for arguments in (["--mode", "off"], ["--compiler", "none"], ["--with", "cuda,rocm,ipu"]):
        report = box.report(*arguments)
        jsonschema.validate(report, SCHEMA)
    report["checks"]["build"] = "maybe"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, SCHEMA)
