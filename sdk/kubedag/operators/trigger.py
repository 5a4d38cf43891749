"""A task that starts a run of another DAG. The controller starts it, and waits for it with no pod."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from kubedag_core.task import TaskSpec
from kubedag_core.waits import Trigger

from .. import dates
from ..baseoperator import BaseOperator
from ..context import Context
from ..exceptions import AirflowException
from ..execution import HandOver
from ..providers.containers import to_boolean
from ..sensors.external import state_names
from ..sensors.podless import goes_on, runs_no_code, succeeded, written_out


class TriggerDagRunOperator(BaseOperator):
    template_fields: Sequence[str] = (
        "trigger_dag_id",
        "trigger_run_id",
        "logical_date",
        "conf",
        "wait_for_completion",
        "skip_when_already_exists",
    )

    def __init__(
        self,
        *,
        trigger_dag_id: str,
        trigger_run_id: str | None = None,
        conf: Any = None,
        logical_date: datetime | str | None = None,
        execution_date: datetime | str | None = None,
        reset_dag_run: bool = False,
        wait_for_completion: bool | str = False,
        allowed_states: Iterable[str] | None = None,
        failed_states: Iterable[str] | None = None,
        skip_when_already_exists: bool | str = False,
        fail_when_dag_is_paused: bool = False,
        poke_interval: float = 60,
        deferrable: bool = False,
        note: str | None = None,
        openlineage_inject_parent_info: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.trigger_dag_id, self.trigger_run_id, self.conf = trigger_dag_id, trigger_run_id, conf
        self.logical_date = logical_date or execution_date
        self.reset_dag_run, self.skip_when_already_exists = reset_dag_run, skip_when_already_exists
        self.wait_for_completion, self.fail_when_dag_is_paused = wait_for_completion, fail_when_dag_is_paused
        self.allowed_states = state_names(allowed_states)
        self.failed_states = None if failed_states is None else state_names(failed_states)
        self.poke_interval, self.deferrable, self.note = poke_interval, deferrable, note

    def _order(self) -> Trigger:
        try:
            conf = json.loads(self.conf if isinstance(self.conf, str) else json.dumps(self.conf or {}))
        except (TypeError, ValueError) as error:
            raise AirflowException(f"the conf of {self.task_id!r} must be JSON: {error}") from None
        if not isinstance(conf, dict):
            raise AirflowException(f"the conf of {self.task_id!r} must be a dict, not a {type(conf).__name__}")
        date = dates.moment(self.logical_date, "logical_date")
        return Trigger(
            dag=self.trigger_dag_id,
            conf=conf,
            logical_date=date.isoformat() if date else None,
            run_id=str(self.trigger_run_id) if self.trigger_run_id else None,
            reset=self.reset_dag_run,
            skip_if_exists=to_boolean(str(self.skip_when_already_exists)),
            wait=to_boolean(str(self.wait_for_completion)),
            allowed_states=self.allowed_states,
            failed_states=self.failed_states,
            fail_if_suspended=self.fail_when_dag_is_paused,
        )

    def adjust_spec(self, spec: TaskSpec) -> None:
        if runs_no_code(self) and written_out(self, [self.conf, self.trigger_run_id, self.logical_date]):
            spec.object, spec.trigger = None, self._order()

    def execute(self, context: Context) -> None:
        if not goes_on(self):
            raise HandOver(trigger=self._order())
        answer = context["ti"].services.ask(trigger=self._order())
        if answer.run_id:
            context["ti"].xcom_push("trigger_run_id", answer.run_id)
        succeeded(answer)
