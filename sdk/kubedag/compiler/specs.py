"""A DAG object and its tasks as a spec."""

import inspect
import json
from datetime import timedelta
from typing import Any

from kubedag_core.clock import format_duration
from kubedag_core.dag import DagSpec, Workspace
from kubedag_core.model import Invalid
from kubedag_core.task import Expand, TaskSpec

from ..assets import AssetAlias, assets_among
from ..dags import DAG, DagOptions
from ..enums import NOTSET
from ..exceptions import ParamValidationError
from ..mapping import MappedOperator
from ..nodes import Node, as_list
from ..options import DEFAULTS
from ..params import ParamsDict
from .importing import Loaded
from .pods import add_pod_options
from .project_settings import DagSettings
from .timing import add_timing

_DOC_LENGTH = 4000
# Operator arguments, and the fields that they become.
_FIELDS = {
    "trigger_rule": "trigger_rule",
    "retries": "retries",
    "retry_delay": "retry_delay",
    "max_retry_delay": "max_retry_delay",
    "execution_timeout": "timeout",
    "pool": "pool",
    "pool_slots": "pool_slots",
    "max_active_tis_per_dag": "max_active",
    "max_active_tis_per_dagrun": "max_active_per_run",
    "depends_on_past": "depends_on_past",
    "wait_for_downstream": "wait_for_downstream",
    "email_on_failure": "email_on_failure",
    "email_on_retry": "email_on_retry",
}
# Arguments that are not honoured, and what to do about each.
_TASK_IGNORES = {
    "sla": "use execution_timeout, or alert on the controller's metrics",
    "run_as_user": "set a securityContext in the podTemplate",
    "queue": "every task gets a pod; place it with a podTemplate",
    "executor": "every task gets a pod",
    "retry_policy": "retries follow `retries` and `retry_delay`",
    "wait_for_past_depends_before_skipping": "a task is skipped without waiting for the run before",
}
_DAG_IGNORES = {
    "sla_miss_callback": "use dagrun_timeout with on_failure_callback",
    "deadline": "use dagrun_timeout with on_failure_callback",
    "access_control": "Kubernetes roles decide who may act on a namespace's DAGs",
    "allowed_run_types": "any kind of run can be started",
    "rerun_with_latest_version": "choose when you clear a task",
    "disable_bundle_versioning": "a run always keeps the code that it started with",
}


def _doc(text: object) -> str | None:
    return inspect.cleandoc(text)[:_DOC_LENGTH] or None if isinstance(text, str) else None


def dag_spec(dag: DAG, loaded: Loaded, settings: DagSettings, notes: list[str]) -> DagSpec:
    spec = DagSpec(
        dag_id=dag.dag_id,
        description=dag.description if isinstance(dag.description, str) else None,
        doc=_doc(dag.doc_md),
        tags=sorted(set(map(str, dag.tags))),
        airflow=dag.dialect.version,
        suspend_at_first=bool(dag.is_paused_upon_creation),
        max_active_runs=int(dag.max_active_runs),
        max_active_tasks=dag.max_active_tasks,
        max_failed_runs=dag.max_consecutive_failed_dag_runs or None,
        run_timeout=_plain(dag.dagrun_timeout or None),
        fail_fast=dag.fail_fast,
        params=_params(dag, notes),
        callbacks=[event for event in ("success", "failure") if getattr(dag, f"on_{event}_callback")],
        tasks=[_task_spec(task, settings, notes) for task in dag.tasks],
    )
    for name in DagSettings.__struct_fields__:
        if (value := getattr(settings, name)) is not None and (name != "workspace" or isinstance(value, Workspace)):
            setattr(spec, name, value)
    _add_priorities(spec, dag, notes)
    add_timing(spec, dag, loaded.sources, notes)
    notes += _ignored(dag, _DAG_IGNORES, vars(DagOptions))
    if "catchup" in dag.default_args and dag.catchup is None:
        notes.append("catchup in default_args has no effect, as in Airflow; pass it to the DAG")
    return spec


