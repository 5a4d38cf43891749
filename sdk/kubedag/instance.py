"""`ti` and `dag_run`: what a task sees of itself and of its run."""

import os
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from kubedag_core import names
from kubedag_core.attempt import Assignment

from . import dates, xcom
from .context import Context, build_context
from .database import AbsentMeta, needs_database
from .enums import NOTSET, DagRunState, DagRunType, TaskInstanceState
from .nodes import Node, as_list
from .services import InstanceFacts, Pushed, Services

if TYPE_CHECKING:
    from .dags import DAG


class TaskInstanceKey(NamedTuple):
    dag_id: str
    task_id: str
    run_id: str
    try_number: int = 1
    map_index: int = -1


class _OfRun(metaclass=AbsentMeta):
    """In Airflow these classes are also database tables, so queries on them say what to use in their place."""

    assignment: Assignment

    @property
    def logical_date(self) -> datetime:
        return dates.rich(self.assignment.run.logical_date)

    execution_date = logical_date


class DagRun(_OfRun):
    def __init__(self, dag: "DAG", assignment: Assignment, services: Services) -> None:
        self.dag, self.assignment, self.services = dag, assignment, services
        self.facts = facts = assignment.run
        self.dag_id, self.run_id, self.conf = facts.dag_id, facts.run_id, facts.conf
        by_dataset = facts.type == "asset_triggered" and dag.dialect.legacy_context
        self.run_type = DagRunType.DATASET_TRIGGERED if by_dataset else DagRunType(facts.type)
        self.external_trigger, self.is_backfill = facts.type == "manual", facts.type == "backfill"
        self.start_date = self.queued_at = facts.started
        self.end_date: datetime | None = None
        self.state = DagRunState.RUNNING
        self.id, self.clear_number = facts.uid, assignment.epoch
        self.partition_key = self.triggering_user_name = self.note = None

    def __repr__(self) -> str:
        return f"<DagRun {self.dag_id} @ {self.facts.logical_date}: {self.run_id}, state:{self.state}>"

    @property
    def run_after(self) -> datetime:
        return dates.rich(self.facts.run_after)

    @property
    def data_interval_start(self) -> datetime:
        return dates.rich(self.facts.interval.start)

    @property
    def data_interval_end(self) -> datetime:
        return dates.rich(self.facts.interval.end)

    def get_dag(self) -> "DAG":
        return self.dag

    def get_state(self) -> DagRunState:
        return self.state

    def get_task_instances(self, state: Any = None, session: Any = None) -> "list[TaskInstance]":
        known = [each for each in self.services.instances() if self.dag.has_task(each.task)]
        started = {each.task for each in known}
        known += [InstanceFacts(each, -1, "none", 0, None, None) for each in self.dag.task_ids if each not in started]
        found = [TaskInstance(self.dag.get_task(each.task), self, each) for each in known]
        return [each for each in found if not state or each.state in as_list(state)]

    def get_task_instance(self, task_id: str, session: Any = None, *, map_index: int = -1) -> "TaskInstance | None":
        return next(
            (ti for ti in self.get_task_instances() if (ti.task_id, ti.map_index) == (task_id, map_index)), None
        )


