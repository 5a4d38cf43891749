"""The Kubernetes API from inside a task pod. The standard library's client starts far faster than the official one."""

import _thread
import http.client
import os
import ssl
import time
from collections.abc import Iterator

import msgspec

from kubedag_core import api
from kubedag_core.api import ApiError
from kubedag_core.model import Object

from .store import ApiStore

_TIMEOUT = 30
_PATIENCE = 3600  # a task that ends while the API is down still has a result to deliver
REFUSAL_PATIENCE = 10  # an API server that has just started refuses everyone until it has read the roles


def _account(name: str) -> str:
    with open(f"{api.ACCOUNT_FOLDER}/{name}") as file:
        return file.read().strip()


class PodStore(ApiStore):
    def __init__(self) -> None:
        self.namespace = _account("namespace")
        self._address = os.environ["KUBERNETES_SERVICE_HOST"], int(os.environ["KUBERNETES_SERVICE_PORT"])
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._tls.load_verify_locations(f"{api.ACCOUNT_FOLDER}/ca.crt")
        self._tls.set_ecdh_curve("prime256v1")  # every API server has it, and it is the cheapest for some
        self._reset()
        os.register_at_fork(after_in_child=self._reset)  # two processes cannot share a TLS session

    def _reset(self) -> None:
        self._lock = _thread.allocate_lock()
        self._connection = self._connect()

    def _connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(*self._address, context=self._tls, timeout=_TIMEOUT)

    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {_account('token')}", "User-Agent": "kubedag-runner"}  # the token rotates

    def send(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        began, refused, pause = time.monotonic(), None, 0.0
        while True:
            try:
                return self._send_once(method, path, body, headers)
            except ApiError as error:
                now = time.monotonic()
                if error.code in (401, 403) and now - (refused := refused or now) < REFUSAL_PATIENCE:
                    pause = max(pause, 0.5)
                elif not error.passing or now - began > _PATIENCE:
                    raise
            time.sleep(pause)  # none at first: the server may simply have closed an idle connection
            pause = min(pause * 2 + 0.1, 3)

    def _send_once(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        with self._lock:
            try:
                self._connection.request(method, path, body, headers | self._headers())
                reply = self._connection.getresponse()
                content = reply.read()
            except BaseException as error:  # a task's timeout may also land here, in mid-request
                self._connection.close()
                if isinstance(error, OSError | http.client.HTTPException):
                    raise ApiError(0, f"the Kubernetes API did not answer: {error}") from None
                raise
        if reply.status >= 300:
            raise ApiError.from_reply(reply.status, content)
        return content

    def versions(self, record: Object) -> Iterator[Object]:
        """A ConfigMap as it is and as it changes, until it is deleted."""
        current: Object | None = record
        while current:
            yield current
            metadata = current["metadata"]
            query: Object = {"fieldSelector": f"metadata.name={metadata['name']}", "timeoutSeconds": _TIMEOUT - 10}
            path = api.path("configmaps", self.namespace, watch=1, resourceVersion=metadata["resourceVersion"], **query)
            connection = self._connect()
            try:
                connection.request("GET", path, headers=self._headers())
                for line in connection.getresponse():
                    event = msgspec.json.decode(line)
                    if event.get("type") != "MODIFIED":
                        break
                    yield event["object"]
            except (OSError, http.client.HTTPException, msgspec.DecodeError):
                pass  # the read below covers whatever the watch missed
            finally:
                connection.close()
            time.sleep(0.2)
            current = self.get("configmaps", metadata["name"])
