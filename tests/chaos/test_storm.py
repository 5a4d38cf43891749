"""500 tasks that record their own executions, while everything around them is killed."""

import contextlib
import itertools
import random
import signal
import time
from collections import Counter

from kubedag_core import api, names
from kubedag_core.api import ApiError
from kubedag_core.attempt import read_attempt
from tests.chaos.processes import bounce, signal_controller
from tests.cluster.namespace import Namespace, eventually

RUNS, CHAINS, LENGTH = 5, 10, 10
SLOW = ("2", "7")  # the steps that take long enough to be hit in mid-work
CODE = """
import socket, time

def note(event):
    with open("/ledger/executions", "a") as file:
        file.write(f"{event} {socket.gethostname()}\\n")

def step(before, ti):
    note("began")
    total = 1 + (ti.xcom_pull(before[0]) if before else 0)
    time.sleep(12 if ti.task_id.endswith(("2", "7")) and ti.try_number == 1 else 1)
    note("ended")
    return total

def read():
    return open("/ledger/executions").read()
"""


def patiently(call):
    def answer():
        with contextlib.suppress(ApiError):
            return [call()]

    return eventually(answer, 300, pause=1)[0]


def test_nothing_is_lost_or_run_twice(space):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "10Mi"}}}
    space.create("persistentvolumeclaims", {"metadata": {"name": "ledger"}, "spec": claim})
    shared = {"files": {"steps.py": CODE}, "mounts": [{"claim": "ledger", "path": "/ledger"}]}
    tasks = [
        {"id": f"c{chain}-{n}", "dependsOn": before, "python": {"callable": "steps:step", "args": [before]}}
        for chain in range(CHAINS)
        for n in range(LENGTH)
        for before in [[f"c{chain}-{n - 1}"][:n]]
    ]
    space.dag("storm", tasks, defaults={"retries": 5, "retryDelay": 1}, maxActiveTasks=16, **shared)
    space.dag("read", [{"id": "read", "python": {"callable": "steps:read"}}], **shared)
    runs, dice, home = [space.start("storm") for _ in range(RUNS)], random.Random(7), Namespace("tests")
    hit = set()

    def kill_controller():
        pods = patiently(lambda: list(home.list("pods", {"app.kubernetes.io/component": "controller"})))
        eventually(lambda: any(signal_controller(pod["metadata"]["name"], signal.SIGKILL) for pod in pods))

    def pods_in(phase):
        pods = patiently(lambda: list(space.list("pods", {names.DAG_LABEL: "storm"})))
        return [pod["metadata"]["name"] for pod in pods if pod["status"]["phase"] == phase]

    def just_begun():
        """The slow step that began last. Its record says so, while a pod's phase lags far behind on a busy node."""
        labels = {names.DAG_LABEL: "storm", names.ROLE_LABEL: "attempt", names.WATCH_LABEL: "true"}
        attempts = map(read_attempt, patiently(lambda: list(space.list("configmaps", labels))))
        working = [each for each in attempts if each.claim and not each.outcome and each.assignment.name not in hit]
        slow = sorted((a.claim.started, a.assignment.name) for a in working if a.assignment.task.endswith(SLOW))
        return [name for _, name in slow[-1:]]

    def remove_pods():
        victims = [just_begun, lambda: pods_in("Pending"), just_begun, lambda: pods_in("Running")]
        for part, find in itertools.product(("", "eviction"), victims):
            if alive := find():
                hit.add(name := dice.choice(alive))
                body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}} if part else None
                with contextlib.suppress(ApiError):
                    space.call("POST" if part else "DELETE", api.path("pods", space.name, name, part), body)

    def finished():
        return sum(
            int(patiently(lambda run=run: space.status(run)).get("progress", "0/").split("/")[0]) for run in runs
        )

    blows = [
        remove_pods,
        kill_controller,
        lambda: bounce("kube-apiserver", 30),
        remove_pods,
        lambda: bounce("kubelet", 5),
        lambda: bounce("etcd", 30),
        kill_controller,
        remove_pods,
    ]
    began = time.monotonic()
    for number, blow in enumerate(blows):
        eventually(lambda number=number: finished() >= 20 + 55 * number, 600, pause=2)
        blow()
    eventually(lambda: all(patiently(lambda run=run: space.status(run)).get("settled") for run in runs), 900, pause=3)

    for run in runs:
        result = space.show(run)
        assert result["state"] == "success"
        assert all(task["xcom"] == {"return_value": int(name[-1]) + 1} for name, task in result["tasks"].items())
    lines = Counter(space.run("read")["tasks"]["read"]["xcom"]["return_value"].splitlines())
    assert set(lines.values()) == {1}, "an attempt ran twice"
    outcomes = {each.assignment.name: each.outcome.state for run in runs for each in space.attempts(run)}
    ended = {line.split()[1] for line in lines if line.startswith("ended")}
    assert {outcomes[name] for name in ended - hit} == {"success"}, "a result was lost"
    assert "failed" in outcomes.values(), "no task was hit in mid-work"
    eventually(lambda: not list(space.list("pods", {names.DAG_LABEL: "storm"})))
    space.delete("dags", "storm")
    eventually(lambda: not list(space.list("configmaps", {names.DAG_LABEL: "storm"})), 600, pause=3)
    print(f"{RUNS * len(tasks)} tasks in {time.monotonic() - began:.0f} s, with {len(hit)} pods removed")
    print("Attempts by outcome:", dict(Counter(outcomes.values())))
