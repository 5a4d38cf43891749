"""An empty task, then a Python task, every five minutes: with positional arguments, and with keywords."""

from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.dummy import DummyOperator
from airflow.operators.python import PythonOperator

DEFAULTS = {"start_date": datetime(2027, 1, 1), "retries": 1, "retry_delay": timedelta(seconds=10)}


def greet(name, city):
    return f"Good morning, {name} in {city}"


with DAG("greet_by_position", schedule_interval="*/5 * * * *", catchup=False, default_args=DEFAULTS):
    DummyOperator(task_id="start") >> PythonOperator(task_id="greet", python_callable=greet, op_args=["Ada", "Leeds"])

with DAG("greet_by_keyword", schedule_interval="*/5 * * * *", catchup=False, default_args=DEFAULTS):
    arguments = {"city": "Turin", "name": "Rita"}
    DummyOperator(task_id="start") >> PythonOperator(task_id="greet", python_callable=greet, op_kwargs=arguments)
