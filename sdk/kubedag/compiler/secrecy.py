"""Keeps the values of Variables and connections that a file reads while it is imported out of its manifests."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from kubedag_core import names
from kubedag_core.dag import DagSpec
from kubedag_core.model import Invalid, Object

from .. import scope
from ..dags import DAG
from ..services import Settings

_SHORTEST = 3
_MASK = "***"
# The controller only shows these, or only asks whether they are set. Task pods get the real ones from the file.
_SHOWN = ("description", "doc", "tags", "params", "labels", "email")


class Reader:
    """The settings as one file sees them. It remembers what the file read, and stores nothing."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stored: dict[str, str | None] = {}
        self._written: dict[str, str | None] = {}
        self.values: dict[str, bool] = {}  # each value that was read, and whether it is a secret

    def forget(self) -> None:
        self.values, self._written = {}, {}

    def disregard(self, sources: list[str]) -> None:
        """A value that the code spells out may be in a manifest by chance, as a password `postgres` is in an id."""
        self.values = {value: secret for value, secret in self.values.items() if not any(value in s for s in sources)}

    def variable(self, key: str) -> str | None:
        if key not in self._stored:
            self._stored[key] = self._settings.variable(key)
        return self._written.get(key, self._stored[key])

    def set_variable(self, key: str, value: str | None) -> None:
        scope.note("sets a Variable when it is imported; that takes effect each time one of its tasks starts")
        self._written[key] = value

    def connection(self, conn_id: str) -> str | None:
        return self._settings.connection(conn_id)

    def hide(self, value: str, *, in_log: bool) -> None:
        if len(value) >= _SHORTEST:
            self.values[value] = in_log or self.values.get(value, False)

    def key_of(self, value: object) -> str | None:
        """The Variable with just this value, if its name can be a Secret's key as it is."""
        keys = (key for key, stored in self._stored.items() if stored == value and value in self.values)
        return next((key for key in keys if re.fullmatch(r"[-\w]+", key, re.ASCII)), None)

    def found_in(self, data: Any) -> list[str]:
        return [value for value in self.values if any(value in text for text in _texts(data))]

    def conceal(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: self.conceal(each) for key, each in data.items()}
        if isinstance(data, list):
            return [self.conceal(each) for each in data]
        for value in sorted(self.found_in(data), key=len, reverse=True):
            data = str(data).replace(value, _MASK)
        return data


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _texts(each)
    elif not isinstance(data, bool | None):
        yield str(data)


def keep_out(spec: DagSpec, dag: DAG, reader: Reader, notes: list[str]) -> DagSpec:
    """The spec without the values that were read. Those that shape the graph or the schedule have to stay."""
    if not reader.values:
        return spec
    fields = spec.to_dict()
    for task in fields["tasks"]:
        for order in ("wait", "trigger"):
            if reader.found_in(task.get(order)):
                del task[order]
                task["object"] = dag.get_task(task["id"]).task_type  # a pod works the order out instead
        _refer_to_secret(task.get("podTemplate", {}), reader)
    staying = set()
    for part in (fields, *fields["tasks"]):
        part.update({name: reader.conceal(part[name]) for name in _SHOWN if name in part})
        for name in part.keys() - {*_SHOWN, "tasks", "source", "object", "dependsOn", "callbacks"}:
            if found := reader.found_in(part[name]):
                if any(reader.values[value] for value in found):
                    raise Invalid(f"a secret would be written to the manifest's {name}; read it inside a task instead")
                staying.add("task ids" if name == "id" else name)
    if staying:
        notes.append(f"a Variable shapes its {', '.join(sorted(staying))}; deploy again when the Variable changes")
    return msgspec.convert(fields, DagSpec)


def _refer_to_secret(pod: Object, reader: Reader) -> None:
    for container in pod.get("spec", {}).get("containers", ()):
        for entry in container.get("env", ()):
            if key := reader.key_of(entry.get("value")):
                del entry["value"]
                entry["valueFrom"] = {"secretKeyRef": {"name": names.VARIABLES_SECRET, "key": key}}
