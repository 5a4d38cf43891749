"""Pods that die, never start or are refused, and a controller that is killed."""

import pytest

from kubedag_core import api, names
from tests.cluster.namespace import Namespace, eventually
from tests.cluster.test_manifests import bash, most_at_once

COUNT = """
import time, uuid
from kubedag import Variable

def count(ti):
    Variable.set(f"{ti.task_id}.{uuid.uuid4().hex}", "ran")
    time.sleep(1)
"""


def delete_when_ready(space, run):
    pod = eventually(lambda: [each for each in space.pods(run) if each["status"]["phase"] == "Running"])[0]
    path = api.path("pods", space.name, pod["metadata"]["name"])
    eventually(lambda: b"ready\n" in space.send("GET", f"{path}/log", None, {}))
    space.call("DELETE", path)


def test_a_killed_controller_carries_on_and_runs_nothing_twice(space):
    tasks = [
        {"id": f"t{n}", "dependsOn": [f"t{n - 2}"] if n > 1 else [], "python": {"callable": "count:count"}}
        for n in range(8)
    ]
    space.dag("d", tasks, files={"count.py": COUNT})
    run, home = space.start("d"), Namespace("tests")
    for task in ("t0", "t5"):
        eventually(lambda task=task: space.attempts(run, task))
        for pod in home.list("pods", {"app.kubernetes.io/component": "controller"}):
            home.call("DELETE", api.path("pods", "tests", pod["metadata"]["name"], gracePeriodSeconds=1))
    assert space.finish(run)["state"] == "success"
    executions = space.get("secrets", names.VARIABLES_SECRET)["data"]
    assert sorted(key.split(".")[0] for key in executions) == [task["id"] for task in tasks]


def test_a_deleted_pod_gets_sigterm_and_uses_a_retry(space):
    command = (
        '{% if ti.try_number == 1 %}trap "echo tidied; exit 1" TERM; echo ready; sleep 600 & wait{% endif %} echo ok'
    )
    space.dag("d", [bash("a", command.replace("wait{", "wait;{"), retries=1, retryDelay=0)])
    run = space.start("d")
    delete_when_ready(space, run)
    task = space.finish(run)["tasks"]["a"]
    assert (task["state"], task["try"]) == ("success", 2)
    assert "\ntidied" in space.log(run)


def test_a_deleted_pod_calls_on_kill(space):
    code = """
import time
from kubedag import BaseOperator

class Job(BaseOperator):
    def execute(self, context):
        print("ready")
        time.sleep(600)

    def on_kill(self):
        print("the remote job was cancelled")
"""
    space.dag("d", [{"id": "a", "operator": {"class": "jobs.Job"}}], files={"jobs.py": code})
    run = space.start("d")
    delete_when_ready(space, run)
    assert "told to stop" in space.finish(run)["message"]
    assert "the remote job was cancelled" in space.log(run)


def test_a_pod_that_is_lost_before_its_code_uses_no_retry(space):
    gate = {"spec": {"containers": [{"envFrom": [{"secretRef": {"name": "late"}}]}]}}
    space.dag("d", [bash("a", "echo $WORD", podTemplate=gate)])
    run = space.start("d")
    eventually(lambda: 'secret "late" not found' in space.task(run, "a").get("reason", ""))
    eviction = {
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"name": space.pods(run)[0]["metadata"]["name"]},
    }
    space.call("POST", api.path("pods", space.name, eviction["metadata"]["name"], "eviction"), eviction)
    space.create("secrets", {"metadata": {"name": "late"}, "stringData": {"WORD": "there"}})
    task = space.finish(run)["tasks"]["a"]
    assert (task["state"], task["try"], task["xcom"]) == ("success", 1, {"return_value": "there"})


