"""Triggers: what a deferrable operator waits for."""

import os
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from glob import iglob
from typing import Any

from kubedag_core.model import Object

from .. import dates
from ..exceptions import TaskDeferred
from ..logs import LoggingMixin
from .host import import_string


@dataclass
class TriggerEvent:
    payload: Any


class BaseTaskEndEvent(TriggerEvent):
    """An event that ends the task, with no call to the operator."""

    task_instance_state: str

    def __init__(self, *, xcoms: Object | None = None) -> None:
        self.payload, self.xcoms = self.task_instance_state, xcoms


class TaskSuccessEvent(BaseTaskEndEvent):
    task_instance_state = "success"


class TaskFailedEvent(BaseTaskEndEvent):
    task_instance_state = "failed"


class TaskSkippedEvent(BaseTaskEndEvent):
    task_instance_state = "skipped"


@dataclass
class StartTriggerArgs:
    """The deferral with which an operator starts, in place of `execute`."""

    trigger_cls: str
    next_method: str
    trigger_kwargs: Object | None = None
    next_kwargs: Object | None = None
    timeout: timedelta | None = None

    def deferral(self, context: Mapping[str, Any]) -> TaskDeferred:
        trigger = import_string(self.trigger_cls)(**context["task"].render_template(self.trigger_kwargs or {}, context))
        return TaskDeferred(
            trigger=trigger, method_name=self.next_method, kwargs=self.next_kwargs, timeout=self.timeout
        )


class BaseTrigger(LoggingMixin):
    """It runs in the task's own process, so `serialize` is never called."""

    task_instance: Any = None
    trigger_id: int | None = None

    def __init__(self, **kwargs: Any) -> None:
        super().__init__()

    def run(self) -> AsyncIterator[TriggerEvent]:
        raise NotImplementedError(f"{type(self).__name__} has no run method")

    async def cleanup(self) -> None:
        """Called after `run`, however it ended."""

    async def on_kill(self) -> None:
        """Called when the task is stopped while it waits."""


class BaseEventTrigger(BaseTrigger):
    """A trigger that Airflow can also use to watch an asset."""


class DateTimeTrigger(BaseTrigger):
    def __init__(
        self, moment: datetime | None = None, *, target_time: Any = None, end_from_trigger: bool = False
    ) -> None:
        given = dates.moment(moment or target_time, "moment")
        if given is None:
            raise TypeError("DateTimeTrigger needs a moment")
        self.moment, self.end_from_trigger = dates.rich(given).in_timezone("UTC"), end_from_trigger

    async def run(self) -> AsyncIterator[TriggerEvent]:
        import asyncio

        await asyncio.sleep(self.moment.timestamp() - dates.utcnow().timestamp())
        yield TaskSuccessEvent() if self.end_from_trigger else TriggerEvent(self.moment)


class TimeDeltaTrigger(DateTimeTrigger):
    def __init__(self, delta: timedelta, *, end_from_trigger: bool = False) -> None:
        super().__init__(dates.utcnow() + delta, end_from_trigger=end_from_trigger)


def file_exists(pattern: str, recursive: bool) -> bool:
    """Whether the pattern matches a file, or a folder with a file somewhere in it."""
    matches = iglob(pattern, recursive=recursive)
    return any(os.path.isfile(path) or any(files for _, _, files in os.walk(path)) for path in matches)


class FileTrigger(BaseTrigger):
    def __init__(self, filepath: str, recursive: bool = False, poke_interval: float = 5, **kwargs: Any) -> None:
        self.filepath, self.recursive, self.poke_interval = filepath, recursive, poke_interval

    async def run(self) -> AsyncIterator[TriggerEvent]:
        import asyncio

        while not file_exists(self.filepath, self.recursive):
            await asyncio.sleep(self.poke_interval)
        yield TriggerEvent(True)
