"""One attempt of one task: find its operator, render it, call it, and say how it ended."""

import contextlib
import importlib
import logging
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from kubedag_core.attempt import Assignment, Notice, Outcome
from kubedag_core.clock import parse_duration
from kubedag_core.dag import DagSpec
from kubedag_core.task import Callback, TaskOptions

from . import aliases, dates, exceptions, loading, logs, notices, places, runtime, scope, xcom
from .baseoperator import BaseOperator
from .context import Context, context_to_airflow_vars
from .dags import DAG
from .enums import DagRunState, TaskInstanceState
from .instance import DagRun, TaskInstance
from .mapping import MappedOperator
from .nodes import Node
from .params import ParamsDict
from .services import InstanceFacts, Services

log = logging.getLogger("airflow.task")

_FINAL = (exceptions.AirflowFailException, exceptions.AirflowSensorTimeout, exceptions.ParamValidationError)
_STATE_AFTER: dict[Callback, TaskInstanceState] = {
    "success": TaskInstanceState.SUCCESS,
    "failure": TaskInstanceState.FAILED,
    "retry": TaskInstanceState.UP_FOR_RETRY,
    "skipped": TaskInstanceState.SKIPPED,
}
_SHOWN_LENGTH = 4096


class HandOver(BaseException):
    """Ends the attempt and leaves the rest of the task to the controller: `wait=` or `trigger=`."""

    def __init__(self, **order: Any) -> None:
        self.order = order


def preload() -> None:
    """Import what tasks usually need, while a pod waits for its turn."""
    ours = ("manifest", "decorators", "operators.bash", "operators.empty", "asset_events", "macros")
    for name in ("jinja2", "jinja2.ext", "pendulum", "subprocess", *(f"kubedag.{each}" for each in ours)):
        importlib.import_module(name)
    aliases.table()


def execute(spec: DagSpec, assignment: Assignment, home: Path, services: Services) -> Outcome:
    """Run the attempt in this process, which must be its own. Never raises."""
    logs.log_to_stdout()
    runtime.settings = services
    runtime.parsing = runtime.ParsingContext(assignment.run.dag_id, assignment.task or None)
    signal.signal(signal.SIGTERM, _terminated)
    try:
        run = DagRun(_find_dag(spec, assignment, home), assignment, services)
        if assignment.notice and not assignment.task:
            return _notify_of_run(run, assignment.notice)
        started = assignment.first_started or dates.utcnow()
        facts = InstanceFacts(assignment.task, assignment.index, "running", assignment.try_number, started, None)
        ti = TaskInstance(run.dag.get_task(assignment.task), run, facts)
        context = runtime.context = ti.get_template_context()
        os.environ.update(context_to_airflow_vars(context, in_env_var_format=True))
        return _notify_of_task(ti, context, assignment.notice) if assignment.notice else _attempt(ti, context)
    except BaseException as error:
        return _failure(error)


def _terminated(*signalled: object) -> NoReturn:
    raise exceptions.AirflowTaskTerminated("the task was told to stop")


def _find_dag(spec: DagSpec, assignment: Assignment, home: Path) -> DAG:
    top = home / spec.source.file.partition("/")[0] if spec.source else home
    loading.enter_project(home, top if top.is_dir() else home)
    if str(home) == places.POD_HOME:
        shared = spec.workspace and spec.workspace.path == places.WORKING_FOLDER
        os.chdir(places.WORKING_FOLDER if shared else home)
    if spec.source is None:
        from .manifest import manifest_dag

        return manifest_dag(spec, assignment, home)
    if any(task.pod_template for task in spec.tasks):
        from .aliases import pod_models

        pod_models.install()
    dag_id, file = assignment.run.dag_id, spec.source.file
    found = {each.dag_id: each for each in loading.load_file(home, file, scope.Scope(airflow=spec.airflow))}
    if dag_id not in found:
        raise exceptions.DagNotFound(f"{file} no longer makes the DAG {dag_id!r}; deploy it again")
    dag = found[dag_id]
    if spec.defaults and dag.has_task(assignment.task):
        _take_defaults(dag.get_task(assignment.task), spec.defaults)
    return dag


def _take_defaults(task: Node, defaults: TaskOptions) -> None:
    """Those defaults of kubedag.yaml that act in the pod, where the file does not set its own."""
    timeout = None if defaults.timeout is None else parse_duration(defaults.timeout)
    mail = {name: getattr(defaults, name) for name in ("email", "email_on_failure", "email_on_retry")}
    for name, value in {"execution_timeout": timeout, **mail}.items():
        if value is not None and name not in task.given_options:
            setattr(task, name, value)
    own, task.params = task.params, ParamsDict(defaults.params)
    task.params.update(own or {})


def _failure(error: BaseException) -> Outcome:
    sys.stdout.write(logs.readable(error))
    return Outcome(state="failed", ended=dates.utcnow(), reason=logs.cause(error), final=isinstance(error, _FINAL))


