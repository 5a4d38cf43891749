"""Kopf's part: the watches. Only event handlers are used, since the others add annotations or finalizers."""

import dataclasses
import functools
from typing import Any

import kopf

from kubedag_core import api, names
from kubedag_core.api import Kind

from .client import server_url
from .space import WATCHED, Space

_WATCH_SECONDS = 120  # a watch that stalls in silence is replaced after this long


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


async def watch(spaces: dict[str, Space]) -> None:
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
        resource = ("", "v1", kind) if labels else (names.GROUP, names.VERSION, kind)
        if labels:
            settings.watching.label_selectors[resource] = api.selector(labels)
        kopf.on.event(*resource, id=kind, registry=registry)(functools.partial(_on_event, spaces, kind))
    await kopf.operator(registry=registry, settings=settings, namespaces=list(spaces), standalone=True)
