"""What templates find under `macros`."""

import importlib
from datetime import datetime, timedelta
from typing import Any

from . import dates

__all__ = ["datetime", "datetime_diff_for_humans", "ds_add", "ds_format", "ds_format_locale", "timedelta"]

_MODULES = {"dateutil": ("parser", "relativedelta", "rrule", "tz"), "json": (), "time": (), "uuid": (), "yaml": ()}


def ds_add(ds: str, days: int) -> str:
    return ds_format(datetime.strptime(str(ds), "%Y-%m-%d") + timedelta(days=days), "%Y-%m-%d %H:%M:%S", "%Y-%m-%d")


def ds_format(ds: object, input_format: str, output_format: str) -> str:
    return datetime.strptime(str(ds), input_format).strftime(output_format)


def ds_format_locale(ds: str, input_format: str, output_format: str, locale: Any = None) -> str:
    format_datetime = importlib.import_module("babel.dates").format_datetime
    return str(format_datetime(datetime.strptime(str(ds), input_format), output_format, locale=locale or "en_US"))


def datetime_diff_for_humans(dt: datetime, since: datetime | None = None) -> str:
    return dates.rich(dt).diff_for_humans(dates.coerce_datetime(since))


def __getattr__(name: str) -> Any:
    if name in ("random", "randint"):
        return getattr(importlib.import_module("random"), name)
    if name in _MODULES:
        return __import__(name, fromlist=_MODULES[name])
    if not name.startswith("_"):
        from .plugins import plugin_macros

        if (found := plugin_macros(name)) is not None:
            return found
    raise AttributeError(f"there is no macro {name!r}")
