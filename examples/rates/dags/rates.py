"""Every night: download the exchange rates, clean them into a dated folder, and say so by mail."""

from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.email import EmailOperator
from airflow.operators.python import PythonOperator
from cleaning import clean_rates

with DAG(
    "rates",
    schedule="0 22 * * *",
    start_date=datetime(2027, 1, 1),
    end_date=datetime(2035, 12, 31),
    catchup=False,
    default_args={"retries": 2, "retry_delay": timedelta(minutes=5)},
):
    download = BashOperator(task_id="download", bash_command="curl -fsSo /tmp/rates.csv '{{ var.value.rates_url }}'")
    clean = PythonOperator(
        task_id="clean",
        python_callable=clean_rates,
        op_args=["/tmp/rates.csv", "/data/rates/{{ ds }}"],
    )
    report = EmailOperator(
        task_id="report",
        to="treasury@example.com",
        subject="Exchange rates for {{ ds }}",
        html_content="{{ ti.xcom_pull(task_ids='clean') }} rates are in /data/rates/{{ ds }}.",
    )
    download >> clean >> report
