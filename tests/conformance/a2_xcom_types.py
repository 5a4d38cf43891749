"""The Python type that arrives after a value has passed through Airflow 2's XCom."""

from datetime import date, datetime, timedelta

import pendulum
from airflow import DAG
from airflow.operators.python import PythonOperator

VALUES = {
    "tuple": (1, (2, 3)),
    "rows": [(1, "a")],
    "in_dict": {"pair": (1, 2), 3: None},
    "set": {7},
    "date": [date(2024, 2, 29)],
    "pendulum": pendulum.datetime(2024, 2, 29, tz="Europe/Oslo"),
    "timedelta": timedelta(minutes=90),
}


def push(ti):
    for key, value in VALUES.items():
        ti.xcom_push(key, value)


def see(ti):
    return {key: [type(value := ti.xcom_pull(key=key)).__name__, str(value)] for key in VALUES}


with DAG("a2_xcom_types", start_date=datetime(2024, 1, 1), schedule=None):
    PythonOperator(task_id="push", python_callable=push) >> PythonOperator(task_id="see", python_callable=see)
