from pathlib import Path

from tests.cluster.namespace import eventually

DAGS = Path(__file__).parents[1] / "providers" / "dags" / "crossing.py"


def test_no_pod_runs_between_pokes_or_while_waiting_for_a_time(space):
    space.cli("deploy", DAGS)
    run = space.start("patient")
    waiting = {"flag": "up_for_reschedule", "fixed": "deferred", "computed": "deferred"}

    def waits_with_no_pod():
        return {task: space.task(run, task).get("state") for task in waiting} == waiting and not space.pods(run)

    eventually(waits_with_no_pod)
    space.cli("variables", "set", "go", "yes")
    eventually(lambda: space.task(run, "flag")["state"] == "success")
    pokes = [each.assignment for each in space.attempts(run, "flag")]
    assert pokes[-1].reschedules > 0
    assert {each.try_number for each in pokes} == {1}
    assert [each.claim for each in space.attempts(run, "fixed")] == [None]


def test_a_dag_triggers_another_and_waits_for_it(space):
    space.cli("deploy", DAGS)
    run = space.start("parent", logicalDate="2027-01-03")
    assert space.finish(run)["state"] == "success"
    children = {each["spec"]["conf"]["from"]: each["spec"] for each in space.runs("child")}
    assert children.keys() == {"fixed", "2027-01-03"}
    assert children["2027-01-03"]["logicalDate"].startswith("2027-01-02T00:00:00")
    assert {each.assignment.task for each in space.attempts(run) if each.claim} == {"templated", "by_function"}
