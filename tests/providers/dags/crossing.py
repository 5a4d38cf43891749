"""One DAG that triggers and waits for another, and sensors that wait for a day."""

from datetime import timedelta

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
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

with DAG("patient", schedule=None):
    pokes = {"python_callable": lambda task_reschedule_count: task_reschedule_count == 1, "mode": "reschedule"}
    PythonSensor(task_id="soon", poke_interval=1, **pokes)
    PythonSensor(task_id="tomorrow", poke_interval=timedelta(days=1), **pokes)
    TimeDeltaSensor(task_id="fixed", delta=timedelta(days=1))
    WaitSensor(task_id="computed", time_to_wait=timedelta(days=1))
