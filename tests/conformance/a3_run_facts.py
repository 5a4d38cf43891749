"""What an Airflow 3 task sees of its run, callbacks, and teardowns beside skips and failures."""

from datetime import timedelta

import pendulum
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.latest_only import LatestOnlyOperator
from airflow.sdk import DAG, CronTriggerTimetable, Variable, get_current_context, setup, task, task_group, teardown
from airflow.sdk.exceptions import AirflowSkipException


def trace(name):
    return lambda context: context["ti"].xcom_push(name, type(context.get("exception")).__name__)


CALLBACKS = {f"on_{event}_callback": trace(event) for event in ("execute", "success", "failure", "skipped")}
SCHEDULE = CronTriggerTimetable("0 3 * * *", timezone="UTC", interval=timedelta(hours=2))

with DAG("a3_run_facts", schedule=SCHEDULE, start_date=pendulum.datetime(2024, 1, 1), tags=["a"]):

    @task
    def rendered(*values):
        return list(values)

    @task(**CALLBACKS)
    def end(how):
        if how:
            raise {"bad": KeyError, "skips": AirflowSkipException}[how]("planned")

    @task(map_index_template="{{ label }}")
    def labelled(value, expanded_ti_count=None):
        get_current_context()["label"] = value
        return value

    @task
    def store(ti=None):
        Variable.set("a3_run_facts", {"n": 1}, serialize_json=True)
        ti.xcom_push("nothing", None)
        return Variable.get("a3_run_facts")

    @setup
    def fails_to_open():
        raise OSError("locked")

    @teardown
    def close():
        return "closed"

    @task_group(prefix_group_id=False)
    def bare():
        return [rendered.override(task_id=name)(name) for name in ("x", "y")]

    rendered(
        "{{ data_interval_start }} {{ data_interval_end }} {{ logical_date }} {{ dag_run.run_after | ds }}",
        "{{ dag_run.run_type == 'manual' }} {{ dag_run.conf }} {{ dag_run.logical_date | ts }} {{ ti.map_index }}",
        "{{ task_instance_key_str }} {{ task.task_type }} {{ task.operator_name }} {{ dag.tags | list }}",
        "{{ macros.ds_format(ds, '%Y-%m-%d', '%d.%m.') }} {{ prev_start_date_success }} {{ ti.max_tries }}",
        bare(),
    )
    for how in (None, "bad", "skips"):
        end.override(task_id=how or "good")(how)
    labelled.expand(value=["a"])
    store()
    LatestOnlyOperator(task_id="latest") >> EmptyOperator(task_id="after_latest")
    with fails_to_open() >> close():
        EmptyOperator(task_id="never")
    opened = EmptyOperator(task_id="opened")
    gate = task.short_circuit(lambda: False, task_id="gate")()
    (
        opened
        >> gate
        >> EmptyOperator(task_id="gated")
        >> end.override(task_id="close_anyway")(None).as_teardown(setups=opened)
    )
