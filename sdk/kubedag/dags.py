"""The DAG class, and the `@dag` decorator."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterable, Mapping, MutableMapping
from datetime import UTC, datetime, timedelta, tzinfo
from types import FrameType
from typing import TYPE_CHECKING, Any, Self

from kubedag_core.model import suggest

from . import aliases, dates, scope
from .dialect import DIALECTS, spells_3
from .enums import NOTSET
from .exceptions import AirflowException, DuplicateTaskIdFound, NeedsDatabase, TaskNotFound
from .groups import TaskGroup
from .nodes import Node, as_list, validate_key
from .params import DagParam, ParamsDict
from .templates import environment

if TYPE_CHECKING:
    import jinja2

    from .expansion import Expansion


class DagOptions:
    """Each attribute is a keyword argument of `DAG`, with its default."""

    catchup: bool | None = None
    tags: Any = None
    doc_md: str | None = None
    max_active_runs: int = 16
    max_active_tasks: int | None = None
    max_consecutive_failed_dag_runs: int = 0
    dagrun_timeout: timedelta | None = None
    fail_fast: bool = False
    is_paused_upon_creation: bool | None = None
    on_success_callback: Any = None
    on_failure_callback: Any = None
    template_searchpath: Any = None
    template_undefined: Any = None
    user_defined_macros: dict[str, Any] | None = None
    user_defined_filters: dict[str, Any] | None = None
    jinja_environment_kwargs: dict[str, Any] | None = None
    render_template_as_native_obj: bool = False
    auto_register: bool = True
    # Compiling reports these when they are set.
    sla_miss_callback: Any = None
    deadline: Any = None
    access_control: Any = None
    allowed_run_types: Any = None
    rerun_with_latest_version: bool | None = None
    disable_bundle_versioning: bool = False
    # These are about Airflow's web page.
    dag_display_name: str | None = None
    default_view: str | None = None
    orientation: str | None = None
    owner_links: Any = None
    full_filepath: str | None = None


_RENAMED = {"concurrency": "max_active_tasks", "fail_stop": "fail_fast"}


@functools.cache
def _file_spells_3(file: str) -> bool:
    if not os.path.isfile(file):
        return False
    with open(file, errors="replace") as stream:
        return spells_3(stream.read())


def _callers() -> tuple[str, FrameType]:
    """The file that calls kubedag, and the top level of the module whose import led to that call."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("kubedag."):
        frame = frame.f_back
    caller = frame.f_code.co_filename
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return caller, frame


