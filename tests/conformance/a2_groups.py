"""Group defaults, labels across groups, branching into a group, and setup blocks."""

from datetime import datetime

from airflow import DAG
from airflow.decorators import task, task_group
from airflow.operators.latest_only import LatestOnlyOperator
from airflow.operators.python import BranchPythonOperator, PythonOperator
from airflow.utils.edgemodifier import Label
from airflow.utils.task_group import TaskGroup


def step(name, **options):
    return PythonOperator(
        task_id=name, python_callable=lambda task: [task.owner, *sorted(task.upstream_task_ids)], **options
    )


@task
def from_defaults(colour, size="own"):
    return [colour, size]


@task_group(group_id="named", default_args={"owner": "decorated"})
def returns_nothing():
    step("one") >> step("two")


defaults = {"owner": "dag", "colour": "red", "size": "large"}

with DAG("a2_groups", start_date=datetime(2024, 1, 1), schedule=None, default_args=defaults) as dag:
    with TaskGroup("outer", default_args={"owner": "outer"}) as outer:
        left, right = step("left"), step("right", owner="own")
        with TaskGroup("inner"):
            step("deep")
    left >> Label("leaves the group") >> step("labelled")
    step("added_later", task_group=outer)

    chosen, other = returns_nothing(), returns_nothing()
    BranchPythonOperator(task_id="to_group", python_callable=lambda: "named") >> [chosen, other]
    join = step("join", trigger_rule="none_failed")
    direct = BranchPythonOperator(task_id="direct", python_callable=lambda: "detour")
    direct >> step("detour") >> join
    direct >> join
    BranchPythonOperator(task_id="wrong", python_callable=lambda: "nowhere") >> step("after_wrong")
    LatestOnlyOperator(task_id="latest") >> step("after_latest")
    from_defaults()

    with step("close").as_teardown(setups=step("open")):
        step("first") >> step("second")
        with step("unlock").as_teardown(setups=step("lock")):
            step("guarded")
    with TaskGroup("scoped") as scoped:
        start = step("start")
        start >> step("work") >> step("stop").as_teardown(setups=start)
    scoped >> step("after_scoped")
