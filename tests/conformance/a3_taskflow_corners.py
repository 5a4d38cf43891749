"""Outputs in f-strings and by missing keys, bad multiple_outputs, async functions, conditions and dataclasses."""

import functools
import sys
from typing import TypedDict

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import dag, task


class Size(TypedDict):
    width: int


def doubled(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return 2 * function(*args, **kwargs)

    return wrapper


@task
def give(value):
    return value


def named(name, **options):
    return give.override(task_id=name, **options)


@dag(params={"colour": "red"})
def a3_taskflow_corners(count: int = 2):
    @task
    def typed() -> Size:
        return {"width": 1}

    @task
    async def later(value):
        return value

    @task
    @doubled
    def wrapped(value, ds=None):
        return f"{value}{ds}"

    @task.run_if(lambda context: context["params"]["colour"] == "blue")
    @task
    def only_blue():
        return "blue"

    @task.external_python(python=sys.executable, expect_airflow=False)
    def elsewhere(value):
        import math

        return math.factorial(value)

    whole, size = named("whole")({"a": 1}), typed()
    whole >> BashOperator(task_id="in_f_string", bash_command=f'echo "{whole}"')
    named("absent_key")(whole["a"])
    named("absent_output")(size["depth"])
    task(lambda: [1], task_id="not_a_dict", multiple_outputs=True)()
    task(lambda: None, task_id="no_outputs", multiple_outputs=True)()
    named("not_pushed", do_xcom_push=False)(1)
    named("falsy")([named("zero")(0), named("empty")(""), named("no")(False)])
    later(count)
    wrapped("on ")
    only_blue()
    elsewhere(4)
    PythonOperator(task_id="partial", python_callable=functools.partial(lambda a, ds: a + ds, "day "))
    PythonOperator.partial(task_id="classic", python_callable=lambda a, b: a * b).expand(op_args=[[2, 3], ["x", 2]])


a3_taskflow_corners()
