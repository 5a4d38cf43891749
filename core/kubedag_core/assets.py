"""Conditions on assets: a list of URIs, `{any: [...]}` and `{all: [...]}`, all of which must hold."""

from collections.abc import Container
from typing import Any

from .model import Invalid


def uris(condition: Any) -> set[str]:
    match condition:
        case str() if condition:
            return {condition}
        case list():
            return {uri for part in condition for uri in uris(part)}
        case {"any": [_, *_] as parts} | {"all": [_, *_] as parts} if len(condition) == 1:
            return uris(parts)
    raise Invalid(f"{condition!r} is not a URI, {{any: [...]}} or {{all: [...]}}")


def holds(condition: Any, updated: Container[str]) -> bool:
    if isinstance(condition, str):
        return condition in updated
    if isinstance(condition, list):
        return bool(condition) and all(holds(part, updated) for part in condition)
    return holds(condition["all"], updated) if "all" in condition else any(holds(p, updated) for p in condition["any"])
