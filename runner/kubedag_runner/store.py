"""Where records live: the Kubernetes API, or a folder that stands for it in a local run."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Protocol

import msgspec

from kubedag_core import api
from kubedag_core.api import ApiError, Kind
from kubedag_core.model import Object


class Store(Protocol):
    def get(self, kind: Kind, name: str) -> Object | None: ...

    def list(self, kind: Kind, labels: dict[str, str]) -> Iterator[Object]: ...

    def create(self, kind: Kind, resource: Object) -> Object: ...

    def patch(self, kind: Kind, name: str, changes: Object) -> Object:
        """Apply a JSON merge patch."""


class ApiStore(ABC):
    """One namespace of a cluster, over whatever transport a subclass brings."""

    namespace: str

    @abstractmethod
    def send(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        """The body of a successful reply. Raises ApiError otherwise."""

    def call(self, method: str, path: str, body: object = None, *, kind: str = "", accept: str = "") -> Object:
        headers = {"Content-Type": kind or "application/json", "Accept": accept or "application/json"}
        reply = self.send(method, path, None if body is None else msgspec.json.encode(body), headers)
        return msgspec.json.decode(reply, type=Object)

    def get(self, kind: Kind, name: str) -> Object | None:
        try:
            return self.call("GET", api.path(kind, self.namespace, name))
        except ApiError as error:
            if error.code != 404 or not error.reason:  # with no reason, it is the kind that is unknown
                raise
            return None

    def list(self, kind: Kind, labels: dict[str, str], *, accept: str = "", cached: bool = False) -> Iterator[Object]:
        query = api.list_query(labels, cached=cached)
        while True:
            page = self.call("GET", api.path(kind, self.namespace, **query), accept=accept)
            yield from page["items"] or ()
            query["continue"] = page["metadata"].get("continue")
            if not query["continue"]:
                return

    def create(self, kind: Kind, resource: Object) -> Object:
        return self.call("POST", api.path(kind, self.namespace), resource)

    def patch(self, kind: Kind, name: str, changes: Object) -> Object:
        return self.call("PATCH", api.path(kind, self.namespace, name), changes, kind=api.MERGE_PATCH)