class DAG(DagOptions):
    """A graph of tasks, and when to run it. `DagOptions` lists the other arguments."""

    def __init__(
        self,
        dag_id: str,
        description: str | None = None,
        schedule: Any = NOTSET,
        *,
        schedule_interval: Any = NOTSET,
        timetable: Any = None,
        start_date: Any = None,
        end_date: Any = None,
        default_args: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        validate_key(dag_id)
        self.dag_id, self.description = dag_id, description
        for name, value in options.items():
            if (name := _RENAMED.get(name, name)) not in DagOptions.__annotations__:
                known = [*DagOptions.__annotations__, *inspect.signature(DAG).parameters]
                raise TypeError(f"DAG {dag_id!r} takes no argument {name!r}{suggest(name, known)}")
            if value is not None:
                setattr(self, name, value)
        self.tags = as_list(self.tags)
        self.template_searchpath = [os.fspath(each) for each in as_list(self.template_searchpath)] or None

        caller, top = _callers()
        self.made_in, self.line = top.f_code.co_filename, top.f_lineno
        self.fileloc = scope.current.file or caller
        aliases.refuse_real_airflow()
        self.dialect = DIALECTS[scope.current.airflow or (3 if any(map(_file_spells_3, {self.fileloc, caller})) else 2)]

        given = [each for each in (schedule, schedule_interval, timetable or NOTSET) if each is not NOTSET]
        if len(given) > 1:
            raise ValueError(f"DAG {dag_id!r} may have only one of schedule, schedule_interval and timetable")
        self.schedule: Any = given[0] if given else timedelta(days=1) if self.dialect.daily_by_default else None
        self.schedule_given = bool(given)

        self.default_args = dict(default_args or {})
        self.params = ParamsDict({**(params or {}), **(self.default_args.pop("params", None) or {})})
        first = dates.moment(start_date or self.default_args.get("start_date"), "start_date")
        self.timezone: tzinfo = (first and first.tzinfo) or UTC
        self.start_date: datetime | None = first if start_date else None
        self.end_date = dates.moment(end_date, "end_date")
        for name in ("start_date", "end_date"):
            if isinstance(self.default_args.get(name), str):
                self.default_args[name] = dates.moment(self.default_args[name], name, self.timezone)

        self.task_dict: MutableMapping[str, Node] = {}
        self.task_group_dict: dict[str, TaskGroup] = {}
        self.edge_labels: dict[str, dict[str, str]] = {}  # by downstream id, then upstream id
        self.suffixes: dict[str, int] = {}  # the highest number after each repeated id
        self.expansions: list[Expansion] = []  # the inputs of its mapped tasks and groups
        self.task_group = TaskGroup(None, dag=self)
        self.is_subdag = False

    def __repr__(self) -> str:
        return f"<DAG: {self.dag_id}>"

    def __enter__(self) -> Self:
        scope.current.dags.append(self)
        return self

    def __exit__(self, *error: object) -> None:
        scope.current.dags.pop()
        if self.auto_register:
            scope.current.registered.append(self)

    def __rshift__(self, tasks: Any) -> Any:
        """`dag >> task` adds the task, as in Airflow 1."""
        self.add_tasks(as_list(tasks))
        return tasks

    @property
    def schedule_interval(self) -> Any:
        return self.schedule

    @property
    def timetable(self) -> Any:
        from .timetables import timetable_of

        return timetable_of(self)

    @property
    def folder(self) -> str:
        return os.path.dirname(self.fileloc)

    @property
    def filepath(self) -> str:
        return os.path.basename(self.fileloc)

    relative_fileloc = filepath

    @property
    def safe_dag_id(self) -> str:
        return self.dag_id.replace(".", "__dot__")

    @property
    def owner(self) -> str:
        return ", ".join(sorted({task.owner for task in self.tasks}))

    @property
    def tasks(self) -> list[Node]:
        return list(self.task_dict.values())

    @property
    def task_ids(self) -> list[str]:
        return list(self.task_dict)

    @property
    def task_count(self) -> int:
        return len(self.task_dict)

    @property
    def roots(self) -> list[Node]:
        return [task for task in self.tasks if not task.upstream_task_ids]

    @property
    def leaves(self) -> list[Node]:
        return [task for task in self.tasks if not task.downstream_task_ids]

    @property
    def teardowns(self) -> list[Node]:
        return [task for task in self.tasks if task.is_teardown]

    def has_task(self, task_id: str) -> bool:
        return task_id in self.task_dict

    def has_task_group(self, task_group_id: str) -> bool:
        return task_group_id in self.task_group_dict

    def get_task(self, task_id: str) -> Node:
        if task_id not in self.task_dict:
            raise TaskNotFound(f"DAG {self.dag_id!r} has no task {task_id!r}{suggest(task_id, self.task_dict)}")
        return self.task_dict[task_id]

    def add_task(self, task: Node, group: TaskGroup | None = None) -> None:
        if task._dag is self:
            return
        if task._dag is not None:
            raise AirflowException(f"{task} belongs to {task._dag}, so it cannot also be in {self}")
        if task.task_id in self.task_dict or task.task_id in self.task_group_dict:
            raise DuplicateTaskIdFound(f"DAG {self.dag_id!r} already has a task or group {task.task_id!r}")
        task._dag, self.task_dict[task.task_id] = self, task
        task.start_date = max(filter(None, (task.start_date, self.start_date)), default=None)
        task.end_date = min(filter(None, (task.end_date, self.end_date)), default=None)
        (group or self.task_group).add(task)
        self.expansions += [task.expansion] if task.is_mapped and task.expansion else []

    def add_tasks(self, tasks: Iterable[Node]) -> None:
        for task in tasks:
            self.add_task(task)

    def set_dependency(self, upstream_task_id: str, downstream_task_id: str) -> None:
        self.get_task(upstream_task_id).draw_edge(self.get_task(downstream_task_id))

    def topological_sort(self) -> tuple[Node, ...]:
        import graphlib

        order = graphlib.TopologicalSorter({task.task_id: sorted(task.upstream_task_ids) for task in self.tasks})
        return tuple(map(self.get_task, order.static_order()))

    def param(self, name: str, default: Any = NOTSET) -> DagParam:
        return DagParam(self, name, default)

    def get_template_env(self, *, force_sandboxed: bool = False) -> "jinja2.Environment":
        return environment(self, self.render_template_as_native_obj and not force_sandboxed)

    def following_schedule(self, dttm: datetime) -> datetime | None:
        return dates.coerce_datetime(self.timetable.step(dttm, forward=True))

    def previous_schedule(self, dttm: datetime) -> datetime | None:
        return dates.coerce_datetime(self.timetable.step(dttm, forward=False))

    def _use_command(self, *args: Any, **kwargs: Any) -> None:
        raise NeedsDatabase(f"run this DAG with `kubedag run {self.fileloc}`; `kubedag runs` lists its runs")

    test = run = cli = clear = create_dagrun = get_dagrun = get_last_dagrun = get_task_instances = _use_command


def dag(dag_id_or_func: Any = None, *positional: Any, **options: Any) -> Any:
    """Turn a function that makes tasks into one that makes a DAG. Its parameters become the DAG's params."""
    if callable(dag_id_or_func):
        return dag(None, **options)(dag_id_or_func)
    dag_id = options.pop("dag_id", dag_id_or_func)

    def decorate(function: Callable[..., Any]) -> Callable[..., DAG]:
        @functools.wraps(function)
        def build(*args: Any, **kwargs: Any) -> DAG:
            bound = inspect.signature(function).bind(*args, **kwargs)
            bound.apply_defaults()
            with DAG(dag_id or function.__name__, *positional, **options) as made:
                made.doc_md = made.doc_md or function.__doc__
                for name, value in bound.arguments.items():
                    kind = bound.signature.parameters[name].kind
                    if kind not in (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD):
                        bound.arguments[name] = made.param(name, value)
                function(*bound.args, **bound.kwargs)
            return made

        return build

    return decorate
