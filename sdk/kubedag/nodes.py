"""A task's place in its DAG: what plain and mapped operators share."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from kubedag_core import limits
from kubedag_core.model import suggest

from . import dates, scope
from .brackets import Bracket
from .edges import DependencyMixin, connect
from .enums import NOTSET, TriggerRule
from .exceptions import AirflowException
from .expansion import Expansion, MappedArgument
from .options import DEFAULTS, OPTION_NAMES, RENAMED, Options
from .params import ParamsDict
from .templates import Templater, leaves
from .xcomarg import PlainXComArg, XComArg

if TYPE_CHECKING:
    from kubedag_core.task import TaskSpec

    from .dags import DAG
    from .groups import TaskGroup


def validate_key(key: str, max_length: int = limits.ID_LENGTH) -> None:
    if not isinstance(key, str):
        raise TypeError(f"an id must be a string, not {key!r}")
    if len(key) > max_length or not re.fullmatch(r"[\w.-]+", key):
        raise AirflowException(f"the id {key!r} must be 1 to {max_length} letters, digits, dots, dashes or underscores")


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set) else [] if value is None else [value]


class Node(Options, Templater, DependencyMixin, Bracket):
    is_mapped = False
    is_setup = False
    is_teardown = False
    on_failure_fail_dagrun = False
    task_group: "TaskGroup | None" = None
    expansion: Expansion | None = None
    _dag: "DAG | None" = None
    _task_display_name: str | None = None

    def _place(self, task_id: str, given: Mapping[str, Any], inherited: Mapping[str, Any]) -> None:
        """Take the common arguments, and join the DAG and the group that they name or that are open."""
        validate_key(task_id)
        options = {name: value for name, value in inherited.items() if name in OPTION_NAMES} | dict(given)
        dag, group = options.pop("dag", None) or scope.current_dag(), options.pop("task_group", None)
        own_params = options.pop("params", None)
        if unknown := sorted(options.keys() - OPTION_NAMES):
            hint = suggest(unknown[0], OPTION_NAMES)
            raise TypeError(f"{self.task_type} {task_id!r} takes no argument {', '.join(map(repr, unknown))}{hint}")
        self.__dict__.update(DEFAULTS)
        self.__dict__.update({RENAMED.get(name, name): value for name, value in options.items() if value is not None})
        self.given_options = {name for name, value in options.items() if value is not None}
        self._normalise()
        group = group or scope.current_group(dag)
        dag = dag or (group.dag if group else None)
        self.task_id = group.child_id(task_id) if group else task_id
        self.upstream_task_ids: set[str] = set()
        self.downstream_task_ids: set[str] = set()
        self.params = ParamsDict(dag.params if dag else None)
        self.params.update(own_params or {})
        self.params.update(inherited.get("params") or {})
        if dag:
            dag.add_task(self, group)
        if scope.current.brackets:
            scope.current.brackets[-1].tasks.append(self)

    def _normalise(self) -> None:
        values = self.__dict__
        for name in ("retry_delay", "max_retry_delay", "execution_timeout"):
            values[name] = dates.span(values[name], name)
        for name in ("start_date", "end_date"):
            values[name] = dates.moment(values[name], name)
        values["retries"] = max(int(self.retries), 0)
        values["trigger_rule"] = TriggerRule(self.trigger_rule)
        values["depends_on_past"] = self.depends_on_past or self.wait_for_downstream
        values["executor_config"] = self.executor_config or {}
        values["inlets"], values["outlets"] = as_list(self.inlets), as_list(self.outlets)

    def __repr__(self) -> str:
        return f"<Task({self.task_type}): {self.__dict__.get('task_id')}>"

    def __lt__(self, other: "Node") -> bool:
        return self.task_id < other.task_id

    @property
    def task_type(self) -> str:
        return type(self).__name__

    @property
    def operator_name(self) -> str:
        return getattr(self, "custom_operator_name", None) or self.task_type

    @property
    def node_id(self) -> str:
        return self.task_id

    @property
    def task_display_name(self) -> str:
        return self._task_display_name or self.task_id

    @property
    def dag(self) -> "DAG":
        if self._dag is None:
            raise AirflowException(f"{self} belongs to no DAG yet")
        return self._dag

    @dag.setter
    def dag(self, dag: "DAG | None") -> None:
        if dag and dag is not self._dag:
            dag.add_task(self)

    @property
    def dag_id(self) -> str:
        return self._dag.dag_id if self._dag else f"adhoc_{self.owner}"

    def get_dag(self) -> "DAG | None":
        return self._dag

    def has_dag(self) -> bool:
        return self._dag is not None

    @property
    def output(self) -> PlainXComArg:
        return PlainXComArg(self)

    @property
    def roots(self) -> "Sequence[Node]":
        return [self]

    @property
    def leaves(self) -> "Sequence[Node]":
        return [self]

    def draw_edge(self, after: "Node", label: str | None = None) -> None:
        """Draw one edge. A task with no DAG joins that of the other."""
        dag = self._dag or after._dag
        if dag is None:
            raise AirflowException(f"neither {self} nor {after} belongs to a DAG; pass dag= or use `with DAG(...)`")
        self.dag = after.dag = dag
        self.downstream_task_ids.add(after.task_id)
        after.upstream_task_ids.add(self.task_id)
        if label:
            dag.edge_labels.setdefault(after.task_id, {})[self.task_id] = label

    def templated_values(self) -> list[Any]:
        """The values in which the outputs of other tasks may stand."""
        return [getattr(self, name, None) for name in self.template_fields]

    def set_xcomargs_dependencies(self) -> None:
        for value in leaves(self.templated_values()):
            if isinstance(value, XComArg):
                connect(value, self)
            elif isinstance(value, MappedArgument):
                connect(value.expansion.outputs(), self)

    def get_direct_relative_ids(self, upstream: bool = False) -> set[str]:
        return self.upstream_task_ids if upstream else self.downstream_task_ids

    def get_direct_relatives(self, upstream: bool = False) -> "list[Node]":
        return [self.dag.get_task(each) for each in sorted(self.get_direct_relative_ids(upstream))]

    @property
    def upstream_list(self) -> "list[Node]":
        return self.get_direct_relatives(upstream=True)

    @property
    def downstream_list(self) -> "list[Node]":
        return self.get_direct_relatives(upstream=False)

    def get_flat_relative_ids(self, upstream: bool = False) -> set[str]:
        found: set[str] = set()
        pending = set(self.get_direct_relative_ids(upstream))
        while pending:
            found.add(each := pending.pop())
            pending |= self.dag.get_task(each).get_direct_relative_ids(upstream) - found
        return found

    def get_flat_relatives(self, upstream: bool = False) -> "list[Node]":
        return [self.dag.get_task(each) for each in sorted(self.get_flat_relative_ids(upstream))]

    def iter_mapped_task_groups(self) -> "Iterator[TaskGroup]":
        """The mapped groups around the task, from the inside out."""
        group = self.task_group
        while group:
            if group.expansion:
                yield group
            group = group.parent_group

    def get_closest_mapped_task_group(self) -> "TaskGroup | None":
        return next(self.iter_mapped_task_groups(), None)

    def add_inlets(self, inlets: Any) -> None:
        self.inlets.extend(inlets)

    def add_outlets(self, outlets: Any) -> None:
        self.outlets.extend(outlets)

    def as_setup(self) -> Self:
        self.is_setup = True
        return self

    def as_teardown(self, *, setups: Any = NOTSET, on_failure_fail_dagrun: bool | None = None) -> Self:
        self.is_teardown = True
        self.trigger_rule = TriggerRule.ALL_DONE_SETUP_SUCCESS
        if on_failure_fail_dagrun is not None:
            self.on_failure_fail_dagrun = on_failure_fail_dagrun
        for setup in as_list(None if setups is NOTSET else setups):
            connect(setup.as_setup(), self)
        return self

    def compile_notes(self) -> list[str]:
        """What this task does in Airflow and will not do here."""
        return []

    def adjust_spec(self, spec: "TaskSpec") -> None:
        """Change the task's compiled form in place.

        A task that needs no pod sets `spec.object` to None, and `spec.wait` or `spec.trigger` if it does anything.
        """
