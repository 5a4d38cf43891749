"""Airflow's date functions. Pendulum is imported on first use, because most tasks never need it."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pendulum

utc = UTC


def utcnow() -> datetime:
    return datetime.now(UTC)


def utc_epoch() -> datetime:
    return datetime.fromtimestamp(0, UTC)


def is_localized(value: datetime) -> bool:
    return value.utcoffset() is not None


def is_naive(value: datetime) -> bool:
    return value.utcoffset() is None


def make_aware(value: datetime, timezone: tzinfo | None = None) -> datetime:
    if is_localized(value):
        raise ValueError(f"make_aware needs a datetime with no time zone, not {value}")
    localize = getattr(timezone, "localize", None)  # pytz zones give wrong offsets through replace()
    return localize(value) if localize else value.replace(tzinfo=timezone or UTC)


def make_naive(value: datetime, timezone: tzinfo | None = None) -> datetime:
    if is_naive(value):
        raise ValueError(f"make_naive needs a datetime with a time zone, not {value}")
    return datetime.fromisoformat(value.astimezone(timezone or UTC).isoformat()).replace(tzinfo=None)


def coerce_datetime(value: datetime | None, tz: tzinfo | None = None) -> "pendulum.DateTime | None":
    return None if value is None else rich(value if value.tzinfo else make_aware(value, tz))


def convert_to_utc(value: datetime | None) -> "pendulum.DateTime | None":
    return None if value is None else rich(value).in_timezone("UTC")


def rich(value: datetime) -> "pendulum.DateTime":
    """The moment as the kind of date that a context holds."""
    import pendulum

    return pendulum.instance(value.replace(tzinfo=pendulum.UTC) if value.tzinfo in (None, UTC) else value)


def aware_datetime(*args: Any, **kwargs: Any) -> datetime:
    value = datetime(*args, **kwargs)
    return value if value.tzinfo else value.replace(tzinfo=UTC)


def parse(string: str, timezone: Any = None, *, strict: bool = False) -> Any:
    import pendulum

    return pendulum.parse(string, tz=timezone or "UTC", strict=strict)


def parse_timezone(name: str | int) -> tzinfo:
    import pendulum

    return pendulum.timezone(name)


def from_timestamp(timestamp: float, tz: Any = "UTC") -> "pendulum.DateTime":
    import pendulum

    return pendulum.from_timestamp(timestamp, tz)


def days_ago(n: float, hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0) -> datetime:
    return utcnow().replace(hour=hour, minute=minute, second=second, microsecond=microsecond) - timedelta(days=n)


def moment(value: Any, name: str, zone: tzinfo | None = None) -> datetime | None:
    """A start or end date in any form that DAG files give it, with a time zone."""
    if value is None:
        return None
    if isinstance(value, str):
        value = parse(value, zone)
    if isinstance(value, datetime):
        return value if value.tzinfo else make_aware(value, zone)
    if isinstance(value, date):
        return make_aware(datetime(value.year, value.month, value.day), zone)
    raise TypeError(f"{name} must be a datetime, not {value!r}")


def span(value: Any, name: str) -> timedelta | None:
    """A timedelta, or a number of seconds as one."""
    if value is None or isinstance(value, timedelta):
        return value
    if isinstance(value, int | float):
        return timedelta(seconds=value)
    raise TypeError(f"{name} must be a timedelta, not {value!r}")
