"""Mapping over dicts, mapped tasks, templates and bad input; branches and skips inside a mapped group."""

from airflow.decorators import task, task_group
from airflow.exceptions import AirflowSkipException


def odd_only(n):
    if n % 2 == 0:
        raise AirflowSkipException
    return n


def add_tasks():
    @task
    def give(value):
        return value

    @task
    def text(value, suffix=""):
        return f"{value}{suffix}"

    @task
    def marks():
        return ["{" + "{ ds }}"]

    def named(name):
        return text.override(task_id=name)

    @task_group
    def route(n):
        @task.branch
        def choose(n):
            return "route.big" if n > 1 else "route.small"

        choose(n) >> [named("big")(n), named("small")(n)]

    @task_group
    def gated(n):
        task.short_circuit(lambda n: n > 1, task_id="gate")(n) >> named("passed")(n)

    @task_group
    def keyed(a, b):
        named("both")(a, b)

    numbers = give.override(task_id="numbers")([1, 2])
    letters = give.override(task_id="letters")(["a", "b", "c"])
    named("over_dict").expand(value=give.override(task_id="prices")({"tea": 3}))
    named("over_literal_dict").expand(value={"x": 1})
    named("second").partial(suffix="?").expand(value=named("first").partial(suffix="!").expand(value=numbers))
    named("literal_template").partial(suffix="{{ ds_nodash }}").expand(value=["{{ ds }}"])
    named("pulled_template").expand(value=marks())
    named("filtered").expand(value=numbers.map(odd_only))
    named("filled").expand(value=numbers.zip(letters, fillvalue=0))
    named("joined").expand(value=numbers.concat(letters))
    named("pulled_kwargs").expand_kwargs(give.override(task_id="rows")([{"value": 1, "suffix": "st"}]))
    named("list_of_outputs").expand(value=[numbers, letters])
    named("over_text").expand(value=give.override(task_id="word")("abc"))
    named("over_none").expand(value=give.override(task_id="none")(None))
    named("empty_literal").expand(value=[])
    route.expand(n=numbers)
    gated.expand(n=[1, 2])
    keyed.expand_kwargs([{"a": 1, "b": "x"}, {"a": 2, "b": "y"}])
