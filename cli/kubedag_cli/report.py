"""What `run`, `show`, `trigger --wait` and the web page say about a run."""

import json
from collections.abc import Iterable

import msgspec

from kubedag_core.attempt import read_attempt
from kubedag_core.board import Instance
from kubedag_core.dag import DagSpec
from kubedag_core.engine import Engine
from kubedag_core.explain import explain
from kubedag_core.facts import run_facts
from kubedag_core.model import Invalid, Object
from kubedag_core.revision import read_revision
from kubedag_core.run import RunSpec, RunStatus
from kubedag_runner.code import needed
from kubedag_runner.runs import current_records, records_of, replay, run_status
from kubedag_runner.store import Store
from kubedag_runner.xcom_records import read_xcoms


def pinned_spec(store: Store, run: Object) -> DagSpec:
    status = run_status(run)
    if not (status.started and status.revision):
        how = "ended before it started" if status.ended else "has not started"
        why = f": {status.message}" if status.message else ""
        raise Invalid(f"the run {run['metadata']['name']} has no tasks, because it {how}{why}")
    return read_revision(needed(store, status.revision, "the run's graph and code"))


def engine_of(run: Object, spec: DagSpec, records: Iterable[Object] = ()) -> Engine:
    """A run that has started. Without a task's records, only its finished states are right."""
    metadata, status = run["metadata"], run_status(run)
    facts = run_facts(metadata["name"], metadata["uid"], msgspec.convert(run["spec"], RunSpec), status, spec)
    return replay(spec, facts, status, map(read_attempt, records))


def logless_records(store: Store, run: Object) -> list[Object]:
    return [each | {"binaryData": None} for each in records_of(store, run["metadata"]["uid"])]


class Reasons:
    """Why instances wait or failed. Only the controller knows of pools, quotas and images; the status tells."""

    def __init__(self, engine: Engine, status: RunStatus) -> None:
        self._engine, self._saved = engine, status.tasks
        lanes = engine.graph.lanes
        # Of the tasks that wait for the same slots, it tells only the first.
        self._by_lane = {
            lanes[name]: task.reason
            for name, task in status.tasks.items()
            if name in lanes and task.state == "scheduled" and task.reason
        }

    def of(self, instance: Instance) -> str | None:
        saved, outcome = self._saved.get(instance.task.id), instance.outcome
        if outcome and outcome.reason and instance.state == "failed" and outcome.state in ("failed", "lost"):
            return outcome.reason  # the status holds one reason for all the instances of a mapped task
        if saved and saved.reason and saved.state == instance.state and instance.state in ("queued", "deferred"):
            return saved.reason
        if instance.state == "scheduled" and not instance.due:
            return self._by_lane.get(self._engine.graph.lanes[instance.task.id], "is ready, and waits for a slot")
        return explain(self._engine, instance)


def xcoms_in(store: Store, record: Object) -> Object:
    return {key: json.loads(text) for key, text in sorted(read_xcoms(store, record, remote=False).items())}


def report(store: Store, run: Object, spec: DagSpec | None = None, *, xcoms: bool = True) -> Object:
    """The run and its task instances as plain data. `spec` saves reading the run's revision."""
    status = run_status(run)
    shown = ("dag", "runId", "logicalDate", "started", "ended", "duration", "progress", "message")
    result = {"name": run["metadata"]["name"], "state": status.state or "queued"}
    result |= {key: run.get("status", {}).get(key) for key in shown} | {"tasks": {}}
    if spec is None and status.revision and (revision := store.get("configmaps", status.revision)):
        spec = read_revision(revision)
    if spec is None or not status.started:
        return result
    records = logless_records(store, run)
    engine = engine_of(run, spec, records)
    reasons = Reasons(engine, status)
    current = {(a.assignment.task, a.assignment.index): record for a, record in current_records(records, status)}
    for instance in engine.board.instances():
        try_number, started, ended = instance.span()
        record, outcome = current.get((instance.task.id, instance.index)), instance.outcome
        result["tasks"][instance.key] = {
            "state": instance.state,
            "xcom": xcoms_in(store, record) if record and xcoms else {},
            "try": try_number,
            "started": started and started.isoformat(),
            "ended": ended and ended.isoformat(),
            "reason": reasons.of(instance),
            "label": outcome and outcome.label,
        }
    return result
