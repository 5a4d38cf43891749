"""Waiting for another DAG."""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, get_args

from kubedag_core.clock import format_duration
from kubedag_core.model import suggest
from kubedag_core.states import RunState, TaskState
from kubedag_core.waits import Wait

from .. import dates
from ..calling import make_kwargs_callable
from ..context import Context
from ..exceptions import AirflowException
from ..execution import HandOver
from ..nodes import as_list
from ..operators.empty import EmptyOperator
from .podless import goes_on, succeeded
from .waiting import ControllerSensor

_NEVER_REACHED = ("removed", "restarting")  # valid in Airflow


class AirflowExternalTaskSensorException(AirflowException):
    """Providers raise this and the next four from sensors of their own."""


class DuplicateStateError(AirflowExternalTaskSensorException):
    """One state is listed for two outcomes."""


class ExternalDagFailedError(AirflowExternalTaskSensorException):
    """The other run failed."""


class ExternalTaskFailedError(AirflowExternalTaskSensorException):
    """A task of the other run failed."""


class ExternalTaskGroupFailedError(AirflowExternalTaskSensorException):
    """A task of the other run's group failed."""


def state_names(states: Iterable[Any] | None, *, of_tasks: bool = False) -> list[str]:
    known = (*get_args(TaskState), *_NEVER_REACHED) if of_tasks else get_args(RunState)
    names = [str(each).lower() for each in ([states] if isinstance(states, str) else states or ())]
    for name in names:
        if name not in known:
            raise ValueError(f"{name!r} is no state of a {'task' if of_tasks else 'run'}{suggest(name, known)}")
    return sorted(names)


class ExternalTaskSensor(ControllerSensor):
    """Waits for a run of another DAG, or for tasks or a group in it."""

    template_fields: Sequence[str] = (
        "external_dag_id",
        "external_task_id",
        "external_task_ids",
        "external_task_group_id",
    )

    def __init__(
        self,
        *,
        external_dag_id: str,
        external_task_id: str | None = None,
        external_task_ids: Collection[str] | None = None,
        external_task_group_id: str | None = None,
        allowed_states: Iterable[str] | None = None,
        skipped_states: Iterable[str] | None = None,
        failed_states: Iterable[str] | None = None,
        execution_delta: timedelta | None = None,
        execution_date_fn: Callable[..., Any] | None = None,
        check_existence: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        parts = [each for each in (external_task_id, external_task_ids, external_task_group_id) if each]
        if len(parts) > 1:
            raise ValueError("give one of external_task_id, external_task_ids and external_task_group_id at most")
        if execution_delta is not None and execution_date_fn:
            raise ValueError("give execution_delta or execution_date_fn, not both")
        self.allowed_states = state_names(allowed_states or ["success"], of_tasks=bool(parts))
        self.skipped_states = state_names(skipped_states, of_tasks=bool(parts))
        self.failed_states = state_names(failed_states, of_tasks=bool(parts))
        listed = [*self.allowed_states, *self.skipped_states, *self.failed_states]
        if len(set(listed)) < len(listed):
            raise DuplicateStateError(
                "a state may stand in only one of allowed_states, skipped_states and failed_states"
            )
        self.external_dag_id, self.external_task_group_id = external_dag_id, external_task_group_id
        self.external_task_id, self.external_task_ids = external_task_id, external_task_ids
        self.execution_delta, self.execution_date_fn = execution_delta, execution_date_fn
        self.check_existence = check_existence

    def _wait(self, **when: Any) -> Wait:
        return self.wait(
            dag=self.external_dag_id,
            tasks=sorted(as_list(self.external_task_id or self.external_task_ids or None)),
            group=self.external_task_group_id,
            allowed_states=self.allowed_states,
            failed_states=self.failed_states,
            skipped_states=self.skipped_states,
            check_existence=self.check_existence,
            **when,
        )

    def fixed_wait(self) -> Wait | None:
        if self.execution_date_fn or not isinstance(self.execution_delta, timedelta | None):  # such as a relativedelta
            return None
        return self._wait(delta=format_duration(self.execution_delta) if self.execution_delta else None)

    def _get_dttm_filter(self, context: Context) -> list[Any]:
        date = context["logical_date"]
        if not self.execution_date_fn:
            return [date - self.execution_delta if self.execution_delta else date]
        offered = {name: context[name] for name in context if name not in ("execution_date", "logical_date")}
        return as_list(make_kwargs_callable(self.execution_date_fn)(date, **offered, context=context))

    def poke(self, context: Context, session: Any = None) -> bool:
        moments = [dates.moment(each, "what execution_date_fn returns") for each in self._get_dttm_filter(context)]
        if not moments:
            return True
        wait = self._wait(dates=[each.isoformat() for each in moments if each])
        if goes_on(self):
            return succeeded(context["ti"].services.ask(wait=wait))
        raise HandOver(wait=wait)


class ExternalTaskMarker(EmptyOperator):
    """Names a task that waits for this one. In Airflow, clearing this task clears that one too."""

    def __init__(
        self,
        *,
        external_dag_id: str,
        external_task_id: str,
        execution_date: datetime | str | None = None,
        logical_date: datetime | str | None = None,
        recursion_depth: int = 10,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.external_dag_id, self.external_task_id = external_dag_id, external_task_id

    def compile_notes(self) -> list[str]:
        return [f"clearing it does not clear {self.external_task_id} of {self.external_dag_id}; clear that too"]
