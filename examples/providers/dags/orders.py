"""Loads orders into PostgreSQL with a hook, and adds up the day's with a SQL template. Needs the connection `shop`."""

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, task

with DAG("orders", default_args={"conn_id": "shop"}):
    create = SQLExecuteQueryOperator(task_id="create", sql="create table if not exists orders (day date, cents int)")

    @task
    def load(ds=None):
        PostgresHook("shop").insert_rows("orders", [(ds, 1250), (ds, 300), ("2000-01-01", 99)])

    create >> load() >> SQLExecuteQueryOperator(task_id="total", sql="sql/total.sql")
