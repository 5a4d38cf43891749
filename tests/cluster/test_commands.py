"""The commands that look: lists, reasons, live logs, assets and completion."""

import os
import subprocess
import sys

from kubedag_core import names
from tests.cluster.namespace import Namespace, eventually
from tests.cluster.test_actions import FAILS, HANGS, task

# It prints, waits for the Variable `go`, and prints again.
GATE = """
import time
from kubedag import Variable

def gate():
    print("<b>before</b> the gate", flush=True)
    while not Variable.get("go", None):
        time.sleep(0.3)
    print("after the gate")
    return {"html": "<img src=x onerror=alert(1)>", "big": 2**63 + 1}
"""
GATED = {"python": {"callable": "gate:gate"}}


def output(*command, **environment):
    return subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ | environment).stdout


def test_dags_and_runs_are_listed_and_completed_also_through_kubectl(space):
    assert "No DAGs found" in space.cli("dags").stderr
    space.dag("good", [task("extract", {})], dagId="Good_One", tags=["finance"])
    space.dag("bad", [task("a", FAILS)])
    space.dag("broken", [task("a", {})], schedule="61 * * * *")
    good, bad = space.run("good")["name"], space.run("bad")["name"]
    eventually(lambda: space.status("good", "dags").get("lastState") and space.status("broken", "dags"))

    dags = {each["id"]: each for each in space.cli("dags", "-o", "json").json()}
    assert (dags["Good_One"]["lastState"], dags["Good_One"]["problem"]) == ("success", None)
    assert "spec.schedule" in dags["broken"]["problem"]
    assert [line.split()[0] for line in space.cli("dags", "--tag", "finance").stdout.splitlines()] == [
        "DAG",
        "Good_One",
    ]
    assert [each["name"] for each in space.cli("runs", "Good_One", "-o", "json").json()] == [good]
    failed = output("kubectl", "dag", "runs", "--state", "failed", "-n", space.name)
    assert bad in failed and good not in failed

    assert "did you mean 'Good_One'" in space.cli("runs", "good_on", code=1).stderr
    assert "has no runs yet" in space.cli("show", "broken", code=1).stderr

    words = f"kubedag -n {space.name} pause b"
    completed = output("kubedag", _KUBEDAG_COMPLETE="bash_complete", COMP_WORDS=words, COMP_CWORD="4")
    assert completed.split() == ["plain,bad", "plain,broken"]
    assert output("kubectl", "__complete", "dag", "logs", "-n", space.name, good, "e").split() == ["extract", ":4"]


def test_a_namespace_that_is_not_served_is_named_as_the_cause():
    elsewhere = Namespace("kube-public")
    assert "does not serve this namespace" in elsewhere.cli("dags").stderr
    for command in (["trigger", "d"], ["show", "d"], ["assets", "post", "s3://x"]):
        assert "does not serve this namespace" in elsewhere.cli(*command, code=1).stderr


def test_show_says_why_each_unfinished_task_is_not_running(space):
    space.create("configmaps", {"metadata": {"name": names.POOLS_CONFIG_MAP}, "data": {"db": "1"}})
    quota = {"metadata": {"name": "memory"}, "spec": {"hard": {"requests.memory": "1Gi"}}}
    space.create("resourcequotas", quota)
    true, small = {"bash": {"command": "true"}}, {"requests": {"memory": "10Mi"}}
    tasks = [
        task("holder", true, pool="db", image="localhost/absent:1"),
        task("pooled", true, pool="db"),
        task("also-pooled", true, pool="db"),
        task("greedy", true, resources={"requests": {"memory": "2Gi"}}),
        task("flaky", {"bash": {"command": "exit 3"}}, retries=1, retryDelay="1h"),
        task("later", HANGS),
        task("last", true, "later", "flaky"),
    ]
    space.dag("d", tasks, resources=small, startAhead=False)
    run = space.start("d")
    expected = {
        "holder": "localhost/absent:1",
        "pooled": "waits for a slot in the pool db",
        "also-pooled": "waits for a slot in the pool db",
        "greedy": "exceeded quota",
        "flaky": "retries at",
        "later": "2999",
        "last": "waits for later, flaky",
    }

    def unexplained():
        shown = space.show(run)["tasks"]
        return [name for name, words in expected.items() if words not in (shown.get(name, {}).get("reason") or "")]

    eventually(lambda: not unexplained())
    assert "waits for later, flaky" in space.cli("show", run).stdout
    assert "pool db" in space.cli("show", run, "also-pooled").stdout
    assert "waits for later, flaky" in space.cli("logs", run, "last").stderr


def test_logs_follow_a_task_from_before_it_starts_and_outlive_its_pod(space):
    space.dag("d", [task("first", HANGS), task("a", GATED, "first")], files={"gate.py": GATE})
    run = space.start("d")
    command = [sys.executable, "-m", "kubedag_cli", "-n", space.name, "logs", "--follow", run, "a"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as follower:
        try:
            assert any("waits for first" in line for line in follower.stderr)
            space.cli("mark", run, "first", "success")
            followed = follower.stdout.readline()
            assert followed == "<b>before</b> the gate\n" == space.cli("logs", run, "a").stdout
            space.cli("variables", "set", "go", "open sesame")
            followed += follower.stdout.read()
            assert follower.wait(60) == 0
        finally:
            follower.kill()
    eventually(lambda: not space.pods(run))
    assert "after the gate" in followed
    assert space.cli("logs", run, "a", "-o", "json").json()["log"] == followed


def test_a_posted_asset_update_starts_its_dag_and_is_listed(space):
    space.dag("d", [task("a", {})], assets=["s3://shop/orders"])
    eventually(lambda: space.status("d", "dags"))
    space.cli("assets", "post", "s3://shop/orders", "--extra", '{"rows": 3}')
    (run,) = eventually(lambda: space.runs("d"))
    assert run["spec"]["assetUpdates"][0]["extra"] == {"rows": 3}
    (listed,) = eventually(lambda: [each for each in space.cli("assets", "-o", "json").json() if each["runs"]])
    assert (listed["uri"], listed["runs"]) == ("s3://shop/orders", [run["metadata"]["name"]])
    assert '{"rows": 3}' in space.cli("assets", "--uri", "s3://shop/orders").stdout
