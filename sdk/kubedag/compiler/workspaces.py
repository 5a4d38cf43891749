"""Finds tasks that pass files to each other through the local disk, which separate pods do not share."""

import inspect
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath, PurePosixPath
from types import CodeType
from typing import Any

from kubedag_core.dag import DagSpec, Workspace

from ..dags import DAG
from ..mapping import MappedOperator
from ..nodes import Node
from ..options import OPTION_NAMES
from ..places import AIRFLOW_HOMES, POD_HOME, WORKING_FOLDER
from ..templates import leaves
from ..xcomarg import XComArg
from .layout import Layout

# Other absolute paths are as likely to be part of a URL.
_ROOTS = ("/tmp", "/var/tmp", *AIRFLOW_HOMES, "/home", "/data", "/mnt", "/scratch", "/opt/data")
_ABSOLUTE = re.compile(rf"(?<![\w/.}})-])(?:{'|'.join(_ROOTS)})(?![\w.-])[\w./-]*")
_RELATIVE = re.compile(r"(\./)?[\w-]+\.(csv|tsv|json|jsonl|parquet|txt|pkl|pickle|xlsx|db|sqlite|joblib|npy)")
_CALLS_FOLLOWED = 3


def add_workspace(spec: DagSpec, dag: DAG, layout: Layout, notes: list[str]) -> None:
    used = {task: paths for task in dag.tasks if (paths := set(_paths(task, layout, spec)))}
    if not used:
        return
    users: dict[str, list[str]] = {}
    for task, paths in used.items():
        for path in paths:
            users.setdefault(path, []).append(task.task_id)
    shared = {path: tasks for path, tasks in users.items() if tasks[1:]}
    for path in users:
        for folder in map(str, PurePosixPath(path).parents):
            if len(both := dict.fromkeys([*users.get(folder, ()), *users[path]])) > 1 and folder in users:
                shared.setdefault(path, list(both))
    for task in dag.tasks:  # a task that has a temporary path may be handing it on as its output
        for output in (each for each in leaves(task.templated_values()) if isinstance(each, XComArg)):
            for source in output.roots:
                shared |= {
                    p: [source.task_id, task.task_id]
                    for p in used.get(source, ())
                    if p.startswith("/tmp") and p not in shared
                }
    if not shared:
        return
    folders = {path: _folder(path) for path in sorted(shared)}
    outermost = {
        path: min((f for f in folders.values() if PurePath(own).is_relative_to(f)), key=len)
        for path, own in folders.items()
    }
    chosen = Counter(outermost.values()).most_common(1)[0][0]
    spec.workspace = Workspace(path=chosen)
    path = next(path for path, folder in outermost.items() if folder == chosen)
    notes.append(f"{' and '.join(shared[path][:2])} both use {path}, so each run gets a workspace at {chosen}")
    notes += [
        f"tasks also share files in {each}; give it a claim with --mount"
        for each in sorted({*outermost.values()} - {chosen})
    ]


def _folder(path: str) -> str:
    if not path.startswith("/"):
        return WORKING_FOLDER
    temporary = next((root for root in ("/tmp", "/var/tmp") if PurePosixPath(path).is_relative_to(root)), None)
    return temporary or (os.path.dirname(path) if PurePosixPath(path).suffix else path)


def _paths(task: Node, layout: Layout, spec: DagSpec) -> Iterator[str]:
    """The local paths that a task mentions, as they are in its pod, apart from the project's own files and mounts."""
    own = [task.partial_kwargs, task.expansion.value] if isinstance(task, MappedOperator) else [
        *(value for name, value in vars(task).items() if name not in OPTION_NAMES and not name.startswith("_")),
        type(task).execute,  # type: ignore[attr-defined]
    ]  # fmt: skip
    in_python = "python_callable" in getattr(task, "partial_kwargs", vars(task)) and not hasattr(task, "bash_command")
    for text in set(_strings(own, str(layout.home), set(), _CALLS_FOLLOWED)):
        if in_python and _RELATIVE.fullmatch(text) and not (layout.dags / text).exists():
            yield text.removeprefix("./")
        text = text.replace(f"{layout.dags}/", f"{POD_HOME}/dags/").replace(f"{layout.home}/", f"{POD_HOME}/")
        for path in map(
            os.path.normpath, _ABSOLUTE.findall(text) if text not in (str(layout.home), str(layout.dags)) else ()
        ):
            if not _is_provided(PurePosixPath(path), layout, spec):
                yield path


def _is_provided(path: PurePosixPath, layout: Layout, spec: DagSpec) -> bool:
    if any(path.is_relative_to(mount.path) for mount in spec.mounts) or str(path) == "/home":
        return True
    if not path.is_relative_to(POD_HOME):
        return False
    inside = path.relative_to(POD_HOME)
    local = layout.dags.joinpath(*inside.parts[1:]) if inside.parts[:1] == ("dags",) else layout.home / inside
    return local.is_file() or local in (layout.home, layout.dags) or any(local.glob("*.py")) or any(local.glob("*.sql"))


def _strings(value: Any, home: str, seen: set[int], calls: int) -> Iterator[str]:
    """The strings in a value, and in the code and the globals of the project's functions that it leads to."""
    if isinstance(value, str | PurePath):
        yield str(value)
    elif id(value) not in seen:
        inner: Any = ()
        if isinstance(value, dict | list | tuple | frozenset):
            inner = itertools.islice(value.values() if isinstance(value, dict) else value, 1000)
        elif inspect.isfunction(value) and calls and value.__code__.co_filename.startswith(home):
            inner, calls = _mentioned_by(value), calls - 1
        seen.add(id(value))
        for each in inner:
            yield from _strings(each, home, seen, calls)


def _mentioned_by(function: Any) -> Iterator[Any]:
    codes: list[CodeType] = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        yield from (each for each in code.co_consts if each is not function.__doc__)
        yield from (function.__globals__[name] for name in code.co_names if name in function.__globals__)
        yield from ["/tmp"] if "gettempdir" in code.co_names else []
    yield function.__defaults__
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # a variable that was never set
            continue
