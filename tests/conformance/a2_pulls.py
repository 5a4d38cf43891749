"""The graph of graphs/pulls.py under Airflow 2."""

from datetime import datetime

from airflow import DAG
from graphs.pulls import add_tasks

with DAG("a2_pulls", start_date=datetime(2024, 1, 1), schedule=None):
    add_tasks()
