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
    values = "crds.install=false,controller.replicas=2,podLauncher.enabled=true"
    helm(space, "install", "pair", ROOT / "charts/kubedag", "--set", values)
    yield space
    helm(space, "uninstall", "pair", "--ignore-not-found")
    space.kubectl("delete", "namespace", space.name, "--timeout=180s")


def leader(space):
    return (space.get("leases", "pair-controller") or {"spec": {}})["spec"].get("holderIdentity")


def test_the_pod_launcher_cannot_borrow_the_controllers_account(release):
    def refusal(*command):
        user = f"--as=system:serviceaccount:{release.name}:kubedag-pod-launcher"
        return release.kubectl(user, *command, check=False).stderr

    def pod(account):
        return (
            "run",
            "p",
            "--image=x",
            "--dry-run=server",
            f'--overrides={{"spec":{{"serviceAccountName":"{account}"}}}}',
        )

    controller = eventually(lambda: leader(release))
    eventually(lambda: "may not use the controller's" in refusal(*pod("pair-controller")), 30)
    assert "may not use the controller's" in refusal("exec", controller, "--", "true")
    assert "may not use the controller's" in refusal("delete", "pod", controller, "--dry-run=server")
    assert not refusal(*pod("default"))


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
