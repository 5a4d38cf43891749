"""The watches. Of Kopf, only event handlers are used, since the others add annotations or finalizers."""

import asyncio
import dataclasses
import functools
import logging
from collections.abc import Coroutine
from typing import Any

import kopf

from kubedag_core import api, names
from kubedag_core.api import ApiError, Kind, Labels

from .client import InCluster, server_url
from .space import WATCHED, Space

_WATCH_SECONDS = 120  # a watch that stalls in silence is replaced after this long
log = logging.getLogger(__name__)


async def _on_event(spaces: dict[str, Space], kind: Kind, event: Any, **_: Any) -> None:
    resource = event["object"]
    metadata = resource["metadata"]
    space = spaces[metadata["namespace"]]
    if event["type"] == "DELETED":
        space.forget(kind, metadata["name"], metadata["uid"])
    else:
        space.observe(kind, resource)


async def _log_in(**kwargs: Any) -> kopf.ConnectionInfo | None:
    """By the API server's address, so that watching does not depend on the cluster's DNS."""
    account = kopf.login_with_service_account(**kwargs)
    return account and dataclasses.replace(account, server=server_url())


async def _list_runs(space: Space, labels: Labels, *, cached: bool) -> str:
    """Returns the version to watch from."""
    async for page in space.client.pages("dagruns", labels, cached=cached):
        for run in page["items"] or ():
            space.observe("dagruns", run)
    return str(page["metadata"]["resourceVersion"])


async def _follow_runs(space: Space, transport: InCluster, labels: Labels, *, cached: bool) -> None:
    """Kopf would have the server go through all runs in etcd, even for the few that are under way."""
    query = {"watch": 1, "allowWatchBookmarks": 1, "labelSelector": api.selector(labels), "timeoutSeconds": 360}
    version = None
    while True:
        try:
            version = version or await _list_runs(space, labels, cached=cached)
            async for event in transport.events(
                api.path("dagruns", space.name, "", "", resourceVersion=version, **query)
            ):
                if event["type"] == "DELETED":
                    await space.left_watch(event["object"])
                elif event["type"] != "BOOKMARK":
                    space.observe("dagruns", event["object"])
                version = event["object"]["metadata"]["resourceVersion"]
        except ApiError as error:
            if error.code in (410, 504):  # the server no longer has that version, or does not have it yet
                version = None
            else:
                log.warning("cannot watch runs: %s", error, extra={"namespace": space.name})
        await asyncio.sleep(1)


async def _follow_archive(space: Space, transport: InCluster) -> None:
    """For the run that someone clears or deletes there."""
    await space.caught_up.wait()
    await _follow_runs(space, transport, {names.ARCHIVED_LABEL: "true"}, cached=False)


def watches(spaces: dict[str, Space]) -> list[Coroutine[Any, Any, None]]:
    transport = InCluster(connections=0)
    live = [_follow_runs(space, transport, WATCHED["dagruns"], cached=True) for space in spaces.values()]
    return [*live, *(_follow_archive(space, transport) for space in spaces.values()), _run_kopf(spaces)]


async def _run_kopf(spaces: dict[str, Space]) -> None:
    registry, settings = kopf.OperatorRegistry(), kopf.OperatorSettings()
    settings.scanning.disabled = True  # so that no cluster role is needed
    settings.posting.enabled = False
    settings.watching.server_timeout = _WATCH_SECONDS
    settings.watching.client_timeout = _WATCH_SECONDS + 10
    settings.watching.connect_timeout = 5
    settings.watching.chunk_size = api.PAGE_SIZE
    settings.queueing.idle_timeout = 0.5  # an object's worker holds its last event for this long
    settings.networking.request_timeout = 60
    settings.networking.error_backoffs = [0.5, 1] + [2] * 300
    kopf.on.login(registry=registry)(_log_in)
    for kind, labels in WATCHED.items():
        if kind == "dagruns":
            continue
        resource = ("", "v1", kind) if labels else (names.GROUP, names.VERSION, kind)
        if labels:
            settings.watching.label_selectors[resource] = api.selector(labels)
        kopf.on.event(*resource, id=kind, registry=registry)(functools.partial(_on_event, spaces, kind))
    await kopf.operator(registry=registry, settings=settings, namespaces=list(spaces), standalone=True)
