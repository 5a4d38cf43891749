"""The floor: pods of the runner image that only print the time."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.cpu import await_quiet
from kubedag_core import api
from tests.cluster.namespace import Namespace, eventually

LABELS = {"benchmark": "bare"}


def bare_pods(space: Namespace, count: int) -> tuple[float, float]:
    """Seconds from the first request until all have run their code, and until all say Succeeded."""
    command = ["python", "-c", "import time; print(time.time())"]
    container = {"name": "bare", "image": "localhost/kubedag-runner:dev", "command": command}
    pod = {
        "metadata": {"generateName": "bare-", "labels": LABELS},
        "spec": {"restartPolicy": "Never", "enableServiceLinks": False, "containers": [container]},
    }
    everything = api.path("pods", space.name, labelSelector=api.selector(LABELS))
    succeeded: set[str] = set()
    began = time.time()
    with ThreadPoolExecutor(min(count, 16)) as requests:
        for _ in range(count):
            requests.submit(space.create, "pods", pod)
        while len(succeeded) < count:  # a busy server may end a watch early
            with space.open("GET", f"{everything}&watch=1&resourceVersion=0", preload_content=False) as changes:
                for line in changes:
                    event = json.loads(line)
                    if event["type"] != "ERROR" and event["object"]["status"]["phase"] == "Succeeded":
                        succeeded.add(event["object"]["metadata"]["name"])
                    if len(succeeded) == count:
                        break
    over = time.time()
    ran = max(float(space.send("GET", api.path("pods", space.name, name, "log"), None, {})) for name in succeeded)
    space.call("DELETE", everything)
    eventually(lambda: not list(space.list("pods", LABELS)))
    await_quiet()
    return ran - began, over - began