class TaskInstance(_OfRun):
    def __init__(self, task: Node, dag_run: Any = None, facts: InstanceFacts | None = None, **others: Any) -> None:
        if not isinstance(dag_run, DagRun) or facts is None:
            raise needs_database("TaskInstance(...)")
        self.task, self.dag_run = task, dag_run
        self.assignment, self.services = dag_run.assignment, dag_run.services
        self.dag_id, self.run_id, self.task_id = dag_run.dag_id, dag_run.run_id, task.task_id
        self.map_index, self.try_number = facts.map_index, facts.try_number
        self.start_date, self.end_date = facts.started, facts.ended
        self.state = None if facts.state == "none" else TaskInstanceState(facts.state)
        self.max_tries = self.assignment.max_tries if task.task_id == self.assignment.task else task.retries
        self.operator, self.pool, self.queue = task.task_type, task.pool, task.queue
        self.priority_weight, self.task_display_name = task.priority_weight, task.task_display_name
        self.id, self.hostname = self.assignment.name, os.uname().nodename
        self.test_mode = False
        self.pushed: dict[str, str] = {}
        self.lengths: dict[str, int | None] = {}
        self.skipped: set[str] = set()  # the tasks that this one has chosen to skip
        self._context: Context | None = None

    def __repr__(self) -> str:
        return (
            f"<TaskInstance: {self.dag_id}.{names.instance(self.task_id, self.map_index)} {self.run_id} [{self.state}]>"
        )

    @property
    def key(self) -> TaskInstanceKey:
        return TaskInstanceKey(self.dag_id, self.task_id, self.run_id, self.try_number, self.map_index)

    @property
    def duration(self) -> float | None:
        return (self.end_date - self.start_date).total_seconds() if self.start_date and self.end_date else None

    @property
    def log_url(self) -> str:
        """There is no server to link to, so this is the command that shows the log."""
        return f"kubedag logs {self.assignment.run.name} {names.instance(self.task_id, self.map_index)}"

    mark_success_url = log_url

    @property
    def log(self) -> Any:
        return self.task.log

    def current_state(self) -> TaskInstanceState | None:
        return self.state

    def is_eligible_to_retry(self) -> bool:
        return self.try_number <= self.max_tries

    def get_dagrun(self, session: Any = None) -> DagRun:
        return self.dag_run

    def get_template_context(self, session: Any = None) -> Context:
        if self._context is None:
            self._context = build_context(self)
        return self._context

    def render_templates(self, context: Context | None = None, jinja_env: Any = None) -> Node:
        self.task.render_template_fields(context or self.get_template_context(), jinja_env)
        return self.task

    def xcom_push(self, key: str, value: Any, execution_date: Any = None) -> None:
        if not isinstance(key, str) or not key:
            raise ValueError(f"an XCom key must be a string with something in it, not {key!r}")
        text = xcom.encode(value, inner_tuples=self.task.dag.dialect.inner_tuples)
        self.services.push(key, text)
        self.pushed[key] = text
        self.lengths[key] = xcom.length(value)

    def _pushed_by(self, task_id: str | None, map_index: int | None = None) -> list[Pushed]:
        """The XComs of this run, with those that this attempt has pushed so far."""
        found = self.services.pull(task_id, map_index)
        if self.pushed and task_id in (None, self.task_id) and map_index in (None, self.map_index):
            found = [*found, Pushed(self.task_id, self.map_index, dates.utcnow(), self.pushed)]
        return found

    def values_of(self, task_id: str, key: str, map_index: int | None = None) -> list[Any]:
        """One XCom of each instance of a task that has it, in the order of their indexes."""
        found = sorted(self._pushed_by(task_id, map_index), key=lambda each: each.map_index)
        return [xcom.decode(each.values[key]) for each in found if key in each.values]

    def xcom_pull(
        self,
        task_ids: str | Iterable[str] | None = None,
        dag_id: str | None = None,
        key: str | None = xcom.RETURN_KEY,
        include_prior_dates: bool = False,
        session: Any = None,
        *,
        map_indexes: Any = NOTSET,
        default: Any = None,
        run_id: str | None = None,
    ) -> Any:
        loose = self.task.dag.dialect.pulls_from_any_task
        dag_id, run_id = dag_id or self.dag_id, run_id or self.run_id
        if map_indexes is None:
            map_indexes = NOTSET if loose else -1
        one_task = task_ids is None or isinstance(task_ids, str)
        one_index = not isinstance(map_indexes, Iterable)

        def matches(task_id: str | None, index: int | None) -> list[tuple[int, str]]:
            """Index and text of each XCom that fits, the latest first."""
            if include_prior_dates or (dag_id, run_id) != (self.dag_id, self.run_id):
                found = self.services.pull_elsewhere(dag_id, task_id, run_id=run_id, prior=include_prior_dates)
                if dag_id == self.dag_id and include_prior_dates:
                    found = [*self._pushed_by(task_id), *found]
            else:
                found = sorted(self._pushed_by(task_id, index), key=lambda each: each.ended, reverse=True)
            latest: dict[tuple[str, int], str] = {}
            for each in found:
                name = next(reversed(list(each.values)), None) if key is None else key
                if name in each.values and index in (None, each.map_index):
                    latest.setdefault((each.task, each.map_index), each.values[name or ""])
            return [(place[1], text) for place, text in latest.items()]

        wanted: list[Any] = [task_ids or (None if loose else self.task_id)] if one_task else list(task_ids or ())
        indexes = [None] if map_indexes is NOTSET else [map_indexes] if one_index else list(map_indexes)
        values: list[Any] = []
        for task_id in wanted:
            for index in indexes:
                hits = matches(task_id, index)
                if one_task and one_index:
                    if not hits:
                        return default
                    if index is not None or hits[0][0] < 0 or (len(hits) == 1 and not loose):
                        return xcom.decode(hits[0][1])
                ordered = [xcom.decode(text) for _, text in sorted(hits, key=lambda hit: hit[0])]
                values += ordered if ordered or loose else [default]
        return values
