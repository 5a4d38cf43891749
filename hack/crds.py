"""Writes the CRDs, from core's types, to crds/ and into the chart. With --check, fails if they have drifted."""

import ast
import functools
import inspect
import itertools
import sys
from pathlib import Path
from typing import Any

import msgspec.inspect as types
import yaml

from kubedag_core import names
from kubedag_core.dag import DagSpec, DagStatus
from kubedag_core.folder import FolderSpec, FolderStatus
from kubedag_core.model import Object
from kubedag_core.run import AssetEventStatus, AssetUpdate, RunSpec, RunStatus
from kubedag_core.task import Bash, TaskSpec
from kubedag_core.validation import ACTIONS

ROOT = Path(__file__).parents[1]
FREE = {"x-kubernetes-preserve-unknown-fields": True}


def _rule(rule: str, message: str) -> Object:
    return {"rule": rule, "message": message}


def _fixed(field: str) -> Object:
    same = f"has(self.{field}) == has(oldSelf.{field}) && (!has(self.{field}) || self.{field} == oldSelf.{field})"
    return _rule(same, f"{field} cannot be changed; make a new run")


# What the API server can check. The controller reports the rest in the Ready condition.
RULES: dict[type, list[Object]] = {
    TaskSpec: [_rule(" + ".join(f"(has(self.{each}) ? 1 : 0)" for each in ACTIONS) + " <= 1", "a task does one thing")],
    Bash: [_rule("has(self.command) != has(self.script)", "give either command or script")],
    FolderSpec: [_rule("!(has(self.git) && has(self.volume))", "give git or volume, not both")],
    RunSpec: [
        *map(_fixed, ("dag", "logicalDate", "runId")),
        _rule(
            "!has(oldSelf.actions) || (has(self.actions) && size(self.actions) >= size(oldSelf.actions))",
            "actions can only be added to",
        ),
    ],
}


@functools.cache
def _docstrings(cls: type) -> dict[str, str]:
    found = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("kubedag_core"):
            body = ast.parse(inspect.getsource(base)).body[0].body  # type: ignore[attr-defined]
            for field, text in itertools.pairwise(body):
                if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr):
                    found[ast.unparse(field.target)] = ast.literal_eval(text.value)
    return found


def _given(**values: Any) -> Object:
    return {key: value for key, value in values.items() if value is not None and value != []}


def _struct(kind: types.StructType) -> Object:
    properties = {
        field.encode_name: schema(field.type) | _given(description=_docstrings(kind.cls).get(field.name))
        for field in kind.fields
    }
    required = [field.encode_name for field in kind.fields if field.required]
    rules = _given(**{"x-kubernetes-validations": RULES.get(kind.cls)})
    return _given(type="object", description=kind.cls.__doc__, required=required, properties=properties) | rules


def schema(kind: types.Type) -> Object:
    match kind:
        case types.StructType():
            return _struct(kind)
        case types.UnionType():
            choices = [each for each in kind.types if not isinstance(each, types.NoneType)]
            if {type(each) for each in choices} == {types.IntType, types.StrType}:
                return {"x-kubernetes-int-or-string": True}
            return dict(FREE) if choices[1:] else schema(choices[0])
        case types.ListType():
            return _given(type="array", maxItems=kind.max_length, items=schema(kind.item_type))
        case types.DictType():
            values = schema(kind.value_type)
            # Atomic, so that the API server does not list every key again under managedFields.
            shape = FREE if values == FREE else {"additionalProperties": values}
            return {"type": "object", "x-kubernetes-map-type": "atomic", **shape}
        case types.LiteralType():
            return {"type": "integer" if isinstance(kind.values[0], int) else "string", "enum": list(kind.values)}
        case types.StrType():
            return _given(type="string", minLength=kind.min_length, maxLength=kind.max_length, pattern=kind.pattern)
        case types.IntType() | types.FloatType():
            number = "integer" if isinstance(kind, types.IntType) else "number"
            return _given(type=number, minimum=kind.ge, maximum=kind.le)
        case types.BoolType():
            return {"type": "boolean"}
        case types.DateTimeType():
            return {"type": "string", "format": "date-time"}
        case types.AnyType():
            return dict(FREE)
    raise TypeError(f"no schema for {kind}")


def _column(name: str, path: str, kind: str = "string", *, wide: bool = False) -> Object:
    return _given(name=name, type=kind, jsonPath=path, priority=1 if wide else None)


def _ready(field: str) -> str:
    return f'.status.conditions[?(@.type=="Ready")].{field}'


AGE = _column("Age", ".metadata.creationTimestamp", "date")
RESOURCES: dict[str, tuple[type, type, list[Object]]] = {
    "DAG": (
        DagSpec,
        DagStatus,
        [
            _column("Schedule", ".spec.schedule"),
            _column("Ready", _ready("status")),
            _column("Next run", ".status.nextRun"),
            _column("Active", ".status.activeRuns", "integer"),
            _column("Last result", ".status.lastState"),
            _column("Last ended", ".status.lastEnded", "date"),
            AGE,
            _column("Message", _ready("message")),
            _column("Id", ".spec.dagId", wide=True),
            _column("Tasks", ".status.taskCount", "integer", wide=True),
        ],
    ),
    "DAGRun": (
        RunSpec,
        RunStatus,
        [
            _column("DAG", ".spec.dag"),
            _column("State", ".status.state"),
            _column("Progress", ".status.progress"),
            _column("Logical date", ".status.logicalDate"),
            _column("Duration", ".status.duration"),
            AGE,
            _column("Message", ".status.message"),
            _column("Run id", ".status.runId", wide=True),
        ],
    ),
    "DAGFolder": (
        FolderSpec,
        FolderStatus,
        [
            _column("Ready", _ready("status")),
            _column("Reason", _ready("reason")),
            _column("DAGs", ".status.dagCount", "integer"),
            _column("Errors", ".status.errorCount", "integer"),
            AGE,
            _column("Message", _ready("message")),
            _column("Ref", ".spec.git.ref", wide=True),
            _column("Commit", ".status.commit", wide=True),
        ],
    ),
    "AssetEvent": (
        AssetUpdate,
        AssetEventStatus,
        [_column("Asset", ".spec.uri"), _column("DAG", ".spec.dag"), _column("Task", ".spec.task"), AGE],
    ),
}


def definition(kind: str) -> Object:
    spec, status, columns = RESOURCES[kind]
    plural = f"{kind.lower()}s"
    parts = {"spec": schema(types.type_info(spec)), "status": schema(types.type_info(status))}
    root = {"type": "object", "description": spec.__doc__, "required": ["spec"], "properties": parts}
    version = {"name": names.VERSION, "served": True, "storage": True, "subresources": {"status": {}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{names.GROUP}"},
        "spec": {
            "group": names.GROUP,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural, "singular": kind.lower(), "categories": ["kubedag"]},
            "versions": [version | {"additionalPrinterColumns": columns, "schema": {"openAPIV3Schema": root}}],
        },
    }


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def main(check: bool) -> None:
    for kind in RESOURCES:
        body = yaml.dump(definition(kind), Dumper=_Dumper, sort_keys=False, width=120)
        text = f"# Written by `make crds` from the types in core/. Do not edit.\n{body}"
        for folder in (ROOT / "crds", ROOT / "charts/kubedag/files"):
            file = folder / f"{kind.lower()}s.yaml"
            if not check:
                file.write_text(text)
            elif not file.exists() or file.read_text() != text:
                sys.exit(f"{file.relative_to(ROOT)} is out of date: run `make crds`")


if __name__ == "__main__":
    main("--check" in sys.argv)
