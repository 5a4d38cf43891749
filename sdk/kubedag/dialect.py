"""Where a file means one thing to Airflow 2 and another to Airflow 3. Core's `schedule` has the dates of runs."""

import re
from typing import Literal, NamedTuple


class Dialect(NamedTuple):
    version: Literal[2, 3]
    daily_by_default: bool  # a DAG that names no schedule runs every day
    pulls_from_any_task: bool  # xcom_pull with no task_ids; the same rule drops the gaps in a list
    skipping_ends_task: bool  # so a branch that skips something pushes no return value
    skip_calls_success: bool  # a task that skips itself also runs its on_success_callback
    inner_tuples: bool  # a tuple inside a list or dict is still one after an XCom, and not a list
    legacy_context: bool  # execution_date, next_ds, yesterday_ds and the like


DIALECTS = {
    2: Dialect(
        2,
        daily_by_default=True,
        pulls_from_any_task=True,
        skipping_ends_task=False,
        skip_calls_success=True,
        inner_tuples=False,
        legacy_context=True,
    ),
    3: Dialect(
        3,
        daily_by_default=False,
        pulls_from_any_task=False,
        skipping_ends_task=True,
        skip_calls_success=False,
        inner_tuples=True,
        legacy_context=False,
    ),
}

_SPELLS_3 = (
    r"(?m)^[ \t]*(?:(?:from|import) +(?:airflow\.sdk|airflow\.providers\.standard|kubedag)\b|from airflow import sdk)"
)


def spells_3(source: str) -> bool:
    return re.search(_SPELLS_3, source) is not None
