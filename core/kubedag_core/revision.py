"""A revision: the immutable copy of a DAG's graph and code that its runs are pinned to."""

import binascii
import zlib

import msgspec

from . import limits, names
from .dag import DagSpec
from .model import Invalid, Object

_KEY = "spec.json.gz"


def pack(data: bytes) -> str:
    """Bytes as a ConfigMap's binaryData value, which `base64 -d | gunzip` reads."""
    return binascii.b2a_base64(zlib.compress(data, wbits=31), newline=False).decode()


def unpack(text: str, limit: int = limits.MANIFEST_BYTES) -> bytes:
    return zlib.decompressobj(wbits=31).decompress(binascii.a2b_base64(text), limit)


def with_files(spec: DagSpec, config_maps: dict[str, Object | None]) -> DagSpec:
    """The spec with the content of its `filesFrom` copied in. Inline files win."""
    files: dict[str, str] = {}
    for name, found in config_maps.items():
        if found is None:
            raise Invalid(f"spec.filesFrom: the ConfigMap {name!r} does not exist")
        files |= found.get("data") or {}
    return msgspec.structs.replace(spec, files=files | spec.files, files_from=[])


def revision_record(dag: str, dag_uid: str, spec: DagSpec) -> Object:
    content = msgspec.json.encode(msgspec.structs.replace(spec, suspend=None), order="deterministic")
    packed = pack(content)
    if (size := len(packed) * 3 // 4) > limits.REVISION_BYTES:
        raise Invalid(
            f"the spec and its files take {size} bytes compressed, over the limit of {limits.REVISION_BYTES}; "
            "move code into the image"
        )
    labels = {names.DAG_LABEL: names.label(dag), names.ROLE_LABEL: "revision"}
    labels |= {names.BUNDLE_LABEL: spec.source.bundle[:20]} if spec.source else {}
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": names.revision(dag, dag_uid, content.decode()), "labels": labels},
        "immutable": True,
        "binaryData": {_KEY: packed},
    }


def read_revision(record: Object) -> DagSpec:
    return msgspec.json.decode(unpack(record["binaryData"][_KEY]), type=DagSpec)
