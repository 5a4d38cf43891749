"""A bad spec is refused with a message that names the cause, and no spec crashes the check."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubedag_core import names
from kubedag_core.dag import DagSpec
from kubedag_core.merging import pod_template
from kubedag_core.model import Invalid
from kubedag_core.task import PodOptions, TaskSpec
from kubedag_core.validation import parse_dag, parse_run


def parse(**spec):
    return parse_dag({"metadata": {"name": "d"}, "spec": {"tasks": [{"id": "a"}], **spec}})


def nested(depth):
    return {"x": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"tasks": [{"id": "a", "dependsOn": ["b"]}, {"id": "b", "dependsOn": ["a"]}]}, "cycle: a -> b -> a"),
        ({"tasks": [{"id": "a", "dependsOn": ["a"]}]}, "cycle: a -> a"),
        ({"tasks": [{"id": "load"}, {"id": "b", "dependsOn": ["laod"]}]}, "unknown task 'laod'; did you mean 'load'"),
        ({"tasks": [{"id": "a"}, {"id": "a"}]}, "duplicate task id 'a'"),
        ({"tasks": [{"id": "a b"}]}, "'a b' is not an id"),
        ({"tasks": [{"id": "a", "depends_on": []}]}, r'"spec.tasks\[0\].depends_on"; did you mean .dependsOn'),
        ({"tasks": [{"id": "a", "triggerRule": "all_sucess"}]}, "did you mean 'all_success'"),
        ({"tasks": [{"id": "a", "retries": -1}]}, r"tasks\[0\].retries: expected `int` >= 0"),
        ({"tasks": [{"id": "a", "retryDelay": "5 minutes"}]}, "task 'a': retryDelay: .* is not a duration"),
        ({"tasks": [{"id": "a", "bash": {}}]}, "either command or script"),
        ({"tasks": [{"id": "a", "python": {"callable": "main"}}]}, "module:function"),
        ({"tasks": [{"id": "a", "python": {"callable": "m:f"}, "bash": {"command": "x"}}]}, "does one thing"),
        ({"tasks": [{"id": "a", "resources": {"memory": "1Gi"}}]}, "use requests or limits"),
        ({"tasks": [{"id": "a", "podTemplate": {"nodeSelector": {}}}]}, "podTemplate: .*nodeSelector"),
        ({"tasks": [{"id": f"t{n}"} for n in range(5001)]}, "length <= 5000"),
        ({"schedule": "61 * * * *"}, "spec.schedule: .* is not a cron expression"),
        ({"schedule": "0 0 31 2 *"}, "never comes"),
        ({"schedule": "R 0 * * *"}, "random field"),
        ({"schedule": "@dayly"}, "did you mean '@daily'"),
        ({"schedule": "10ms"}, "shorter than the limit"),
        ({"timezone": "Europe/Berln"}, "spec.timezone: .* did you mean 'Europe/Berlin'"),
        ({"startDate": "01/02/2027"}, "spec.startDate: .* is not a date"),
        ({"startDate": "2027-02-01", "endDate": "2027-01-01"}, "before the start date"),
        ({"files": {"../x.py": ""}}, "relative path"),
        ({"params": nested(70)}, "nested deeper"),
        ({"assets": [{"either": ["a"]}]}, "spec.assets: "),
    ],
)
def test_refusal(spec, message):
    with pytest.raises(Invalid, match=message):
        parse(**spec)


def test_a_large_conf_is_refused():
    with pytest.raises(Invalid, match="spec.conf: .* over the limit"):
        parse_run({"spec": {"dag": "d", "conf": {"text": "x" * 300_000}}})


WORDS = st.sampled_from(["a", "1h", "today-", "-", "@once", "* * * * *", "2027-01-01", "{{ x }}", "task", "all"])
ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS | st.text("0123456789*/,-#LW?@ dhms:+T", max_size=14),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)


@given(st.sampled_from(DagSpec.__struct_encode_fields__), st.sampled_from(TaskSpec.__struct_encode_fields__), ANY)
def test_any_value_is_taken_or_refused(dag_field, task_field, value):
    for spec in ({dag_field: value}, {"schedule": value}, {"tasks": [{"id": "a", task_field: value}]}):
        with contextlib.suppress(Invalid):
            assert isinstance(parse(**spec), DagSpec)


@given(st.text(min_size=1), st.text(min_size=1), st.integers(-1, 5000), st.integers(1, 10**6))
def test_names_are_valid_and_keep_ids_apart(run, task, index, number):
    made = [names.resource(task), names.attempt(run, "uid", task, index, number)]
    assert all(names.resource(each) == each for each in made)
    assert names.resource(f"{task}_x") != names.resource(f"{task}-x")
    assert names.attempt(run, "uid", f"{task}_x", index, number) != names.attempt(
        run, "uid", f"{task}-x", index, number
    )


def test_pod_layers_merge_in_order():
    chart = PodOptions(image="chart", env={"A": 1, "B": True}, resources={"limits": {"cpu": 1, "memory": "1Gi"}})
    dag = PodOptions(
        pod_template={"spec": {"containers": [{"name": "base", "image": "dag"}], "nodeSelector": {"a": "b"}}}
    )
    task = PodOptions(env=[{"name": "A", "valueFrom": {"x": 1}}], resources={"limits": {"cpu": 2}})
    assert pod_template(chart, dag, task)["spec"] == {
        "nodeSelector": {"a": "b"},
        "containers": [
            {
                "name": "task",
                "image": "dag",
                "env": [{"name": "A", "valueFrom": {"x": 1}}, {"name": "B", "value": "true"}],
                "resources": {"limits": {"cpu": 2, "memory": "1Gi"}},
            }
        ],
    }


def test_a_task_takes_the_defaults_it_lacks():
    spec = parse(defaults={"retries": 2, "timeout": "1h"}, tasks=[{"id": "a", "retries": 0}])
    assert (spec.tasks[0].retries, spec.tasks[0].timeout) == (0, "1h")
