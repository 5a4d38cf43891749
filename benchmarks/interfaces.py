"""How soon the commands answer and the web page is usable: `make ui-bench`.

It borrows a namespace of the tests' release, fills it with 1,000 DAGs and a run of 1,000 tasks, and empties it again.
Each figure is the median of several rounds. CPU time says more than wall time on a busy machine.
"""

import argparse
import os
import resource
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kubedag_core import api
from tests.browser import chromium, serving
from tests.cluster.namespace import borrowed, eventually, served

SIZE = 1000
WIDTH = 20  # the large DAG is layers of this many tasks, each after two of the layer before
RUNS = 100


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def process_cpu(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def report(name, samples, target):
    wall, cpu = map(statistics.median, zip(*samples, strict=True))
    print(f"{name:<56}{wall:8.3f}{cpu:8.3f}{target:>8}", flush=True)


def time_command(*arguments):
    wall, cpu = time.perf_counter(), children_cpu()
    subprocess.run(["kubedag", *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - wall, children_cpu() - cpu


def time_page(browser, server, address, sign):
    """From navigation, with an empty cache, until `sign` is drawn. The CPU is the browser's and the server's."""
    session = browser.new_browser_cdp_session()

    def spent():
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        return {each["id"]: each["cpuTime"] for each in processes} | {server.pid: process_cpu(server.pid)}

    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        before, wall = spent(), time.perf_counter()
        page.goto(address, wait_until="commit")
        page.wait_for_function("sign => document.querySelector(sign)", arg=sign, timeout=120_000)
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        wall = time.perf_counter() - wall
        return wall, sum(seconds - before.get(pid, 0) for pid, seconds in spent().items())


def large_dag():
    """Each task leaves an attempt, like one with a pod, but needs none."""
    return [
        {
            "id": f"task_{n}",
            "dependsOn": [f"task_{n - WIDTH}", f"task_{(n // WIDTH - 1) * WIDTH + (n + 1) % WIDTH}"]
            if n >= WIDTH
            else [],
            "wait": {"delay": "0s"},
        }
        for n in range(SIZE)
    ]


def fill(space):
    chain = [{"id": f"step_{n}", "dependsOn": [f"step_{n - 1}"] if n else []} for n in range(10)]
    spec = {"schedule": "@daily", "suspend": True, "tags": ["bench"], "description": "Ten empty tasks in a row"}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: space.dag(f"dag-{n:04}", chain, **spec), range(SIZE - 1)))
    space.dag("large", large_dag())
    for run in [space.start(f"dag-{n // 2:04}") for n in range(RUNS - 1)] + [large := space.start("large")]:
        eventually(lambda run=run: space.status(run).get("settled"), 900)
    eventually(lambda: all("status" in dag for dag in space.list("dags", {})), 900)
    return large


def measure(space, run, rounds):
    print(f"{'Seconds':<56}{'wall':>8}{'CPU':>8}{'target':>8}")
    for name, arguments, target in [
        ("kubedag --help", ["--help"], "0.15"),
        (f"kubedag runs, {RUNS} runs", ["runs", "-n", space.name], "1"),
        (f"kubedag dags, {SIZE} DAGs", ["dags", "-n", space.name], ""),
        (f"kubedag show, {SIZE} tasks", ["show", run, "-n", space.name], ""),
    ]:
        report(name, [time_command(*arguments) for _ in range(rounds)], target)
    with serving("-n", space.name) as (link, server), chromium() as browser:
        for name, path, sign in [
            (f"page: the list of {SIZE} DAGs, its first 50", "", "td .name"),
            ("page: the same, with all of them to search", "", ".pager"),
            (f"page: a run of {SIZE} tasks, as it opens (the grid)", "/large", ".grid .square"),
            ("page: the same, with one task's details", "/large?task=task_500&tab=attempts", ".panel td"),
            ("page: the same, as a graph", "/large?view=graph", ".node"),
            ("page: the same, as a timeline", "/large?view=timeline", "a.lane"),
        ]:
            address = f"{link}#/{space.name}/dags{path}"
            report(name, [time_page(browser, server, address, sign) for _ in range(rounds)], "2")


def emptied(space):
    """Deleting this much can take longer than one request may."""
    try:
        space.empty()
        space.call("DELETE", api.path("events", space.name))
    except api.ApiError as error:
        if not error.passing:
            raise
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    with borrowed(served()) as space:
        try:
            measure(space, fill(space), rounds)
        finally:
            eventually(lambda: emptied(space), 1800)


if __name__ == "__main__":
    main()
