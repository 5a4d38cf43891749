"""The controller's own cost, against the real API server: `make scale-bench`.

A stand-in node completes the tasks: their pods are made and deleted, but never scheduled or run.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import history
from benchmarks.controller import figures
from benchmarks.cpu import await_quiet, cpu_seconds
from kubedag_core import api, names
from kubedag_core.attempt import Claim, Outcome
from kubedag_core.clock import utcnow
from tests.cluster.namespace import Namespace, eventually

_IDLE_SECONDS = 120  # two resyncs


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
    yearly = {"schedule": "@yearly", "startDate": f"{utcnow().year - runs + 1}-01-01", "catchup": True}
    tasks = [{"id": f"task_{n}", "dependsOn": [f"task_{n - 1}"][:n]} for n in range(5)]
    space.dag(history.ORIGINAL, tasks, **yearly)
    try:
        eventually(
            lambda: sum(names.ARCHIVED_LABEL in r["metadata"]["labels"] for r in space.runs(history.ORIGINAL)) == runs
        )
        space.kubectl("scale", "deployment/kubedag-controller", "--replicas=0")
        history.copy_original(count)
        await_quiet(1800)
        space.kubectl("scale", "deployment/kubedag-controller", "--replicas=1")
        began, spent = time.time(), cpu_seconds()
        run = space.start(history.ORIGINAL)
        eventually(lambda: space.status(run).get("ended"), 1800, pause=1)
        ready, spent = time.time() - began, cpu_seconds() - spent
        print(f"{count} DAGs with {runs} runs each: a run ends {ready:.1f} s after the controller's pod is made")
        print("CPU seconds until then:", {name: round(each, 1) for name, each in spent.items()}, flush=True)
        time.sleep(35)  # by then the controller has turned to the archive
        await_quiet(1800)
        print(f"All of history has been read after {time.time() - began:.0f} s", flush=True)
        before = figures(space)
        time.sleep(_IDLE_SECONDS)
        after = figures(space)
        print(
            f"Idle: {after['process_resident_memory_bytes'] / 1e6:.0f} MB, {(after - before)['writes']:.0f} writes and "
            f"{(after - before)['process_cpu_seconds_total'] / _IDLE_SECONDS:.1%} of a core",
            flush=True,
        )
    finally:
        history.remove_all()
        await_quiet(1800)


if __name__ == "__main__":
    for size in sys.argv[1:] or ("500", "5000", "1000x25"):  # tasks in one run, or DAGs x runs
        numbers = [int(each) for each in size.split("x")]
        (many_dags if numbers[1:] else per_task)(Namespace("default"), *numbers)
