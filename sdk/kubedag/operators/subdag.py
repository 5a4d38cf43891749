"""Airflow 2's SubDagOperator. The inner DAG is compiled as a DAG of its own, which this task starts and waits for."""

from typing import Any

from kubedag_core.waits import Trigger

from ..baseoperator import BaseOperator
from ..context import Context
from ..dags import DAG
from ..exceptions import AirflowException


class SubDagOperator(BaseOperator):
    def __init__(
        self,
        *,
        subdag: DAG,
        conf: dict[str, Any] | None = None,
        propagate_skipped_state: Any = None,
        mode: str = "poke",
        poke_interval: float = 60,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if propagate_skipped_state:
            raise AirflowException("propagate_skipped_state is not supported; use a TaskGroup")
        self.subdag, self.conf = subdag, conf
        subdag.is_subdag = True

    def execute(self, context: Context) -> None:
        from ..execution import HandOver

        run = context["dag_run"]
        when = run.facts.logical_date.isoformat()
        conf = self.conf or run.conf
        raise HandOver(trigger=Trigger(dag=self.subdag.dag_id, conf=conf, logical_date=when, reset=True, wait=True))
