"""What the controller finds when it has been away, or deaf."""

import time
from datetime import datetime
from itertools import pairwise

from tests.chaos.processes import on_node
from tests.cluster.namespace import Namespace, eventually
from tests.cluster.test_manifests import bash

CONTROLLER = {"app.kubernetes.io/component": "controller"}
GATED = """
import time
from kubedag import Variable

def work():
    while not Variable.get("go", None):
        time.sleep(0.5)
    return "delivered"
"""


def test_results_pods_and_ticks_after_downtime(space):
    home = Namespace("tests")
    tasks = [
        {"id": "ends", "python": {"callable": "gated:work"}},
        bash("vanishes", "trap '' TERM; kill -STOP $PPID; sleep 600"),
    ]
    space.dag("d", tasks, files={"gated.py": GATED})
    space.dag("ticking", [{"id": "a"}], schedule="5s", catchup=True, historyLimit=1000)
    run = space.start("d")
    eventually(lambda: sum(bool(each.claim) for each in space.attempts(run)) == 2)
    home.kubectl("scale", "deployment/tests-controller", "--replicas=0")
    try:
        eventually(lambda: not list(home.list("pods", CONTROLLER)))
        made = len(space.runs("ticking"))
        space.cli("variables", "set", "go", "yes")
        eventually(lambda: space.attempts(run, "ends")[0].outcome)
        space.kubectl("delete", "pods", "--all", "--grace-period=1")
        time.sleep(20)
    finally:
        home.kubectl("scale", "deployment/tests-controller", "--replicas=1")
    result = space.finish(run)["tasks"]
    assert (result["ends"]["state"], result["ends"]["xcom"]) == ("success", {"return_value": "delivered"})
    assert (result["vanishes"]["state"], "it was deleted" in result["vanishes"]["reason"]) == ("failed", True)
    eventually(lambda: len(space.runs("ticking")) > made + 4)
    ticks = [datetime.fromisoformat(each["spec"]["logicalDate"]) for each in space.runs("ticking")]
    assert {(later - earlier).total_seconds() for earlier, later in pairwise(ticks)} == {5}


def test_connections_that_go_silent_only_slow_a_run(space):
    (pod,) = eventually(
        lambda: [each for each in Namespace("tests").list("pods", CONTROLLER) if each["status"].get("podIP")]
    )
    space.dag("d", [bash("a", "true"), bash("b", "true", "a")])
    space.run("d")
    address = pod["status"]["podIP"]
    peers = [line.split()[-1] for line in on_node("ss", "-Htn", "state", "established", "dst", address).splitlines()]
    rules = [("INPUT", "-s", address, "-p", "tcp", "--sport", each.rpartition(":")[2], "-j", "DROP") for each in peers]
    rules += [("OUTPUT", "-d", address, "-p", "tcp", "--dport", rule[6], "-j", "DROP") for rule in rules]
    assert peers
    try:
        for rule in rules:
            on_node("iptables", "-I", *rule)
        began = time.monotonic()
        assert space.finish(space.start("d"), 900)["state"] == "success"
        print(f"With all {len(peers)} connections silent, a run took {time.monotonic() - began:.0f} s")
    finally:
        for rule in rules:
            on_node("iptables", "-D", *rule)
