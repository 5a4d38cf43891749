"""Runs the triggers of a deferrable operator in its own pod."""

import asyncio
import sys
from typing import Any

from kubedag_core.waits import Wait

from .. import logs
from ..baseoperator import TRIGGER_TIMEOUT, BaseOperator
from ..context import Context
from ..exceptions import AirflowException, AirflowSkipException, TaskDeferred
from ..execution import HandOver
from .triggers import BaseTaskEndEvent, DateTimeTrigger, TimeDeltaTrigger, TriggerEvent


def follow(task: BaseOperator, deferred: TaskDeferred, context: Context) -> Any:
    """Wait and resume for as long as the operator defers, and return its result."""
    while True:
        trigger = deferred.trigger
        if type(trigger) in (DateTimeTrigger, TimeDeltaTrigger) and trigger.end_from_trigger and not deferred.timeout:
            raise HandOver(wait=Wait(until=trigger.moment.isoformat()))
        task.log.info("Waiting for %s", type(trigger).__name__)
        trigger.task_instance = context["ti"]
        try:
            event = asyncio.run(_first_event(task, deferred))
        except Exception as error:
            sys.stdout.write(logs.readable(error))
            reason = TRIGGER_TIMEOUT if isinstance(error, _Late) else logs.cause(error)
            method, arguments = "__fail__", {"error": reason}
        else:
            if isinstance(event, BaseTaskEndEvent):
                return _end(event, context)
            method, arguments = deferred.method_name, {**(deferred.kwargs or {}), "event": event.payload}
        try:
            return task.resume_execution(method, arguments, context)
        except TaskDeferred as again:
            deferred = again


class _Late(Exception):
    """The deferral's own timeout, as against one inside the trigger."""


async def _first_event(task: BaseOperator, deferred: TaskDeferred) -> TriggerEvent:
    trigger = deferred.trigger
    limit = asyncio.timeout(deferred.timeout.total_seconds() if deferred.timeout else None)
    try:
        async with limit:
            event: TriggerEvent | None = await anext(trigger.run(), None)
    except asyncio.CancelledError:
        if type(task).on_kill is BaseOperator.on_kill:  # otherwise the operator ends the outside work itself
            await trigger.on_kill()
        raise
    except TimeoutError:
        if not limit.expired():
            raise
    finally:
        await trigger.cleanup()
    if limit.expired():
        raise _Late(f"{type(trigger).__name__} did not fire within {deferred.timeout}") from None
    if event is None:
        raise AirflowException(f"{type(trigger).__name__} ended with no event")
    return event


def _end(event: BaseTaskEndEvent, context: Context) -> None:
    for key, value in (event.xcoms or {}).items():
        context["ti"].xcom_push(key, value)
    if event.task_instance_state != "success":
        kind = AirflowSkipException if event.task_instance_state == "skipped" else AirflowException
        raise kind(f"the trigger ended the task as {event.task_instance_state}")


class BaseAsyncOperator(BaseOperator):
    """A subclass implements `aexecute`."""

    async def aexecute(self, context: Context) -> Any:
        raise NotImplementedError(f"{self.task_type} has no aexecute method")

    def execute(self, context: Context) -> Any:
        return asyncio.run(self.aexecute(context))
