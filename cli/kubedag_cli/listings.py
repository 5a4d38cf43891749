"""DAGs, runs and asset updates as rows of plain data, for tables, JSON and the web page."""

from collections.abc import Iterable
from typing import NamedTuple

from kubedag_core import api, names
from kubedag_core.api import ApiError
from kubedag_core.clock import parse_moment, utcnow
from kubedag_core.model import Object

from .cluster import CONTROLLER_DELAY, Cluster

_TABLE = "application/json;as=Table;g=meta.k8s.io;v=v1"


def _problem(resource: Object) -> str | None:
    conditions = resource.get("status", {}).get("conditions", ())
    failing = (each for each in conditions if (each["type"], each["status"]) == ("Ready", "False"))
    return next((each.get("message") or each["reason"] for each in failing), None)


def _schedule(spec: Object) -> str | None:
    table = spec.get("timetable") or {}
    parts = [spec.get("schedule"), *table.get("crons", ()), table.get("dates") and "on given dates"]
    parts += [table.get("months") and f"every {table['months']} month(s)", spec.get("assets") and "on assets"]
    return ", ".join(filter(None, parts)) or None


def dag_row(dag: Object) -> Object:
    """It takes the spec unchecked, because a broken DAG is listed too."""
    spec, status = dag.get("spec", {}), dag.get("status", {})
    overlooked = not status and utcnow() > parse_moment(dag["metadata"]["creationTimestamp"]) + CONTROLLER_DELAY
    return {
        "name": dag["metadata"]["name"],
        "id": names.dag_id(dag),
        "description": spec.get("description"),
        "tags": spec.get("tags", []),
        "schedule": _schedule(spec),
        "timezone": spec.get("timezone", "UTC"),
        "paused": spec.get("suspend", spec.get("suspendAtFirst", False)),
        "tasks": len(spec.get("tasks", ())),
        "problem": "no controller has seen it" if overlooked else _problem(dag),
        **{key: status.get(key) for key in ("nextRun", "lastRun", "lastState", "lastEnded", "activeRuns")},
    }


def dag_rows(cluster: Cluster) -> list[Object]:
    return list(map(dag_row, cluster.list("dags", {})))


def import_errors(cluster: Cluster) -> list[Object]:
    """The files of the namespace's DAGFolders that did not load."""
    try:
        folders = list(cluster.list("dagfolders", {}))
    except ApiError as error:
        if error.code not in (403, 404):  # the DAGs are worth showing without them
            raise
        return []
    errors = []
    for folder in folders:
        whole = [{"message": problem}] if (problem := _problem(folder)) else []  # such as a fetch that failed
        for each in folder.get("status", {}).get("importErrors") or whole:
            place = ":".join(str(each[key]) for key in ("file", "line") if each.get(key))
            errors.append({"place": f"{folder['metadata']['name']} {place}".strip(), "message": each["message"]})
    return errors


def run_row(run: Object) -> Object:
    metadata, spec, status = run["metadata"], run["spec"], run.get("status", {})
    return {
        "name": metadata["name"],
        "dag": status.get("dag") or spec["dag"],
        "state": status.get("state", "queued"),
        "type": spec.get("type", "manual"),
        "created": metadata["creationTimestamp"],
        **{k: status.get(k) for k in ("runId", "logicalDate", "started", "ended", "duration", "progress", "message")},
    }


def runs_of(cluster: Cluster, dag: Object | None, *, cached: bool = False) -> list[Object]:
    """The runs of a DAG or of all, newest first."""
    labels = {names.DAG_LABEL: names.label(dag["metadata"]["name"])} if dag else {}
    runs = cluster.list("dagruns", labels, cached=cached)
    return sorted(runs, key=lambda run: (run["metadata"]["creationTimestamp"], run["metadata"]["name"]), reverse=True)


class Glance(NamedTuple):
    name: str
    dag: str  # its name or its id
    state: str
    logical_date: str | None


def glances(cluster: Cluster, dags: Iterable[str], *, cached: bool = True) -> list[Glance]:
    """The runs of some DAGs as `kubectl get` has them, which spares sending the state of every task."""
    selector = f"{names.DAG_LABEL} in ({','.join(map(names.label, dags))})"
    version = "0" if cached else None
    path = api.path("dagruns", cluster.namespace, labelSelector=selector, includeObject="None", resourceVersion=version)
    table = cluster.call("GET", path, accept=_TABLE)
    headers = [each["name"] for each in table["columnDefinitions"]]
    rows = (dict(zip(headers, each["cells"], strict=True)) for each in table["rows"] or ())
    return [Glance(row["Name"], row["DAG"], row["State"] or "queued", row["Logical date"]) for row in rows]


def asset_row(event: Object) -> Object:
    metadata, spec = event["metadata"], event["spec"]
    return {
        "name": metadata["name"],
        "uri": spec["uri"],
        "time": spec.get("time") or metadata["creationTimestamp"],
        "extra": spec.get("extra", {}),
        **{key: spec.get(key) for key in ("dag", "runId", "task")},
        "runs": sorted(event.get("status", {}).get("runs", {}).values()),
    }


def asset_rows(cluster: Cluster) -> list[Object]:
    return sorted(map(asset_row, cluster.list("assetevents", {})), key=lambda row: row["time"], reverse=True)
