"""Every way to say when a DAG runs, reduced to the fields of its manifest."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from typing import TYPE_CHECKING, Any, NamedTuple

from kubedag_core import clock
from kubedag_core import dag as resource

from . import dates, scope
from .assets import AssetAll, AssetCondition
from .exceptions import AirflowTimetableInvalid

if TYPE_CHECKING:
    from .dags import DAG


class Timetable:
    """The base of ours. A user's own subclass is code that the controller cannot run, so compiling reports it."""

    schedule: str | None = None
    table: resource.Timetable = resource.Timetable()
    zone: tzinfo | None = None
    assets: AssetCondition | None = None

    @property
    def summary(self) -> str:
        return self.schedule or "None"

    def step(self, moment: datetime, *, forward: bool) -> datetime | None:
        """The tick after or before a moment, if the schedule repeats."""
        from kubedag_core.beats import Beats, Cron, Every, Union

        moment = datetime.fromtimestamp(moment.timestamp(), UTC)
        beats: Beats
        if self.table.months or clock.is_duration(self.schedule or ""):
            beats = Every(self.table.months or clock.parse_duration(self.schedule or ""), moment)
        elif self.schedule not in (None, "@once", "@continuous"):
            zone = clock.parse_zone(zone_name(self.zone or UTC))
            beats = Union([Cron(each or "", zone) for each in (self.schedule, *self.table.crons)])
        else:
            return None
        return beats.after(moment) if forward else beats.before(moment)


def zone_name(zone: tzinfo) -> str:
    """A zone as a manifest names it, whichever library made it."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None) or getattr(zone, "_filename", None)
    if name:
        return str(name).rpartition("zoneinfo/")[2]
    offset = datetime(2000, 1, 1, tzinfo=zone).isoformat()[19:25]
    return "UTC" if offset == "+00:00" else offset


def _zone(given: Any) -> tzinfo:
    return clock.parse_zone(given) if isinstance(given, str) else given


def _is_relativedelta(value: Any) -> bool:
    return hasattr(value, "leapdays")


def _exact(delta: Any) -> timedelta:
    if not _is_relativedelta(delta):
        return timedelta(seconds=delta.total_seconds())
    if delta.years or delta.months or delta.weekday or delta.day or delta.hour is not None:
        raise AirflowTimetableInvalid(f"{delta!r} is neither a fixed time nor whole months; use a cron expression")
    return timedelta(days=delta.days, hours=delta.hours, minutes=delta.minutes, seconds=delta.seconds)


def _lookback(interval: Any) -> str | None:
    return clock.format_duration(_exact(interval)) if interval else None


class NullTimetable(Timetable):
    """Runs only by hand."""


class Partitioned(Timetable):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        scope.note("kubedag has no partitions: a DAG with a partitioned schedule runs only when triggered")


class OnceTimetable(Timetable):
    schedule = "@once"


class ContinuousTimetable(Timetable):
    schedule = "@continuous"


class CronDataIntervalTimetable(Timetable):
    def __init__(self, cron: str, timezone: Any) -> None:
        self.schedule, self.zone, self.table = cron, _zone(timezone), resource.Timetable(data_intervals=True)


class MultipleCronTriggerTimetable(Timetable):
    def __init__(self, *crons: str, timezone: Any, interval: Any = None, run_immediately: Any = False) -> None:
        if run_immediately:
            scope.note("run_immediately is not needed: a new DAG always gets a run for its latest tick")
        self.schedule, self.zone = crons[0], _zone(timezone)
        self.table = resource.Timetable(data_intervals=False, lookback=_lookback(interval), crons=list(crons[1:]))


class CronTriggerTimetable(MultipleCronTriggerTimetable):
    def __init__(self, cron: str, **options: Any) -> None:
        super().__init__(cron, **options)


class DeltaDataIntervalTimetable(Timetable):
    def __init__(self, delta: Any) -> None:
        self.table = resource.Timetable(data_intervals=True)
        months = delta.years * 12 + delta.months if _is_relativedelta(delta) else 0
        if months and delta == type(delta)(months=months):
            self.table.months = months
        else:
            self.schedule = clock.format_duration(_exact(delta))


class DeltaTriggerTimetable(DeltaDataIntervalTimetable):
    def __init__(self, delta: Any, *, interval: Any = None) -> None:
        super().__init__(delta)
        self.table.data_intervals, self.table.lookback = False, _lookback(interval)


class EventsTimetable(Timetable):
    def __init__(
        self,
        event_dates: Iterable[datetime],
        restrict_to_events: bool = False,
        presorted: bool = False,
        description: str | None = None,
    ) -> None:
        if restrict_to_events:
            scope.note("restrict_to_events is ignored: a manual run keeps the logical date that it is given")
        self.table = resource.Timetable(dates=[dates.rich(each).isoformat() for each in sorted(event_dates)])


class AssetOrTimeSchedule(Timetable):
    def __init__(self, *, timetable: Timetable, assets: Any = None, datasets: Any = None) -> None:
        self.schedule, self.table, self.zone = timetable.schedule, timetable.table, timetable.zone
        self.assets = _condition(assets or datasets)


def _condition(given: Any) -> AssetCondition:
    return given if isinstance(given, AssetCondition) else AssetAll(*given)


def timetable_of(dag: "DAG") -> Timetable:
    given = None if dag.is_subdag else dag.schedule
    if isinstance(given, Timetable):
        return given
    made: Timetable = NullTimetable()
    if isinstance(given, str):
        made.schedule, made.zone = None if given == "None" else given, dag.timezone
    elif isinstance(given, timedelta) or _is_relativedelta(given):
        made = DeltaDataIntervalTimetable(given)
        made.table.data_intervals = None
    elif isinstance(given, AssetCondition | list | tuple | set):
        made.assets = _condition(sorted(given, key=repr) if isinstance(given, set) else given) if given else None
    elif given is not None:
        raise AirflowTimetableInvalid(
            f"a schedule is cron, a preset, a timedelta, assets or a timetable, not {given!r}"
        )
    return made


# A user's own timetable imports these for its annotations and results.
class DataInterval(NamedTuple):
    start: datetime
    end: datetime


class DagRunInfo(NamedTuple):
    run_after: datetime
    data_interval: DataInterval


class TimeRestriction(NamedTuple):
    earliest: datetime | None
    latest: datetime | None
    catchup: bool
