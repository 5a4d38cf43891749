"""A release with two replicas, through a kill, a freeze, an upgrade and its removal."""

import os
import signal
import subprocess
import time

import pytest

from kubedag_core import names
from tests.chaos.processes import signal_controller
from tests.cluster.conftest import ROOT
from tests.cluster.namespace import Namespace, eventually
from tests.cluster.test_faults import COUNT


def helm(space, *args):
    subprocess.run(["helm", "-n", space.name, *args, "--wait"], check=True, capture_output=True)


@pytest.fixture
def release():
    space = Namespace(f"pair-{os.urandom(3).hex()}")
    space.kubectl("create", "namespace", space.name)
    helm(space, "install", "pair", ROOT / "charts/kubedag", "--set", "crds.install=false,controller.replicas=2")
    yield space
    helm(space, "uninstall", "pair", "--ignore-not-found")
    space.kubectl("delete", "namespace", space.name, "--timeout=180s")


def leader(space):
    return (space.get("leases", "pair-controller") or {"spec": {}})["spec"].get("holderIdentity")


def test_a_run_outlives_all_of_it(release):
    space = release
    tasks = [{"id": f"t{n}", "dependsOn": [f"t{n - 1}"][:n], "python": {"callable": "count:count"}} for n in range(20)]
    space.dag("d", tasks, files={"count.py": COUNT})
    run = space.start("d")
    eventually(lambda: space.task(run, "t1"))

    first, began = leader(space), time.monotonic()
    assert signal_controller(first, signal.SIGSTOP)  # to the other replica, the same as a lost node
    second = eventually(lambda: leader(space) != first and leader(space))
    print(f"Takeover after {time.monotonic() - began:.1f} s")
    eventually(lambda: space.task(run, "t6"))
    assert signal_controller(first, signal.SIGCONT)
    eventually(lambda: space.status(first, "pods")["containerStatuses"][0]["restartCount"])
    assert leader(space) == second

    helm(space, "upgrade", "pair", ROOT / "charts/kubedag", "--reuse-values", "--set", "maxTaskPods=50")
    assert space.finish(run)["state"] == "success"
    eventually(lambda: leader(space) not in (first, second))
    executions = space.get("secrets", names.VARIABLES_SECRET)["data"]
    assert sorted(key.split(".")[0] for key in executions) == sorted(task["id"] for task in tasks)

    before = space.show(run)
    helm(space, "uninstall", "pair")
    assert space.get("dags", "d") and space.show(run) == before
