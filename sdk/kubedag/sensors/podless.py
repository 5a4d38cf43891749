"""Whether a task that only waits or triggers can be compiled into an order for the controller."""

import linecache
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from kubedag_core.attempt import Answer

from ..baseoperator import BaseOperator
from ..exceptions import AirflowException, AirflowFailException, AirflowSkipException
from ..templates import has_marks, leaves

_STEPS = ("pre_execute", "render_template_fields", "execute", "poke", "post_execute")


def overrides(task: BaseOperator, *methods: str) -> bool:
    """Whether a subclass has put code of its own in one of these methods."""
    found = (getattr(task, name) for name in methods if hasattr(task, name))
    return not all(getattr(method, "__module__", "").startswith("kubedag.") for method in found)


def goes_on(task: BaseOperator) -> bool:
    """Whether code of its own may run during or after its wait or trigger, so that its pod must stay."""
    return overrides(task, "execute", "poke", "post_execute") or bool(task._post_execute_hook)


def succeeded(answer: Answer) -> bool:
    """False while a wait is not over. A failure or a skip is raised."""
    outcome = answer.outcome
    if outcome and outcome.state == "skipped":
        raise AirflowSkipException(outcome.reason)
    if outcome and outcome.state == "failed":
        raise (AirflowFailException if outcome.final else AirflowException)(outcome.reason)
    return outcome is not None


def runs_no_code(task: BaseOperator) -> bool:
    hooks = (task.on_execute_callback, task._pre_execute_hook, task._post_execute_hook)
    fixed = all(isinstance(each, str) and not has_marks(each) for each in leaves(task.templated_values()))
    return fixed and not any(hooks) and not overrides(task, *_STEPS)


def written_out(task: BaseOperator, value: Any) -> bool:
    """Whether a value stands in the DAG's file.

    One that doesn't may come from `now()`, `uuid4()` or a Variable. Airflow would work it out afresh for each run, and
    it may be a secret, so it must not be frozen into a manifest.
    """
    if isinstance(value, Mapping | list | tuple):
        return all(written_out(task, each) for each in (value.values() if isinstance(value, Mapping) else value))
    if value is None:
        return True
    if isinstance(value, datetime):
        pattern = rf"\b{value.year}\D+0?{value.month}\D+0?{value.day}(?!\d)"
    else:
        pattern = rf"['\"]{re.escape(value)}['\"]" if isinstance(value, str) else rf"(?<!\w){re.escape(str(value))}\b"
    return re.search(pattern, "".join(linecache.getlines(task.dag.fileloc))) is not None
