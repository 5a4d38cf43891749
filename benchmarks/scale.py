"""The controller's own cost, against the real API server: `make scale-bench`.

A stand-in node completes the tasks: their pods are made and deleted, but never scheduled or run.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.controller import controller_pod, figures
from kubedag_core import api, names
from kubedag_core.attempt import Claim, Outcome
from kubedag_core.clock import utcnow
from tests.cluster.namespace import Namespace, eventually


def complete(space: Namespace, record: str) -> None:
    """The two writes of a runner."""
    for key, value in (
        ("claim", Claim(holder="stand-in", started=utcnow())),
        ("outcome", Outcome(state="success", ended=utcnow())),
    ):
        space.patch("configmaps", record, {"data": {key: value.to_json()}})


def per_task(space: Namespace, width: int) -> None:
    task = {"id": "each", "bash": {"command": "true"}, "expand": {"size": width}}
    space.dag("scale", [task], podTemplate={"spec": {"schedulerName": "stand-in"}})
    before, run, made = figures(space), space.start("scale"), set()
    path = api.path("pods", space.name, watch=1, resourceVersion="0", labelSelector=f"{names.RUN_LABEL}={run}")
    with ThreadPoolExecutor(4) as node:
        while len(made) < width:
            for line in space.open("GET", path, preload_content=False):
                if (name := json.loads(line)["object"]["metadata"].get("name")) and name not in made:
                    made.add(name)
                    node.submit(complete, space, name)
                if len(made) == width:
                    break
    eventually(lambda: space.status(run).get("settled"), 3600, pause=2)
    assert space.status(run)["state"] == "success"
    used = figures(space) - before
    print(
        f"{width} tasks, for each: {used['process_cpu_seconds_total'] / width * 1000:.1f} ms of CPU, "
        f"{used['writes'] / width:.2f} writes and {used['kubedag_api_sent_bytes_total'] / width:.0f} bytes",
        flush=True,
    )
    space.call("DELETE", api.path("configmaps", space.name, labelSelector=f"{names.RUN_LABEL}={run}"))
    space.delete("dags", "scale")


def many_dags(space: Namespace, count: int, runs: int) -> None:
    history = {"schedule": "@daily", "startDate": "2024-01-01", "endDate": f"2024-01-{runs:02}", "catchup": True}
    tasks = [{"id": f"task_{n}", "dependsOn": [f"task_{n - 1}"][:n]} for n in range(5)]
    try:
        for number in range(count):
            space.dag(f"scale-{number}", tasks, **history)
        eventually(
            lambda: figures(space)["kubedag_dags"] >= count and not figures(space)["kubedag_runs"], 7200, pause=10
        )
        space.delete("pods", controller_pod(space)["metadata"]["name"])
        began = time.time()
        space.finish(space.start("scale-0"))
        ready = time.time() - began
        time.sleep(30)
        before = figures(space)
        time.sleep(120)
        after = figures(space)
        print(
            f"{count} DAGs with {runs} runs each: a run ends {ready:.1f} s after a restart; idle at "
            f"{after['process_resident_memory_bytes'] / 1e6:.0f} MB, {(after - before)['writes']:.0f} writes and "
            f"{(after - before)['process_cpu_seconds_total'] / 1.2:.1f}% of a core"
        )
    finally:
        for number in range(count):
            if space.get("dags", f"scale-{number}"):
                space.delete("dags", f"scale-{number}")


if __name__ == "__main__":
    for size in sys.argv[1:] or ("500", "5000", "1000x25"):  # tasks in one run, or DAGs x runs
        numbers = [int(each) for each in size.split("x")]
        (many_dags if numbers[1:] else per_task)(Namespace("default"), *numbers)
