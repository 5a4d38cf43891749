"""Behaviour that takes hours or thousands of tasks, on virtual time."""

import asyncio
from datetime import timedelta

import pytest

from kubedag_controller.serving import RolledBack
from kubedag_core import limits, names
from tests.simulation.world import BEGINNING, Faults, World

CODE = {"bash": {"command": "true"}}


def ago(**span):
    return (BEGINNING - timedelta(**span)).isoformat()


def dates_made(world, dag):
    made = []

    def note(kind, before, after):
        if kind == "dagruns" and not before and after["spec"]["dag"] == dag:
            made.append(after["spec"].get("logicalDate"))

    world.api.listeners.append(note)
    return made


def test_downtime_is_made_up_only_with_catchup():
    world = World(0, resync="1h")
    made = {name: dates_made(world, name) for name in ("all", "latest", "since-applied")}

    async def story():
        hourly = {"tasks": [{"id": "a"}], "schedule": "@hourly"}
        world.apply("dags", "all", **hourly, catchup=True)
        world.apply("dags", "latest", **hourly)
        world.apply("dags", "since-applied", **hourly, airflow=2, startDate=ago(days=400))
        await asyncio.sleep(60)
        world.restart(pause=4 * 3600)
        await asyncio.sleep(4 * 3600 + 60)

    world.play(story)
    hours = {name: [date[11:13] for date in dates] for name, dates in made.items()}
    assert hours == {
        "all": ["00", "01", "02", "03", "04"],
        "latest": ["00", "04"],
        "since-applied": ["23", "00", "01", "02", "03"],
    }


def test_a_backup_restored_without_statuses_does_not_replay():
    world = World(0, resync="1h")

    async def story():
        daily = {"schedule": "@daily", "catchup": True, "startDate": ago(days=3), "maxFailedRuns": 2}
        world.apply("dags", "daily", tasks=[{"id": "a", "dependsOnPast": True, **CODE}], **daily)
        await asyncio.sleep(30)
        world.apply("dagruns", "by-hand", dag="daily")
        await asyncio.sleep(30)
        runs = [("dagruns", each) for each in world.runs()]
        for kind, backup in [("dags", world.api.remove("dags", "daily")), *runs]:
            await asyncio.sleep(5)
            metadata = {key: backup["metadata"][key] for key in ("name", "annotations")}
            world.api.create(kind, {"metadata": metadata, "spec": backup["spec"]})
        await asyncio.sleep(30)
        assert len(world.executions) == 5
        assert all("restored without its status" in run["status"]["message"] for run in world.runs())
        await asyncio.sleep(86400)

    world.play(story)
    assert [each.order.run.logical_date.day for each in world.executions] == [29, 30, 31, 1, 1, 2]


def test_after_a_restart_the_archive_is_read_only_where_it_is_needed():
    world = World(0)
    world._send_archive = lambda space: None

    async def story():
        for name in ("idle", "busy"):
            daily = {"schedule": "@daily", "catchup": True, "startDate": ago(days=3), "historyLimit": 4}
            world.apply("dags", name, tasks=[{"id": "a", **CODE}], **daily)
        await asyncio.sleep(60)
        world.restart()
        await asyncio.sleep(60)
        assert not world.space.runs
        world.apply("dagruns", "next", dag="busy")
        await asyncio.sleep(60)

    world.play(story)
    assert world.executions[-1].order.run.last_success.logical_date == BEGINNING
    assert {run.status.dag for run in world.space.runs.values()} == {"busy"}
    assert (len(world.runs("busy")), len(world.api.list("configmaps", {names.ROLE_LABEL: "revision"}))) == (4, 2)


def test_the_past_is_known_after_it_is_pruned():
    def behave(order):
        return 1, {"state": "failed" if (order.run.dag, order.run.logical_date.day) == ("source", 26) else "success"}

    world = World(0, behave)

    async def story():
        daily = {"schedule": "@daily", "catchup": True, "startDate": ago(days=8), "historyLimit": 1}
        world.apply("dags", "source", tasks=[{"id": "load", **CODE}], **daily)
        await world.until(lambda: len(world.runs("source")) == 1 and world.at_rest())
        wait = {"dag": "source", "tasks": ["load"], "failedStates": ["failed"]}
        world.apply("dags", "reader", tasks=[{"id": "wait", "wait": wait}])
        for day in (25, 26):
            world.apply("dagruns", f"for-{day}", dag="reader", logicalDate=f"2026-12-{day}")
        await asyncio.sleep(2)
        await world.until(world.at_rest)

    world.play(story)
    assert {run["metadata"]["name"]: run["status"]["state"] for run in world.runs("reader")} == {
        "for-25": "success",
        "for-26": "failed",
    }


