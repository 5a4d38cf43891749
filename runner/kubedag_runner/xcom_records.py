"""How an attempt's XComs lie in ConfigMaps.

A small one is the key `xcom.KEY` of the attempt's record, as JSON. The rest are one gzipped JSON object, split over
the ConfigMaps `RECORD.0`, `RECORD.1` and so on, or kept in the object store.
"""

import binascii
import re
import zlib
from collections.abc import Mapping

import msgspec

from kubedag_core import api, limits, names
from kubedag_core.api import ApiError
from kubedag_core.attempt import XCOM_PREFIX
from kubedag_core.model import Invalid, Object

from . import object_store
from .store import Store

_INLINE_BYTES = 256 * limits.KIB
_PART_BYTES = 900 * limits.KIB
_PARTS = "xcom-parts"
_URL = "xcom-url"


def check_size(size: int) -> None:
    if object_store.configured() and size > limits.STORED_XCOM_BYTES:
        raise Invalid(
            f"this task's XComs take {size:,} bytes, over the limit of {limits.STORED_XCOM_BYTES:,}; "
            "write the data to a file or a table and return where it is"
        )
    if not object_store.configured() and size > limits.XCOM_BYTES:
        raise Invalid(
            f"this task's XComs take {size:,} bytes, over the limit of {limits.XCOM_BYTES:,}; write the data to the "
            "workspace and return its path, or set the chart's objectStore.url"
        )


def write_xcoms(store: Store, record: Object, values: Mapping[str, str]) -> dict[str, str]:
    """Store what does not fit in the record, and return the keys to add to it."""
    data: dict[str, str] = {}
    rest: dict[str, str] = {}
    room = _INLINE_BYTES
    for key, text in sorted(values.items(), key=lambda item: len(item[1])):
        room -= len(key) + len(text.encode())
        if room >= 0 and re.fullmatch(r"[-.\w]{1,240}", key, re.ASCII):
            data[XCOM_PREFIX + key] = text
        else:
            rest[key] = text
    if not rest:
        return data
    metadata = record["metadata"]
    blob = zlib.compress(msgspec.json.encode(rest), level=3, wbits=31)
    if object_store.configured() and len(blob) > _PART_BYTES:
        return data | {_URL: object_store.put(f"{metadata['namespace']}/{metadata['name']}/xcom.json.gz", blob)}
    starts = range(0, len(blob), _PART_BYTES)
    for number, start in enumerate(starts):
        part = {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {
                "name": names.xcom_part(metadata["name"], number),
                "labels": {names.RUN_LABEL: metadata["labels"][names.RUN_LABEL], names.ROLE_LABEL: "xcom"},
                "ownerReferences": api.owner("ConfigMap", metadata),
            },
            "binaryData": {"part": binascii.b2a_base64(blob[start : start + _PART_BYTES], newline=False).decode()},
        }
        try:
            store.create("configmaps", part)
        except ApiError as error:
            if error.reason != "AlreadyExists":  # which means that only the reply to an earlier request was lost
                raise
    return data | {_PARTS: str(len(starts))}


def read_xcoms(store: Store, record: Object, *, remote: bool = True) -> dict[str, str]:
    """Key to JSON text. Without `remote`, what lies in the object store is only named."""
    data, name = record["data"], record["metadata"]["name"]
    values = {key.removeprefix(XCOM_PREFIX): text for key, text in data.items() if key.startswith(XCOM_PREFIX)}
    if _URL in data and not remote:
        return values | {"(in the object store)": msgspec.json.encode(data[_URL]).decode()}
    blob = object_store.get(data[_URL]) if _URL in data else b""
    for number in range(int(data.get(_PARTS, 0))):
        part = store.get("configmaps", names.xcom_part(name, number))
        if part is None:
            raise Invalid(f"the ConfigMap {names.xcom_part(name, number)}, which held part of an XCom, is gone")
        blob += binascii.a2b_base64(part["binaryData"]["part"])
    if blob:
        content = zlib.decompressobj(wbits=31).decompress(blob, 2 * limits.STORED_XCOM_BYTES)
        values |= msgspec.json.decode(content, type=dict[str, str])
    return values
