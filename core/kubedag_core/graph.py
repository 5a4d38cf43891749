"""The fixed shape of a DAG: who waits for whom."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .dag import DagSpec
from .task import TaskSpec

Edges = dict[str, list[str]]


class Lane(NamedTuple):
    """Tasks that compete for slots on equal terms: if the first ready one must wait, so must the others."""

    priority: int
    pod: bool
    pool: str | None
    slots: int
    own: str  # the task's id, if it has limits or conditions of its own


def _lane(task: TaskSpec) -> Lane:
    own = task.id if task.max_active or task.max_active_per_run or task.needs_past else ""
    priority = 1 if task.priority_weight is None else task.priority_weight
    return Lane(priority, task.runs_code, None if task.pool == "default_pool" else task.pool, task.pool_slots or 1, own)


def reach(edges: Edges, starts: Iterable[str]) -> set[str]:
    """Every task that the edges lead to from the starting ones."""
    found: set[str] = set()
    stack = list(starts)
    while stack:
        new = [each for each in edges[stack.pop()] if each not in found]
        found.update(new)
        stack += new
    return found


def size_inputs(size: Any) -> Iterator[str]:
    """The tasks whose XComs decide the width of a mapped task."""
    if isinstance(size, dict):
        yield from [size["task"]] if "task" in size else (t for part in [*size.values()][0] for t in size_inputs(part))


class Graph:
    def __init__(self, spec: DagSpec) -> None:
        self.spec = spec
        self.tasks = {task.id: task for task in spec.tasks}
        self.up: Edges = {task.id: list(dict.fromkeys(task.depends_on)) for task in spec.tasks}
        self.down: Edges = {task.id: [] for task in spec.tasks}
        # Tasks that look at a task's state although, or besides that, it is counted for them as a plain upstream.
        self.watchers: Edges = defaultdict(list)
        self.aligned: Edges = defaultdict(list)  # upstream tasks in the same mapped group
        self.setups: Edges = defaultdict(list)  # direct upstream setups
        self.guards: Edges = defaultdict(list)  # indirect setups, which must succeed whatever the trigger rule
        self.scope: Edges = defaultdict(list)  # for a teardown: the tasks between its setups and itself
        for task in spec.tasks:
            for other in self.up[task.id]:
                self.down[other].append(task.id)
                if self.same_group(task.id, other):
                    self._link(self.aligned, task.id, other)
                if self.tasks[other].role == "setup":
                    self.setups[task.id].append(other)
            for other in set(size_inputs(task.expand.size)) if task.expand else ():
                self.watchers[other].append(task.id)
        for task in spec.tasks:
            if task.role == "setup":
                self._link_setup(task.id)
        # Tasks that succeed the moment their rule is met, and leave no record.
        self.empty = {
            task.id
            for task in spec.tasks
            if not (task.runs_code or task.wait or task.trigger or task.outlets or task.needs_past)
        }
        self.lanes = {task.id: _lane(task) for task in spec.tasks}
        self.leaves = self._leaves()

    def same_group(self, one: str, other: str) -> bool:
        """Whether two tasks are in one mapped group, so that their instances pair up by index."""
        first, second = self.tasks[one].expand, self.tasks[other].expand
        return bool(first and second and first.group and first.group == second.group)

    def _link(self, edges: Edges, task: str, other: str) -> None:
        if other not in edges[task]:
            edges[task].append(other)
            self.watchers[other].append(task)

    def _link_setup(self, setup: str) -> None:
        after = reach(self.down, [setup])
        teardowns = [each for each in self.down[setup] if self.tasks[each].role == "teardown"]
        for teardown in teardowns:
            for each in sorted(after & reach(self.up, [teardown])):
                self._link(self.scope, teardown, each)
        for each in sorted(after & reach(self.up, teardowns) if teardowns else after):
            if self.tasks[each].role != "teardown" and setup not in self.up[each]:
                self._link(self.guards, each, setup)

    def _leaves(self) -> list[str]:
        """The tasks that decide the run's state. A teardown is passed over unless it asks not to be."""
        counted = {task.id for task in self.spec.tasks if task.role != "teardown" or task.fails_run}
        leaves = [each for each in self.tasks if each in counted and counted.isdisjoint(self.down[each])]
        return leaves or [each for each in self.tasks if not self.down[each]]
