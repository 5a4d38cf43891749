"""What people do to DAGs and runs. Each is one change to a resource, so kubectl can do the same."""

import time
from typing import NamedTuple

from kubedag_core import api, names
from kubedag_core.api import ApiError
from kubedag_core.clock import parse_moment, utcnow
from kubedag_core.dag import DagSpec
from kubedag_core.model import Invalid, Object, at
from kubedag_core.run import Action, AssetUpdate
from kubedag_core.schedule import Schedule
from kubedag_core.shapes import convert
from kubedag_core.validation import check_update, parse_dag, parse_run
from kubedag_runner.runs import run_status

from .cluster import CONTROLLER_DELAY, Cluster
from .report import engine_of, pinned_spec

_ACTION_SECONDS = 15


def served(cluster: Cluster, dag: Object) -> Object:
    """The DAG once the controller has looked at it. One that stays without a status has no controller."""
    born = parse_moment(dag["metadata"]["creationTimestamp"])
    patience = time.monotonic() + max((born + CONTROLLER_DELAY - utcnow()).total_seconds(), 3)
    while "status" not in dag:
        if (hint := cluster.unserved()) or time.monotonic() > patience:
            hint = hint or "; check that it is running, and that its chart's `namespaces` lists this one"
            raise Invalid(f"no controller has seen the DAG {dag['metadata']['name']} in {cluster.namespace}{hint}")
        time.sleep(0.1)
        dag = cluster.find_dag(dag["metadata"]["name"])
    return dag


def checked_spec(dag: Object) -> DagSpec:
    with at(f"DAG {dag['metadata']['name']}"):
        return parse_dag(dag)


def schedule_of(dag: Object) -> Schedule:
    return Schedule(checked_spec(dag), parse_moment(dag["metadata"]["creationTimestamp"]))


def create_run(cluster: Cluster, dag: str, naming: Object, spec: Object) -> Object:
    checked = parse_run({"spec": {"dag": dag, **spec}}).to_dict()
    metadata = naming | {"labels": {names.DAG_LABEL: names.label(dag)}}
    return cluster.create(
        "dagruns", {"apiVersion": names.API_VERSION, "kind": "DAGRun", "metadata": metadata, "spec": checked}
    )


def trigger(
    cluster: Cluster, dag: str, *, date: str | None = None, conf: Object | None = None, run_id: str | None = None
) -> Object:
    resource = served(cluster, cluster.find_dag(dag))
    name, zone = resource["metadata"]["name"], schedule_of(resource).zone
    with at("the date"):
        logical = parse_moment(date, zone).isoformat() if date else None
    naming = {"generateName": f"{names.resource(name, 50)}-manual-"}
    return create_run(cluster, name, naming, {"logicalDate": logical, "conf": conf, "runId": run_id})


def suspend(cluster: Cluster, dag: Object, suspended: bool) -> Object:
    return cluster.patch("dags", dag["metadata"]["name"], {"spec": {"suspend": suspended}})


class Receipt(NamedTuple):
    run: Object
    tasks: list[str]  # the instances that the action is about
    done: bool  # False if the controller has yet to carry it out


def affected(cluster: Cluster, run: Object, action: Action) -> list[str]:
    """The instances that an action would clear or mark. It is refused if there are none, or a name is wrong."""
    spec = pinned_spec(cluster, run)
    if action.latest:
        spec = checked_spec(cluster.find_dag(run["status"]["dag"]))
    chosen = [each.key for each in engine_of(run, spec).select(action)]
    if not chosen:
        raise Invalid(f"nothing to do: none of {'those' if action.tasks else 'the'} tasks of the run has failed")
    return chosen


def act(cluster: Cluster, run: Object, action: Action) -> Receipt:
    """Clear or mark tasks."""
    tasks = affected(cluster, run, action)
    while True:
        listed = [*run["spec"].get("actions", ()), action.to_dict()]
        spec = {"actions": listed} | ({"cancel": None} if action.do == "clear" else {})
        # Out of the archive, which a controller that has just started has yet to read.
        metadata = api.guard(run)["metadata"] | {"labels": {names.ARCHIVED_LABEL: None}}
        try:
            # The guard keeps an action that someone else has added meanwhile.
            run = cluster.patch("dagruns", run["metadata"]["name"], {"metadata": metadata, "spec": spec})
            break
        except ApiError as error:
            if error.code != 409:
                raise
        run = _again(cluster, run)
    deadline = time.monotonic() + _ACTION_SECONDS
    while not (done := run_status(run).epoch >= len(listed)) and time.monotonic() < deadline:
        time.sleep(0.1)
        run = _again(cluster, run)
    return Receipt(run, tasks, done)


def _again(cluster: Cluster, run: Object) -> Object:
    found = cluster.get("dagruns", run["metadata"]["name"])
    if not found or found["metadata"]["uid"] != run["metadata"]["uid"]:
        raise Invalid(f"the run {run['metadata']['name']} was deleted")
    return found


def cancel(cluster: Cluster, run: Object) -> Object:
    name, status = run["metadata"]["name"], run_status(run)
    if status.ended and status.epoch >= len(run["spec"].get("actions", ())):
        raise Invalid(f"the run {name} has ended already, in the state {status.state}")
    return cluster.patch("dagruns", name, {"spec": {"cancel": True}})


def post_asset(cluster: Cluster, uri: str, extra: Object) -> Object:
    """Say that an asset was updated, which starts the DAGs that wait for it."""
    update = convert({"uri": uri, "extra": extra}, AssetUpdate, "the update")
    check_update(update)
    if hint := cluster.unserved():
        raise Invalid(f"no DAG in {cluster.namespace} would hear of it{hint}")
    metadata = {"generateName": f"{names.resource(uri, 44)}-"}
    event = {"apiVersion": names.API_VERSION, "kind": "AssetEvent", "metadata": metadata, "spec": update.to_dict()}
    return cluster.create("assetevents", event)
