"""Drawing edges: `>>`, `<<`, labels and the chain functions."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar

from .exceptions import AirflowException

if TYPE_CHECKING:
    from .nodes import Node

T = TypeVar("T")


class DependencyMixin:
    """Whatever can stand beside `>>`: a task, its output, a group or a label."""

    @property
    def roots(self) -> "Sequence[Node]":
        """The tasks at which an incoming edge ends."""
        raise NotImplementedError

    @property
    def leaves(self) -> "Sequence[Node]":
        """The tasks at which an outgoing edge starts."""
        raise NotImplementedError

    def set_upstream(self, task_or_task_list: Any, edge_modifier: "Label | None" = None) -> None:
        connect(task_or_task_list, self, edge_modifier)

    def set_downstream(self, task_or_task_list: Any, edge_modifier: "Label | None" = None) -> None:
        connect(self, task_or_task_list, edge_modifier)

    def __rshift__(self, other: T) -> T:
        self.set_downstream(other)
        return other

    def __lshift__(self, other: T) -> T:
        self.set_upstream(other)
        return other

    def __rrshift__(self, other: Any) -> Self:
        self.set_upstream(other)
        return self

    def __rlshift__(self, other: Any) -> Self:
        self.set_downstream(other)
        return self


class Label(DependencyMixin):
    """Text on an edge: `a >> Label("why") >> b`."""

    def __init__(self, label: str | None = None) -> None:
        self.label = label
        self.before: list[DependencyMixin] = []
        self.after: list[DependencyMixin] = []

    def widened(self, side: list[DependencyMixin]) -> list[DependencyMixin]:
        """As in Airflow, a labelled edge that leaves a group starts from the whole group, not from one of its tasks."""
        groups = [getattr(getattr(end, "operator", end), "task_group", None) for end in (*self.before, *self.after)]
        if len(set(groups)) < 2:
            return side
        around = [getattr(end, "task_group", None) for end in side]
        inner = [task for end in (*self.before, *self.after) if end not in side for task in end.roots]
        return [
            group if group and not group.is_root and not any(map(group.has_task, inner)) else end
            for end, group in zip(side, around, strict=True)
        ]


def _ends(side: Any) -> list[DependencyMixin]:
    ends = list(side) if isinstance(side, Iterable) and not isinstance(side, DependencyMixin | str) else [side]
    for end in ends:
        if not isinstance(end, DependencyMixin):
            hint = "; call the decorated function to make its task" if callable(end) else ""
            raise AirflowException(f"an edge joins tasks or groups, not {end!r}{hint}")
    return ends


def connect(upstream: Any, downstream: Any, label: Label | None = None) -> None:
    befores, afters = _ends(upstream), _ends(downstream)
    # The ends are found first, because a new edge can change which tasks are a group's roots and leaves.
    starts = [task for each in befores if not isinstance(each, Label) for task in each.leaves]
    stops = [task for each in afters if not isinstance(each, Label) for task in each.roots]
    for start, stop in itertools.product(starts, stops):
        start.draw_edge(stop, label.label if label else None)
    for each in afters:
        if isinstance(each, Label):
            each.before += befores
            connect(befores, each.widened(each.after), each)
    for each in befores:
        if isinstance(each, Label):
            each.after += afters
            connect(each.widened(each.before), afters, each)


def chain(*tasks: Any) -> None:
    """Join each step to the next. Two lists in a row are joined item by item."""
    for before, after in itertools.pairwise(tasks):
        if isinstance(before, DependencyMixin) or isinstance(after, DependencyMixin):
            connect(before, after)
        elif len(_ends(before)) != len(_ends(after)):
            raise AirflowException(f"chain cannot pair a list of {len(before)} tasks with one of {len(after)}")
        else:
            for pair in zip(before, after, strict=True):
                connect(*pair)


def chain_linear(*elements: Any) -> None:
    """Join every task of each step to every task of the next."""
    for before, after in itertools.pairwise(elements):
        connect(before, after)


def cross_downstream(from_tasks: Any, to_tasks: Any) -> None:
    connect(from_tasks, to_tasks)
