"""What a folder's pod tells the controller.

The pod's record is the ConfigMap of its own name. The controller puts the folder's spec there, and the pod a short
report. The compiled content is gzipped JSON, split over the ConfigMaps `RECORD.0`, `RECORD.1` and so on.
"""

import zlib
from typing import Annotated, Literal, TypeVar

import msgspec

from . import limits, names
from .folder import FileError
from .model import Invalid, Model, Object
from .revision import pack, unpack

SPEC_KEY = "assignment"  # which the admission policy keeps a pod from changing
REPORT_KEY = "report"
PART_KEY = "part"

GIT_CONTAINER = "git"
SOURCE_PATH = "/kubedag/source"  # the volume, or what the git container checks out
SECRET_PATH = "/kubedag/secret"  # in the git container alone

_PART_LENGTH = 1200 * limits.KIB  # of base64
_MOST_PARTS = 40
_CONTENT_BYTES = 2 * limits.MANIFEST_BYTES
M = TypeVar("M", bound=Model)


class Problem(Model, kw_only=True):
    """Why the folder as a whole gave nothing."""

    reason: Literal["SourceFailed", "CompileFailed"]
    message: str


class Report(Model, kw_only=True):
    problem: Problem | None = None
    commit: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{40,64}$")] | None = None
    digest: str = ""  # of the content
    parts: Annotated[int, msgspec.Meta(ge=0, le=_MOST_PARTS)] = 0


class CompiledDag(Model, kw_only=True):
    file: str
    code: str  # a digest of those files of the bundle that it can reach
    spec: Object


class Content(Model, kw_only=True):
    dags: list[CompiledDag] = []
    bundle: Annotated[bytes, msgspec.Meta(max_length=limits.BUNDLE_BYTES)] = b""
    errors: list[FileError] = []
    notes: list[str] = []
    files: list[str] = []  # every Python file that is there, with DAGs or without
    broken_words: list[str] = []  # the words of the files with errors, which show that a DAG has moved into one


def split_content(content: Content) -> tuple[Report, list[str]]:
    data = msgspec.json.encode(content)
    text = pack(data)
    parts = [text[start : start + _PART_LENGTH] for start in range(0, len(text), _PART_LENGTH)]
    if len(data) > _CONTENT_BYTES or len(parts) > _MOST_PARTS:
        raise Invalid(f"its DAGs and code take {len(data) // limits.MIB} MiB, which is too much; split the folder")
    return Report(digest=names.digest(text, length=32), parts=len(parts)), parts


def join_content(report: Report, parts: list[str]) -> Content | None:
    """None if these are not the report's parts: the pod writes the parts of its next report first."""
    text = "".join(parts)
    if names.digest(text, length=32) != report.digest:
        return None
    try:
        return _decode(unpack(text, _CONTENT_BYTES), Content)
    except zlib.error as error:
        raise Invalid(f"its pod's report cannot be read: {error}") from None


def read_report(record: Object) -> Report | None:
    text = record.get("data", {}).get(REPORT_KEY)
    return _decode(text, Report) if text else None


def _decode(data: str | bytes, kind: type[M]) -> M:
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Invalid(f"its pod's report cannot be read: {error}") from None
