"""XCom values as JSON. A value that JSON has no type for is written as {"__type__": name, "value": ...}."""

import importlib
import json
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from enum import Enum
from typing import Any

RETURN_KEY = "return_value"
_TAG = "__type__"


def encode(value: Any, *, inner_tuples: bool = True) -> str:
    kept = value if inner_tuples or isinstance(value, tuple) else _without_tuples(value)
    return json.dumps(_plain(kept), separators=(",", ":"))


def _without_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_tuples(each) for key, each in value.items()}
    return [_without_tuples(each) for each in value] if isinstance(value, list | tuple) else value


def decode(text: str) -> Any:
    return json.loads(text, object_hook=_revive)


def _tagged(kind: str, value: Any, **more: Any) -> dict[str, Any]:
    return {_TAG: kind, "value": value, **more}


def _is(value: Any, module: str, name: str) -> bool:
    """isinstance, with no import: a value cannot be of a class whose module was never loaded."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name, ()))


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, float) and not math.isfinite(value):
        return _tagged("float", str(value))
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        # As in Airflow, keys arrive as strings.
        fields = {str(key): _plain(each) for key, each in value.items()}
        return _tagged("dict", list(fields.items())) if _TAG in fields else fields
    if isinstance(value, set | frozenset):
        return _tagged("set" if isinstance(value, set) else "frozenset", sorted(map(_plain, value), key=repr))
    if isinstance(value, tuple):
        return _tagged("tuple", [_plain(each) for each in value])
    if isinstance(value, bytes):
        return _tagged("bytes", value.decode("latin-1"))
    if isinstance(value, Sequence):
        return [_plain(each) for each in value]
    return _plain_scalar(value) or _plain_object(value)


def _plain_scalar(value: Any) -> dict[str, Any] | None:
    if isinstance(value, datetime):
        zone = getattr(value.tzinfo, "key", None)
        kind = "pendulum" if _is(value, "pendulum", "DateTime") else "datetime"
        return _tagged(kind, value.isoformat(), **({"zone": zone} if zone else {}))
    if isinstance(value, date | time):
        return _tagged("date" if isinstance(value, date) else "time", value.isoformat())
    if isinstance(value, timedelta):
        exact = timedelta.__add__(timedelta(), value)
        return _tagged("timedelta", [exact.days, exact.seconds, exact.microseconds])
    for kind, (module, name) in _FROM_TEXT.items():
        if _is(value, module, name):
            return _tagged(kind, str(value))
    return None


def _plain_object(value: Any) -> Any:
    if _is(value, "numpy", "generic") or _is(value, "numpy", "ndarray"):
        return _plain(value.tolist())
    if _is(value, "pandas", "DataFrame"):
        return _tagged("dataframe", value.to_json(orient="table", date_unit="ns", double_precision=15))
    kind = type(value)
    if hasattr(kind, "serialize") and hasattr(kind, "deserialize"):
        form, fields = "serialized", value.serialize()
    elif hasattr(kind, "model_dump"):
        form, fields = "model", value.model_dump(mode="json", by_alias=True)
    elif hasattr(kind, "__dataclass_fields__"):
        declared = sys.modules["dataclasses"].fields(value)
        form, fields = "record", {field.name: getattr(value, field.name) for field in declared if field.init}
    elif hasattr(kind, "__attrs_attrs__"):
        form, fields = "record", {each.alias: getattr(value, each.name) for each in kind.__attrs_attrs__ if each.init}
    else:
        raise TypeError(
            f"an XCom cannot hold a value of type {kind.__name__}; use JSON values, dates, sets, tuples, decimals or "
            "dataclasses, or set do_xcom_push=False"
        )
    return _tagged(form, _plain(fields), of=f"{kind.__module__}:{kind.__qualname__}")


def _datetime(tagged: Mapping[str, Any]) -> datetime:
    value = datetime.fromisoformat(tagged["value"])
    if "zone" in tagged:
        value = value.astimezone(importlib.import_module("zoneinfo").ZoneInfo(tagged["zone"]))
    if tagged[_TAG] == "pendulum":
        value = importlib.import_module("pendulum").instance(value, tz=value.tzinfo)
    return value


def _object(tagged: Mapping[str, Any]) -> Any:
    """Rebuild an instance of a class that this task has imported too. Otherwise its fields arrive as a dict."""
    module, _, path = tagged["of"].partition(":")
    kind: Any = sys.modules.get(module)
    for name in path.split("."):
        kind = getattr(kind, name, None)
    form, fields = tagged[_TAG], tagged["value"]
    if form == "serialized" and hasattr(kind, "deserialize"):
        return kind.deserialize(fields, getattr(kind, "__version__", 0))
    if form == "model" and hasattr(kind, "model_validate"):
        return kind.model_validate(fields)
    if hasattr(kind, "__dataclass_fields__") or hasattr(kind, "__attrs_attrs__"):
        return kind(**fields)
    return fields


def _dataframe(text: str) -> Any:
    import io

    return importlib.import_module("pandas").read_json(io.StringIO(text), orient="table", precise_float=True)


_FROM_TEXT = {"decimal": ("decimal", "Decimal"), "uuid": ("uuid", "UUID"), "path": ("pathlib", "PosixPath")}
_FROM_VALUE: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "dict": dict,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "bytes": lambda text: text.encode("latin-1"),
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timedelta": lambda parts: timedelta(*parts),
    "dataframe": _dataframe,
}


def _revive(fields: dict[str, Any]) -> Any:
    kind = fields.get(_TAG)
    if kind is None:
        return fields
    if kind in _FROM_VALUE:
        return _FROM_VALUE[kind](fields["value"])
    if kind in _FROM_TEXT:
        module, name = _FROM_TEXT[kind]
        return getattr(importlib.import_module(module), name)(fields["value"])
    return _datetime(fields) if kind in ("datetime", "pendulum") else _object(fields)


def length(value: Any) -> int | None:
    """How many instances a task that is mapped over the value gets, or None if it cannot be mapped over."""
    return len(value) if isinstance(value, Mapping | Sequence) and not isinstance(value, str | bytes) else None
