"""Every point on which a file means one thing to Airflow 2 and another to Airflow 3."""

import re
from typing import Literal, NamedTuple


class Dialect(NamedTuple):
    version: Literal[2, 3]
    daily_by_default: bool  # a DAG that names no schedule runs every day
    data_intervals: bool  # a scheduled run covers the time between two ticks
    pulls_from_any_task: bool  # xcom_pull with no task_ids; the same rule drops the gaps in a list
    skipping_ends_task: bool  # so a branch that skips something pushes no return value
    legacy_context: bool  # execution_date, next_ds, yesterday_ds and the like


DIALECTS = {
    2: Dialect(2, True, True, pulls_from_any_task=True, skipping_ends_task=False, legacy_context=True),
    3: Dialect(3, False, False, pulls_from_any_task=False, skipping_ends_task=True, legacy_context=False),
}

_SPELLS_3 = (
    r"(?m)^[ \t]*(?:(?:from|import) +(?:airflow\.sdk|airflow\.providers\.standard|kubedag)\b|from airflow import sdk)"
)


def spells_3(source: str) -> bool:
    return re.search(_SPELLS_3, source) is not None
