"""Everything that makes a DAG or a DAGRun unusable. The controller and the CLI both report from here."""

import graphlib
import re
from datetime import timedelta
from pathlib import PurePosixPath
from typing import Any

import msgspec

from . import assets, limits
from .clock import parse_duration, parse_moment, parse_time_of_day, utcnow
from .dag import DagSpec
from .merging import with_defaults
from .model import Duration, Invalid, Object, at, suggest
from .run import AssetUpdate, RunSpec
from .schedule import Schedule
from .shapes import check_nesting, convert
from .task import PodOptions, TaskOptions, TaskSpec
from .waits import Wait

ACTIONS = ("python", "bash", "operator", "wait", "trigger", "object")


def parse_dag(resource: Object) -> DagSpec:
    """The checked spec of a DAG resource, with its id set and its defaults applied."""
    spec = convert(resource.get("spec") or {}, DagSpec, "spec")
    spec.dag_id = spec.dag_id or resource["metadata"]["name"]
    with at("spec.dagId"):
        _check_id(spec.dag_id)
    Schedule(spec, utcnow())
    _check_duration("spec.runTimeout", spec.run_timeout)
    with at("spec.assets"):
        assets.uris(spec.assets)
    with at("spec"):
        check_pod_options(spec)
    with at("spec.defaults"):
        check_options(spec.defaults or TaskOptions())
    _check_paths(spec)
    _check_graph(spec.tasks)
    for task in spec.tasks:
        with at(f"task {task.id!r}"):
            _check_task(task, spec)
    return with_defaults(spec)


def parse_run(resource: Object) -> RunSpec:
    spec = convert(resource.get("spec") or {}, RunSpec, "spec")
    if (size := len(msgspec.json.encode(spec.conf))) > limits.CONF_BYTES:
        raise Invalid(f"spec.conf: {size} bytes is over the limit of {limits.CONF_BYTES}; pass a path to the data")
    if spec.logical_date:
        with at("spec.logicalDate"):
            parse_moment(spec.logical_date)
    return spec


def check_update(update: AssetUpdate) -> None:
    check_nesting(update.extra, f"the extra of {update.uri}")
    if (size := len(msgspec.json.encode(update.extra))) > limits.ASSET_EXTRA_BYTES:
        raise Invalid(f"the extra of {update.uri} takes {size} bytes, over the limit of {limits.ASSET_EXTRA_BYTES}")


def _check_id(text: str) -> None:
    if not re.fullmatch(r"[\w.-]+", text):
        raise Invalid(f"{text!r} is not an id; use letters, digits, dots, dashes and underscores")


def _check_duration(field: str, value: Duration | None) -> None:
    with at(field):
        if value is not None and parse_duration(value) < timedelta():
            raise Invalid(f"{value!r} is negative")


def _check_paths(spec: DagSpec) -> None:
    folders = {parent for name in spec.files for parent in PurePosixPath(name).parents}
    for name in [*spec.files, *([spec.source.file] if spec.source else [])]:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or path in folders or "\0" in name:
            raise Invalid(f"spec.files: {name!r} must be the relative path of a file, without '..'")
    mounted = [each.path for each in (spec.workspace, *spec.mounts) if each]
    for each in mounted:
        if not each.startswith("/") or each == "/" or mounted.count(each) > 1:
            raise Invalid(f"the workspace and each mount need an absolute path of their own, not {each!r}")


def _check_graph(tasks: list[TaskSpec]) -> None:
    upstream: dict[str, list[str]] = {}
    for task in tasks:
        if task.id in upstream:
            raise Invalid(f"duplicate task id {task.id!r}")
        upstream[task.id] = task.depends_on
    for task in tasks:
        for other in task.depends_on:
            if other not in upstream:
                raise Invalid(f"task {task.id!r} depends on unknown task {other!r}{suggest(other, upstream)}")
        if task.expand:
            with at(f"task {task.id!r}: expand.size"):
                _check_size(task.expand.size, upstream)
    try:
        graphlib.TopologicalSorter(upstream).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        shown = cycle if len(cycle) < 12 else [*cycle[:8], "...", *cycle[-2:]]
        raise Invalid(f"the tasks form a cycle: {' -> '.join(shown)}") from None


