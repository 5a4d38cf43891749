"""What DAG code reaches without being handed it: the stored settings, and the context of the running task."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from .exceptions import AirflowException
from .services import Settings

if TYPE_CHECKING:
    from .context import Context


class NoSettings:
    """The settings of a DAG file that is imported outside kubedag, as in a unit test: nothing is stored."""

    def variable(self, key: str) -> str | None:
        return None

    def set_variable(self, key: str, value: str | None) -> None:
        raise AirflowException(f"Variable {key!r} cannot be stored outside a task")

    def connection(self, conn_id: str) -> str | None:
        return None

    def hide(self, value: str, *, in_log: bool) -> None:
        """Nothing is reported from here, so there is nothing to keep the value out of."""


class ParsingContext(NamedTuple):
    """The task that a file is imported for. Both ids are None when it is compiled."""

    dag_id: str | None = None
    task_id: str | None = None


settings: Settings = NoSettings()
context: "Context | None" = None
parsing = ParsingContext()


@contextlib.contextmanager
def using(given: Settings) -> Iterator[None]:
    global settings
    earlier, settings = settings, given
    try:
        yield
    finally:
        settings = earlier


def get_current_context() -> "Context":
    if context is None:
        raise AirflowException("get_current_context() works only while a task runs")
    return context


def get_parsing_context() -> ParsingContext:
    return parsing
