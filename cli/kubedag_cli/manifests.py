"""Reads YAML and JSON manifests as kubectl does."""

import re
from pathlib import Path
from typing import Any

import yaml

from kubedag_core import limits, names
from kubedag_core.model import Invalid, Object, suggest
from kubedag_core.shapes import check_nesting, convert

SUFFIXES = (".yaml", ".yml", ".json")
_KINDS = ("DAG", "DAGRun", "DAGFolder", "AssetEvent")
_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.CSafeLoader):
    """Dates and times of day stay text, and a key given twice is an error."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != f"{_TAG}merge":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"the key {key.value!r} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        mapping = super().construct_mapping(node, deep)
        return {str(key).lower() if isinstance(key, bool) else str(key): value for key, value in mapping.items()}

    def text(self, node: yaml.ScalarNode) -> Any:
        return node.value

    def number(self, node: yaml.ScalarNode) -> Any:
        if ":" in node.value:
            return node.value
        return self.construct_yaml_int(node) if node.tag == f"{_TAG}int" else self.construct_yaml_float(node)


for _name in ("timestamp", "value"):
    _Loader.add_constructor(_TAG + _name, _Loader.text)
for _name in ("int", "float"):
    _Loader.add_constructor(_TAG + _name, _Loader.number)


def parse_yaml(content: bytes) -> list[Any]:
    if len(content) > limits.MANIFEST_BYTES:
        raise Invalid(f"larger than the limit of {limits.MANIFEST_BYTES // limits.MIB} MiB")
    try:
        depth = 0
        for event in yaml.parse(content, _Loader):  # the loader recurses in C, so look before it does
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.NESTING:
                raise Invalid(f"nested deeper than the limit of {limits.NESTING} levels")
        documents = [each for each in yaml.load_all(content, _Loader) if each is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        text = b"".join(content.splitlines()[line : line + 1])
        hint = "; indent with spaces, not tabs" if b"\t" in text else ""
        hint = hint or ("; the file has no-break spaces" if "\u00a0".encode() in content else "")
        hint = hint or ("; quote a value that starts with *, @ or {{" if re.search(rb"[:-] +([*@]|{{)", text) else "")
        raise Invalid(f"line {line + 1}: {error.problem}{hint}") from None
    except yaml.reader.ReaderError as error:
        raise Invalid(f"byte {error.position}: {error.reason}; save the file as UTF-8") from None
    except ValueError as error:  # such as a number with no digits
        raise Invalid(str(error)) from None
    check_nesting(documents, "the file")
    return documents


def read_manifests(path: Path) -> list[Object]:
    """Every resource in a file, with Lists unpacked."""
    resources: list[Object] = []
    for document in parse_yaml(path.read_bytes()):
        is_list = isinstance(document, dict) and document.get("kind") == "List"
        resources += convert(document.get("items") or [], list[Any], "items") if is_list else [document]
    for resource in resources:
        _check_envelope(resource)
    return resources


def _check_envelope(resource: Any) -> None:
    if not isinstance(resource, dict) or not resource.get("kind") or not resource.get("apiVersion"):
        raise Invalid("not a Kubernetes manifest: each document needs apiVersion and kind")
    kind, version = str(resource["kind"]), str(resource["apiVersion"])
    if kind == "ConfigMap":
        _check_name(kind, resource.get("metadata"))
        convert(resource.get("data") or {}, dict[str, str], "a ConfigMap's data")
    if not version.startswith(names.GROUP) and kind not in _KINDS:
        return
    if kind not in _KINDS:
        raise Invalid(f"unknown kind {kind!r}{suggest(kind, _KINDS)}")
    if version != names.API_VERSION:
        raise Invalid(f"a {kind} needs apiVersion {names.API_VERSION}, not {version}")
    for field in resource:
        if field not in (known := ("apiVersion", "kind", "metadata", "spec", "status")):
            raise Invalid(f'unknown field "{field}"{suggest(field, known) or "; should it be indented under spec?"}')
    _check_name(kind, resource.get("metadata"))


def _check_name(kind: str, metadata: Any) -> None:
    match metadata:
        case {"name": str(name)}:
            pass
        case {"generateName": str(prefix)} if kind not in ("DAG", "ConfigMap"):
            name = f"{prefix}x"
        case _:
            raise Invalid(f"a {kind} needs metadata.name, as text")
    if not re.fullmatch(r"[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?", name):
        hint = "; an Airflow id goes in spec.dagId" if kind == "DAG" else ""
        raise Invalid(f"metadata.name: {name!r} may hold only lower-case letters, digits, dashes and dots{hint}")
