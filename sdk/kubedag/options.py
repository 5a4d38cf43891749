"""The arguments that every operator takes, and how `default_args` reach a constructor."""

import abc
import functools
import inspect
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any

from . import scope
from .enums import TriggerRule, WeightRule


class Options:
    """Each attribute is a keyword argument of every operator, with its default."""

    owner: str = "airflow"
    email: Any = None
    email_on_retry: bool = True
    email_on_failure: bool = True
    retries: int = 0
    retry_delay: timedelta = timedelta(minutes=5)
    retry_exponential_backoff: bool | float = False
    max_retry_delay: timedelta | None = None
    execution_timeout: timedelta | None = None
    start_date: datetime | None = None
    end_date: datetime | None = None
    depends_on_past: bool = False
    wait_for_downstream: bool = False
    trigger_rule: TriggerRule = TriggerRule.ALL_SUCCESS
    priority_weight: int = 1
    weight_rule: Any = WeightRule.DOWNSTREAM
    pool: str = "default_pool"
    pool_slots: int = 1
    max_active_tis_per_dag: int | None = None
    max_active_tis_per_dagrun: int | None = None
    on_execute_callback: Any = None
    on_failure_callback: Any = None
    on_success_callback: Any = None
    on_retry_callback: Any = None
    on_skipped_callback: Any = None
    executor_config: Any = None
    resources: Any = None
    do_xcom_push: bool = True
    multiple_outputs: bool = False
    map_index_template: str | None = None
    render_template_as_native_obj: bool | None = None
    inlets: Any = None
    outlets: Any = None
    doc: str | None = None
    doc_md: str | None = None
    doc_rst: str | None = None
    doc_json: str | None = None
    doc_yaml: str | None = None
    # Compiling reports these when they are set.
    sla: timedelta | None = None
    run_as_user: str | None = None
    queue: str = "default"
    executor: str | None = None
    retry_policy: Any = None
    wait_for_past_depends_before_skipping: bool = False
    # These change nothing here.
    ignore_first_depends_on_past: bool = True
    allow_nested_operators: bool = True
    logger_name: str | None = None


DEFAULTS = {name: getattr(Options, name) for name in Options.__annotations__}
# Arguments that are kept under another name: older spellings, and those that would hide a method.
RENAMED = {
    "task_concurrency": "max_active_tis_per_dag",
    "xcom_push": "do_xcom_push",
    "pre_execute": "_pre_execute_hook",
    "post_execute": "_post_execute_hook",
    "task_display_name": "_task_display_name",
    "provide_context": "_provide_context",
}
OPTION_NAMES = frozenset(DEFAULTS.keys() | RENAMED.keys())


def inherited_arguments(given: Mapping[str, Any]) -> dict[str, Any]:
    """The `default_args` in force for a task with these arguments: the DAG's, then its group's, then its own."""
    dag = given.get("dag") or scope.current_dag()
    group = given.get("task_group") or scope.current_group(dag)
    dag = dag or (group.dag if group else None)
    own = given.get("default_args") or {}
    if not isinstance(own, Mapping):
        raise TypeError(f"default_args must be a mapping, not {type(own).__name__}")
    return {**(dag.default_args if dag else {}), **(group.default_args if group else {}), **own}


@functools.cache
def keywords(function: Callable[..., Any]) -> tuple[str, ...]:
    """The names of a constructor's parameters, after `self`."""
    code = inspect.unwrap(function).__code__
    return tuple(code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount])


def _with_defaults(init: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(init)
    def construct(self: Any, *args: Any, **kwargs: Any) -> None:
        outermost = "_inherited" not in self.__dict__
        if outermost or "default_args" in kwargs or "dag" in kwargs:
            self.__dict__["_inherited"] = self.__dict__.get("_inherited", {}) | inherited_arguments(kwargs)
        inherited = self.__dict__["_inherited"]
        if "default_args" not in keywords(init):
            kwargs.pop("default_args", None)
        for name in keywords(init)[len(args) :]:
            if name in inherited and name not in kwargs and name != "params":
                kwargs[name] = inherited[name]
        init(self, *args, **kwargs)
        if outermost and "task_id" in self.__dict__ and scope.current.draws_edges:
            self.set_xcomargs_dependencies()

    return construct


class OperatorMeta(abc.ABCMeta):
    """Fills the parameters of each `__init__` in an operator's ancestry from `default_args`."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **kwargs: Any) -> "OperatorMeta":
        made: Any = super().__new__(cls, name, bases, namespace, **kwargs)
        # A constructor can also come from a mixin that is no operator.
        if (
            inspect.isfunction(made.__init__)
            and not hasattr(made.__init__, "_takes_defaults")
            or "__init__" in namespace
        ):
            made.__init__ = _with_defaults(made.__init__)
            made.__init__._takes_defaults = True
        return made  # type: ignore[no-any-return]


def apply_defaults(function: Callable[..., Any]) -> Callable[..., Any]:
    """Old operators ask with this decorator for what the metaclass does anyway."""
    return function
