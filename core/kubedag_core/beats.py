"""The moments at which a schedule ticks. All are in UTC and strictly increasing."""

import bisect
import calendar
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Protocol

from croniter import CroniterBadDateError, CroniterError, croniter

from .model import Invalid, suggest

PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@quarterly": "0 0 1 */3 *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
NEVER = datetime(9999, 1, 1, tzinfo=UTC)
LONG_AGO = datetime(1000, 1, 1, tzinfo=UTC)
_CLOCK_CHANGE = timedelta(hours=3)


class Beats(Protocol):
    def after(self, moment: datetime) -> datetime:
        """The first tick later than the moment, or NEVER."""

    def before(self, moment: datetime) -> datetime:
        """The last tick earlier than the moment, or LONG_AGO."""


class Cron:
    """Cron in a time zone.

    croniter only sees wall-clock times, because it fires twice when clocks go back. A schedule that covers every hour
    follows real time through a clock change. Any other runs once: late if its time is skipped, and at the second
    occurrence if it is repeated.
    """

    def __init__(self, expression: str, zone: tzinfo) -> None:
        text = PRESETS.get(expression.lower(), expression)
        if text.startswith("@"):
            raise Invalid(f"unknown preset {text!r}{suggest(text, [*PRESETS, '@once', '@continuous'])}")
        if re.search(r"(?i)(^|[\s,])[RH]($|[\s,(/])", text):
            raise Invalid(f"{text!r} has a random field (R or H); write a fixed time")
        text = re.sub(r"\b(\w+)-\1\b(/\d+)?", r"\1", text)  # croniter reads 5-5 as the whole range
        try:
            self._cron = croniter(text)
            self._hourly = self._cron.expanded[1] == ["*"]
            self._cron.get_next(datetime, datetime(1970, 1, 1))
        except CroniterBadDateError:
            raise Invalid(f"{expression!r} names a day that never comes") from None
        except (CroniterError, ValueError) as error:
            raise Invalid(
                f"{expression!r} is not a cron expression, a preset such as @daily or an interval such as 90m: {error}"
            ) from None
        self._zone = zone

    def after(self, moment: datetime) -> datetime:
        return min(self._nearest(moment, 1), default=NEVER)

    def before(self, moment: datetime) -> datetime:
        return max(self._nearest(moment, -1), default=LONG_AGO)

    def _nearest(self, moment: datetime, direction: int) -> Iterator[datetime]:
        """Ticks on one side of the moment, the nearest among them."""
        # Near a clock change, wall-clock order is not real order: look that much further both ways.
        slack = self._slack(moment)
        wall = moment.astimezone(self._zone).replace(tzinfo=None, microsecond=0)
        wall -= direction * (slack + timedelta(seconds=1))
        step = self._cron.get_next if direction > 0 else self._cron.get_prev
        first = None
        while first is None or abs(wall - first) < slack:
            try:
                wall = step(datetime, wall)
            except CroniterBadDateError:
                return
            for tick in self._real(wall):
                if direction * (tick - moment) > timedelta():
                    first, slack = first or wall, max(slack, self._slack(tick))
                    yield tick

    def _slack(self, moment: datetime) -> timedelta:
        early, late = ((moment + shift).astimezone(self._zone) for shift in (-_CLOCK_CHANGE, _CLOCK_CHANGE))
        return abs(late.replace(tzinfo=None) - early.replace(tzinfo=None) - 2 * _CLOCK_CHANGE)

    def _real(self, wall: datetime) -> set[datetime]:
        early, late = (wall.replace(tzinfo=self._zone, fold=fold).astimezone(UTC) for fold in (0, 1))
        if not self._hourly:
            return {max(early, late)}
        return {early, late} if early <= late else set()


class Union:
    def __init__(self, parts: list[Beats]) -> None:
        self._parts = parts

    def after(self, moment: datetime) -> datetime:
        return min(part.after(moment) for part in self._parts)

    def before(self, moment: datetime) -> datetime:
        return max(part.before(moment) for part in self._parts)


class Dates:
    def __init__(self, dates: list[datetime]) -> None:
        self._dates = [LONG_AGO, *sorted(dates), NEVER]

    def after(self, moment: datetime) -> datetime:
        return self._dates[min(bisect.bisect_right(self._dates, moment), len(self._dates) - 1)]

    def before(self, moment: datetime) -> datetime:
        return self._dates[max(bisect.bisect_left(self._dates, moment) - 1, 0)]


class Every:
    """A fixed span, or a number of calendar months, counted from an anchor that is itself a tick."""

    def __init__(self, step: timedelta | int, anchor: datetime) -> None:
        self._step, self._anchor = step, anchor

    def after(self, moment: datetime) -> datetime:
        return next(tick for tick in self._around(moment) if tick > moment)

    def before(self, moment: datetime) -> datetime:
        return next(tick for tick in reversed(self._around(moment)) if tick < moment)

    def _around(self, moment: datetime) -> list[datetime]:
        anchor, step = self._anchor, self._step
        if isinstance(step, timedelta):
            return [anchor + ((moment - anchor) // step + n) * step for n in (-1, 0, 1)]
        count = ((moment.year - anchor.year) * 12 + moment.month - anchor.month) // step
        months = (divmod(anchor.year * 12 + anchor.month - 1 + (count + n) * step, 12) for n in (-1, 0, 1))
        return [
            anchor.replace(year=year, month=month + 1, day=min(anchor.day, calendar.monthrange(year, month + 1)[1]))
            for year, month in months
        ]
