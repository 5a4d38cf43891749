"""The controller's requests to the Kubernetes API."""

import asyncio
import contextlib
import os
import ssl
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Protocol

import aiohttp
import msgspec

from kubedag_core import api
from kubedag_core.api import ApiError, Kind, Labels
from kubedag_core.model import Object

from . import metrics

_LONGEST_LINE = 4 * 2**20  # above etcd's limit for an object


class Transport(Protocol):
    async def send(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        """The body of a successful reply. Raises ApiError otherwise."""


def server_url() -> str:
    host, port = os.environ["KUBERNETES_SERVICE_HOST"], os.environ["KUBERNETES_SERVICE_PORT"]
    return f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"


class InCluster:
    def __init__(self, connections: int = 16) -> None:
        self._server = server_url()
        tls = ssl.create_default_context(cafile=f"{api.ACCOUNT_FOLDER}/ca.crt")
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=tls, limit=connections, keepalive_timeout=300),
            timeout=aiohttp.ClientTimeout(sock_connect=5, sock_read=30),
            headers={"User-Agent": "kubedag-controller"},
        )
        self._token, self._token_read = "", 0.0

    def _credentials(self) -> dict[str, str]:
        if not self._token or time.monotonic() - self._token_read > 60:  # it rotates
            self._token, self._token_read = Path(api.ACCOUNT_FOLDER, "token").read_text(), time.monotonic()
        return {"Authorization": f"Bearer {self._token}"}

    async def events(self, path: str) -> AsyncIterator[Object]:
        """Those of one watch, until it ends, breaks or falls silent. The server sends a bookmark every minute."""
        options: Object = {
            "timeout": aiohttp.ClientTimeout(sock_connect=5, sock_read=90),
            "read_bufsize": _LONGEST_LINE,
        }
        with contextlib.suppress(aiohttp.ClientError, TimeoutError, msgspec.DecodeError):
            async with self._session.get(self._server + path, headers=self._credentials(), **options) as reply:
                if reply.status >= 300:
                    raise ApiError.from_reply(reply.status, await reply.read())
                async for line in reply.content:
                    event = msgspec.json.decode(line)
                    if event["type"] == "ERROR":
                        raise ApiError(event["object"]["code"], event["object"]["message"])
                    yield event

    async def send(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        headers = headers | self._credentials()
        for last in (False, False, True):
            try:
                async with self._session.request(method, self._server + path, data=body, headers=headers) as reply:
                    content = await reply.read()
            except (aiohttp.ClientError, TimeoutError) as error:
                raise ApiError(0, f"the Kubernetes API did not answer: {error!r}") from None
            if reply.status != 429 or last:
                break
            await asyncio.sleep(min(int(reply.headers.get("Retry-After", 1)), 10))
        if reply.status >= 300:
            raise ApiError.from_reply(reply.status, content)
        return content


class Client:
    """One namespace."""

    def __init__(self, transport: Transport, namespace: str) -> None:
        self._transport, self.namespace = transport, namespace

    async def _send(
        self, method: str, kind: Kind, *steps: str, body: object = None, sends: str = "", accept: str = "", **query: Any
    ) -> bytes:
        data = None if body is None else msgspec.json.encode(body)
        headers = {"Content-Type": sends or "application/json", "Accept": accept or "application/json"}
        metrics.API_REQUESTS.labels(method, kind).inc()
        metrics.API_BYTES.inc(len(data or b""))
        try:
            return await self._transport.send(method, api.path(kind, self.namespace, *steps, **query), data, headers)
        except ApiError as error:
            metrics.API_ERRORS.labels(error.code).inc()
            raise

    async def _call(self, method: str, kind: Kind, *steps: str, **options: Any) -> Object:
        return msgspec.json.decode(await self._send(method, kind, *steps, **options), type=Object)

    async def get(self, kind: Kind, name: str) -> Object | None:
        try:
            return await self._call("GET", kind, name)
        except ApiError as error:
            if error.code != 404:
                raise
            return None

    async def pages(
        self, kind: Kind, labels: Labels, *, brief: bool = False, cached: bool = False
    ) -> AsyncIterator[Object]:
        """With `brief`, the items hold only their metadata."""
        query = api.list_query(labels, cached=cached)
        while True:
            page = await self._call("GET", kind, accept=api.METADATA_ONLY if brief else "", **query)
            yield page
            query["continue"] = page["metadata"].get("continue")
            if not query["continue"]:
                return

    async def list(self, kind: Kind, labels: Labels, **options: bool) -> AsyncIterator[Object]:
        async for page in self.pages(kind, labels, **options):
            for item in page["items"] or ():
                yield item

    async def create(self, kind: Kind, resource: Object, **query: Any) -> Object:
        return await self._call("POST", kind, body=resource, **query)

    async def ensure(self, kind: Kind, resource: Object, **query: Any) -> Object:
        """Create an object, or get the one that has its name."""
        try:
            return await self.create(kind, resource, **query)
        except ApiError as error:
            existing = await self.get(kind, resource["metadata"]["name"]) if error.reason == "AlreadyExists" else None
            if existing is None:
                raise
            return existing

    async def patch(self, kind: Kind, name: str, changes: Object, part: str = "") -> Object:
        return await self._call("PATCH", kind, name, part, body=changes, sends=api.MERGE_PATCH)

    async def replace(self, kind: Kind, name: str, version: int, values: Object, part: str = "") -> Object:
        """Replace whole fields, given by their JSON pointers, unless the object has changed since `version`."""
        values = values | {"/metadata/resourceVersion": str(version)}
        steps = [{"op": "add", "path": pointer, "value": value} for pointer, value in values.items()]
        return await self._call("PATCH", kind, name, part, body=steps, sends="application/json-patch+json")

    async def delete(self, kind: Kind, name: str, uid: str, version: int | None = None) -> None:
        """Delete this very object, if it is still there. With `version`, raise a conflict if it has changed."""
        preconditions = {"uid": uid} | ({"resourceVersion": str(version)} if version else {})
        try:
            await self._send("DELETE", kind, name, body={"preconditions": preconditions})
        except ApiError as error:
            if error.code != 404 and (error.code != 409 or version):
                raise

    async def pod_log(self, name: str, container: str) -> bytes:
        """What the node still has of it: nothing, if it cannot say."""
        with contextlib.suppress(ApiError):
            return await self._send("GET", "pods", name, "log", accept="*/*", container=container, tailLines=5000)
        return b""
