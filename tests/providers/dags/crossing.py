"""One DAG that triggers and waits for another, and sensors that wait for a day."""

from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.base import PokeReturnValue
from airflow.sensors.external_task import ExternalTaskMarker, ExternalTaskSensor
from airflow.sensors.python import PythonSensor
from airflow.sensors.time_delta import TimeDeltaSensor, WaitSensor

with DAG("child", schedule=None):
    EmptyOperator(task_id="work") >> ExternalTaskMarker(
        task_id="mark", external_dag_id="parent", external_task_id="by_delta"
    )

with DAG("parent", schedule=None):
    TriggerDagRunOperator(task_id="fixed", trigger_dag_id="child", conf={"from": "fixed"}, wait_for_completion=True)
    TriggerDagRunOperator(
        task_id="templated",
        trigger_dag_id="child",
        conf={"from": "{{ ds }}"},
        execution_date="{{ macros.ds_add(ds, -1) }}",
    )
    ExternalTaskSensor(
        task_id="by_delta", external_dag_id="child", external_task_id="work", execution_delta=timedelta(1)
    )
    ExternalTaskSensor(task_id="by_function", external_dag_id="child", execution_date_fn=lambda day: day - timedelta(1))


class TriggerEach(TriggerDagRunOperator):
    def execute(self, context):
        for region in ("eu", "us"):
            self.conf, self.logical_date = {"from": region}, {"eu": "2020-01-01", "us": "2020-01-02"}[region]
            super().execute(context)
        if context["ti"].try_number == 1:
            raise ConnectionError
        return "both"


class CountedSensor(ExternalTaskSensor):
    def poke(self, context):
        self.execution_date_fn = lambda _: datetime(2020, 1, 2)
        return PokeReturnValue(super().poke(context), "seen")


with DAG("subclasses", schedule=None):
    TriggerEach(task_id="each", trigger_dag_id="child", wait_for_completion=True, retries=1, retry_delay=0)
    CountedSensor(task_id="counted", external_dag_id="child", poke_interval=0.5)

with DAG("patient", schedule=None):
    pokes = {"python_callable": lambda task_reschedule_count: task_reschedule_count == 1, "mode": "reschedule"}
    PythonSensor(task_id="soon", poke_interval=1, **pokes)
    PythonSensor(task_id="tomorrow", poke_interval=timedelta(days=1), **pokes)
    TimeDeltaSensor(task_id="fixed", delta=timedelta(days=1))
    WaitSensor(task_id="computed", time_to_wait=timedelta(days=1))
