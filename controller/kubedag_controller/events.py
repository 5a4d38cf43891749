"""Kubernetes Events. They are a courtesy, so they never delay or fail the work."""

import asyncio
import contextlib
import logging

from kubedag_core import limits, names
from kubedag_core.api import ApiError
from kubedag_core.clock import utcnow
from kubedag_core.model import Object

from .client import Client

log = logging.getLogger(__name__)


class Events:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._queue: asyncio.Queue[Object] = asyncio.Queue(maxsize=200)

    def post(self, kind: str, metadata: Object, reason: str, message: str, *, warning: bool = False) -> None:
        namespace, name, now = self._client.namespace, metadata["name"], f"{utcnow():%Y-%m-%dT%H:%M:%SZ}"
        log.info("%s", message, extra={"namespace": namespace, "kind": kind, "resource": name, "reason": reason})
        about = {"apiVersion": names.API_VERSION, "kind": kind, "namespace": namespace, "name": name}
        with contextlib.suppress(asyncio.QueueFull):
            self._queue.put_nowait(
                {
                    "metadata": {"generateName": f"{names.resource(name, 50)}-"},
                    "involvedObject": about | {"uid": metadata["uid"]},
                    "type": "Warning" if warning else "Normal",
                    "reason": reason,
                    "message": message[: 2 * limits.MESSAGE_LENGTH],
                    "source": {"component": "kubedag"},
                    "firstTimestamp": now,
                    "lastTimestamp": now,
                    "count": 1,
                }
            )

    async def send(self) -> None:
        while True:
            event = await self._queue.get()
            await asyncio.sleep(0.05)  # the write that it is about goes first
            with contextlib.suppress(ApiError):
                await self._client.create("events", event)
