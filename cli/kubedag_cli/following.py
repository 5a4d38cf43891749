"""Follows a run on the cluster to its end."""

import time
from collections.abc import Iterator

import msgspec
import urllib3

from kubedag_core import api, names
from kubedag_core.api import ApiError
from kubedag_core.model import Invalid, Object
from kubedag_core.states import FINISHED
from kubedag_runner.runs import run_status

from .cluster import Cluster
from .terminal import Progress

OUTAGE_SECONDS = 120


def versions(cluster: Cluster, run: Object) -> Iterator[Object]:
    """The run as it is, and after each change."""
    name, heard = run["metadata"]["name"], time.monotonic()
    yield run
    while True:
        query: Object = {"watch": 1, "fieldSelector": f"metadata.name={name}", "timeoutSeconds": 45}
        try:
            current = cluster.get("dagruns", name)
            if current is None:
                raise Invalid(f"the run {name} was deleted")
            yield current
            heard = time.monotonic()
            path = api.path(
                "dagruns", cluster.namespace, resourceVersion=current["metadata"]["resourceVersion"], **query
            )
            for line in cluster.open("GET", path, preload_content=False):
                event = msgspec.json.decode(line)
                if event["type"] != "MODIFIED":
                    break
                yield event["object"]
        except (ApiError, urllib3.exceptions.HTTPError) as error:
            if time.monotonic() - heard > OUTAGE_SECONDS:
                raise Invalid(f"lost sight of the run {name}, which goes on: {error}") from None
            time.sleep(1)


def follow(cluster: Cluster, run: Object) -> Object:
    said = None
    with Progress() as progress:
        progress.say(f"Run {run['metadata']['name']}")
        for current in versions(cluster, run):
            status = run_status(current)
            if status.state == "queued" and status.message != said:
                progress.say(f"queued: {(said := status.message)}")
            progress.update(
                {
                    names.instance(name, index if task.mapped else -1): {
                        "state": state,
                        "reason": task.reason if state == task.state else None,
                    }
                    for name, task in status.tasks.items()
                    for index, state in enumerate(task.mapped or [task.state])
                }
            )
            if status.state in FINISHED and status.epoch >= len(current["spec"].get("actions", ())):
                break
    return current
