"""The exceptions that steer a task, under the names that Airflow gives them."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any


class AirflowException(Exception):
    """The base of the errors that DAG code raises and catches."""


class AirflowSkipException(AirflowException):
    """Skip the task."""


class AirflowFailException(AirflowException):
    """Fail the task with no retry."""


class AirflowSensorTimeout(AirflowException):
    """A sensor waited too long. It is not retried."""


class AirflowRescheduleException(AirflowException):
    """Give the pod up and run the same try again later."""

    def __init__(self, reschedule_date: datetime) -> None:
        super().__init__(reschedule_date)
        self.reschedule_date = reschedule_date


class AirflowTaskTimeout(BaseException):
    """The try ran out of time. No `except Exception` in the task may swallow it."""


class AirflowTaskTerminated(BaseException):
    """The task was told to stop."""


class TaskDeferred(BaseException):
    """Wait for a trigger, then go on in the named method."""

    def __init__(
        self,
        *,
        trigger: Any,
        method_name: str,
        kwargs: dict[str, Any] | None = None,
        timeout: timedelta | float | None = None,
    ) -> None:
        super().__init__()
        self.trigger, self.method_name, self.kwargs = trigger, method_name, kwargs
        self.timeout = timedelta(seconds=timeout) if isinstance(timeout, int | float) else timeout


class DownstreamTasksSkipped(AirflowException):
    """End the task in success and skip these tasks."""

    def __init__(self, *, tasks: Iterable[str | tuple[str, int]]) -> None:
        super().__init__()
        self.tasks = [each if isinstance(each, str) else each[0] for each in tasks]


class AirflowNotFoundException(AirflowException):
    """Something that was asked for by name does not exist."""


class AirflowRuntimeError(AirflowException):
    """What Airflow 3 raises when a task asks for something that is not there."""


class VariableNotFound(AirflowRuntimeError, KeyError):
    """Airflow 2 files catch KeyError and Airflow 3 files AirflowRuntimeError, so this is both."""

    def __str__(self) -> str:
        return str(self.args[0])


class NeedsDatabase(AirflowException):
    """The code reached for Airflow's database, which kubedag does not have."""


class AirflowBadRequest(AirflowException):
    """A request that cannot be served."""


class AirflowConfigException(AirflowException):
    """A setting is missing or wrong."""


class AirflowOptionalProviderFeatureException(AirflowException):
    """A provider lacks a package for one of its features."""


class AirflowTimetableInvalid(AirflowException):
    """A schedule that cannot be followed."""


class AirflowDagCycleException(AirflowException):
    """Tasks depend on each other in a circle."""


class AirflowClusterPolicyViolation(AirflowException):
    """A DAG breaks a rule of the installation."""


class DuplicateTaskIdFound(AirflowException):
    """Two tasks or groups of a DAG have one id."""


class ParamValidationError(AirflowException, ValueError):
    """A value does not fit its Param."""


class TaskDeferralError(AirflowException):
    """A trigger failed."""


class TaskDeferralTimeout(AirflowException):
    """A trigger did not fire in time."""


class TaskNotFound(AirflowNotFoundException):
    """The DAG has no such task."""


class DagNotFound(AirflowNotFoundException):
    """There is no such DAG."""


class DagRunNotFound(AirflowNotFoundException):
    """There is no such run."""


class DagRunAlreadyExists(AirflowBadRequest):
    """A run with this id or date exists."""


class XComNotFound(AirflowException):
    """A task's argument names an XCom that was not pushed."""


class AirflowProviderDeprecationWarning(DeprecationWarning):
    """A provider's feature is going away."""


class RemovedInAirflow3Warning(DeprecationWarning):
    """A feature that Airflow 3 dropped."""


class RemovedInAirflow4Warning(DeprecationWarning):
    """A feature that Airflow 4 drops."""
