"""Real Airflow on the test cluster, in a namespace of its own."""

import json
import os
import subprocess
from pathlib import Path

from tests.cluster.namespace import Namespace, eventually

HERE = Path(__file__).parent
IMAGE = "localhost/kubedag-airflow:dev"


def build() -> None:
    base = ["--build-arg", f"BASE={os.environ['LAB_BASE_IMAGE']}"] if "LAB_BASE_IMAGE" in os.environ else []
    command = [HERE.parent / "hack/cluster", "build", IMAGE, "-q", *base, "-f", HERE / "airflow/Dockerfile", HERE]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def airflow_seconds(executor: str, repeats: int, *dags: str) -> dict[str, list[float]]:
    """From the request that makes each run until the run has ended."""
    space = Namespace(f"airflow-{os.urandom(3).hex()}")
    space.kubectl("create", "namespace", space.name)
    try:
        space.kubectl("create", "rolebinding", "pods", "--clusterrole=edit", f"--serviceaccount={space.name}:default")
        env = [
            {"name": "AIRFLOW__CORE__EXECUTOR", "value": executor},
            {"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}},
        ]
        container = {"name": "all", "image": IMAGE, "command": ["/peer/start", str(repeats), *dags], "env": env}
        spec = {"restartPolicy": "Never", "enableServiceLinks": False, "containers": [container]}
        space.create("pods", {"metadata": {"name": "airflow"}, "spec": spec})
        eventually(lambda: space.status("airflow", "pods")["phase"] in ("Succeeded", "Failed"), 3600, pause=3)
        log = space.kubectl("logs", "airflow").stdout
        assert space.status("airflow", "pods")["phase"] == "Succeeded", log
        return json.loads(log.splitlines()[-1])
    finally:
        space.kubectl("delete", "namespace", space.name, "--wait=false")
