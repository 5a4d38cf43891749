"""An attempt's log: from its pod while it runs, and afterwards from its record."""

import time
import zlib
from collections.abc import Iterator

import urllib3

from kubedag_core import api, limits, names
from kubedag_core.api import ApiError
from kubedag_core.attempt import LOG_KEY, read_attempt
from kubedag_core.logs import KeptLog
from kubedag_core.model import Invalid, Object
from kubedag_core.revision import unpack

from .cluster import Cluster

_PAUSE_SECONDS = 0.5
_KEPT_BYTES = limits.LOG_HEAD_BYTES + limits.LOG_TAIL_BYTES


def _kept(record: Object) -> bytes | None:
    packed = (record.get("binaryData") or {}).get(LOG_KEY)
    try:
        return unpack(packed) if packed else None
    except zlib.error:
        raise Invalid(f"the log in the ConfigMap {record['metadata']['name']} is damaged") from None


def _from_pod(cluster: Cluster, record: Object, **query: object) -> Iterator[bytes]:
    """Nothing, if the pod has not started or is gone."""
    name = record["metadata"]["name"]
    path = api.path("pods", cluster.namespace, name, "log", container=names.TASK_CONTAINER, **query)
    try:
        reply = cluster.open("GET", path, preload_content=False, timeout=urllib3.Timeout(connect=5, read=600))
    except ApiError as error:
        if error.code not in (400, 404):
            raise
        return
    try:
        yield from reply.stream()
    except urllib3.exceptions.HTTPError:
        return  # what came so far stands, and a follower asks again
    finally:
        reply.close()


def read(cluster: Cluster, record: Object) -> Iterator[bytes]:
    """The log so far."""
    kept = _kept(record)
    return _from_pod(cluster, record) if kept is None else iter([kept])


def bounded(cluster: Cluster, record: Object, lines: int) -> bytes:
    """The same for a reader that asks again and again: of a live log, at most the last lines."""
    if (kept := _kept(record)) is not None:
        return kept
    log, count = KeptLog(), 0
    for chunk in _from_pod(cluster, record, tailLines=lines):
        log.add(chunk)
        count += chunk.count(b"\n")
    return (f"[kubedag: these are the last {lines} lines]\n".encode() if count >= lines else b"") + log.content()


def follow(cluster: Cluster, record: Object) -> Iterator[bytes]:
    """The log until the attempt ends. A stream that breaks is taken up where it stopped."""
    sent, beginning = 0, b""
    current: Object | None = record
    while current:
        kept, over = _kept(current), read_attempt(current).outcome is not None
        if kept is not None and sent <= _KEPT_BYTES and kept.startswith(beginning):
            yield kept[sent:]
            return
        position = 0
        for chunk in _from_pod(cluster, current, follow=not over and "true"):
            position += len(chunk)
            if position > sent:
                new, sent = chunk[sent - position :], position
                beginning += new[: _KEPT_BYTES - len(beginning)]
                yield new
        if over:
            return
        time.sleep(_PAUSE_SECONDS)
        current = cluster.get("configmaps", record["metadata"]["name"])


def of_callbacks(cluster: Cluster, run: Object) -> Iterator[tuple[str, bytes]]:
    """The title and log of each pod that ran only callbacks."""
    labels = {names.RUN_UID_LABEL: run["metadata"]["uid"], names.ROLE_LABEL: "attempt"}
    listed = (each["metadata"]["name"] for each in cluster.list("configmaps", labels, accept=api.METADATA_ONLY))
    for record in filter(None, (cluster.get("configmaps", name) for name in listed if "-notify" in name)):
        if notice := (given := read_attempt(record).assignment).notice:
            about = names.instance(given.task, given.index) or "the DAG"
            yield f"on {notice.event} of {about} ({given.name})", b"".join(read(cluster, record))
