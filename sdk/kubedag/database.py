"""Names that stand for Airflow's database. They import, so that a file loads, and say what to do when used."""

import functools
from collections.abc import Callable
from typing import Any

from .exceptions import NeedsDatabase

_INSTEAD = {
    "XCom": "use ti.xcom_push and ti.xcom_pull",
    "DagRun": "use the context's dag_run, an ExternalTaskSensor, or `kubedag runs`",
    "TaskInstance": "use the context's ti, or dag_run.get_task_instances()",
    "DagBag": "use `kubedag compile` or `kubedag dags`",
    "DagModel": "use `kubedag dags`, `pause` and `unpause`",
    "Pool": "pools are set in the ConfigMap kubedag-pools",
}


class _AbsentAttribute(NeedsDatabase, AttributeError):
    """Also an AttributeError, so that `hasattr` says no."""


def needs_database(what: str, kind: type[NeedsDatabase] = NeedsDatabase) -> NeedsDatabase:
    general = "use the task's context, Variable and connections, or read the DAGRun resources"
    instead = next((text for name, text in _INSTEAD.items() if what.startswith(name)), general)
    return kind(f"{what} needs Airflow's database, which kubedag does not have; {instead}")


class AbsentMeta(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Column(f"{cls.__name__}.{name}")


class Absent(metaclass=AbsentMeta):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise needs_database(f"{type(self).__name__}(...)")


class Column:
    """A column of an absent table. Files name them in module-level lists, long before any query."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> Any:
        raise needs_database(self._name, _AbsentAttribute)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise needs_database(self._name)


class Session:
    """Opens and closes like a session, so that code which never queries it works."""

    def __getattr__(self, name: str) -> Any:
        raise needs_database(f"session.{name}", _AbsentAttribute)

    def __enter__(self) -> "Session":
        return self

    def close(self, *error: object) -> None:
        """Nothing was opened."""

    __exit__ = commit = rollback = close


NEW_SESSION = None


def provide_session(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        given = "session" in kwargs or "session" in function.__code__.co_varnames[: len(args)]
        return function(*args, **kwargs) if given else function(*args, **kwargs, session=Session())

    return call


@functools.cache
def _table(name: str) -> type:
    return AbsentMeta(name, (Absent,), {})


def __getattr__(name: str) -> type:
    """The table of Airflow's names says which of these exist."""
    if name.startswith("__"):
        raise AttributeError(name)
    return _table(name)
