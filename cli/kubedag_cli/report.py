"""What `run`, `show`, `trigger --wait` and the web page say about a run."""

import json

import msgspec

from kubedag_core.attempt import read_attempt
from kubedag_core.dag import DagSpec
from kubedag_core.explain import explain
from kubedag_core.facts import run_facts
from kubedag_core.model import Object
from kubedag_core.revision import read_revision
from kubedag_core.run import RunSpec
from kubedag_core.states import FINISHED
from kubedag_runner.runs import current_records, records_of, replay, run_status
from kubedag_runner.store import Store
from kubedag_runner.xcom_records import read_xcoms


def report(store: Store, run: Object, spec: DagSpec | None = None, *, xcoms: bool = True) -> Object:
    """The run and its task instances as plain data. `spec` saves reading the run's revision."""
    metadata, status = run["metadata"], run_status(run)
    shown = ("dag", "runId", "logicalDate", "started", "ended", "duration", "progress", "message")
    result = {"name": metadata["name"], "state": status.state or "queued"}
    result |= {key: run.get("status", {}).get(key) for key in shown} | {"tasks": {}}
    if spec is None and status.revision and (revision := store.get("configmaps", status.revision)):
        spec = read_revision(revision)
    if spec is None or not status.started:
        return result
    records = [each | {"binaryData": None} for each in records_of(store, metadata["uid"])]
    facts = run_facts(metadata["name"], metadata["uid"], msgspec.convert(run["spec"], RunSpec), status, spec)
    engine = replay(spec, facts, status, map(read_attempt, records))
    current = {(a.assignment.task, a.assignment.index): record for a, record in current_records(records, status)}
    for instance in engine.board.instances():
        try_number, started, ended = instance.span()
        record, outcome = current.get((instance.task.id, instance.index)), instance.outcome
        saved = status.tasks.get(instance.task.id)
        # Only the controller knows about pools, quotas and images; it leaves that in the status.
        waiting = saved.reason if saved and instance.state not in (*FINISHED, "running") and not instance.due else None
        values = read_xcoms(store, record, remote=False) if record and xcoms else {}
        result["tasks"][instance.key] = {
            "state": instance.state,
            "xcom": {key: json.loads(text) for key, text in sorted(values.items())},
            "try": try_number,
            "started": started and started.isoformat(),
            "ended": ended and ended.isoformat(),
            "reason": waiting or explain(engine, instance),
            "label": outcome and outcome.label,
        }
    return result