@pytest.fixture(scope="module")
def doomed(module_space):
    """One run in which each task meets a different end."""
    sidecar = {"name": "proxy", "image": "localhost/kubedag-runner:dev", "command": ["sleep", "600"]}
    hog = """
import resource

def hog():
    print("about to grow")
    return len(b"x" * 2**30)

def take_the_runner_down():
    resource.prlimit(1, resource.RLIMIT_CPU, (1, 1))  # the whole container dies, as on a node that kills it for memory
    while True:
        print("last words")
"""
    tasks = [
        {"id": "oom", "python": {"callable": "hog:hog"}, "resources": {"limits": {"memory": "96Mi"}}},
        {"id": "no_result", "python": {"callable": "hog:take_the_runner_down"}},
        bash("no_image", "true", image="localhost/absent:none"),
        bash("no_runner", "true", image="localhost/kubedag-controller:dev"),
        bash("invalid", "true", podTemplate={"spec": {"nodeSelecter": {"a": "b"}}}),
        bash("sidecar", "true", podTemplate={"spec": {"containers": [sidecar], "terminationGracePeriodSeconds": 1}}),
        bash("chatty", "seq 200000"),
        bash("Long_" + "x" * 240, "true"),
    ]
    module_space.dag("d" * 70, tasks, files={"hog.py": hog})
    run = module_space.start("d" * 70)
    eventually(lambda: "localhost/absent:none" in module_space.task(run, "no_image").get("reason", ""))
    early = module_space.task(run, "no_image")["state"]
    return module_space, run, module_space.finish(run)["tasks"], early


def test_each_end_is_explained(doomed):
    space, run, tasks, early = doomed
    reasons = {
        "oom": "memory limit of 96Mi",
        "no_result": "its pod ended with no result",
        "no_image": "did not start within",
        "no_runner": "build it FROM the runner image",
        "invalid": "nodeSelecter",
    }
    for name, reason in reasons.items():
        assert (tasks[name]["state"], len(space.attempts(run, name))) == ("failed", 1)
        assert reason in tasks[name]["reason"]
    assert early == "queued"
    assert {task["state"] for name, task in tasks.items() if name not in reasons} == {"success"}
    eventually(lambda: not space.pods(run))
    assert "about to grow" in space.log(run, "oom")
    assert "last words" in space.log(run, "no_result")
    log = space.log(run, "chatty")
    assert "bytes of this log were cut" in log and "\n200000\n" in log and len(log) < 300_000


def test_a_quota_of_one_pod_only_slows_a_run(space):
    space.create("resourcequotas", {"metadata": {"name": "one"}, "spec": {"hard": {"pods": "1"}}})
    eventually(lambda: space.status("one", "resourcequotas").get("used"))
    space.dag("d", [bash("a", "true"), bash("b", "true"), bash("c", "true", "a"), bash("d", "true", "b", "c")])
    run = space.start("d")
    result = space.finish(run)
    assert {(task["state"], task["try"]) for task in result["tasks"].values()} == {("success", 1)}
    assert most_at_once(space.attempts(run)) == 1
    assert any("exceeded quota" in message for _, message in space.events(run))


def test_a_pod_started_ahead_runs_nothing_until_its_turn(space):
    code = """
import time
from kubedag import Variable
AT_IMPORT = Variable.get("word", "unset")

def first(ti):
    while not Variable.get("go", None):
        time.sleep(0.2)
    Variable.set("word", "written upstream")

def second():
    return AT_IMPORT
"""
    tasks = [
        {"id": "first", "python": {"callable": "steps:first"}},
        {"id": "second", "dependsOn": ["first"], "python": {"callable": "steps:second"}},
        bash("skips", "exit 99", "second"),
        bash("never", "true", "skips"),
        bash("large", "true", "never", resources={"requests": {"cpu": "2"}}),
    ]
    space.dag("d", tasks, files={"steps.py": code})
    run = space.start("d")
    # A namespace that lacked room a moment ago starts nothing ahead for a while.
    assert eventually(lambda: space.attempts(run, "never"))[0].assignment.standby
    space.cli("variables", "set", "go", "yes")
    result = space.finish(run)["tasks"]
    assert result["second"]["xcom"] == {"return_value": "written upstream"}
    assert (result["never"]["state"], result["never"]["try"]) == ("skipped", 0)
    assert not any(each.claim for each in space.attempts(run, "never")) and not space.attempts(run, "large")
