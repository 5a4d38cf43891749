"""Turn a resource's plain data into its type, with messages that name the field."""

import functools
from typing import Any, TypeVar, cast

import msgspec
import msgspec.inspect as types

from . import limits
from .model import Invalid, suggest

T = TypeVar("T")


def convert(data: Any, kind: type[T], place: str) -> T:
    check_nesting(data, place)
    try:
        return msgspec.convert(_known(data, _describe(cast(type, kind)), place), kind)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        problem = problem.replace("Object missing", "missing").replace(" | null", "").replace("enum value", "value")
        raise Invalid(f"{place}{path.rstrip('`')}: {problem[0].lower()}{problem[1:]}") from None


def check_nesting(data: Any, place: str) -> None:
    level = [data]
    for _ in range(limits.NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if len(level) > limits.VALUES:  # YAML aliases can multiply a small file
            raise Invalid(f"{place}: more than the limit of {limits.VALUES} values")
    if level:
        raise Invalid(f"{place}: nested deeper than the limit of {limits.NESTING} levels")


@functools.cache
def _describe(kind: type) -> types.Type:
    return types.type_info(kind)


@functools.cache
def _fields(kind: type) -> dict[str, types.Type]:
    info = _describe(kind)
    assert isinstance(info, types.StructType)
    return {field.encode_name: field.type for field in info.fields}


def _known(data: Any, kind: types.Type, place: str) -> Any:
    """Refuse unknown fields and drop empty ones, as the API server does."""
    if isinstance(kind, types.UnionType):
        return _known(data, kind.types[0], place)
    if isinstance(kind, types.LiteralType) and data not in kind.values:
        choices = [str(value) for value in kind.values]
        raise Invalid(f"{place}: {data!r} is not one of {', '.join(choices)}{suggest(str(data), choices)}")
    if isinstance(kind, types.ListType) and isinstance(data, list):
        return [_known(item, kind.item_type, f"{place}[{index}]") for index, item in enumerate(data)]
    if not (isinstance(kind, types.StructType) and isinstance(data, dict)):
        return data
    fields = _fields(kind.cls)
    for name in data:
        if name not in fields:
            raise Invalid(f'unknown field "{place}.{name}"{suggest(str(name), fields)}')
    return {name: _known(value, fields[name], f"{place}.{name}") for name, value in data.items() if value is not None}
