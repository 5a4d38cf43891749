"""A function from includes/, fed by two Variables and by one JSON Variable; then the same in TaskFlow.

kubedag run examples/airflow --dag export_paths --var export_folder=lake --var export_table=orders \\
    --var 'export={"folder": "archive", "table": "refunds"}'
"""

from airflow import DAG
from airflow.decorators import dag, task
from airflow.models import Variable
from airflow.operators.python import PythonOperator
from includes.exports import export_path

with DAG("export_paths", schedule=None):
    PythonOperator(
        task_id="from_values",
        python_callable=export_path,
        op_args=["{{ var.value.export_folder }}", "{{ var.value.export_table }}"],
    )
    PythonOperator(
        task_id="from_json",
        python_callable=export_path,
        op_kwargs=Variable.get("export", deserialize_json=True, default_var={"folder": "lake", "table": "orders"}),
    )


@dag(schedule=None)
def export_paths_taskflow():
    task(export_path, task_id="from_values")("{{ var.value.export_folder }}", "{{ var.value.export_table }}")

    @task
    def from_json(ds=None, ti=None):
        return export_path(**Variable.get("export", deserialize_json=True), ds=ds, ti=ti)

    from_json()


export_paths_taskflow()