def _attempt(ti: TaskInstance, context: Context) -> Outcome:
    outcome = Outcome(state="success", ended=dates.utcnow())
    try:
        _run(ti, context)
    except exceptions.DownstreamTasksSkipped as choice:
        ti.skipped.update(choice.tasks)
    except exceptions.AirflowSkipException as skip:
        log.info("Skipped: %s", skip)
        outcome.state, outcome.reason = "skipped", str(skip)
    except exceptions.AirflowRescheduleException as later:
        outcome.state, outcome.resume_at = "up_for_reschedule", dates.moment(later.reschedule_date, "reschedule_date")
    except HandOver as handed:
        outcome = Outcome(state="deferred", ended=outcome.ended, **handed.order)
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code not in (0, None):
            context["exception"] = error
            outcome = _failure(error)

    if outcome.state == "success":
        outcome.skip = sorted(ti.skipped)
        if ti.task.outlets:
            outcome.assets = context["outlet_events"].updates(ti.task.outlets)
    outcome.label = _label(ti, context)
    if outcome.state == "failed":
        _announce("retry" if ti.is_eligible_to_retry() and not outcome.final else "failure", ti, context)
    elif outcome.state in ("success", "skipped"):
        _announce(outcome.state, ti, context)
    outcome.notified = outcome.state in ("success", "skipped", "failed")
    outcome.lengths, outcome.ended = ti.lengths, dates.utcnow()
    return outcome


def _run(ti: TaskInstance, context: Context) -> None:
    context["params"] = ParamsDict(ti.task.params).for_run(ti.dag_run.conf)
    task = _prepare(ti, context)
    if task._pre_execute_hook:
        task._pre_execute_hook(context)
    task.pre_execute(context)
    notices.call_back(task, "execute", context)
    with _time_limit(task):
        result = _execute(task, context)
    pushed = result if task.do_xcom_push else None
    if (
        ti.map_index < 0
        and xcom.length(pushed) is None
        and any(each.counts(task.task_id) for each in task.dag.expansions)
    ):
        raise TypeError(
            f"a task is mapped over this one, which must push a list or a dict, not {type(pushed).__name__}"
        )
    if pushed is not None:
        _push_result(ti, result)
    if task._post_execute_hook:
        task._post_execute_hook(context, result)
    task.post_execute(context, result)


def _execute(task: BaseOperator, context: Context) -> Any:
    try:
        if task.start_from_trigger and task.start_trigger_args:
            raise task.start_trigger_args.deferral(context)
        return task.execute(context)
    except exceptions.TaskDeferred as raised:
        deferred = raised
    from .providers.deferral import follow

    return follow(task, deferred, context)


def _prepare(ti: TaskInstance, context: Context) -> BaseOperator:
    """The operator of this instance, with its fields rendered."""
    task, data = ti.task, None
    if isinstance(task, MappedOperator):
        arguments, data = task.expansion.arguments(context)
        task = ti.task = context["task"] = task.unmap(arguments)
        context["params"] = {**task.params, **ti.dag_run.conf}
    assert isinstance(task, BaseOperator)
    if data:
        task._do_render_template_fields(task, task.template_fields, context, None, set(map(id, data)))
    else:
        task.resolve_template_files()
        task.render_template_fields(context)
    if task.template_fields:
        ti.services.show_rendered({name: str(getattr(task, name))[:_SHOWN_LENGTH] for name in task.template_fields})
    return task


@contextlib.contextmanager
def _time_limit(task: BaseOperator) -> Iterator[None]:
    def expire(*signalled: object) -> NoReturn:
        raise exceptions.AirflowTaskTimeout(f"the task ran for longer than its timeout of {task.execution_timeout}")

    if task.execution_timeout:
        signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, task.execution_timeout.total_seconds())
    try:
        yield
    except (exceptions.AirflowTaskTimeout, exceptions.AirflowTaskTerminated):
        task.on_kill()
        raise
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _push_result(ti: TaskInstance, result: Any) -> None:
    if ti.task.multiple_outputs:
        if not isinstance(result, Mapping) or not all(isinstance(key, str) for key in result):
            raise TypeError(f"multiple_outputs needs a dict with strings as keys, not this {type(result).__name__}")
        for key, value in result.items():
            ti.xcom_push(key, value)
    ti.xcom_push(xcom.RETURN_KEY, result)


def _label(ti: TaskInstance, context: Context) -> str | None:
    template = context.get("map_index_template")
    if not template or ti.map_index < 0:
        return None
    try:
        return ti.services.conceal(str(ti.task.render_template(template, context)))
    except Exception as error:
        log.warning("The map_index_template could not be rendered: %s", logs.cause(error))
        return None


def _announce(event: Callback, ti: TaskInstance, context: Context) -> None:
    ti.state, ti.end_date = _STATE_AFTER[event], dates.utcnow()
    notices.notify(event, context)
    if event == "skipped" and ti.task.dag.dialect.skip_calls_success:
        notices.call_back(ti.task, "success", context)


def _notify_of_task(ti: TaskInstance, context: Context, notice: Notice) -> Outcome:
    if notice.event in ("failure", "retry"):
        context["exception"] = exceptions.AirflowException(notice.reason)
    context["reason"] = notice.reason
    _announce(notice.event, ti, context)
    return Outcome(state="success", ended=dates.utcnow(), notified=True)


def _notify_of_run(run: DagRun, notice: Notice) -> Outcome:
    """A DAG's callbacks get the context of one of its tasks: one that failed, or else the last."""
    run.state = DagRunState.SUCCESS if notice.event == "success" else DagRunState.FAILED
    run.end_date = dates.utcnow()
    instances = sorted(run.get_task_instances(), key=lambda ti: (ti.state == "failed", ti.end_date or run.start_date))
    context = instances[-1].get_template_context() if instances else Context(dag=run.dag, dag_run=run)
    context["reason"] = "success" if notice.event == "success" else notice.reason or "task_failure"
    runtime.context = context
    notices.call_back(run.dag, notice.event, context)
    return Outcome(state="success", ended=dates.utcnow(), notified=True)
