"""The controller's picture of a DAGFolder, and of the content that its pod reported."""

import asyncio
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import msgspec

from kubedag_core import names
from kubedag_core.bundle_records import bundle_records, digest_of
from kubedag_core.dag import DagSpec
from kubedag_core.folder import FileError, FolderSpec, FolderStatus, parse_folder
from kubedag_core.folder_report import CompiledDag, Content
from kubedag_core.model import Invalid, Object
from kubedag_core.validation import parse_dag

from .known import Resource


class Wanted(NamedTuple):
    """A DAG as a file gives it."""

    file: str
    fields: Object  # the spec to write
    spec: DagSpec  # the same, as the controller will read it back
    code: str

    def notes(self, bundle: str | None) -> dict[str, str]:
        """The annotations of this DAG when it runs from that bundle."""
        return {names.FILE_NOTE: self.file, names.CODE_NOTE: names.digest(self.code, bundle, length=20)}


@dataclass
class Checked:
    """A report's content. The files being imported could have written any of it, so names and digests are our own."""

    digest: str
    content: Content
    bundle: list[Object]
    dags: dict[str, Wanted] = field(default_factory=dict)  # by name
    errors: list[FileError] = field(default_factory=list)
    written: dict[str, tuple[str, int]] = field(default_factory=dict)  # name to the uid and generation that we left
    refused: dict[str, tuple[str, datetime]] = field(default_factory=dict)  # name to why, and when to try again


class Folder(Resource):
    def __init__(self, resource: Object) -> None:
        super().__init__(resource)
        self.label = names.label(self.name)
        self.pod_name: str | None = None  # of the only pod that it is known to have; empty for none
        self.checked: Checked | None = None
        self.garbled_since: datetime | None = None  # the parts have not matched the report since then

    def update(self, resource: Object) -> None:
        super().update(resource)
        self.status = msgspec.convert(resource.get("status") or {}, FolderStatus)

    def read_spec(self, resource: Object) -> None:
        self.spec: FolderSpec | None = None
        self.spec = parse_folder(resource)


async def check_content(digest: str, content: Content) -> Checked:
    checked = Checked(digest, content, bundle_records(content.bundle), errors=list(content.errors))
    source = {"bundle": digest_of(content.bundle), "parts": len(checked.bundle)}
    for each in content.dags:
        try:
            name, fields, spec = _checked_dag(each, source)
            if name in checked.dags:
                raise Invalid(f"{checked.dags[name].file} has a DAG with the id {spec.dag_id!r} already")
            checked.dags[name] = Wanted(each.file, fields, spec, each.code)
        except Exception as error:  # whatever a spec does to our parser, it stops with that one DAG
            message = str(error) if isinstance(error, Invalid) else f"the spec cannot be read: {error!r}"
            checked.errors.append(FileError(file=each.file, message=message))
        await asyncio.sleep(0)  # a large folder must not hold up the runs
    content.bundle = b""
    return checked


def _checked_dag(dag: CompiledDag, source: Object) -> tuple[str, Object, DagSpec]:
    fields = {key: value for key, value in dag.spec.items() if key != "suspend"}
    fields["source"] = {"file": fields["source"]["file"], **source}
    name = names.resource(fields["dagId"])
    return name, fields, parse_dag({"metadata": {"name": name}, "spec": fields})
