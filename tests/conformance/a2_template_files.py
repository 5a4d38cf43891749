"""Template files, nested template fields, literal values and Jinja options."""

from datetime import datetime

from airflow import DAG
from airflow.models import BaseOperator
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from airflow.utils.template import literal


class Target:
    template_fields = ("path",)

    def __init__(self, path, note):
        self.path, self.note = path, note


class Query(BaseOperator):
    template_fields = ("sql", "target")
    template_ext = (".sql",)

    def __init__(self, sql, target=None, **kwargs):
        super().__init__(**kwargs)
        self.sql, self.target = sql, target

    def execute(self, context):
        return [self.sql, self.target and vars(self.target)]


with DAG("a2_template_files", start_date=datetime(2024, 1, 1), schedule=None, params={"limit": 3}):
    Query(task_id="file", sql="templates/query.sql")
    Query(task_id="list", sql=["templates/query.sql", "select {{ params.limit }}"], params={"limit": 9})
    Query(task_id="nested", sql="x", target=Target("out/{{ ds }}", "{{ ds }}"))
    Query(task_id="absent", sql="templates/absent.sql")
    BashOperator(task_id="script", bash_command="templates/greet.sh")
    BashOperator(task_id="not_a_template", bash_command="echo absent.sh ")
    BashOperator(task_id="mistaken", bash_command="echo absent.sh")
    PythonOperator(
        task_id="in_dict",
        python_callable=lambda templates_dict: templates_dict,
        templates_dict={"query": "templates/tail.sql"},
        templates_exts=[".sql"],
    )
    PythonOperator(
        task_id="plain",
        python_callable=lambda *values: list(values),
        op_args=[
            literal("{{ ds }}"),
            "two\n\n",
            "a\r\nb",
            "{# gone #}kept",
            "{% set n = [] %}{% do n.append(1) %}{{ n }}",
        ],
    )
