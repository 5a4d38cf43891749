"""The context of a task: the names that templates and callables can ask for."""

import importlib
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

from . import dates
from .providers.accessor import ConnectionAccessor
from .templates import DATE_FORMS
from .variables import VariableAccessor

if TYPE_CHECKING:
    from .instance import TaskInstance


# Every name that a context can have, in either dialect.
_KEYS = """
    conf conn dag dag_run data_interval_end data_interval_start ds ds_nodash exception execution_date
    expanded_ti_count inlet_events inlets logical_date macros map_index_template next_ds next_ds_nodash
    next_execution_date outlet_events outlets params prev_data_interval_end_success prev_data_interval_start_success
    prev_ds prev_ds_nodash prev_end_date_success prev_execution_date prev_execution_date_success
    prev_start_date_success reason run_id task task_instance task_instance_key_str task_reschedule_count
    templates_dict test_mode ti tomorrow_ds tomorrow_ds_nodash triggering_asset_events triggering_dataset_events
    try_number ts ts_nodash ts_nodash_with_tz var yesterday_ds yesterday_ds_nodash
"""
CONTEXT_KEYS = frozenset(_KEYS.split())


class Lazy(partial[Any]):
    """A context value that is computed when first read."""


class Context(MutableMapping[str, Any]):
    def __init__(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        self._values: dict[str, Any] = {**(values._values if isinstance(values, Context) else values or {}), **more}

    def __getitem__(self, key: str) -> Any:
        if isinstance(value := self._values[key], Lazy):
            value = self._values[key] = value()
        return value

    def __setitem__(self, key: str, value: Any) -> None:
        self._values[key] = value

    def __delitem__(self, key: str) -> None:
        del self._values[key]

    def __contains__(self, key: object) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __or__(self, other: Mapping[str, Any]) -> "Context":
        return Context(self, **other)

    def copy(self) -> "Context":
        return Context(self)

    __copy__ = copy


def _imported(module: str, name: str, *args: Any) -> Any:
    return getattr(importlib.import_module(module, __package__), name)(*args)


def _date(value: datetime | None) -> Lazy:
    return Lazy(dates.coerce_datetime, value)


def build_context(ti: "TaskInstance") -> Context:
    task, run = ti.task, ti.dag_run
    facts, past = run.facts, run.facts.last_success
    context = Context(
        {name: write(facts.logical_date) for name, write in DATE_FORMS.items()},
        dag=task.dag,
        dag_run=run,
        run_id=run.run_id,
        task=task,
        ti=ti,
        task_instance=ti,
        task_instance_key_str=f"{task.dag_id}__{task.task_id}__{facts.logical_date:%Y%m%d}",
        task_reschedule_count=ti.assignment.reschedules,
        expanded_ti_count=ti.assignment.width,
        map_index_template=task.map_index_template,
        test_mode=False,
        logical_date=_date(facts.logical_date),
        data_interval_start=_date(facts.interval.start),
        data_interval_end=_date(facts.interval.end),
        prev_data_interval_start_success=_date(past.interval_start if past else None),
        prev_data_interval_end_success=_date(past.interval_end if past else None),
        prev_start_date_success=_date(past.started if past else None),
        prev_end_date_success=_date(past.ended if past else None),
        params={**(task.params or {}), **run.conf},
        macros=Lazy(importlib.import_module, "kubedag.macros"),
        var={"value": VariableAccessor(False), "json": VariableAccessor(True)},
        conn=ConnectionAccessor(),
        inlets=task.inlets,
        outlets=task.outlets,
        outlet_events=Lazy(_imported, ".asset_events", "OutletEvents"),
        inlet_events=Lazy(_imported, ".asset_events", "InletEvents", ti),
        triggering_asset_events=Lazy(_imported, ".asset_events", "triggering_events", ti),
    )
    if task.dag.dialect.legacy_context:
        context.update(_legacy_values(ti))
    return context


def _legacy_values(ti: "TaskInstance") -> dict[str, Any]:
    facts, dag = ti.dag_run.facts, ti.task.dag

    def neighbour(forward: bool) -> datetime | None:
        """A run that no tick made is its own neighbour."""
        if ti.dag_run.external_trigger:
            return facts.logical_date
        tick: datetime | None = dag.timetable.step(facts.logical_date, forward=forward)
        return tick

    def written(form: str, day: Callable[[], datetime | None]) -> str | None:
        return DATE_FORMS[form](value) if (value := day()) else None

    days: dict[str, Callable[[], datetime | None]] = {
        "next": lambda: neighbour(True),
        "prev": lambda: neighbour(False),
        "yesterday": lambda: facts.logical_date - timedelta(days=1),
        "tomorrow": lambda: facts.logical_date + timedelta(days=1),
    }
    return {
        **{f"{name}_{form}": Lazy(written, form, day) for name, day in days.items() for form in ("ds", "ds_nodash")},
        "conf": Lazy(lambda: importlib.import_module("kubedag.providers.configuration").conf),
        "execution_date": _date(facts.logical_date),
        "next_execution_date": Lazy(lambda: dates.coerce_datetime(neighbour(True))),
        "prev_execution_date": Lazy(lambda: dates.coerce_datetime(neighbour(False))),
        "prev_execution_date_success": _date(facts.last_success.logical_date if facts.last_success else None),
        "triggering_dataset_events": Lazy(_imported, ".asset_events", "triggering_events", ti),
    }


def context_to_airflow_vars(context: Mapping[str, Any], in_env_var_format: bool = False) -> dict[str, str]:
    """The facts about a task that Airflow passes to child processes."""
    ti = context["ti"]
    when = ti.dag_run.facts.logical_date.isoformat()
    email = ti.task.email
    facts = {
        "dag_id": ti.dag_id,
        "task_id": ti.task_id,
        "dag_run_id": ti.run_id,
        "try_number": str(ti.try_number),
        "logical_date": when,
        "execution_date": when if ti.task.dag.dialect.legacy_context else None,
        "dag_owner": ti.task.owner,
        "dag_email": email if isinstance(email, str) else ",".join(email or ()),
    }
    if in_env_var_format:
        return {f"AIRFLOW_CTX_{name.upper()}": value for name, value in facts.items() if value}
    return {f"airflow.ctx.{name}": value for name, value in facts.items() if value}


def context_merge(context: MutableMapping[str, Any], *args: Any, **kwargs: Any) -> None:
    context.update(*args, **kwargs)
