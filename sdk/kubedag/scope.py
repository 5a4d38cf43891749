"""What is open while a DAG file is imported: its `with` blocks, and the DAGs and notes that it has made so far."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .brackets import Block
    from .dags import DAG
    from .groups import TaskGroup


class Scope:
    def __init__(self, file: str = "", airflow: int | None = None, *, draws_edges: bool = True) -> None:
        self.file = file
        self.airflow = airflow  # the dialect, where it is not to be told from spellings
        self.draws_edges = draws_edges  # from a task to those whose outputs stand in its arguments
        self.dags: list[DAG] = []
        self.groups: list[TaskGroup] = []
        self.brackets: list[Block] = []
        self.registered: list[DAG] = []
        self.notes: list[str] = []


current = Scope()


@contextlib.contextmanager
def opened(scope: Scope) -> Iterator[Scope]:
    global current
    outer, current = current, scope
    try:
        yield scope
    finally:
        current = outer


def current_dag() -> "DAG | None":
    return current.dags[-1] if current.dags else None


def current_group(dag: "DAG | None") -> "TaskGroup | None":
    """The group that a new task of this DAG joins."""
    if current.groups and dag in (None, current.groups[-1].dag):
        return current.groups[-1]
    return dag.task_group if dag else None


def note(text: str) -> None:
    """Tell whoever compiles the file about something that kubedag does not do as Airflow would."""
    if text not in current.notes:
        current.notes.append(text)
