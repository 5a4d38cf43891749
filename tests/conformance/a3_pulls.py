"""The graph of graphs/pulls.py under Airflow 3."""

from airflow.sdk import DAG
from graphs.pulls import add_tasks

with DAG("a3_pulls"):
    add_tasks()
