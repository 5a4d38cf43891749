"""The rule of a run: this graph + these attempts + now -> what to start and what to stop.

The controller and `kubedag run` both drive it: `observe` what happened, `advance`, then act on `ready`, `owed` and
`unwanted`.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

import msgspec

from . import limits, names
from .attempt import Assignment, Attempt, Notice, RunFacts
from .board import Board, Instance, Node
from .clock import parse_duration
from .graph import Graph, reach
from .history import is_real, will_retry
from .model import Invalid, suggest
from .rules import OPEN
from .run import Action, TaskStatus
from .states import FAILED, FINISHED, TaskState
from .task import Callback, TaskSpec

UNDER_WAY = frozenset({"queued", "running", "deferred"})
_TELLING_FIRST: tuple[TaskState, ...] = (
    *("running", "queued", "deferred", "up_for_retry", "up_for_reschedule", "scheduled", "none"),
    *("failed", "upstream_failed", "success", "skipped"),
)


def _covers(task: TaskSpec, run: RunFacts) -> bool:
    date = run.logical_date
    return run.type == "backfill" or (task.start_date or date) <= date <= (task.end_date or date)


class Engine:
    def __init__(
        self,
        graph: Graph,
        facts: RunFacts,
        revision: str,
        saved: dict[str, TaskStatus] | None = None,
        attempts: Iterable[Attempt] = (),
        epoch: int = 0,
    ) -> None:
        """`saved` may lag behind the attempts. It adds what leaves no attempt: skips, empty tasks, clears and marks."""
        self.graph, self.facts, self.revision, self.epoch = graph, facts, revision, epoch
        self.board = Board(graph)
        self.live: dict[str, Attempt] = {}  # attempts with no outcome yet, or handed over to wait
        self.owed: dict[str, Assignment] = {}  # callbacks that no pod has run
        self.stopped: str | None = None  # why the run was cut short
        self._noticed: set[str] = set()
        self._out_of_date = [each for each in self.board.nodes.values() if not _covers(each.task, facts)]
        for name, status in (saved or {}).items():
            if node := self.board.nodes.get(name):
                self._restore(node, status)
        for attempt in sorted(attempts, key=lambda each: (not each.assignment.notice, each.assignment.number)):
            self._file(attempt)
        for task, index in list(self.board.histories):
            self._derive(task, index)
        self.board.recount()

    def _restore(self, node: Node, status: TaskStatus) -> None:
        node.epoch = node.instances[0].epoch = status.epoch
        if status.mapped and node.task.expand:
            self.board.resize(node, len(status.mapped))
        for instance, state in zip(node.instances, status.mapped or [status.state], strict=False):
            instance.epoch = max(status.epoch, status.epochs.get(str(instance.index), 0))
            if state in FINISHED:
                self.board.set(instance, state, status.reason if state == status.state else None)

    # What happened

    def observe(self, attempt: Attempt) -> None:
        self._file(attempt)
        if attempt.assignment.notice:
            return
        task, index = attempt.assignment.task, attempt.assignment.index
        self._derive(task, index)
        instance = self.board.find(task, index)
        if instance and instance.state == "queued" and not instance.history.latest(instance.epoch):
            self.board.set(instance, "scheduled")  # its waiting pod was withdrawn just as it got its slot

    def _file(self, attempt: Attempt) -> None:
        assignment, outcome, name = attempt.assignment, attempt.outcome, attempt.assignment.name
        if outcome is None or outcome.state == "deferred":
            self.live[name] = attempt
        else:
            self.live.pop(name, None)
        if assignment.notice:
            self._noticed.add(name)
            self.owed.pop(name, None)
        else:
            self.board.history(assignment.task, assignment.index).attempts[assignment.number] = attempt

    def _derive(self, task: str, index: int) -> None:
        node = self.board.nodes.get(task)
        latest = self.board.history(task, index).latest(node.epoch) if node else None
        if not node or not latest:
            return
        if index >= 0 and node.task.expand and not node.expanded and node.own[OPEN]:
            self.board.resize(node, latest.assignment.width)
        instance = self.board.find(task, index)
        standing = instance.history.standing(node.task, instance.epoch) if instance else None
        if not instance or not standing:
            return
        outcome = latest.outcome
        if instance.state not in FINISHED:
            reason = outcome.reason[: limits.MESSAGE_LENGTH] if outcome else None
            self.board.set(instance, standing.state, reason or None, standing.due)
        if outcome and not outcome.notified and standing.state in ("success", "skipped", "failed", "up_for_retry"):
            event: Callback = "retry" if will_retry(latest, outcome) else "failure"
            event = outcome.state if outcome.state in ("success", "skipped") else event
            if node.task.notifies(event):
                self._owe(latest.assignment, Notice(event=event, reason=outcome.reason))

    def _owe(self, assignment: Assignment, notice: Notice) -> None:
        order = msgspec.structs.replace(assignment, notice=notice)
        if order.name not in self._noticed:
            self.owed[order.name] = order

    # What follows

    def advance(self, now: datetime) -> None:
        """Bring every state up to date. Afterwards `board.ready` holds the instances that may start."""
        board, spec = self.board, self.graph.spec
        if (deadline := self.deadline) and now >= deadline:
            self.stop(f"the run took longer than its timeout of {spec.run_timeout}", spare_teardowns=False)
        if spec.fail_fast and board.total["failed"]:
            self.stop("a task failed, and the DAG fails fast")
        for instance in [each for each in board.timed if each.due and each.due <= now]:
            board.set(instance, "scheduled", instance.reason)
        self.settle()

    def settle(self) -> None:
        """Apply the trigger rules, and pass the tasks that have nothing to do or record."""
        for node in self._out_of_date:
            if node.instances[0].state == "none":
                self.board.set(node.instances[0], "skipped", "the run's date is outside the task's own dates")
        self.board.settle()
        while self.board.idle:
            self.board.set(next(iter(self.board.idle)), "success")
            self.board.settle()

    @property
    def deadline(self) -> datetime | None:
        timeout = self.graph.spec.run_timeout
        return self.facts.started + parse_duration(timeout) if timeout and self.board.total[OPEN] else None

    def next_wake(self) -> datetime | None:
        return min(filter(None, [self.deadline, *(each.due for each in self.board.timed)]), default=None)

    def standby(self, instance: Instance) -> Attempt | None:
        """The instance's pod that was started ahead and still waits."""
        attempts = instance.history.attempts
        last = attempts[max(attempts)] if attempts else None
        waits = last and last.assignment.standby and not last.outcome and last.assignment.epoch >= instance.epoch
        return last if waits and last and last.assignment.revision == self.revision else None

    def assign(self, instance: Instance, now: datetime, *, standby: bool = False) -> Assignment:
        """The order for the instance's next attempt. If a pod stands by, it is that pod's."""
        history, node = instance.history, self.board.nodes[instance.task.id]
        try_number = history.next_try(instance.epoch)
        since_clear = history.real(instance.epoch)
        first_try = since_clear[0].assignment.try_number if since_clear else try_number
        pokes = [each.claim for each in since_clear if each.assignment.try_number == try_number and each.claim]
        return Assignment(
            run=self.facts,
            revision=self.revision,
            task=instance.task.id,
            index=instance.index,
            width=len(node.instances) if node.expanded else None,
            inputs=self.board.inputs(node),
            number=max(history.attempts, default=0) + (0 if self.standby(instance) else 1),
            try_number=try_number,
            max_tries=first_try - 1 + (instance.task.retries or 0),
            epoch=self.epoch,
            created=now,
            first_started=pokes[0].started if pokes else None,
            reschedules=len(pokes),
            standby=standby,
        )

    def note(self, assignment: Assignment, reason: str | None) -> None:
        """Say what an unfinished attempt is waiting for."""
        instance = self.board.find(assignment.task, assignment.index)
        if instance and instance.state in UNDER_WAY and not (assignment.notice or assignment.standby):
            self.board.set(instance, instance.state, reason and reason[: limits.MESSAGE_LENGTH])

    def unwanted(self) -> list[tuple[Attempt, str]]:
        """Live attempts whose instance was finished or cleared over their heads, each with the reason."""
        found = []
        for attempt in self.live.values():
            assignment = attempt.assignment
            instance = self.board.find(assignment.task, assignment.index)
            if assignment.notice:
                continue
            if instance is None or assignment.epoch < instance.epoch:
                found.append((attempt, "the task was cleared"))
            elif instance.state in FINISHED or not (is_real(attempt) or self.standby(instance) is attempt):
                found.append((attempt, instance.reason or f"the task is {instance.state}"))
        return found

    def result(self) -> Literal["success", "failed"] | None:
        if self.board.total[OPEN]:
            return None
        leaves = (self.board.nodes[name].own for name in self.graph.leaves)
        return "failed" if self.stopped or any(own["failed"] or own["upstream_failed"] for own in leaves) else "success"

    def failure(self) -> str:
        """Why the run failed, in a line."""
        failed = [each for each in self.board.instances() if each.state == "failed"]
        if self.stopped or not failed:
            return self.stopped or "a task's input never came"
        more = f" (and {len(failed) - 1} more)" if failed[1:] else ""
        return f"task {failed[0].key} failed{more}: {failed[0].reason or 'no reason given'}"

    def conclude(self, now: datetime) -> None:
        """Owe the DAG's own callback, if the run has ended and there is one."""
        event: Callback = "success" if self.result() == "success" else "failure"
        if self.result() and event in self.graph.spec.callbacks:
            order = Assignment(
                run=self.facts, revision=self.revision, task="", number=self.epoch + 1, epoch=self.epoch, created=now
            )
            self._owe(order, Notice(event=event, reason=self.failure() if event == "failure" else ""))

    # What people do

    def stop(self, reason: str, *, spare_teardowns: bool = True) -> None:
        """Fail what is under way and skip what is not."""
        if not self.board.total[OPEN] or (self.stopped and spare_teardowns):
            return
        self.stopped = reason
        for each in self.board.instances():
            if each.state not in FINISHED and not (spare_teardowns and each.task.role == "teardown"):
                begun = each.history.latest(each.epoch)
                self.board.set(each, "failed" if begun else "skipped", reason)

    def select(self, action: Action) -> list[Instance]:
        chosen: dict[Instance, None] = {}
        for text in action.tasks or self.board.nodes:
            name, index = names.split_instance(text)
            node = self.board.nodes.get(name)
            if node is None or (index >= 0 and not self.board.find(name, index)):
                raise Invalid(f"the run has no task {text!r}{suggest(name, self.board.nodes)}")
            chosen.update(dict.fromkeys(node.instances if index < 0 else [node.instances[index]]))
            for other in reach(self.graph.down, [name]) if action.downstream and action.tasks else ():
                twin = self.board.find(other, index) if self.graph.same_group(name, other) else None
                chosen.update(dict.fromkeys([twin] if twin else self.board.nodes[other].instances))
        return [each for each in chosen if not action.only_failed or each.state in FAILED]

    def apply(self, action: Action) -> None:
        """Carry out the next of the run's actions. One that names an unknown task is used up and changes nothing."""
        self.epoch += 1
        chosen = self.select(action)
        if action.do == "clear":
            cleared = set(chosen)
        else:
            for each in chosen:
                self.board.set(each, action.do, f"marked as {action.do}")
            cleared = set()
        # What only followed from the old states is decided again.
        after = reach(self.graph.down, {each.task.id for each in chosen}) - {each.task.id for each in chosen}
        cleared |= {
            each for name in after for each in self.board.nodes[name].instances if each.state == "upstream_failed"
        }
        for node in self.board.nodes.values():
            if cleared.issuperset(node.instances):
                node.epoch = self.epoch
                self.board.resize(node, None)
            for each in cleared.intersection(node.instances):
                each.epoch = self.epoch
                self.board.set(each, "none")
        for name in after:
            for each in self.board.nodes[name].instances:
                if each.state == "scheduled" and not each.history.latest(each.epoch):
                    self.board.set(each, "none")
        self.board.recount()
        self.stopped = None

    # What is kept

    def progress(self) -> str:
        total = self.board.total.total()
        return f"{total - self.board.total[OPEN]}/{total}"

    def task_statuses(self) -> dict[str, TaskStatus]:
        statuses = {}
        reasons_left = 50  # keeps the status of a wide, failing run small
        for name, node in self.board.nodes.items():
            states = [each.state for each in node.instances]
            if states == ["none"] and not node.epoch and not node.expanded:
                continue
            state = min(set(states), key=_TELLING_FIRST.index)
            reason = next((each.reason for each in node.instances if each.reason and each.state == state), None)
            reasons_left -= bool(reason)
            statuses[name] = TaskStatus(
                state=state,
                reason=reason if reasons_left >= 0 else None,
                mapped=states if node.expanded else None,
                epoch=node.epoch,
                epochs={str(each.index): each.epoch for each in node.instances if each.epoch > node.epoch},
            )
        return statuses
