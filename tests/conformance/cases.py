"""The recorded cases, and what kubedag is to make of each."""

import json
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
CASES = sorted(path.stem for path in FOLDER.glob("a[23]_*.py"))

# Where kubedag differs on purpose; docs/compatibility.md gives the reasons.
DIFFERENCES = {
    "a3_failures": {"exit_0": {"state": "success", "xcom": {}}},
    "a3_mapped_corners": dict.fromkeys(
        ("gated.passed[0]", "route.big[0]", "route.small[1]"), {"state": "skipped", "xcom": {}}
    ),
    "a3_xcom_types": {"see_decimal": {"state": "success", "xcom": {"return_value": ["Decimal", "1.10"]}}},
}


def recorded(case: str) -> dict[str, Any]:
    return json.loads((FOLDER / f"{case}.json").read_text())


def run_options(case: str) -> list[str]:
    given = recorded(case)
    return ["--date", given["logical_date"], "--conf", json.dumps(given["conf"]), "-o", "json"]


def assert_agrees(case: str, report: dict[str, Any]) -> None:
    expected = recorded(case)
    tasks = expected["tasks"] | DIFFERENCES.get(case, {})
    actual = {name: {"state": task["state"], "xcom": dict(task["xcom"])} for name, task in report["tasks"].items()}
    for name, task in actual.items():
        for key in task["xcom"]:
            if tasks.get(name, {}).get("xcom", {}).get(key) == "<any>":
                task["xcom"][key] = "<any>"
    wrong = {
        name: (tasks.get(name), actual.get(name)) for name in tasks | actual if tasks.get(name) != actual.get(name)
    }
    reasons = {name: report["tasks"].get(name, {}).get("reason") for name in wrong}
    assert not wrong, f"Airflow against kubedag: {wrong}\nreasons: {reasons}"
    assert report["state"] == expected["state"]
