"""Mail from an operator, and about a task that fails twice."""

from datetime import timedelta

from airflow import DAG
from airflow.hooks.base_hook import BaseHook
from airflow.operators.email_operator import EmailOperator
from airflow.operators.python_operator import PythonOperator


def log_in():
    raise PermissionError(f"<{BaseHook.get_connection('api').password}> was refused")


with DAG("mailing", schedule_interval=None, default_args={"retry_delay": timedelta(), "email": "oncall@example.com"}):
    EmailOperator(task_id="report", to="ops@example.com", subject="Done: {{ ds }}", html_content="{{ conn.api.host }}")
    PythonOperator(task_id="loud", python_callable=log_in, retries=1)
    PythonOperator(task_id="quiet", python_callable=log_in, retries=1, email_on_retry=False, email_on_failure=False)
