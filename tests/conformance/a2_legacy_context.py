"""Airflow 2's older context names, the run's attributes and the rarer macros."""

import pendulum
from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable

with DAG("a2_legacy_context", start_date=pendulum.datetime(2024, 1, 1, tz="Asia/Tokyo"), schedule="0 6 * * *") as dag:

    @task
    def rendered(*values):
        return list(values)

    @task
    def run(dag_run=None, ti=None, **context):
        return {
            "type": [dag_run.run_type == "manual", str(dag_run.state), dag_run.conf],
            "kinds": [type(context[name]).__name__ for name in ("logical_date", "data_interval_end", "params")],
            "zone": context["logical_date"].timezone_name,
            "others": sorted([each.task_id, str(each.state)] for each in dag_run.get_task_instances(state="success")),
            "one": str(dag_run.get_task_instance("rendered").state),
            "ti": [ti.operator, ti.max_tries, ti.task.retries, ti.execution_date.isoformat()],
            "templates_dict": context["templates_dict"],
        }

    @task
    def store():
        Variable.set("a2_legacy_context", {"n": 1}, serialize_json=True)
        return [Variable.get("a2_legacy_context"), Variable.setdefault("a2_legacy_context", "unused")]

    values = rendered(
        "{{ data_interval_start }} {{ data_interval_end.in_timezone('Asia/Tokyo') }}",
        "{{ prev_start_date_success }} {{ prev_data_interval_end_success }} {{ prev_execution_date_success }}",
        "{{ dag.following_schedule(logical_date) }} {{ dag.schedule_interval }} {{ dag.timezone.name }}",
        "{{ logical_date + macros.dateutil.relativedelta.relativedelta(months=-1, day=31) }}",
        "{{ macros.json.dumps({'a': 1}) }} {{ macros.time.strftime('x') }} {{ macros.uuid.UUID(int=1) }}",
        "{{ macros.datetime_diff_for_humans(logical_date, data_interval_end) }}",
        "{{ ti.try_number }} {{ task.owner }} {{ test_mode }} {{ inlets }} {{ dag_run.conf.get('x') }}",
        "{{ var.json.get('absent', {'a': 2}).a }} {{ none | ds }}",
    )
    values >> run() >> store()
