"""The base of sensors whose waiting is done by the controller, with no pod."""

from datetime import timedelta
from typing import Any

from kubedag_core.clock import format_duration
from kubedag_core.task import TaskSpec
from kubedag_core.waits import Wait

from .base import BaseSensorOperator
from .podless import runs_no_code


class ControllerSensor(BaseSensorOperator):
    """It takes the arguments that choose how Airflow waits, and has no use for them."""

    def __init__(
        self,
        *,
        deferrable: bool = False,
        start_from_trigger: bool = False,
        end_from_trigger: bool = False,
        trigger_kwargs: Any = None,
        poll_interval: float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.deferrable = deferrable

    def fixed_wait(self) -> Wait | None:
        """The wait, if it is the same for every run."""
        return None

    def adjust_spec(self, spec: TaskSpec) -> None:
        if runs_no_code(self) and (wait := self.fixed_wait()):
            spec.object, spec.wait = None, wait

    def wait(self, **target: Any) -> Wait:
        limit = timedelta(seconds=self.timeout)
        if self.execution_timeout and not self.reschedule:  # in mode reschedule it bounds one poke
            limit = min(limit, self.execution_timeout)
        return Wait(**target, timeout=format_duration(limit), soft_fail=self.soft_fail or self.never_fail)
