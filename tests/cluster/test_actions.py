"""Clear, mark, cancel, pause and backfill, from the command to what the controller makes of it."""

from itertools import pairwise

from kubedag_cli import actions
from kubedag_core import names
from kubedag_core.run import Action
from tests.cluster.namespace import eventually

# Tasks that leave attempts but need no pod.
PASSES = {"wait": {"delay": "0s"}}
FAILS = {"wait": {"dag": "absent", "checkExistence": True}}
HANGS = {"wait": {"until": "2999-01-01"}}


def task(name, action, *after, **more):
    return {"id": name, "dependsOn": list(after), **action, **more}


def states(run):
    return {key: each["state"] for key, each in run["tasks"].items()}


def tries(run):
    return {key: each["try"] for key, each in run["tasks"].items()}


def test_a_clear_runs_the_runs_own_code_or_the_latest_and_earlier_attempts_stay(space):
    space.dag("d", [task("a", {"bash": {"command": "echo old code; exit 3"}}), task("b", {}, "a")])
    run = space.run("d")["name"]
    mended = [task("a", {"bash": {"command": "echo new code"}}), task("b", {}, "a"), task("added", {}, "b")]
    space.patch("dags", "d", {"spec": {"tasks": mended}})

    own = space.cli("clear", run, "a", "--wait", "-o", "json", code=1).json()
    assert states(own) == {"a": "failed", "b": "upstream_failed"}
    latest = space.cli("clear", run, "--failed", "--latest", "--wait", "-o", "json").json()
    assert states(latest) == {"a": "success", "b": "success", "added": "success"}

    shown = space.cli("show", run, "a", "-o", "json").json()
    assert [(each["try"], each["state"]) for each in shown["attempts"]] == [
        (1, "failed"),
        (2, "failed"),
        (3, "success"),
    ]
    assert shown["xcom"] == {"return_value": "new code"}
    assert "old code" in space.cli("show", run, "a", "--attempt", 2).stdout
    assert "old code" in space.cli("logs", run, "a", "--attempt", 2).stdout
    assert "new code" in space.cli("logs", "d", "a").stdout
    assert "it has had 3" in space.cli("logs", run, "a", "--attempt", 4, code=1).stderr


def test_an_archived_run_is_cleared_by_an_edit_of_its_spec_alone(space):
    """No resync covers the archive, so this also shows that the watches on runs work."""
    space.dag("d", [task("a", PASSES)])
    run = space.run("d")["name"]
    eventually(lambda: names.ARCHIVED_LABEL in space.get("dagruns", run)["metadata"]["labels"])
    space.patch("dagruns", run, {"spec": {"actions": [{"do": "clear"}]}})
    eventually(lambda: tries(space.show(run)) == {"a": 2})


def test_a_clear_takes_one_task_or_one_index_or_all_after_it(space):
    space.dag("d", [task("a", PASSES), task("m", PASSES, "a", expand={"size": 2}), task("z", PASSES, "m")])
    run = space.run("d")["name"]
    assert space.cli("clear", run, "m[1]", "-d", "--dry-run").stdout.split() == ["m[1]", "z"]
    assert "actions" not in space.get("dagruns", run)["spec"]
    for arguments, expected in [
        (["a"], [2, 1, 1, 1]),
        (["m[1]"], [2, 1, 2, 1]),
        (["m", "--downstream"], [2, 2, 3, 2]),
        (["--all"], [3, 3, 4, 3]),
    ]:
        assert space.cli("clear", run, *arguments, "-o", "json").json()["done"]
        assert list(tries(space.finish(run)).values()) == expected
    assert len(space.cli("show", run, "m[1]", "-o", "json").json()["attempts"]) == 4
    assert "choose from 'm[0]' to 'm[1]'" in space.cli("logs", run, "m", code=1).stderr


