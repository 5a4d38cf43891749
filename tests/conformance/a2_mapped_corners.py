"""The graph of graphs/mapped_corners.py under Airflow 2."""

from datetime import datetime

from airflow import DAG
from graphs.mapped_corners import add_tasks

with DAG("a2_mapped_corners", start_date=datetime(2024, 1, 1), schedule=None):
    add_tasks()
