"""`with setup >> teardown:` blocks, which put the tasks made inside between the two."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from . import scope
from .edges import connect
from .exceptions import AirflowException

if TYPE_CHECKING:
    from .nodes import Node


class Block(NamedTuple):
    setups: "list[Node]"
    teardowns: "list[Node]"
    tasks: "list[Node]"


def _partners(tasks: "Sequence[Node]", upstream: bool) -> "list[Node]":
    """The nearest setups before a teardown, or the nearest teardowns after a setup."""
    while tasks := [near for task in tasks for near in task.get_direct_relatives(upstream)]:
        if found := [task for task in tasks if (task.is_setup if upstream else task.is_teardown)]:
            return found
    return []


class Bracket:
    if TYPE_CHECKING:

        @property
        def roots(self) -> "Sequence[Node]": ...

    def __enter__(self) -> Self:
        if not all(task.is_setup or task.is_teardown for task in self.roots):
            raise AirflowException("only setup and teardown tasks can open a `with` block")
        setups = [task for task in self.roots if task.is_setup] or _partners(self.roots, upstream=True)
        teardowns = [task for task in self.roots if task.is_teardown] or _partners(self.roots, upstream=False)
        scope.current.brackets.append(Block(setups, teardowns, []))
        return self

    def add_task(self, task: Any) -> None:
        """Put a task that was made earlier into the open block."""
        scope.current.brackets[-1].tasks.extend(task.roots)

    def __exit__(self, *error: object) -> None:
        setups, teardowns, inside = scope.current.brackets.pop()
        work = [task for task in inside if not task.is_setup and not task.is_teardown]
        if work:
            firsts = [task for task in work if not task.upstream_task_ids] or work[:1]
            lasts = [task for task in work if not task.downstream_task_ids] or work[-1:]
            connect(setups, firsts)
            connect(lasts, teardowns)
        if scope.current.brackets:
            outer = scope.current.brackets[-1]
            connect(outer.setups, setups)
            connect(teardowns, outer.teardowns)


class Brackets(list[Any], Bracket):
    """Several setups or teardowns that open one block."""

    @property
    def roots(self) -> "Sequence[Node]":
        return [task for each in self for task in each.roots]