def test_a_wrong_action_is_refused_before_it_is_sent(space):
    space.dag("d", [task("download", {})])
    run = space.run("d")["name"]
    assert "did you mean 'download'" in space.cli("clear", run, "downlaod", code=1).stderr
    assert "no task 'download[2]'" in space.cli("mark", run, "download[2]", "failed", code=1).stderr
    assert "none of the tasks of the run has failed" in space.cli("clear", run, "--failed", code=1).stderr
    assert "has ended already" in space.cli("cancel", run, code=1).stderr
    assert space.get("dagruns", run)["spec"].keys().isdisjoint({"actions", "cancel"})


def test_a_mark_lets_the_run_go_on_and_can_change_how_it_ended(space):
    space.dag("d", [task("bad", FAILS), task("slow", HANGS, "bad"), task("end", {}, "slow")])
    run = space.run("d")["name"]
    assert "Marked bad as success" in space.cli("mark", run, "bad", "success").stdout
    eventually(lambda: space.task(run, "slow").get("state") == "deferred")
    ended = space.cli("mark", run, "slow", "success", "--wait", "-o", "json").json()
    assert states(ended) == {"bad": "success", "slow": "success", "end": "success"}
    space.cli("mark", run, "end", "failed")
    assert space.finish(run)["message"] == "task end failed: marked as failed"
    eventually(lambda: space.status("d", "dags").get("lastState") == "failed")


def test_two_people_who_act_at_once_lose_nothing(space):
    space.dag("d", [task("a", HANGS), task("b", HANGS)])
    run = space.start("d")
    eventually(lambda: space.task(run, "b"))
    seen_by_both = space.get("dagruns", run)
    actions.act(space, seen_by_both, Action(do="success", tasks=["a"]))
    actions.act(space, seen_by_both, Action(do="skipped", tasks=["b"]))
    assert states(space.finish(run)) == {"a": "success", "b": "skipped"}


def test_a_cancel_stops_the_pod_and_a_clear_takes_it_back(space):
    command = "{% if ti.try_number == 1 %}sleep 600{% endif %}\necho done"
    space.dag("d", [task("a", {"bash": {"command": command}}), task("b", {}, "a")])
    run = space.start("d")
    eventually(lambda: space.task(run, "a").get("state") == "running")
    space.cli("cancel", run)
    cancelled = space.finish(run)
    assert (cancelled["message"], states(cancelled)) == ("the run was cancelled", {"a": "failed", "b": "skipped"})
    eventually(lambda: not space.pods(run))
    again = space.cli("clear", run, "a", "--downstream", "--wait", "-o", "json").json()
    assert states(again) == {"a": "success", "b": "success"}


def test_a_task_that_is_cleared_in_mid_work_waits_until_its_pod_has_stopped(space):
    stubborn = "{% if ti.try_number == 1 %}trap '' TERM; echo working; sleep 600{% endif %}\necho done"
    space.dag("d", [task("a", {"bash": {"command": stubborn}})])
    run = space.start("d")
    eventually(lambda: space.task(run, "a").get("state") == "running")
    eventually(lambda: "\nworking" in space.cli("logs", run, "a").stdout)
    space.cli("clear", run, "a")
    pods = eventually(
        lambda: (now := space.pods(run)) and any(p["metadata"]["name"].endswith("-2") for p in now) and now
    )
    earlier = [pod for pod in pods if pod["metadata"]["name"].endswith("-1")]
    assert all("terminated" in pod["status"]["containerStatuses"][0]["state"] for pod in earlier)
    assert states(space.finish(run)) == {"a": "success"}


def test_a_queued_run_says_why_and_can_be_cancelled(space):
    space.dag("d", [task("a", HANGS)], maxActiveRuns=1)
    first = space.start("d")
    eventually(lambda: space.task(first, "a"))
    second = space.start("d")
    eventually(lambda: space.status(second))
    assert "maxActiveRuns is 1" in space.cli("show", second).stdout
    space.cli("cancel", second)
    assert space.finish(second)["state"] == "failed"
    assert "ended before it started" in space.cli("clear", second, "--all", code=1).stderr