def test_depends_on_past_stops_at_a_failure_even_once_that_is_pruned():
    world = World(0, lambda order: (1, {"state": "failed" if order.run.logical_date.day == 30 else "success"}))

    async def story():
        task = {"id": "load", "dependsOnPast": True, **CODE}
        world.apply("dags", "d", tasks=[task], schedule="@daily", catchup=True, startDate=ago(days=4), historyLimit=0)
        await asyncio.sleep(120)
        world.restart()
        await asyncio.sleep(60)

    world.play(story)
    assert [each.order.run.logical_date.day for each in world.executions] == [28, 29, 30]
    assert "load is failed in the run of 2026-12-30" in world.runs("d")[0]["status"]["tasks"]["load"]["reason"]


def test_a_task_runs_only_between_its_own_dates():
    world = World(0)

    async def story():
        task = {"id": "a", "startDate": ago(days=2), "endDate": ago(days=1), **CODE}
        world.apply("dags", "d", tasks=[task], schedule="@daily", catchup=True, startDate=ago(days=3))
        await asyncio.sleep(30)
        world.api.patch("dagruns", world.runs()[0]["metadata"]["name"], {"spec": {"actions": [{"do": "clear"}]}})
        await asyncio.sleep(30)

    world.play(story)
    states = [run["status"]["tasks"]["a"]["state"] for run in world.runs()]
    assert states == ["skipped", "success", "success", "skipped"]
    assert len(world.executions) == 2


def test_a_large_conf_is_not_stored_again_for_each_task():
    world = World(0)

    async def story():
        world.apply("dags", "d", tasks=[{"id": "a", "expand": {"size": 20}, **CODE}])
        world.apply("dagruns", "r", dag="d", conf={"text": "x" * 100_000})
        await asyncio.sleep(30)

    world.play(story)
    assert len(world.executions) == 20
    assert len(str(world.api.list("configmaps", {}))) < 100_000


def test_the_controller_starts_afresh_when_etcd_goes_back_in_time():
    world = World(0)

    async def story():
        world.apply("dags", "d", tasks=[{"id": "a"}])
        await asyncio.sleep(5)
        uid, version = world.space.seen["dags"]["d"]
        world.space.seen["dags"]["d"] = uid, version + 1000
        await asyncio.sleep(30)

    with pytest.RaisesGroup(RolledBack):
        world.play(story)


def test_a_timeout_ends_the_wait_for_a_triggered_run():
    world = World(0, lambda order: (3600, {"state": "success"}))

    async def story():
        world.apply("dags", "child", tasks=[{"id": "a", **CODE}])
        world.apply("dags", "d", tasks=[{"id": "go", "timeout": "1m", "trigger": {"dag": "child", "wait": True}}])
        world.apply("dagruns", "r", dag="d")
        await asyncio.sleep(70)

    world.play(story)
    assert "past its timeout of 1m" in world.api.get("dagruns", "r")["status"]["message"]


def test_a_backfill_does_not_starve_other_dags():
    world = World(0, lambda order: (5, {"state": "success"}), max_task_pods=2)

    async def story():
        world.apply("dags", "old", tasks=[{"id": "a", "priorityWeight": 100, "expand": {"size": 20}, **CODE}])
        world.apply("dags", "new", tasks=[{"id": "a", **CODE}])
        for day in range(1, 4):
            world.apply("dagruns", f"old-{day}", dag="old", type="backfill", logicalDate=f"2020-01-0{day}")
        await asyncio.sleep(3)
        world.apply("dagruns", "new-1", dag="new")
        await world.until(world.at_rest)

    world.play(story)
    assert [each.order.run.dag for each in world.executions].index("new") <= 3


def test_a_run_of_five_thousand_instances_has_a_small_status():
    world = World(0, lambda order: (1, {"state": "success", "lengths": {"return_value": limits.MAPPED_WIDTH}}))

    async def story():
        wide = {"id": "w" * 200, "dependsOn": ["list"], "expand": {"size": {"task": "list"}}, **CODE}
        world.apply("dags", "d", tasks=[{"id": "list", **CODE}, wide, {"id": "end", "dependsOn": [wide["id"]]}])
        world.apply("dagruns", "r", dag="d")
        await asyncio.sleep(2)
        await world.until(world.at_rest)

    world.play(story)
    status = world.api.get("dagruns", "r")["status"]
    assert (status["state"], status["progress"], len(world.executions)) == ("success", "5002/5002", 5001)
    assert len(str(status)) < 100_000


def test_a_watch_that_has_stalled_only_slows_the_work():
    world = World(0, faults=Faults(event_dropped=1, pod_lost=0.3))

    async def story():
        tasks = [
            {"id": f"t{n}", "dependsOn": [f"t{n - 1}"][:n], "retries": 9, "retryDelay": 0, **CODE} for n in range(6)
        ]
        world.apply("dags", "d", tasks=tasks)
        world.apply("dagruns", "r", dag="d")
        await world.until(world.at_rest)

    world.play(story)
    assert world.api.get("dagruns", "r")["status"]["state"] == "success"


