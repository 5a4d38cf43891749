"""The main job: apply a DAG, and its tasks run as pods."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

from kubedag_core import names
from tests import tour
from tests.cluster.namespace import eventually

EXAMPLES = Path(__file__).parents[2] / "examples/manifests"


def bash(name, command, *before, **fields):
    return {"id": name, "bash": {"command": command}, "dependsOn": list(before), **fields}


def ready(space, dag):
    return eventually(lambda: space.status(dag, "dags").get("conditions"))[0]


def most_at_once(attempts):
    spans = [(each.claim.started, each.outcome.ended) for each in attempts if each.claim]
    return max(sum(start <= moment < end for start, end in spans) for moment, _ in spans)


@pytest.fixture
def restricted(space):
    label = "pod-security.kubernetes.io/enforce"
    path, kind = f"/api/v1/namespaces/{space.name}", "application/merge-patch+json"
    space.call("PATCH", path, {"metadata": {"labels": {label: "restricted"}}}, kind=kind)
    yield space
    space.call("PATCH", path, {"metadata": {"labels": {label: None}}}, kind=kind)


def test_the_tour(restricted):
    space = restricted
    space.kubectl("apply", "-f", tour.PATH)
    space.cli("variables", "import", "-", input=json.dumps(tour.VARIABLES))
    run = space.cli("trigger", "The_Tour", "--wait", *tour.ARGUMENTS, code=1).json()
    name = run["name"]
    tour.check(run, space.log(name))
    assert space.cli("show", name, "-o", "json").json() == run
    assert space.records(name, "async")[-1]["data"]["xcom.return_value"] == '"awaited"'
    assert not space.records(name, "start")
    eventually(lambda: space.status(name).get("settled") and not space.pods(name))
    assert {"Started", "TaskRetrying", "TaskFailed", "Failed"} <= {reason for reason, _ in space.events(name)}
    shown = json.dumps([space.get("dagruns", name), space.events(name)])
    assert not any(value in shown for value in tour.VARIABLES.values())


def test_kubectl_alone_tells_the_story(space):
    space.kubectl("apply", "-f", EXAMPLES / "hello.yaml", "-f", EXAMPLES / "hello-run.yaml")
    space.kubectl("wait", "--for=condition=Succeeded", "dagrun/hello-by-hand", "--timeout=180s")
    eventually(lambda: space.status("hello", "dags").get("lastState"))
    table = space.kubectl("get", "dags,dagruns").stdout
    assert all(word in table for word in ("NEXT RUN", "LAST RESULT", "DURATION", "success", "5/5"))
    assert "On 2027-01-03 we took 15.29 NOK" in space.kubectl("get", "cm", "-l", names.RUN_LABEL, "-o", "yaml").stdout
    assert "Default: all_success" in space.kubectl("explain", "dag.spec.tasks.triggerRule").stdout
    space.delete("dags", "hello")
    eventually(lambda: not [*space.list("configmaps", {names.DAG_LABEL: "hello"}), *space.list("dagruns", {})])


def test_catchup_runs_every_tick_in_turn_and_history_is_bounded(space):
    dates = {"startDate": "2024-03-29", "endDate": "2024-04-02", "timezone": "Europe/Berlin"}
    space.dag(
        "d", [bash("a", "echo {{ ts }}")], schedule="30 2 * * *", catchup=True, maxActiveRuns=1, historyLimit=2, **dates
    )
    last = ["d-20240331-013000", "d-20240401-003000"]
    eventually(
        lambda: [run["metadata"]["name"] for run in space.runs("d") if run.get("status", {}).get("ended")] == last
    )
    eventually(lambda: len(space.runs("d")) == 2)
    first, second = (space.show(name) for name in last)
    assert first["ended"] <= second["started"]
    assert second["tasks"]["a"]["xcom"] == {"return_value": "2024-04-01T00:30:00+00:00"}


def test_an_interval_ticks_until_suspended(space):
    space.dag("d", [{"id": "a"}], schedule="2s", catchup=True)
    eventually(lambda: len(space.runs("d")) >= 3)
    space.patch("dags", "d", {"spec": {"suspend": True}})
    eventually(lambda: space.status("d", "dags").get("nextRun") == "suspended")
    seconds = [int(run["spec"]["logicalDate"][17:19]) for run in space.runs("d")]
    assert {(b - a) % 60 for a, b in pairwise(seconds)} == {2}
    assert space.run("d")["state"] == "success"
    assert len(space.runs("d")) <= len(seconds) + 1


def test_limits_on_tasks_and_time(space):
    space.dag("narrow", [bash(f"t{n}", "sleep 1") for n in range(4)], maxActiveTasks=2)
    space.dag("late", [bash("a", "sleep 600"), bash("b", "true", "a")], runTimeout="8s")
    narrow, late = space.start("narrow"), space.start("late")
    assert space.finish(narrow)["state"] == "success"
    assert most_at_once(space.attempts(narrow)) <= 2
    result = space.finish(late)
    assert (result["state"], result["tasks"]["b"]["state"]) == ("failed", "skipped")
    assert "timeout of 8s" in result["message"]
    eventually(lambda: not space.pods(late))


def test_a_run_keeps_the_code_it_started_with(space):
    space.create("configmaps", {"metadata": {"name": "code"}, "data": {"say.sh": "echo old"}})
    tasks = [
        {"id": "gate", "wait": {"delay": "1h"}},
        {"id": "say", "dependsOn": ["gate"], "bash": {"script": "say.sh"}},
    ]
    space.dag("d", tasks, filesFrom=[{"configMap": "code"}])
    old = space.start("d")
    eventually(lambda: space.task(old, "gate"))
    space.patch("configmaps", "code", {"data": {"say.sh": "echo new"}})
    assert space.run("d", logicalDate="2020-01-01")["tasks"]["say"]["xcom"] == {"return_value": "new"}
    space.patch("dagruns", old, {"spec": {"actions": [{"do": "success", "tasks": ["gate"]}]}})
    assert space.finish(old)["tasks"]["say"]["xcom"] == {"return_value": "old"}


def test_the_pod_is_built_from_each_layer(space):
    template = {"metadata": {"labels": {"team": "dag", "tier": "gold"}}}
    own = {"resources": {"limits": {"memory": "200Mi"}}, "podTemplate": {"metadata": {"labels": {"team": "task"}}}}
    defaults = {"resources": {"limits": {"memory": "100Mi"}, "requests": {"cpu": "10m"}}}
    space.dag("d", [bash("a", "sleep 600", **own)], podTemplate=template, defaults=defaults)
    run = space.start("d")
    (pod,) = eventually(lambda: space.pods(run))
    assert {"team": "task", "tier": "gold"}.items() <= pod["metadata"]["labels"].items()
    assert pod["spec"]["securityContext"]["runAsUser"] == 50000
    resources = pod["spec"]["containers"][0]["resources"]
    assert (resources["limits"]["memory"], resources["requests"]["cpu"]) == ("200Mi", "10m")


def test_a_workspace_is_shared_by_one_run_and_goes_with_it(space):
    tasks = [
        bash("write", "ls /tmp/*.txt; echo {{ ds }} >>/tmp/a.txt"),
        bash("read", "cat /tmp/a.txt | xargs", "write"),
    ]
    space.dag("d", tasks, workspace={"path": "/tmp"})
    runs = {date: space.start("d", logicalDate=date) for date in ("2024-01-01", "2024-01-02")}
    for date, run in runs.items():
        assert space.finish(run)["tasks"]["read"]["xcom"] == {"return_value": date}
        space.delete("dagruns", run)
    for run in runs.values():
        eventually(lambda run=run: not list(space.list("persistentvolumeclaims", {names.RUN_LABEL: run})))


def test_bad_dags_say_why_and_disturb_no_other(space, tmp_path):
    bad = {
        "cycle": {"tasks": [{"id": "a", "dependsOn": ["a"]}]},
        "unknown": {"tasks": [{"id": "a", "dependsOn": ["b"]}]},
        "twice": {"tasks": [{"id": "a"}, {"id": "a"}]},
        "cron": {"tasks": [], "schedule": "every day"},
        "zone": {"tasks": [], "timezone": "Mars/Olympus"},
    }
    for name, spec in bad.items():
        resource = space.dag(name, **spec)
        (tmp_path / "bad.json").write_text(json.dumps(resource))
        condition = ready(space, name)
        assert condition["status"] == "False"
        assert condition["message"] in space.cli("run", tmp_path / "bad.json", code=1).stderr
    assert "cycle" in space.cli("trigger", "cycle", code=1).stderr
    misspelt = (EXAMPLES / "hello.yaml").read_text().replace("dependsOn", "dependsUpon", 1)
    assert "spec.tasks[1].dependsUpon" in space.kubectl("apply", "-f", "-", input=misspelt, check=False).stderr
    space.dag("good", [{"id": "a"}])
    assert space.run("good")["state"] == "success"
    orphan = space.start("god")
    assert "did you mean 'good'" in eventually(lambda: space.status(orphan).get("message"))


def test_a_manifest_as_windows_saves_it(space, tmp_path):
    text = (EXAMPLES / "hello.yaml").read_text().replace("  params:", "  startDate: 2027-01-01\n  params:")
    (tmp_path / "dag.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    space.kubectl("apply", "-f", tmp_path / "dag.yaml")
    assert ready(space, "hello")["status"] == "True"


def test_variables(space):
    space.cli("variables", "set", "größe / m²", "-5")
    space.cli("variables", "set", "plain", "-", input="two\nlines\n")
    assert space.cli("variables", "list", "-o", "json").json() == ["größe / m²", "plain"]
    assert space.cli("variables", "get", "größe / m²").stdout == "-5\n"
    assert space.get("secrets", names.VARIABLES_SECRET)["data"]["plain"] == "dHdvCmxpbmVz"
    space.cli("variables", "delete", "plain")
    assert "no Variable 'plain'" in space.cli("variables", "get", "plain", code=1).stderr


def test_a_large_conf_reaches_a_task_without_being_copied_for_it(space):
    space.dag("d", [{"id": "a", "bash": {"command": "echo {{ dag_run.conf.text | length }}"}}])
    run = space.start("d", conf={"text": "x" * 200_000})
    assert space.finish(run)["tasks"]["a"]["xcom"] == {"return_value": "200000"}
    assert len(space.records(run)[0]["data"]["assignment"]) < 2000