def test_a_paused_dag_gets_its_run_only_when_unpaused(space):
    space.dag("d", [task("a", {})], dagId="Daily_Load", schedule="@once", suspendAtFirst=True)
    eventually(lambda: space.status("d", "dags").get("nextRun") == "suspended")
    assert "no DAG 'other'" in space.cli("unpause", "d", "other", code=1).stderr
    assert not space.runs("d")
    space.cli("unpause", "Daily_Load")
    eventually(lambda: space.runs("d"))
    assert space.cli("pause", "d", "-o", "json").json() == {"paused": ["d"]}
    eventually(lambda: space.status("d", "dags").get("nextRun") == "suspended")


def test_a_backfill_runs_each_date_in_order_within_its_limit(space):
    space.dag("d", [task("a", PASSES)], schedule="0 22 * * *", timezone="Europe/Berlin", airflow=2, suspend=True)
    command = ["backfill", "d", "--from", "2024-03-29", "--to", "2024-03-31", "-o", "json"]
    dates = [each["logicalDate"] for each in space.cli(*command, "--dry-run").json()["runs"]]
    assert dates == ["2024-03-29T21:00:00+00:00", "2024-03-30T21:00:00+00:00", "2024-03-31T20:00:00+00:00"]
    assert not space.runs("d")

    done = space.cli(*command, "--max-active", 1, "--conf", '{"full": true}')
    assert "3/3: 3 success" in done.stderr
    runs = space.runs("d")
    assert [each["metadata"]["name"] for each in runs] == [
        "d-20240329-210000",
        "d-20240330-210000",
        "d-20240331-200000",
    ]
    assert runs[1]["status"]["dataInterval"] == {"start": "2024-03-30T21:00:00Z", "end": "2024-03-31T20:00:00Z"}
    assert runs[0]["spec"]["conf"] == {"full": True}
    assert all(one["status"]["ended"] <= other["status"]["started"] for one, other in pairwise(runs))


def test_a_backfill_holds_runs_back_until_others_end(space):
    space.dag("d", [task("a", HANGS)], schedule="@daily", suspend=True)
    space.cli("backfill", "d", "--from", "2024-01-01", "--to", "2024-01-04", "--max-active", 2, "--no-wait")

    def standing():
        return [each.get("status", {}).get("state") for each in space.runs("d")]

    eventually(lambda: standing() == ["running", "running", "queued", "queued"])
    space.cli("cancel", "d-20240101-000000")
    eventually(lambda: standing() == ["failed", "running", "running", "queued"])
    again = space.cli(
        "backfill", "d", "--from", "2024-01-01", "--to", "2024-01-04", "--rerun", "all", "--dry-run", "-o", "json"
    )
    assert [each["do"] for each in again.json()["runs"]] == ["rerun", "skip", "skip", "skip"]


def test_a_backfill_remembers_pruned_runs_and_repeats_only_what_is_asked(space):
    space.dag("d", [task("a", FAILS)], schedule="@daily", suspend=True, historyLimit=0)

    def backfill(last, *more, code=0):
        done = space.cli("backfill", "d", "--from", "2024-01-01", "--to", last, *more, "-o", "json", code=code)
        eventually(lambda: not space.runs("d"))
        return [(each["do"], each["earlier"], each["state"]) for each in done.json()["runs"]]

    assert backfill("2024-01-01", code=1) == [("run", None, "failed")]
    space.patch("dags", "d", {"spec": {"tasks": [task("a", {})]}})
    assert backfill("2024-01-02") == [("skip", "failed", None), ("run", None, "success")]
    assert backfill("2024-01-02", "--rerun", "failed") == [("rerun", "failed", "success"), ("skip", "success", None)]
    assert backfill("2024-01-02", "--rerun", "all") == [("rerun", "success", "success")] * 2
