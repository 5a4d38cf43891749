"""Reading a run back from its records: for tasks that look at their own run, and for people."""

import itertools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import msgspec

from kubedag_core import names
from kubedag_core.attempt import Attempt, RunFacts, read_attempt
from kubedag_core.dag import DagSpec
from kubedag_core.history import is_real
from kubedag_core.model import Object
from kubedag_core.run import RunStatus

from .store import Store

if TYPE_CHECKING:
    from kubedag_core.engine import Engine


def run_status(run: Object | None) -> RunStatus:
    return msgspec.convert((run or {}).get("status") or {}, RunStatus)


def records_of(store: Store, run_uid: str, task: str | None = None) -> Iterator[Object]:
    labels = {names.RUN_UID_LABEL: run_uid, names.ROLE_LABEL: "attempt"}
    return store.list("configmaps", labels | ({} if task is None else {names.TASK_LABEL: names.label(task)}))


def instance_records(store: Store, run: str, run_uid: str, task: str, index: int) -> Iterator[Object]:
    """The records of one instance, oldest first. By name, as a list would bring those of every other index."""
    for number in itertools.count(1):
        if not (record := store.get("configmaps", names.attempt(run, run_uid, task, index, number))):
            return
        yield record


def current_records(records: Iterable[Object], status: RunStatus) -> list[tuple[Attempt, Object]]:
    """Each instance's latest attempt since it was last cleared, by task and index."""
    latest: dict[tuple[str, int], tuple[Attempt, Object]] = {}
    for record in records:
        attempt = read_attempt(record)
        given = attempt.assignment
        task = status.tasks.get(given.task)
        epoch = max(task.epoch, task.epochs.get(str(given.index), 0)) if task else 0
        known = latest.get((given.task, given.index))
        counts = is_real(attempt) and not given.notice and given.epoch >= epoch
        if counts and (not known or known[0].assignment.number < given.number):
            latest[given.task, given.index] = attempt, record | {"binaryData": None}  # logs would only fill memory
    return [latest[key] for key in sorted(latest)]


def replay(spec: DagSpec, facts: RunFacts, status: RunStatus, attempts: Iterable[Attempt]) -> "Engine":
    """The run as the controller sees it, which its status may not show yet."""
    from kubedag_core.engine import Engine  # few tasks need these
    from kubedag_core.graph import Graph

    engine = Engine(Graph(spec), facts, status.revision or "", status.tasks, attempts, status.epoch)
    engine.settle()
    return engine
