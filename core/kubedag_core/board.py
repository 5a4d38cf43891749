"""The states of one run's task instances, and how a change in one reaches the tasks after it.

The board is told of each change, so the work per task does not grow with the run. All of it can be rebuilt from the
run's status and its attempts.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from . import limits, names
from .attempt import MappedInput, Outcome
from .graph import Graph, Lane
from .history import History
from .model import Invalid
from .rules import OPEN, Tally, Verdict, verdict
from .states import FINISHED, TaskState
from .task import TaskSpec


@dataclass(eq=False, slots=True)
class Instance:
    task: TaskSpec
    index: int  # -1 for a task that is not mapped, or not expanded yet
    history: History
    epoch: int = 0
    state: TaskState = "none"
    reason: str | None = None
    due: datetime | None = None

    @property
    def key(self) -> str:
        return names.instance(self.task.id, self.index)

    @property
    def outcome(self) -> Outcome | None:
        latest = self.history.latest(self.epoch)
        return latest.outcome if latest else None

    def span(self) -> tuple[int, datetime | None, datetime | None]:
        """The number of its latest try, and when that began and ended."""
        latest = self.history.latest(self.epoch)
        if latest is None:
            return 0, None, None
        given, outcome = latest.assignment, latest.outcome
        started = given.first_started or (latest.claim.started if latest.claim else given.created if outcome else None)
        return given.try_number, started, outcome.ended if outcome and outcome.state != "deferred" else None


@dataclass(eq=False, slots=True)
class Node:
    task: TaskSpec
    instances: list[Instance]
    epoch: int = 0
    own: Tally = field(default_factory=Counter)
    upstream: Tally = field(default_factory=Counter)  # without the tasks in its own mapped group
    passed_over: set[int] = field(default_factory=set)  # indexes that a branch did not choose; -1 for all
    inputs: list[MappedInput] | None = None  # worked out when its first instance starts

    @property
    def expanded(self) -> bool:
        return self.instances[0].index >= 0


class _Unresolved(Exception):
    """The width of a mapped task cannot be known: not yet, or because its input never came."""

    def __init__(self, result: Verdict) -> None:
        self.result = result


def _sources(size: Any) -> list[tuple[str, str]]:
    """The tasks and XCom keys that a size is taken from."""
    if isinstance(size, int):
        return []
    if "task" in size:
        return [(size["task"], size.get("key", "return_value"))]
    return [source for parts in size.values() for part in parts for source in _sources(part)]


def _bucket(state: TaskState) -> str:
    return state if state in FINISHED else OPEN


class Board:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.histories: dict[tuple[str, int], History] = {}
        self.nodes = {name: Node(task, [self._instance(task, -1, 0)]) for name, task in graph.tasks.items()}
        self.total: Tally = Counter()
        self.lanes: dict[Lane, dict[Instance, None]] = {}  # in the state `scheduled`, oldest first
        self.idle: dict[Instance, None] = {}  # the same, but with nothing to do
        self.timed: dict[Instance, None] = {}  # with a time at which they go on
        self.changes = 0  # grows with every change of state
        self._unsettled: dict[tuple[str, int], None] = {}
        self.recount()

    def history(self, task: str, index: int) -> History:
        return self.histories.setdefault((task, index), History())

    def _instance(self, task: TaskSpec, index: int, epoch: int) -> Instance:
        return Instance(task, index, self.history(task.id, index), epoch)

    def instances(self) -> list[Instance]:
        return [each for node in self.nodes.values() for each in node.instances]

    def find(self, task: str, index: int) -> Instance | None:
        node = self.nodes.get(task)
        if node is None or node.expanded != (index >= 0) or index >= len(node.instances):
            return None
        return node.instances[index]

    def recount(self) -> None:
        """Derive every tally afresh from the instances' states."""
        self.total.clear()
        self.lanes.clear()
        self.idle.clear()
        self.timed.clear()
        for node in self.nodes.values():
            node.own, node.upstream, node.passed_over, node.inputs = Counter(), Counter(), set(), None
            self._unsettled[node.task.id, -1] = None
        for each in self.instances():
            self._count(each, 1)

    def _count(self, instance: Instance, amount: int) -> None:
        name, bucket = instance.task.id, _bucket(instance.state)
        self.changes += 1
        self.total[bucket] += amount
        self.nodes[name].own[bucket] += amount
        for other in self.graph.down[name]:
            if not self.graph.same_group(name, other):
                self.nodes[other].upstream[bucket] += amount
                self._unsettled[other, -1] = None
        for other in self.graph.watchers[name]:
            self._unsettled[other, instance.index if self.graph.same_group(name, other) else -1] = None
        self._list(instance, amount > 0)
        if amount > 0 and bucket == "success" and (outcome := instance.outcome):
            for other in self.nodes.keys() & outcome.skip:
                index = instance.index if self.graph.same_group(name, other) else -1
                self.nodes[other].passed_over.add(index)
                self._unsettled[other, index] = None

    def _list(self, instance: Instance, present: bool) -> None:
        lane = self.graph.lanes[instance.task.id]
        queue = self.idle if instance.task.id in self.graph.empty else self.lanes.setdefault(lane, {})
        for listing, belongs in ((queue, instance.state == "scheduled"), (self.timed, instance.due)):
            if present and belongs:
                listing[instance] = None
            else:
                listing.pop(instance, None)
        if not queue and queue is not self.idle:
            del self.lanes[lane]

    @property
    def ready(self) -> list[Instance]:
        """The instances that may start, most urgent first."""
        return [each for lane in sorted(self.lanes, key=lambda lane: -lane.priority) for each in self.lanes[lane]]

    @property
    def unsettled(self) -> bool:
        return bool(self._unsettled or self.idle)

    def set(self, instance: Instance, state: TaskState, reason: str | None = None, due: datetime | None = None) -> None:
        if (instance.state, instance.reason, instance.due) == (state, reason, due):
            return
        moves = _bucket(state) != _bucket(instance.state)
        if moves:
            self._count(instance, -1)
        instance.state, instance.reason, instance.due = state, reason, due
        if moves:
            self._count(instance, 1)
        else:
            self.changes += 1
            self._list(instance, True)

    def resize(self, node: Node, width: int | None) -> None:
        """Give a mapped task fresh instances: `width` of them, or with None the one that stands for all."""
        for each in node.instances:
            self._count(each, -1)
        node.instances = [self._instance(node.task, i, node.epoch) for i in ([-1] if width is None else range(width))]
        for each in node.instances:
            self._count(each, 1)
        self._unsettled[node.task.id, -1] = None

    def settle(self) -> None:
        """Apply the trigger rules until nothing more follows from them."""
        while self._unsettled:
            batch, self._unsettled = self._unsettled, {}
            for name, index in batch:
                node = self.nodes[name]
                if not node.own[OPEN]:
                    continue
                if node.task.expand and not node.expanded:
                    self._expand(node, node.task.expand.size)
                elif instance := self.find(name, index):
                    self._decide(instance)
                elif (node.task.expand and node.task.expand.group) or self.verdict(node, -1) != "wait":
                    for each in node.instances:
                        self._decide(each)

    def _decide(self, instance: Instance) -> None:
        if instance.state != "none":
            return
        result = self.verdict(self.nodes[instance.task.id], instance.index)
        if result != "wait":
            self.set(instance, "scheduled" if result == "run" else result)

    def tally(self, tasks: list[str], viewer: str, index: int) -> Tally:
        """The states of those instances of the tasks that matter to one instance of the viewer."""
        counts: Tally = Counter()
        for name in tasks:
            if self.graph.same_group(name, viewer) and (twin := self.find(name, index)):
                counts[_bucket(twin.state)] += 1
            else:
                counts.update(self.nodes[name].own)
        return counts

    def verdict(self, node: Node, index: int) -> Verdict:
        graph, name = self.graph, node.task.id
        if -1 in node.passed_over or index in node.passed_over:
            return "skipped"
        rule = node.task.trigger_rule or ("all_done_setup_success" if node.task.role == "teardown" else "all_success")
        if rule != "always" and graph.guards[name]:
            guarded = verdict("all_success", self.tally(graph.guards[name], name, index), Counter())
            if guarded != "run":
                return guarded
        upstream = node.upstream + self.tally(graph.aligned[name], name, index)
        result = verdict(rule, upstream, self.tally(graph.setups[name], name, index))
        return "wait" if result == "run" and self.tally(graph.scope[name], name, index)[OPEN] else result

    def _expand(self, node: Node, size: Any) -> None:
        placeholder = node.instances[0]
        follows = any(self.nodes[each].expanded for each in self.graph.aligned[node.task.id])
        result = "run" if follows or isinstance(size, int) else self.verdict(node, -1)
        try:
            if result != "run":
                raise _Unresolved(result)
            width = self._width(size)
            if width > limits.MAPPED_WIDTH:
                raise Invalid(f"would expand to {width} instances, over the limit of {limits.MAPPED_WIDTH}")
            if width + self.total.total() > limits.INSTANCES_PER_RUN:
                raise Invalid(f"would take the run over the limit of {limits.INSTANCES_PER_RUN} task instances")
        except _Unresolved as unresolved:
            if unresolved.result not in ("wait", "run"):
                self.set(placeholder, "skipped" if unresolved.result == "skipped" else "upstream_failed")
        except Invalid as error:
            self.set(placeholder, "failed", str(error))
        else:
            self.resize(node, width) if width else self.set(placeholder, "skipped", "its input is empty")

    def inputs(self, node: Node) -> list[MappedInput]:
        """The outputs of mapped tasks that a task is mapped over."""
        if node.inputs is None:
            node.inputs = []
            for name, key in _sources(node.task.expand.size) if node.task.expand else ():
                if (source := self.nodes[name]).expanded and not source.own[OPEN]:
                    lacking = (
                        each.index for each in source.instances if not (each.outcome and key in each.outcome.lengths)
                    )
                    gaps = f"{sum(1 << index for index in lacking):x}"
                    node.inputs.append(MappedInput(task=name, key=key, width=len(source.instances), gaps=gaps))
        return node.inputs

    def _width(self, size: Any) -> int:
        if isinstance(size, int):
            return size
        if "task" not in size:
            ((operation, parts),) = size.items()
            widths = [self._width(part) for part in parts] or [0]
            return {"product": math.prod(widths), "min": min(widths), "max": max(widths), "sum": sum(widths)}[operation]
        ((name, key),) = _sources(size)
        source = self.nodes[name]
        if source.own[OPEN]:
            raise _Unresolved("wait")
        lengths = [o.lengths[key] for each in source.instances if (o := each.outcome) and key in o.lengths]
        if not lengths and not source.own["success"]:
            raise _Unresolved("skipped" if source.own["skipped"] == source.own.total() else "upstream_failed")
        if source.task.expand:
            return len(lengths)
        if not lengths or lengths[0] is None:
            raise Invalid(f"cannot map over the XCom {key!r} of {source.task.id!r}: it is not a list or a dict")
        return lengths[0]
