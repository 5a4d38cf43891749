"""The graph of graphs/mapped_corners.py under Airflow 3."""

from airflow.sdk import DAG
from graphs.mapped_corners import add_tasks

with DAG("a3_mapped_corners"):
    add_tasks()
