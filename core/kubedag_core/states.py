"""States of tasks and runs, spelled as in Airflow."""

from typing import Literal

TaskState = Literal[
    "none",
    "scheduled",
    "queued",
    "running",
    "deferred",
    "up_for_retry",
    "up_for_reschedule",
    "success",
    "failed",
    "skipped",
    "upstream_failed",
]
RunState = Literal["queued", "running", "success", "failed"]
RunType = Literal["manual", "scheduled", "backfill", "asset_triggered"]

FINISHED = frozenset({"success", "failed", "skipped", "upstream_failed"})
FAILED = frozenset({"failed", "upstream_failed"})
