"""Bash prints the date, Python splits it, and a third task writes it as CSV to a path from a Variable.

kubedag run examples/airflow --dag date_report --var report_path=/tmp/reports/dates.csv
"""

import csv
from pathlib import Path

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator


def split_date(ti):
    (line,) = ti.xcom_pull(task_ids=["print_date"])
    return dict(zip(("weekday", "day", "month", "year"), line.split(), strict=True))


def write_csv(ti):
    row = ti.xcom_pull(task_ids="split_date")
    path = Path(Variable.get("report_path"))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([row.keys(), row.values()])
    return path.read_text().splitlines()


with DAG("date_report", schedule=None):
    (
        BashOperator(task_id="print_date", bash_command="LC_ALL=C date -u -d '{{ ds }}' '+%A %d %B %Y'")
        >> PythonOperator(task_id="split_date", python_callable=split_date)
        >> PythonOperator(task_id="write_csv", python_callable=write_csv)
    )