def _ignored(owner: object, advice: dict[str, str], defaults: Any) -> list[str]:
    return [
        f"{name} is ignored; {text}"
        for name, text in advice.items()
        if getattr(owner, name) not in (defaults[name], None)
    ]


def _plain(value: Any) -> Any:
    return format_duration(value) if isinstance(value, timedelta) else str(value) if isinstance(value, str) else value


def _params(dag: DAG, notes: list[str]) -> dict[str, Any]:
    """The defaults that JSON can hold, for people to see. Task pods read all of them from the file."""
    shown, params = {}, ParamsDict(dag.params)
    for name in params:
        param = params.get_param(name)
        try:
            params.check(name)
        except ParamValidationError as error:
            if dag.schedule is not None:
                raise Invalid(f"a scheduled DAG needs a valid default for each param, but {error}") from None
            notes += [f"the default of {error}"] if param.has_value else []
        try:
            shown[name] = None if param.value is NOTSET else json.loads(json.dumps(param.value, allow_nan=False))
        except (TypeError, ValueError):
            continue
    return shown


def _task_spec(task: Node, settings: DagSettings, notes: list[str]) -> TaskSpec:
    spec = TaskSpec(
        id=task.task_id,
        depends_on=sorted(task.upstream_task_ids),
        object=task.task_type,
        outlets=[each.uri for each in assets_among(task.outlets) if not isinstance(each, AssetAlias)],
        expand=_expand(task),
        role="setup" if task.is_setup else "teardown" if task.is_teardown else None,
        fails_run=task.is_teardown and task.on_failure_fail_dagrun,
        callbacks=[each for each in ("success", "failure", "retry", "skipped") if getattr(task, f"on_{each}_callback")],
        group=task.task_group.group_id if task.task_group else None,
        labels=dict(sorted(task.dag.edge_labels.get(task.task_id, {}).items())),
        doc=_doc(task.doc_md or task.doc or task.doc_rst or task.doc_yaml or task.doc_json),
        email=[str(each) for each in as_list(task.email) if each] or None,
    )
    for argument, field in _FIELDS.items():
        # A value that equals the default is written only where it has a default of kubedag.yaml to beat.
        contested = argument in task.given_options and getattr(settings.defaults, field, None) is not None
        if (value := getattr(task, argument)) != DEFAULTS[argument] or contested:
            setattr(spec, field, bool(value) if isinstance(DEFAULTS[argument], bool) else _plain(value))
    if backoff := task.retry_exponential_backoff:
        spec.retry_backoff = 2.0 if backoff is True else max(float(backoff), 1.0)
    if not spec.email and not (settings.defaults and settings.defaults.email):
        spec.email_on_failure = spec.email_on_retry = None
    add_pod_options(spec, task, notes)
    task.adjust_spec(spec)
    given = {name: text for name, text in _TASK_IGNORES.items() if name in task.given_options}
    notes += [*_ignored(task, given, DEFAULTS), *task.compile_notes()]
    return spec


def _expand(task: Node) -> Expand | None:
    groups = list(task.iter_mapped_task_groups())
    if groups[1:]:
        raise Invalid(f"the mapped group {groups[0].group_id!r} cannot be inside the mapped {groups[1].group_id!r}")
    if groups and groups[0].expansion:
        return Expand(size=groups[0].expansion.size(), group=groups[0].group_id)
    return Expand(size=task.expansion.size()) if isinstance(task, MappedOperator) else None


def _add_priorities(spec: DagSpec, dag: DAG, notes: list[str]) -> None:
    """Airflow adds the weights of the tasks after or before a task to its own. Without weights, the order is ours."""
    if any(task.weight_rule not in ("downstream", "upstream", "absolute") for task in dag.tasks):
        notes.append("a weight_rule of your own is ignored; priority_weight counts as it is")
    if all(task.priority_weight == 1 for task in dag.tasks):
        return
    for task, compiled in zip(dag.tasks, spec.tasks, strict=True):
        summed = task.weight_rule in ("downstream", "upstream")
        others = task.get_flat_relatives(upstream=task.weight_rule == "upstream") if summed else []
        compiled.priority_weight = sum(each.priority_weight for each in (task, *others))
