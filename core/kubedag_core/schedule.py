"""Which runs a DAG is due, and the dates they get. Both Airflow dialects' rules for dates are here."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from . import limits
from .beats import LONG_AGO, NEVER, Beats, Cron, Dates, Every, Union
from .clock import is_duration, parse_duration, parse_moment, parse_zone
from .dag import DagSpec, Timetable
from .model import Invalid, at
from .run import Interval

_INSTANT = timedelta(microseconds=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Tick(NamedTuple):
    logical_date: datetime
    data_interval_start: datetime
    data_interval_end: datetime
    run_after: datetime

    @property
    def interval(self) -> Interval:
        return Interval(start=self.data_interval_start, end=self.data_interval_end)


class Schedule:
    """A DAG's schedule. Its answers depend only on the spec, the DAG's creation time and the arguments."""

    def __init__(self, spec: DagSpec, created: datetime) -> None:
        table = spec.timetable or Timetable()
        text = " ".join((spec.schedule or "").split()).removeprefix("@every ")
        self._created = created
        with at("spec.timezone"):
            self.zone = parse_zone(spec.timezone)
        with at("spec.startDate"):
            self._start = self._start_date(spec.start_date)
        with at("spec.endDate"):
            self._end = parse_moment(spec.end_date, self.zone) if spec.end_date else NEVER
            if spec.start_date and spec.start_date[:1].isdigit() and self._end < self._start:
                raise Invalid(f"{spec.end_date} is before the start date {spec.start_date}")
        self._catchup = spec.catchup
        self._since_created = spec.catchup is None and spec.airflow == 2
        self._spans = spec.airflow == 2 if table.data_intervals is None else table.data_intervals
        self._once = text == "@once"
        self.continuous = text == "@continuous"
        self._step: timedelta | int | None = table.months
        self._fixed: Beats | None = None
        with at("spec.timetable"):
            self._lookback = parse_duration(table.lookback or 0)
            crons: list[Beats] = [Cron(each, self.zone) for each in table.crons]
            if table.dates:
                self._fixed, self._spans = Dates([parse_moment(each, self.zone) for each in table.dates]), False
                self._start = self._start if spec.catchup else max(self._start, created)
        with at("spec.schedule"):
            if is_duration(text):
                self._step = parse_duration(text)
                if self._step.total_seconds() < limits.SHORTEST_INTERVAL_SECONDS:
                    raise Invalid(f"{text} is shorter than the limit of {limits.SHORTEST_INTERVAL_SECONDS}s")
            elif text and not self._once and not self.continuous:
                crons.append(Cron(text, self.zone))
        self._fixed = Union(crons) if crons else self._fixed

    def _start_date(self, text: str | None) -> datetime:
        relative = re.fullmatch(r"(now|today)(?:\+?(.+))?", text or "now")
        if not relative:
            return parse_moment(text or "", self.zone)
        base = self._created.astimezone(self.zone)
        if relative[1] == "today":
            base = base.replace(hour=0, minute=0, second=0, microsecond=0)
        return (base + parse_duration(relative[2] or 0)).astimezone(UTC)

    def next(self, cursor: datetime | None, now: datetime, idle_since: datetime | None = None) -> Tick | None:
        """The run after the one at `cursor`, which may be due already. `idle_since` is when the last run ended."""
        if self._once:
            tick = None if cursor else Tick(*[self._start] * 4)
        elif self.continuous:
            earliest = cursor + timedelta(seconds=1) if cursor else max(self._start, self._created)
            end = max(earliest, (idle_since or earliest).replace(microsecond=0))
            tick = Tick(cursor or end, cursor or end, end, end)
        elif self._fixed or self._step:
            latest_at = None if self._catchup else self._created if self._since_created else now
            tick = self._periodic(cursor, latest_at)
        else:
            return None
        return tick if tick and tick.logical_date <= self._end and tick.run_after < NEVER else None

    def _periodic(self, cursor: datetime | None, latest_at: datetime | None) -> Tick:
        """With `latest_at`, pass over all but the last tick that was due by then."""
        if self._spans:
            starts = [self._beats(self._start).after(self._start - _INSTANT)]
            if cursor:
                starts.append(self._beats(cursor).before(cursor + _INSTANT))
            if latest_at:
                beats = self._beats(_EPOCH)
                starts.append(beats.before(beats.before(latest_at + _INSTANT)))
            return self._tick(self._beats(max(starts)), max(starts))
        first = self._start if self._catchup else max(self._start, self._created)
        beats = self._beats(cursor if cursor and cursor >= self._start else first)
        ticks = [beats.after(max(self._start - _INSTANT, cursor or LONG_AGO))]
        if latest_at:
            ticks.append(beats.before(latest_at + _INSTANT))
        return self._tick(beats, max(ticks))

    def _beats(self, anchor: datetime) -> Beats:
        return self._fixed or Every(self._step or 1, anchor)

    def _tick(self, beats: Beats, logical: datetime) -> Tick:
        if self._spans:
            end = beats.after(logical)
            return Tick(logical, logical, end, end)
        return Tick(logical, logical - self._lookback, logical, logical)

    def upcoming(self, now: datetime) -> Iterator[Tick]:
        """The runs of a DAG that has had none, in order."""
        tick = self.next(None, now)
        while tick:
            yield tick
            tick = self.next(tick.run_after, now)

    def between(self, first: datetime, last: datetime) -> Iterator[Tick]:
        """The ticks whose logical dates lie in a range, whatever the start and end dates: a backfill."""
        if not (self._fixed or self._step):
            raise Invalid("a backfill needs a DAG with a repeating schedule")
        beats = self._beats(self._start)
        logical = beats.after(first - _INSTANT)
        while logical <= last:
            yield self._tick(beats, logical)
            logical = beats.after(logical)

    def manual_interval(self, logical: datetime) -> Interval:
        """The data interval of a run started by hand: with data intervals, the last whole one."""
        if not self._spans or not (self._fixed or self._step):
            return Interval(start=logical - self._lookback, end=logical)
        beats = self._beats(logical)
        end = beats.before(logical + _INSTANT)
        return Interval(start=beats.before(end), end=end)
