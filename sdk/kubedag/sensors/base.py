"""The base of sensors: poke until something is there."""

import random
import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from .. import dates, logs
from ..baseoperator import BaseOperator
from ..context import Context
from ..exceptions import (
    AirflowException,
    AirflowFailException,
    AirflowRescheduleException,
    AirflowSensorTimeout,
    AirflowSkipException,
    AirflowTaskTimeout,
    TaskDeferralTimeout,
)
from ..providers.configuration import conf

_MOST_DOUBLINGS = 40


@dataclass
class PokeReturnValue:
    """What `poke` returns to leave an XCom."""

    is_done: bool
    xcom_value: Any = None

    def __bool__(self) -> bool:
        return bool(self.is_done)


def _seconds(value: Any, name: str) -> float:
    span = dates.span(value, name)
    if span is None or span < timedelta():
        raise ValueError(f"{name} must be a timedelta or a number of seconds, and not negative; it is {value!r}")
    return span.total_seconds()


class BaseSensorOperator(BaseOperator):
    """A subclass implements `poke`. In mode `reschedule` the pod ends between pokes."""

    valid_modes = ("poke", "reschedule")

    def __init__(
        self,
        *,
        poke_interval: timedelta | float = 60,
        timeout: timedelta | float | None = None,
        soft_fail: bool = False,
        mode: str = "poke",
        exponential_backoff: bool = False,
        max_wait: timedelta | float | None = None,
        silent_fail: bool = False,
        never_fail: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if mode not in self.valid_modes:
            raise ValueError(f"the mode of {self.task_id!r} must be poke or reschedule, not {mode!r}")
        self.poke_interval = _seconds(poke_interval, "poke_interval")
        self.timeout = _seconds(conf.getfloat("sensors", "default_timeout") if timeout is None else timeout, "timeout")
        self.max_wait = None if max_wait is None else timedelta(seconds=_seconds(max_wait, "max_wait"))
        self.mode, self.exponential_backoff = mode, exponential_backoff
        self.soft_fail, self.silent_fail, self.never_fail = soft_fail, silent_fail, never_fail

    @property
    def reschedule(self) -> bool:
        return self.mode == "reschedule"

    def poke(self, context: Context) -> Any:
        raise NotImplementedError(f"{self.task_type} has no poke method")

    def execute(self, context: Context) -> Any:
        started = context["ti"].start_date if self.reschedule else dates.utcnow()
        misses = context.get("task_reschedule_count", 0)
        while not (answer := self._guarded_poke(context)):
            left = self.timeout - (dates.utcnow() - started).total_seconds()
            if left <= 0:
                kind = AirflowSkipException if self.soft_fail else AirflowSensorTimeout
                raise kind(f"the sensor timed out after {self.timeout:g} s")
            pause = min(self.pause_after(misses), left)
            if self.reschedule:
                self.log.info("Not there yet. The next poke is in %.0f s, in a new pod", pause)
                raise AirflowRescheduleException(dates.utcnow() + timedelta(seconds=pause))
            time.sleep(pause)
            misses += 1
        return answer.xcom_value if isinstance(answer, PokeReturnValue) else None

    def pause_after(self, earlier_misses: int) -> float:
        """Back-off doubles the pause, and draws it from the upper half so that sensors drift apart."""
        if not self.exponential_backoff:
            return self.poke_interval
        pause = (self.poke_interval or 1) * 2.0 ** min(earlier_misses, _MOST_DOUBLINGS) * random.uniform(0.5, 1)
        return min(pause, self.max_wait.total_seconds()) if self.max_wait else pause

    def _guarded_poke(self, context: Context) -> Any:
        try:
            return self.poke(context)
        except (AirflowSkipException, AirflowRescheduleException):
            raise
        except (AirflowSensorTimeout, AirflowTaskTimeout, AirflowFailException) as error:
            raise self._softened(error) from error.__cause__
        except Exception as error:
            if self.silent_fail:
                self.log.warning("The poke failed: %s", logs.cause(error))
                return False
            if self.never_fail:
                raise self._softened(error) from error
            raise

    def _softened(self, error: BaseException) -> BaseException:
        return AirflowSkipException(logs.cause(error)) if self.soft_fail or self.never_fail else error

    def resume_execution(self, next_method: str, next_kwargs: dict[str, Any] | None, context: Context) -> Any:
        try:
            return super().resume_execution(next_method, next_kwargs, context)
        except TaskDeferralTimeout:
            raise self._softened(AirflowSensorTimeout("the sensor timed out while it was deferred")) from None
        except AirflowException as error:
            raise self._softened(error) from error.__cause__


Sensor = TypeVar("Sensor", bound=type[BaseSensorOperator])


def poke_mode_only(cls: Sensor) -> Sensor:
    """Marks a sensor that keeps state between pokes, which a new pod would lose."""

    def refuse_others(self: BaseSensorOperator, mode: str) -> None:
        if mode != "poke":
            raise ValueError(f"{cls.__name__} works in mode poke only, not {mode!r}")

    cls.mode = property(lambda self: "poke", refuse_others)  # type: ignore[assignment]
    return cls
