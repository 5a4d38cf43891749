"""xcom_pull from mapped tasks, with gaps, by index and from the task itself."""

from airflow.decorators import task, task_group
from airflow.exceptions import AirflowSkipException


def plain(value):
    return value if isinstance(value, int | str | dict | None) else [plain(each) for each in value]


def add_tasks():
    @task
    def square(n):
        if n == 2:
            raise AirflowSkipException
        return n * n

    @task
    def give(value):
        return value

    @task_group
    def pair(n):
        @task
        def peer(ti=None):
            return plain(ti.xcom_pull(task_ids="pair.give", map_indexes=ti.map_index))

        give(n) >> peer()

    @task(trigger_rule="all_done")
    def collect(squares, single, ti=None):
        ti.xcom_push("own", "mine")
        pulls = {
            "argument": squares,
            "argument_of_one": single,
            "mapped": ti.xcom_pull(task_ids="square"),
            "mapped_of_one": ti.xcom_pull(task_ids="single"),
            "index": ti.xcom_pull(task_ids="square", map_indexes=2),
            "skipped_index": ti.xcom_pull(task_ids="square", map_indexes=1),
            "indexes": ti.xcom_pull(task_ids="square", map_indexes=[2, 1, 0]),
            "gaps": ti.xcom_pull(task_ids=["word", "nothing", "absent"]),
            "list_of_one": ti.xcom_pull(task_ids=["word"]),
            "mixed": ti.xcom_pull(task_ids=["word", "square"]),
            "own": ti.xcom_pull(key="own"),
            "own_by_id": ti.xcom_pull(task_ids="collect", key="own"),
            "in_group": ti.xcom_pull(task_ids="pair.peer"),
            "int_keys": ti.xcom_pull(task_ids="numbered"),
        }
        return {name: plain(value) for name, value in pulls.items()}

    collected = collect(square.expand(n=[1, 2, 3]), give.override(task_id="single").expand(value=["only"]))
    collected << [give.override(task_id="word")("hi"), give.override(task_id="nothing")(None), pair.expand(n=[7, 8])]
    collected << give.override(task_id="numbered")({1: "one"})
