"""Brings a namespace's DAGs in line with a compiled project, and says what that changed."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

from kubedag.compiler import Compiled
from kubedag_core import api, names
from kubedag_core.api import ApiError, Kind
from kubedag_core.model import Object

from .cluster import Cluster

PROJECT_LABEL = f"{names.GROUP}/project"
_WRITERS = 8
_LISTED = 4
Action = Literal["created", "changed", "unchanged", "pruned", "left", "refused"]


class Change(NamedTuple):
    dag: str
    airflow: int
    action: Action
    detail: str
    resource: Object


def plan(cluster: Cluster, compiled: Compiled, project: str, *, prune: bool) -> list[Change]:
    live = {each["metadata"]["name"]: each for each in cluster.list("dags", {})}
    changes = []
    for dag in compiled.dags:
        wanted = dag | {"metadata": dag["metadata"] | {"labels": {PROJECT_LABEL: project}}}
        old = live.pop(dag["metadata"]["name"], None)
        if old and (folder := old["metadata"].get("labels", {}).get(names.FOLDER_LABEL)):
            changes.append(_change(wanted, "refused", f"it belongs to the DAGFolder {folder}"))
            continue
        detail = "; ".join(_differences(old, wanted)) if old else f"{len(dag['spec']['tasks'])} tasks"
        changes.append(_change(wanted, "created" if not old else "changed" if detail else "unchanged", detail))
    layout = compiled.layout
    broken = {layout.in_bundle(layout.home / each.file) for each in compiled.errors}
    within = f"{layout.in_bundle(layout.path)}/"
    for old in live.values():
        file = old["spec"].get("source", {}).get("file")
        if _project(old) == project and f"{file}/".startswith(within):
            if file in broken:
                changes.append(_change(old, "left", f"{file} is broken, so its last version stays"))
            else:
                changes.append(_change(old, *(("pruned", "") if prune else ("left", "no file makes it; see --prune"))))
    return changes


def _change(dag: Object, action: Action, detail: str) -> Change:
    return Change(names.dag_id(dag), dag["spec"].get("airflow", 3), action, detail, dag)


def _project(dag: Object) -> str | None:
    labels: dict[str, str] = dag["metadata"].get("labels", {})
    return None if names.FOLDER_LABEL in labels else labels.get(PROJECT_LABEL)


def _differences(old: Object, new: Object) -> list[str]:
    before, after = old["spec"], new["spec"]
    found = ["code"] if before.get("source") != after["source"] else []
    for field in sorted((before.keys() | after.keys()) - {"source", "tasks", "suspend"}):
        was, now = before.get(field), after.get(field)
        if was != now:
            plain = all(isinstance(each, str | int | None) and len(str(each)) < 40 for each in (was, now))
            found.append(
                f"{field} {'unset' if was is None else was} -> {'unset' if now is None else now}" if plain else field
            )
    had, has = ({task["id"]: task for task in spec.get("tasks", ())} for spec in (before, after))
    for verb, ids in (
        ("added", [each for each in has if each not in had]),
        ("removed", [each for each in had if each not in has]),
        ("changed", [each for each in has if had.get(each, has[each]) != has[each]]),
    ):
        if ids:
            found.append(
                f"{verb} {', '.join(ids[:_LISTED])}" + (f" and {len(ids) - _LISTED} more" if ids[_LISTED:] else "")
            )
    if _project(old) != _project(new):
        found.append(f"taken over from {_project(old) or 'a manifest'}")
    return found


def carry_out(cluster: Cluster, compiled: Compiled, changes: list[Change]) -> list[Change]:
    """The code goes first, so that no DAG is ever without it. A DAG that the API refuses does not stop the others."""

    def apply(kind: Kind, resource: Object) -> None:
        path = api.path(kind, cluster.namespace, resource["metadata"]["name"], fieldManager="kubedag", force="true")
        cluster.call("PATCH", path, resource, kind="application/apply-patch+yaml")

    def make(change: Change) -> Change:
        try:
            if change.action == "pruned":
                cluster.delete("dags", change.resource["metadata"]["name"])
            elif change.action in ("created", "changed"):
                apply("dags", change.resource)
        except ApiError as error:
            return change._replace(action="refused", detail=str(error))
        return change

    with ThreadPoolExecutor(_WRITERS) as pool:
        list(pool.map(lambda part: apply("configmaps", part), compiled.config_maps))
        return list(pool.map(make, changes))
