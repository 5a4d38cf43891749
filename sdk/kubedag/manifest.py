"""A hand-written manifest as DAG and operator objects, so that its tasks take the same path as an Airflow file's."""

import functools
import pkgutil
from collections.abc import Iterator, MutableMapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec

from kubedag_core import clock
from kubedag_core.attempt import Assignment
from kubedag_core.dag import DagSpec
from kubedag_core.merging import env_text
from kubedag_core.task import Bash, TaskSpec

from . import scope
from .baseoperator import BaseOperator
from .context import Context
from .dags import DAG
from .exceptions import AirflowException
from .execution import HandOver
from .nodes import Node
from .operators.empty import EmptyOperator


class _HandOverOperator(BaseOperator):
    """Renders a `wait` or a `trigger` for the controller, which never renders a template itself."""

    template_fields = ("order",)

    def __init__(self, field: str, model: Any, **options: Any) -> None:
        super().__init__(**options)
        self.field, self.model, self.order = field, type(model), model.to_dict()

    def execute(self, context: Context) -> None:
        raise HandOver(**{self.field: msgspec.convert(self.order, self.model)})


class _Tasks(MutableMapping[str, Node]):
    """The DAG's tasks, each made when it is first asked for. Only the one that runs has its action."""

    def __init__(self, dag: DAG, spec: DagSpec, running: str) -> None:
        self.dag, self.spec, self.running = dag, spec, running
        self.specs = {task.id: task for task in spec.tasks}
        self.made: dict[str, Node] = {}

    @functools.cached_property
    def downstream(self) -> dict[str, set[str]]:
        after: dict[str, set[str]] = {}
        for task in self.spec.tasks:
            for before in task.depends_on:
                after.setdefault(before, set()).add(task.id)
        return after

    def __getitem__(self, task_id: str) -> Node:
        if task_id not in self.made:
            spec = self.specs[task_id]
            options = _options(spec)
            task = _operator(spec, self.spec, options) if task_id == self.running else EmptyOperator(**options)
            task._dag, task.task_group = self.dag, self.dag.task_group
            task.params = type(task.params)({**self.dag.params, **task.params})
            task.upstream_task_ids, task.downstream_task_ids = set(spec.depends_on), self.downstream.get(task_id, set())
            task.is_setup, task.is_teardown = spec.role == "setup", spec.role == "teardown"
            self.made[task_id] = task
        return self.made[task_id]

    def __setitem__(self, task_id: str, task: Node) -> None:
        self.made[task_id] = task

    def __delitem__(self, task_id: str) -> None:
        del self.specs[task_id]

    def __contains__(self, task_id: object) -> bool:
        return task_id in self.specs

    def __iter__(self) -> Iterator[str]:
        return iter(self.specs)

    def __len__(self) -> int:
        return len(self.specs)


def manifest_dag(spec: DagSpec, assignment: Assignment, home: Path) -> DAG:
    schedule: str | timedelta | None = spec.schedule
    if spec.schedule and clock.is_duration(spec.schedule):
        schedule = clock.parse_duration(spec.schedule)
    with scope.opened(scope.Scope(str(home / "manifest.yaml"), spec.airflow)):
        dag = DAG(
            assignment.run.dag_id, spec.description, schedule, params=spec.params, tags=spec.tags, doc_md=spec.doc
        )
    dag.timezone = clock.parse_zone(spec.timezone)
    dag.task_dict = _Tasks(dag, spec, "" if assignment.notice else assignment.task)
    return dag


def _options(task: TaskSpec) -> dict[str, Any]:
    options = {
        "task_id": task.id,
        "retries": task.retries,
        "retry_delay": None if task.retry_delay is None else clock.parse_duration(task.retry_delay),
        "execution_timeout": None if task.timeout is None else clock.parse_duration(task.timeout),
        "trigger_rule": task.trigger_rule,
        "params": task.params,
        "pool": task.pool,
        "email": task.email,
        "email_on_failure": task.email_on_failure,
        "email_on_retry": task.email_on_retry,
        "outlets": task.outlets or None,
    }
    return {name: value for name, value in options.items() if value is not None}


def _imported(path: str, what: str) -> Any:
    try:
        return pkgutil.resolve_name(path)
    except (AttributeError, ValueError) as error:
        if ":" not in path and "." in path:
            # Without a colon, a module that fails to import looks like a missing attribute. This shows the cause.
            return _imported(":".join(path.rsplit(".", 1)), what)
        raise AirflowException(f"cannot find the {what} {path!r}: {error}") from error


def _operator(task: TaskSpec, dag: DagSpec, options: dict[str, Any]) -> BaseOperator:
    if task.python:
        from .operators.python import PythonOperator

        function = _imported(task.python.callable, "callable")
        return PythonOperator(
            python_callable=function, op_args=task.python.args, op_kwargs=task.python.kwargs, **options
        )
    if task.bash:
        return _bash(task.bash, dag, options)
    if task.operator:
        kind = _imported(task.operator.class_, "operator class")
        if not (isinstance(kind, type) and issubclass(kind, BaseOperator)):
            raise AirflowException(f"{task.operator.class_} is not an operator class")
        return kind(**options | task.operator.args)
    if task.wait or task.trigger:
        return _HandOverOperator("wait" if task.wait else "trigger", task.wait or task.trigger, **options)
    return EmptyOperator(**options)


def _bash(bash: Bash, dag: DagSpec, options: dict[str, Any]) -> BaseOperator:
    from .operators.bash import BashOperator

    env = {name: env_text(value) for name, value in bash.env.items()}
    command = bash.command or dag.files.get(bash.script or "", bash.script or "")
    operator = BashOperator(bash_command=command, env=env, append_env=True, cwd=bash.cwd, **options)
    operator.template_ext = ()
    return operator
