"""Callbacks and the hooks around execute. Each leaves an XCom as its trace."""

from datetime import datetime, timedelta

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator


def trace(name):
    def callback(context, *result):
        ti = context["ti"]
        ti.xcom_push(
            name,
            [
                ti.try_number,
                ti.state in ("success", "failed", "skipped") and str(ti.state),
                str(context.get("exception")),
                *result,
            ],
        )

    return callback


def broken(context):
    raise RuntimeError("the callback itself fails")


def fail():
    raise ValueError("no luck")


def skip(*context):
    raise AirflowSkipException("not today")


defaults = {f"on_{event}_callback": trace(event) for event in ("execute", "success", "failure", "retry", "skipped")}

with DAG("a2_callbacks", start_date=datetime(2024, 1, 1), schedule=None, default_args=defaults):
    PythonOperator(task_id="good", python_callable=lambda: 1, pre_execute=trace("pre"), post_execute=trace("post"))
    PythonOperator(task_id="bad", python_callable=fail, retries=1, retry_delay=timedelta(0))
    PythonOperator(task_id="skips", python_callable=skip)
    PythonOperator(task_id="skipped_before", python_callable=lambda: 1, pre_execute=skip)
    PythonOperator(task_id="several", python_callable=lambda: 1, on_success_callback=[broken, trace("second")])
    EmptyOperator(task_id="empty")
