"""Deferrable operators."""

import asyncio
from datetime import timedelta

from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
from airflow.sdk import DAG, BaseOperator, BaseSensorOperator
from airflow.triggers.base import BaseTrigger, StartTriggerArgs, TaskSkippedEvent, TriggerEvent


class Scripted(BaseTrigger):
    def __init__(self, step):
        super().__init__()
        self.step = step

    async def run(self):
        if self.step == "hang":
            await asyncio.Event().wait()
        if self.step == "raise":
            raise TimeoutError("the service is down")
        if self.step != "end":
            yield TaskSkippedEvent(xcoms={"why": "nothing new"}) if self.step == "skip" else TriggerEvent(self.step)

    async def cleanup(self):
        self.task_instance.xcom_push("cleaned", True)

    async def on_kill(self):
        self.task_instance.xcom_push("killed", True)


class Steps(BaseOperator):
    def __init__(self, steps, limit=None, **kwargs):
        super().__init__(**kwargs)
        self.steps, self.limit = steps, limit

    def execute(self, context, event=None, seen=()):
        seen = [*seen, event] if event else []
        if len(seen) == len(self.steps):
            return seen
        step = self.steps[len(seen)]
        trigger = Scripted(step) if isinstance(step, str) else step
        self.defer(trigger=trigger, method_name="execute", kwargs={"seen": seen}, timeout=self.limit)


class StepsSensor(Steps, BaseSensorOperator):
    pass


class StartsDeferred(BaseOperator):
    start_from_trigger = True
    start_trigger_args = StartTriggerArgs(f"{__name__}.Scripted", "done", {"step": "{{ ds }}"})

    def done(self, context, event):
        return event


with DAG("deferring"):
    Steps(task_id="twice", steps=["one", "two"])
    Steps(task_id="late", steps=["hang"], limit=0.1)
    Steps(task_id="stopped", steps=["hang"], execution_timeout=timedelta(seconds=2))
    Steps(task_id="broken", steps=["raise"], limit=60)
    Steps(task_id="no_event", steps=["end"])
    Steps(task_id="skipped", steps=["skip"])
    Steps(task_id="by_controller", steps=[TimeDeltaTrigger(timedelta(seconds=1), end_from_trigger=True)])
    StepsSensor(task_id="late_sensor", steps=["hang"], limit=0.1, soft_fail=True)
    StartsDeferred(task_id="starts_deferred")
