"""What people do to DAGs and runs. Each is one change to a resource, so kubectl can do the same."""

import time

from kubedag_core import names
from kubedag_core.clock import parse_moment, utcnow
from kubedag_core.model import Invalid, Object, at
from kubedag_core.schedule import Schedule
from kubedag_core.validation import parse_dag, parse_run

from .cluster import Cluster

_CONTROLLER_SECONDS = 30


def served(cluster: Cluster, dag: Object) -> Object:
    """The DAG once the controller has looked at it. One that stays without a status has no controller."""
    born = parse_moment(dag["metadata"]["creationTimestamp"])
    patience = time.monotonic() + max(_CONTROLLER_SECONDS - (utcnow() - born).total_seconds(), 3)
    while "status" not in dag:
        if time.monotonic() > patience:
            raise Invalid(
                f"no controller has seen the DAG {dag['metadata']['name']}: check that kubedag is running, and that "
                f"the namespace {cluster.namespace} is in its chart's `namespaces`"
            )
        time.sleep(0.1)
        dag = cluster.find_dag(dag["metadata"]["name"])
    return dag


def trigger(
    cluster: Cluster, dag: str, *, date: str | None = None, conf: Object | None = None, run_id: str | None = None
) -> Object:
    resource = served(cluster, cluster.find_dag(dag))
    name = resource["metadata"]["name"]
    with at(f"DAG {name}"):
        zone = Schedule(parse_dag(resource), utcnow()).zone
    with at("the date"):
        logical = parse_moment(date, zone).isoformat() if date else None
    spec = parse_run({"spec": {"dag": name, "logicalDate": logical, "conf": conf, "runId": run_id}})
    metadata = {"generateName": f"{names.resource(name, 50)}-manual-", "labels": {names.DAG_LABEL: names.label(name)}}
    return cluster.create(
        "dagruns", {"apiVersion": names.API_VERSION, "kind": "DAGRun", "metadata": metadata, "spec": spec.to_dict()}
    )
