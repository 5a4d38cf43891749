"""Where a run's time went, and how long a task took from run to run."""

from datetime import datetime
from graphlib import TopologicalSorter

from kubedag_core import names
from kubedag_core.attempt import read_attempt
from kubedag_core.history import is_real
from kubedag_core.model import Object

from ..cluster import Cluster
from ..instances import attempt_row
from ..report import engine_of, logless_records, pinned_spec


def timeline(cluster: Cluster, *, run: str) -> list[Object]:
    """Each instance's attempts since it was last cleared.

    An attempt waits from `ready` to `created`, its pod starts until `started`, and it works until `ended`. Nothing
    records `ready`: it is the last end, of a task before it or of its own last try, that came before the attempt.
    """
    resource = cluster.find_run(run)
    engine = engine_of(resource, pinned_spec(cluster, resource), logless_records(cluster, resource))
    passed: dict[str, list[datetime]] = {}  # by task: the ends that may have let the tasks after it go
    rows = []
    for name in TopologicalSorter(engine.graph.up).static_order():
        before = {end for other in engine.graph.up[name] for end in passed[other]}
        ends: list[datetime] = []
        for instance in engine.board.nodes[name].instances:
            attempts = [attempt_row(each) for each in instance.history.real(instance.epoch)]
            moments = [engine.facts.started, *before]
            for attempt in attempts:
                attempt["ready"] = max((m for m in moments if m <= attempt["created"]), default=attempt["created"])
                moments += filter(None, [attempt["ended"]])
            if attempts:
                rows.append({"task": instance.key, "state": instance.state, "attempts": attempts})
                ends += filter(None, [attempts[-1]["ended"]])
        passed[name] = ends or sorted(before)[-1:]
    return sorted(rows, key=lambda row: row["attempts"][0]["created"])


def durations(cluster: Cluster, *, dag: str, task: str) -> dict[str, float]:
    """By run: the seconds that the task's last attempt worked; for a mapped task, the sum over its instances."""
    labels = {names.DAG_LABEL: names.label(dag), names.TASK_LABEL: names.label(task), names.ROLE_LABEL: "attempt"}
    attempts = sorted(map(read_attempt, cluster.list("configmaps", labels)), key=lambda each: each.assignment.number)
    by_run: dict[str, dict[int, float]] = {}
    for attempt in attempts:
        given, row = attempt.assignment, attempt_row(attempt)
        if is_real(attempt) and not given.notice and row["ended"]:
            took = row["ended"] - (row["started"] or row["created"])
            by_run.setdefault(given.run.name, {})[given.index] = took.total_seconds()
    return {run: sum(seconds.values()) for run, seconds in by_run.items()}
