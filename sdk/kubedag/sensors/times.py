"""Sensors that wait for a time."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any

from kubedag_core.clock import format_duration
from kubedag_core.deferral import target_time
from kubedag_core.waits import Wait

from .. import dates
from ..context import Context
from ..execution import HandOver
from .podless import goes_on, written_out
from .waiting import ControllerSensor


def _minutes(value: timedelta | float | str) -> timedelta:
    return value if isinstance(value, timedelta) else timedelta(minutes=float(value))


class _MomentSensor(ControllerSensor):
    def target(self, context: Context) -> Wait:
        raise NotImplementedError

    def _moment(self, context: Context) -> datetime:
        return target_time(self.target(context), context["dag_run"].facts, self.dag.timezone)

    def poke(self, context: Context) -> Any:
        return dates.utcnow() >= self._moment(context)

    def execute(self, context: Context) -> Any:
        if goes_on(self) or self.poke(context):
            return super().execute(context)
        raise HandOver(wait=self.target(context))


class TimeSensor(_MomentSensor):
    """Waits for a time of day, in the DAG's zone, on the day that the run's data interval ends."""

    def __init__(self, *, target_time: time, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not isinstance(target_time, time):
            raise TypeError(f"target_time must be a datetime.time, not {target_time!r}")
        self.target_time = target_time

    def target(self, context: Context | None = None) -> Wait:
        return self.wait(until=self.target_time.replace(tzinfo=None).isoformat())

    def fixed_wait(self) -> Wait | None:
        return None if self.target_time.microsecond else self.target()  # microseconds betray a time taken from now()


class DateTimeSensor(_MomentSensor):
    template_fields: Sequence[str] = ("target_time",)

    def __init__(self, *, target_time: datetime | str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target_time = target_time

    def target(self, context: Context | None = None) -> Wait:
        moment = dates.moment(self.target_time, "target_time")
        if moment is None:
            raise TypeError("target_time must be a datetime, not None")
        return self.wait(until=moment.isoformat())

    def fixed_wait(self) -> Wait | None:
        return self.target() if written_out(self, self.target_time) else None


class TimeDeltaSensor(_MomentSensor):
    """Waits until some time after the end of the run's data interval."""

    template_fields: Sequence[str] = ("delta",)

    def __init__(self, *, delta: timedelta | int | str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.delta = delta

    def target(self, context: Context | None = None) -> Wait:
        return self.wait(delay=format_duration(_minutes(self.delta)))

    def fixed_wait(self) -> Wait:
        return self.target()


class WaitSensor(_MomentSensor):
    """Waits for some time from its own start."""

    template_fields: Sequence[str] = ("time_to_wait",)

    def __init__(self, time_to_wait: timedelta | int | str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.time_to_wait = time_to_wait

    def target(self, context: Context) -> Wait:
        return self.wait(until=(context["ti"].start_date + _minutes(self.time_to_wait)).isoformat())
