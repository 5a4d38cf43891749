"""What the page reads about DAGs, runs and tasks."""

import json
import re
from collections import defaultdict

from kubedag_core import api, limits, names
from kubedag_core.dag import DagSpec
from kubedag_core.model import Invalid, Object
from kubedag_core.revision import read_revision
from kubedag_core.shapes import convert
from kubedag_core.task import TaskSpec
from kubedag_runner.code import needed

from .. import backfills, listings, task_logs
from ..cluster import Cluster
from ..instances import TaskInstance
from ..terminal import printable

_RECENT_RUNS = 12
_SHOWN_RUNS = 40
_SHOWN_QUEUED = 10
_LIVE_LINES = 2000
_XCOM_CHARACTERS = 64 * limits.KIB


def dags(cluster: Cluster, *, first: int | None = None) -> Object:
    """All DAGs, or only the first few, which the page shows while a long list is on its way."""
    if first:
        page = cluster.call("GET", api.path("dags", cluster.namespace, limit=first))
        rows, partial = list(map(listings.dag_row, page["items"])), bool(page["metadata"].get("continue"))
    else:
        rows, partial = listings.dag_rows(cluster), False
    hint = "" if rows else cluster.unserved().removeprefix("; ")
    return {"dags": rows, "partial": partial, "importErrors": listings.import_errors(cluster), "hint": hint}


def recent(cluster: Cluster, *, dags: str) -> Object:
    """The last runs of the DAGs in a list with commas, by the name or id under which each run knows its DAG."""
    by_dag = defaultdict(list)
    for run in sorted(listings.glances(cluster, dags.split(",")), key=lambda each: each.logical_date or "~"):
        by_dag[run.dag].append({"name": run.name, "state": run.state, "logicalDate": run.logical_date})
    return {name: runs[-_RECENT_RUNS:] for name, runs in by_dag.items()}


def dag(cluster: Cluster, *, dag: str, run: str = "") -> Object:
    """A DAG and its latest runs, oldest first. `run` is among them however old it is."""
    resource = cluster.find_dag(dag)
    runs = listings.runs_of(cluster, resource, cached=True)
    begun = [each for each in runs if each.get("status", {}).get("state", "queued") != "queued"]
    begun.sort(key=lambda each: each["status"].get("ended") or "~", reverse=True)
    queued = [each for each in runs if each.get("status", {}).get("state", "queued") == "queued"]
    wanted = {run} | {each["metadata"]["name"] for each in begun[:_SHOWN_RUNS] + queued[-_SHOWN_QUEUED:]}
    shown = [_run(each) for each in runs if each["metadata"]["name"] in wanted]
    spec = resource.get("spec", {})
    return listings.dag_row(resource) | {
        "generation": resource["metadata"]["generation"],
        "doc": spec.get("doc"),
        "params": json.dumps(spec.get("params", {}), indent=2, ensure_ascii=False),
        "runs": sorted(shown, key=lambda row: (row["logicalDate"] or row["created"], row["created"])),
        "queued": len(queued),
        "backfills": backfills.under_way(runs),
    }


def _run(run: Object) -> Object:
    status, conf = run.get("status", {}), run["spec"].get("conf")
    return listings.run_row(run) | {
        "version": run["metadata"]["resourceVersion"],
        "revision": status.get("revision"),
        "conf": conf and json.dumps(conf, ensure_ascii=False)[: limits.MESSAGE_LENGTH],
        "tasks": status.get("tasks", {}),
    }


def spec_of(cluster: Cluster, dag: str, revision: str) -> DagSpec:
    """The spec of a revision; with none, the DAG's own, even if it would not run."""
    if revision:
        if names.resource(revision) != revision or "-rev-" not in revision:
            raise Invalid(f"{revision!r} is not the name of a revision")
        return read_revision(needed(cluster, revision, "the run's graph and code"))
    return convert(cluster.find_dag(dag).get("spec") or {}, DagSpec, "spec")


def graph(cluster: Cluster, *, dag: str, revision: str = "") -> list[Object]:
    return [
        {
            "id": task.id,
            "kind": _kind(task),
            "after": task.depends_on,
            "labels": task.labels,
            "group": task.group,
            "mapped": bool(task.expand),
            "doc": task.doc,
        }
        for task in spec_of(cluster, dag, revision).tasks
    ]


def _kind(task: TaskSpec) -> str:
    named = task.object or (task.operator and task.operator.class_)
    action = next((each for each in ("python", "bash", "wait", "trigger") if getattr(task, each)), "empty")
    kind = named.rpartition(".")[2].lstrip("_") if named else action
    if decorated := re.fullmatch(r"(\w+)DecoratedOperator", kind):
        kind = "@task" if decorated[1] == "Python" else f"@task · {decorated[1]}"
    return f"{task.role} · {kind}" if task.role else kind


def task(cluster: Cluster, *, run: str, task: str, attempt: int | None = None) -> Object:
    found = TaskInstance(cluster, cluster.find_run(run), task).describe(attempt)
    # As text, because JavaScript would round a large integer.
    texts = {key: json.dumps(value, indent=2, ensure_ascii=False) for key, value in found["xcom"].items()}
    cut = "\n[cut here; `kubedag show -o json` prints all of it]"
    return found | {"xcom": {k: v[:_XCOM_CHARACTERS] + cut * (len(v) > _XCOM_CHARACTERS) for k, v in texts.items()}}


def log(cluster: Cluster, *, run: str, task: str, attempt: int | None = None) -> Object:
    record = TaskInstance(cluster, cluster.find_run(run), task).record(attempt)
    if record is None:
        raise Invalid(f"{task} has had no attempt")
    return {"text": printable(task_logs.bounded(cluster, record, _LIVE_LINES).decode(errors="replace"))}


def assets(cluster: Cluster) -> list[Object]:
    return [row | {"extra": json.dumps(row["extra"], ensure_ascii=False)} for row in listings.asset_rows(cluster)]
