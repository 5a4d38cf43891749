"""Puts a DAG's code on disk."""

import binascii
from pathlib import Path

from kubedag_core import names
from kubedag_core.dag import DagSpec
from kubedag_core.model import Invalid, Object

from .store import Store


def needed(store: Store, name: str, what: str) -> Object:
    found = store.get("configmaps", name)
    if found is None:
        raise Invalid(f"the ConfigMap {name}, which holds {what}, does not exist")
    return found


def lay_out_code(store: Store, spec: DagSpec, home: Path) -> None:
    if source := spec.source:
        from kubedag.bundle import unpack

        parts = [needed(store, names.bundle_part(source.bundle, n), "the DAG's code") for n in range(source.parts)]
        data = b"".join(binascii.a2b_base64(part["binaryData"][names.BUNDLE_KEY]) for part in parts)
        unpack(data, source.bundle, home)
    for name, text in spec.files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, encoding="utf-8")
        (home / name).chmod(0o755)
