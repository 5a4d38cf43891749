"""Durations and moments as people write them."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo

from .model import Duration, Invalid, suggest

_SECONDS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_PART = r"(\d+(?:\.\d+)?) ?(ms|[wdhms]) ?"
_CENTURY = 100 * 366 * 86400


def utcnow() -> datetime:
    return datetime.now(UTC)


def is_duration(text: str) -> bool:
    return re.fullmatch(f"(?:{_PART})+", text) is not None


def parse_duration(value: Duration) -> timedelta:
    """Read `90s`, `1h30m`, `-2d` or a number of seconds."""
    text = str(value).strip()
    size = text.removeprefix("-")
    size += "s" if size[-1:].isdigit() and not re.search("[a-z]", size) else ""
    if not is_duration(size):
        raise Invalid(f"{value!r} is not a duration; write it like 90s, 5m, 1h30m or 2d")
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_PART, size))
    if seconds > _CENTURY:
        raise Invalid(f"{value!r} is longer than 100 years")
    return timedelta(seconds=-seconds if text.startswith("-") else seconds)


def format_duration(span: timedelta) -> str:
    """The exact text that `parse_duration` reads back."""
    hours, rest = divmod(abs(span).seconds, 3600)
    minutes, seconds = divmod(rest, 60)
    whole = "".join(f"{n}{unit}" for n, unit in ((abs(span).days, "d"), (hours, "h"), (minutes, "m")) if n)
    last = f"{seconds}.{abs(span).microseconds:06}".rstrip("0").rstrip(".")
    return ("-" if span < timedelta() else "") + whole + ("" if whole and last == "0" else f"{last}s")


def brief(span: timedelta) -> str:
    """A duration rounded for a table."""
    seconds = max(span.total_seconds(), 0)
    return format_duration(timedelta(seconds=round(seconds, 1 if seconds < 60 else 0)))


def parse_zone(name: str) -> tzinfo:
    if name.upper() == "UTC":
        return UTC
    if re.fullmatch(r"[+-]([01]\d|2[0-3]):[0-5]\d", name):
        return datetime.strptime(name, "%z").tzinfo or UTC
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise Invalid(f"unknown time zone {name!r}{suggest(name, zoneinfo.available_timezones())}") from None


def parse_moment(text: str, zone: tzinfo = UTC) -> datetime:
    """Read an ISO 8601 date or time into UTC. One with no offset is in `zone`."""
    try:
        moment = datetime.fromisoformat(text.strip())
        if not 1900 <= moment.year <= 9000:
            raise ValueError
    except ValueError:
        raise Invalid(f"{text!r} is not a date; write it like 2027-01-31 or 2027-01-31T06:00:00Z") from None
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)


def parse_time_of_day(text: str) -> time | None:
    """Read `6:30` or `06:30:15`, with or without an offset. Anything else is not a time of day."""
    try:
        return time.fromisoformat(text.zfill(5)) if re.match(r"\d\d?:\d\d", text) else None
    except ValueError:
        return None