def test_a_result_wins_over_the_loss_of_its_pod():
    world = World(0)

    def remove_the_pod_and_hide_the_result(kind, before, after):
        if kind == "configmaps" and "outcome" in after["data"] and world.api.get("pods", after["metadata"]["name"]):
            world.faults.event_dropped = 0
            world.api.remove("pods", after["metadata"]["name"])
        elif kind == "configmaps" and "claim" in after.get("data", {}):
            world.faults.event_dropped = 1

    async def story():
        world.apply("dags", "d", tasks=[{"id": "a", **CODE}])
        world.apply("dagruns", "r", dag="d")
        await world.until(lambda: world.api.list("pods", {}))
        world.api.listeners.append(remove_the_pod_and_hide_the_result)
        await world.until(lambda: world.api.get("dagruns", "r")["status"].get("ended"))

    world.play(story)
    assert (world.api.get("dagruns", "r")["status"]["state"], len(world.executions)) == ("success", 1)


def test_a_pod_that_silently_never_starts_is_replaced_once():
    world = World(0)
    placed = {"type": "PodScheduled", "status": "True"}

    async def never_start(name):
        status = {"conditions": [placed | {"lastTransitionTime": world.now().isoformat()}]}
        world.api.patch("pods", name, {"status": status})

    async def story():
        world._run_pod = never_start
        world.apply("dags", "d", tasks=[{"id": "a", **CODE}])
        world.apply("dagruns", "r", dag="d")
        await world.until(world.at_rest)

    world.play(story)
    assert len(world.api.list("configmaps", {names.ROLE_LABEL: "attempt"})) == 2
    assert "did not start within 10m" in world.api.get("dagruns", "r")["status"]["message"]


def test_an_idle_controller_writes_nothing():
    world = World(0)

    async def story():
        world.apply("dags", "d", tasks=[{"id": "a", **CODE}], schedule="@daily")
        await asyncio.sleep(60)
        world.requests.clear()
        world.restart()
        await asyncio.sleep(3600)

    world.play(story)
    assert {method for method, _ in world.requests} == {"GET"}


def test_unused_revisions_and_bundles_are_removed():
    world = World(0)

    def stored(role):
        return len(world.api.list("configmaps", {names.ROLE_LABEL: role}))

    async def story():
        for digest in ("a" * 20, "b" * 20):
            labels = {names.ROLE_LABEL: "bundle", names.BUNDLE_LABEL: digest}
            world.api.create("configmaps", {"metadata": {"name": names.bundle_part(digest, 0), "labels": labels}})
        world.apply("dags", "d", tasks=[{"id": "a"}], source={"bundle": "a" * 20, "file": "d.py"})
        world.apply("dagruns", "r", dag="d")
        await asyncio.sleep(5)
        world.api.patch("dags", "d", {"spec": {"source": {"bundle": "b" * 20}}})
        await asyncio.sleep(100)
        assert (stored("revision"), stored("bundle")) == (1, 2)
        world.apply("dagruns", "later", dag="d")
        world.api.delete("dagruns", "r")
        await asyncio.sleep(100)
        assert (stored("revision"), stored("bundle")) == (1, 1)

    world.play(story)


def test_a_deleted_revision_is_stored_again_for_the_next_run():
    world = World(0)

    async def story():
        world.apply("dags", "d", tasks=[{"id": "a"}])
        for name in ("first", "second"):
            world.apply("dagruns", name, dag="d")
            await asyncio.sleep(5)
            world.api.delete("configmaps", world.api.get("dagruns", name)["status"]["revision"])
            await asyncio.sleep(30)

    world.play(story)
    assert [run["status"]["state"] for run in world.runs()] == ["success", "success"]


def test_a_dag_is_suspended_after_failures_in_a_row():
    world = World(0, lambda order: (1, {"state": "failed"}))

    async def story():
        world.apply("dags", "d", tasks=[{"id": "a", **CODE}], schedule="1m", maxFailedRuns=3)
        await asyncio.sleep(600)

    world.play(story)
    assert len(world.executions) == 3
    assert world.api.get("dags", "d")["status"]["nextRun"] == "suspended"


def test_a_continuous_dag_starts_each_run_when_the_last_has_ended():
    world = World(0, lambda order: (10, {"state": "success"}))

    async def story():
        world.apply("dags", "d", tasks=[{"id": "a", **CODE}], schedule="@continuous")
        await asyncio.sleep(60)

    world.play(story)
    gaps = [(b.began - a.ended).total_seconds() for a, b in zip(world.executions, world.executions[1:], strict=False)]
    assert len(gaps) >= 4
    assert all(0 < gap < 3 for gap in gaps)
