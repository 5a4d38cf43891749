"""Small functions on lists, dicts and strings that providers import from `airflow.utils`."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


class AirflowJsonEncoder(json.JSONEncoder):
    def default(self, o: Any) -> Any:
        return o.isoformat() if hasattr(o, "isoformat") else super().default(o)


def is_container(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def exactly_one(*values: object) -> bool:
    return sum(map(bool, values)) == 1


def at_most_one(*values: object) -> bool:
    return sum(map(bool, values)) <= 1


def chunks(items: Sequence[T], chunk_size: int) -> Iterator[Sequence[T]]:
    if chunk_size < 1:
        raise ValueError(f"chunk_size must be at least 1, not {chunk_size}")
    return (items[start : start + chunk_size] for start in range(0, len(items), chunk_size))


def as_flattened_list(iterable: Iterable[Iterable[T]]) -> list[T]:
    return [item for inner in iterable for item in inner]


def merge_dicts(dict1: dict[Any, Any], dict2: dict[Any, Any]) -> dict[Any, Any]:
    """Both in one, at every depth. The second wins."""
    both = {key for key, value in dict2.items() if isinstance(value, dict) and isinstance(dict1.get(key), dict)}
    return dict1 | dict2 | {key: merge_dicts(dict1[key], dict2[key]) for key in both}


def prune_dict(val: Any, mode: str = "strict") -> Any:
    """Drop None from nested dicts and lists; in mode `truthy`, everything that is false."""
    if mode not in ("strict", "truthy"):
        raise ValueError(f"mode must be strict or truthy, not {mode!r}")

    def stays(value: object) -> bool:
        return value is not None if mode == "strict" else bool(value)

    if isinstance(val, dict):
        return {key: pruned for key, value in val.items() if stays(pruned := prune_dict(value, mode))}
    if isinstance(val, list):
        return [pruned for value in val if stays(pruned := prune_dict(value, mode))]
    return val


def convert_camel_to_snake(camel_str: str) -> str:
    return re.sub("(?!^)[A-Z]+", r"_\g<0>", camel_str).lower()


def to_boolean(astring: str | None) -> bool:
    return (astring or "").strip().lower() in ("1", "on", "t", "true", "y", "yes")


def get_random_string(length: int = 8, choices: str | None = None) -> str:
    import secrets
    import string

    return "".join(secrets.choice(choices or string.ascii_letters + string.digits) for _ in range(length))
