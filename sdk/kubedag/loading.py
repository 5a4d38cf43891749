"""Importing a DAG file as Airflow does, and finding the DAGs that it made."""

import hashlib
import importlib.util
import os
import re
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path

from . import aliases, scope
from .dags import DAG


def enter_project(home: Path, dags: Path) -> None:
    """Make `airflow` and the project's own modules importable."""
    aliases.install()
    os.environ.setdefault("AIRFLOW_HOME", str(home))
    # After the installed packages, as in Airflow: a DAG file named email.py must not hide the standard module.
    sides = (place / name for name in ("config", "plugins") for place in (home, dags))
    for folder in (dags, *sides, home):
        if folder.is_dir() and str(folder) not in sys.path:
            sys.path.append(str(folder))


def load_file(home: Path, file: str, opened: scope.Scope) -> list[DAG]:
    """Import one file of the project. Its module has the same name in every pod, so XComs can name its classes."""
    path = home / file
    name = f"dag_{hashlib.sha256(file.encode()).hexdigest()[:8]}_{re.sub(r'[^A-Za-z0-9_]', '_', path.stem)}"
    loader = SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    opened.file = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        with scope.opened(opened):
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
            made = [*opened.registered, *(each for each in vars(module).values() if issubclass(type(each), DAG))]
            found = _distinct(made)
            for task in (task for each in found for task in each.tasks):
                task.set_xcomargs_dependencies()  # a field can be given an output after its task was made
    except BaseException:
        del sys.modules[name]
        raise
    return found


def _distinct(made: list[DAG]) -> list[DAG]:
    """One DAG for each id, the last that was made, and with them those inside SubDagOperators."""
    by_id: dict[str, DAG] = {}
    pending = list(dict.fromkeys(made))
    for dag in pending:
        if dag.dag_id in by_id:
            scope.note(f"makes the DAG {dag.dag_id!r} more than once; the last one counts")
        by_id[dag.dag_id] = dag
        inner = (getattr(task, "subdag", None) for task in dag.tasks)
        pending += [each for each in inner if isinstance(each, DAG) and each not in pending]
    return list(by_id.values())