def _check_size(size: Any, tasks: dict[str, list[str]]) -> None:
    match size:
        case int() if size >= 0:
            if size > limits.MAPPED_WIDTH:
                raise Invalid(f"{size} is over the limit of {limits.MAPPED_WIDTH} instances")
        case {"task": str(task)} if task in tasks and isinstance(size.get("key", ""), str):
            pass
        case {"product": list(parts)} | {"min": list(parts)} | {"max": list(parts)} | {"sum": list(parts)} if (
            len(size) == 1
        ):
            for part in parts:
                _check_size(part, tasks)
        case _:
            raise Invalid(f"{size!r} is not a number, an XCom of a known task, or a product, min, max or sum")


def _check_task(task: TaskSpec, spec: DagSpec) -> None:
    _check_id(task.id)
    check_options(task)
    if len(actions := [name for name in ACTIONS if getattr(task, name)]) > 1:
        raise Invalid(f"has {' and '.join(actions)}; a task does one thing")
    if task.python and not re.fullmatch(r"[\w./-]+[:.][\w.]+", task.python.callable):
        raise Invalid(f"python.callable: write {task.python.callable!r} as module:function")
    if task.bash and (task.bash.command is None) == (task.bash.script is None):
        raise Invalid("bash: give either command or script")
    if task.object and not spec.source:
        raise Invalid("object needs spec.source")
    if task.wait and not task.runs_code:
        with at("wait"):
            check_wait(task.wait)
    if task.trigger and task.trigger.logical_date and not task.runs_code:
        with at("trigger.logicalDate"):
            parse_moment(task.trigger.logical_date)


def check_wait(wait: Wait) -> None:
    if sum(each is not None for each in (wait.until, wait.delay, wait.dag)) != 1:
        raise Invalid("give one of until, delay and dag")
    _check_duration("timeout", wait.timeout)
    parse_duration(wait.delay or 0)
    parse_duration(wait.delta or 0)
    for text in [*wait.dates, *([wait.until] if wait.until and not parse_time_of_day(wait.until) else [])]:
        parse_moment(text)


def check_options(options: TaskOptions) -> None:
    _check_duration("retryDelay", options.retry_delay)
    _check_duration("maxRetryDelay", options.max_retry_delay)
    _check_duration("timeout", options.timeout)
    check_pod_options(options)


class _Container(msgspec.Struct, rename="camel"):
    name: str = ""
    env: list["_Named"] = []
    env_from: list[Object] = []
    volume_mounts: list[dict[str, str | bool]] = []
    resources: dict[str, Any] = {}


class _Named(msgspec.Struct):
    name: str


class _PodSpec(msgspec.Struct, rename="camel"):
    containers: list[_Container] = []
    init_containers: list[_Container] = []
    volumes: list[_Named] = []
    image_pull_secrets: list[_Named] = []


class _Metadata(msgspec.Struct):
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}


class _Pod(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    """As much of a pod as merging relies on. The API server checks the rest when it gets the pod."""

    api_version: str = ""
    kind: str = ""
    metadata: _Metadata | None = None
    spec: _PodSpec | None = None


def check_pod_options(options: PodOptions) -> None:
    for field, value, kind in (
        ("podTemplate", options.pod_template, _Pod),
        ("env", options.env if isinstance(options.env, list) else None, list[_Named]),
    ):
        try:
            msgspec.convert(value, kind) if value else None
        except msgspec.ValidationError as error:
            raise Invalid(f"{field}: {error}") from None
    for key in options.resources or {}:
        if key not in (known := ("requests", "limits", "claims")):
            raise Invalid(f'unknown field "resources.{key}"{suggest(key, known) or "; use requests or limits"}')
