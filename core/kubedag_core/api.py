"""The vocabulary of the Kubernetes API, shared by the clients in the runner, the CLI and the controller."""

from collections.abc import Mapping
from typing import Literal

import msgspec

from . import names
from .model import Object

Kind = Literal[
    "configmaps",
    "secrets",
    "pods",
    "events",
    "persistentvolumeclaims",
    "leases",
    "dags",
    "dagruns",
    "dagfolders",
    "assetevents",
]
Labels = Mapping[str, str | None]  # None selects what lacks the label
ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"
MERGE_PATCH = "application/merge-patch+json"
METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
PAGE_SIZE = 250
# In a patch's metadata. The API server stops tracking who wrote which field, so writes cost it less.
UNTRACKED: Object = {"managedFields": [{}]}

_OURS = f"/apis/{names.API_VERSION}"
_GROUPS = {"leases": "/apis/coordination.k8s.io/v1"} | dict.fromkeys(
    ("dags", "dagruns", "dagfolders", "assetevents"), _OURS
)


class ApiError(Exception):
    """The API server refused a request. Code 0 means that it gave no answer."""

    def __init__(self, code: int, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.code, self.reason = code, reason

    @classmethod
    def from_reply(cls, code: int, body: bytes) -> "ApiError":
        try:
            status = msgspec.json.decode(body, type=Object)
        except msgspec.DecodeError:
            status = {"message": body[:300].decode(errors="replace").strip()}
        return cls(code, status.get("message") or f"HTTP {code}", status.get("reason", ""))

    @property
    def passing(self) -> bool:
        return self.code in (0, 408, 429) or self.code >= 500


def path(kind: Kind, namespace: str, name: str = "", part: str = "", **query: object) -> str:
    from urllib.parse import quote, urlencode

    steps = [_GROUPS.get(kind, "/api/v1"), "namespaces", quote(namespace, safe=""), kind, quote(name, safe=""), part]
    options = urlencode({key: value for key, value in query.items() if value})
    return "/".join(filter(None, steps)) + (f"?{options}" if options else "")


def selector(labels: Labels) -> str:
    return ",".join(f"!{key}" if value is None else f"{key}={value}" for key, value in labels.items())


def list_query(labels: Labels, *, cached: bool) -> Object:
    """A `cached` list may be a moment old, and comes whole. For any other, an older cluster reads all of the kind."""
    return {"labelSelector": selector(labels)} | ({"resourceVersion": "0"} if cached else {"limit": PAGE_SIZE})


def owner(kind: str, metadata: Object) -> list[Object]:
    """The ownerReferences that have an object removed with its owner."""
    version = "v1" if kind == "ConfigMap" else names.API_VERSION
    return [{"apiVersion": version, "kind": kind, "name": metadata["name"], "uid": metadata["uid"]}]


def guard(resource: Object) -> Object:
    """The part of a patch that makes it fail if the object has changed since it was read."""
    return {"metadata": {"resourceVersion": resource["metadata"]["resourceVersion"]}}
