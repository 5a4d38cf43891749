from pathlib import Path

from tests.cluster.namespace import eventually

DAGS = Path(__file__).parents[1] / "providers" / "dags" / "crossing.py"


def test_no_pod_runs_between_pokes_or_while_waiting_for_a_time(space):
    space.cli("deploy", DAGS)
    run = space.start("patient")
    waiting = {"soon": "success", "tomorrow": "up_for_reschedule", "fixed": "deferred", "computed": "deferred"}
    eventually(lambda: {task: space.task(run, task).get("state") for task in waiting} == waiting)
    eventually(lambda: not space.pods(run))
    last = space.attempts(run, "soon")[-1].assignment
    assert (last.try_number, last.reschedules) == (1, 1)
    assert [each.claim for each in space.attempts(run, "fixed")] == [None]


def test_a_dag_triggers_another_and_waits_for_it(space):
    space.cli("deploy", DAGS)
    run = space.start("parent", logicalDate="2027-01-03")
    assert space.finish(run)["state"] == "success"
    children = {each["spec"]["conf"]["from"]: each["spec"] for each in space.runs("child")}
    assert children.keys() == {"fixed", "2027-01-03"}
    assert children["2027-01-03"]["logicalDate"].startswith("2027-01-02T00:00:00")
    assert {each.assignment.task for each in space.attempts(run) if each.claim} == {"templated", "by_function"}


def test_a_subclass_goes_on_after_it_has_triggered_or_waited(space):
    space.cli("deploy", DAGS)
    tasks = space.run("subclasses")["tasks"]
    assert (tasks["each"]["xcom"]["return_value"], tasks["counted"]["xcom"]["return_value"]) == ("both", "seen")
    assert [each["spec"]["conf"]["from"] for each in space.runs("child")] == ["eu", "us"]
