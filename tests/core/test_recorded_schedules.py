"""Every schedule row recorded from real Airflow holds, in both dialects."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from kubedag_core.schedule import Schedule
from kubedag_core.validation import parse_dag

ROWS = json.loads((Path(__file__).parents[1] / "conformance/schedules.json").read_text())


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['airflow']} {row['schedule']} {row['timezone']}")
def test_row(row):
    schedule = row["schedule"]
    spec = {
        "airflow": int(row["airflow"][0]),
        "schedule": f"{schedule['seconds']}s" if isinstance(schedule, dict) else schedule,
        "timezone": row["timezone"],
        "startDate": row["start_date"],
        "endDate": row["end_date"],
        "catchup": row["catchup"],
        "tasks": [{"id": "only"}],
    }
    now = datetime.fromisoformat(row["now"])
    runs, following = [], None
    for tick in Schedule(parse_dag({"metadata": {"name": "row"}, "spec": spec}), now).upcoming(now):
        run = {key: value.isoformat() for key, value in tick._asdict().items()}
        if tick.run_after > now:
            following = run
            break
        runs.append(run)
    assert (runs, following) == (row["runs"], row["next"])
