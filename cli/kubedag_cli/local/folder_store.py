"""A folder in place of a namespace."""

import fcntl
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from kubedag_core.api import ApiError, Kind
from kubedag_core.model import Object


def merge_patch(base: Any, changes: Any) -> Any:
    if not isinstance(changes, dict):
        return changes
    base = base if isinstance(base, dict) else {}
    merged = base | {key: merge_patch(base.get(key), value) for key, value in changes.items()}
    return {key: value for key, value in merged.items() if changes.get(key, True) is not None}


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, kind: Kind, name: str) -> Object | None:
        try:
            return msgspec.json.decode((self._folder / kind / name).read_bytes(), type=Object)
        except FileNotFoundError:
            return None

    def list(self, kind: Kind, labels: dict[str, str]) -> Iterator[Object]:
        for file in sorted((self._folder / kind).glob("*")):
            resource = msgspec.json.decode(file.read_bytes(), type=Object)
            if labels.items() <= resource["metadata"].get("labels", {}).items():
                yield resource

    def create(self, kind: Kind, resource: Object) -> Object:
        given = {"uid": str(uuid.uuid4()), "namespace": "local"}
        return self._write(kind, resource["metadata"]["name"], merge_patch({"metadata": given}, resource), new=True)

    def patch(self, kind: Kind, name: str, changes: Object) -> Object:
        return self._write(kind, name, changes, new=False)

    def _write(self, kind: Kind, name: str, changes: Object, *, new: bool) -> Object:
        with open(self._folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            current = self.get(kind, name)
            if new != (current is None):
                raise ApiError(409, f"{name} exists", "AlreadyExists") if new else ApiError(404, f"no {name}")
            version = current["metadata"]["resourceVersion"] if current else "0"
            if current and changes.get("metadata", {}).get("resourceVersion", version) != version:
                raise ApiError(409, f"{name} has changed", "Conflict")
            resource: Object = merge_patch(current, changes)
            resource["metadata"]["resourceVersion"] = str(int(version) + 1)
            (self._folder / kind).mkdir(exist_ok=True)
            (self._folder / "next").write_bytes(msgspec.json.encode(resource))
            os.replace(self._folder / "next", self._folder / kind / name)
            return resource
