"""The ConfigMaps that hold a code bundle."""

import binascii
import hashlib

from . import limits, names
from .model import Object


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def bundle_records(data: bytes) -> list[Object]:
    digest, size = digest_of(data), limits.BUNDLE_PART_BYTES
    return [
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {
                "name": names.bundle_part(digest, number),
                "labels": {names.ROLE_LABEL: "bundle", names.BUNDLE_LABEL: digest[:20]},
            },
            "immutable": True,
            "binaryData": {names.BUNDLE_KEY: binascii.b2a_base64(data[start : start + size], newline=False).decode()},
        }
        for number, start in enumerate(range(0, len(data), size))
    ]
