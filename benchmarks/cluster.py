"""kubedag beside bare pods and real Airflow, on the test cluster: `make bench`.

Times run from the request that makes a run until the run has ended. The cluster shares this machine's clock.
"""

import argparse
import contextlib
import functools
import os
import platform
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import TextIO

from benchmarks import peer
from benchmarks.bare import bare_pods
from benchmarks.chart import draw
from benchmarks.controller import figures
from benchmarks.cpu import await_quiet, cpu_seconds
from tests.cluster.namespace import Namespace, eventually

DAGS = Path(__file__).parent / "dags"
PROBE = """
import time

def cost():
    spent = time.process_time() + int(open("/proc/1/schedstat").read().split()[0]) / 1e9
    peaks = [int(line.split()[1]) for pid in ("self", 1) for line in open(f"/proc/{pid}/status") if "VmHWM" in line]
    return [spent, max(peaks) / 1024]

def now():
    return time.time()
"""


def stamp(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def run(space: Namespace, dag: str) -> tuple[float, list]:
    """The run's seconds, and its tasks' return values."""
    began = time.time()
    name = space.start(dag)
    eventually(lambda: space.status(name).get("ended"), 600, pause=1)
    result = space.show(name)
    assert result["state"] == "success", result
    space.delete("dagruns", name)
    eventually(lambda: not space.pods(name))
    await_quiet()
    return stamp(result["ended"]) - began, [task["xcom"].get("return_value") for task in result["tasks"].values()]


def tick_delays(space: Namespace, count: int) -> list[float]:
    tasks = [{"id": "now", "python": {"callable": "probe:now"}}]
    space.dag("ticking", tasks, files={"probe.py": PROBE}, schedule="4s", startDate="now+4s")
    time.sleep(4 * count + 3)
    results = [space.finish(each["metadata"]["name"]) for each in space.runs("ticking")[:count]]
    space.delete("dags", "ticking")
    return [each["tasks"]["now"]["xcom"]["return_value"] - stamp(each["logicalDate"]) for each in results]


def asset_delay(space: Namespace) -> float:
    """From a producer's result until the run that it triggers has started."""
    _, (produced,) = run(space, "producer")
    return stamp(eventually(lambda: space.runs("consumer")[-1].get("status", {}).get("started"))) - produced


def local_seconds() -> float:
    began = time.time()
    subprocess.run(
        [sys.executable, "-m", "kubedag_cli", "run", DAGS, "--dag", "chain"], check=True, capture_output=True
    )
    return time.time() - began


def measure(space: Namespace, repeats: int, wide: bool) -> dict[str, list[float]]:
    seen: dict[str, list[float]] = defaultdict(list)

    @contextlib.contextmanager
    def profiled(work: str, pods: int) -> Iterator[None]:
        before = cpu_seconds()
        yield
        for part, seconds in (cpu_seconds() - before).items() if pods > 1 else ():
            seen[f"CPU for each pod of {work}: {part}"].append(seconds / pods)

    run(space, "chain")  # an emulated API server is slow at whatever it does for the first time
    for _ in range(repeats):  # in turns, so that whatever else the machine does weighs on all
        for count in (1, 1, 1, 10, 30):
            with profiled(f"{count} bare", count):
                ran, succeeded = bare_pods(space, count)
            seen[f"bare pods: {count} ran"].append(ran)
            seen[f"bare pods: {count} Succeeded"].append(succeeded)
        seen["chain-manifest"].append(run(space, "chain-manifest")[0])
        for dag, pods in (("chain", 10), ("fan", 30)):
            with profiled(dag, pods):
                seen[dag].append(run(space, dag)[0])
        seen["hand-off"] += [b[0] - a[1] for a, b in pairwise(run(space, "slow-chain")[1])]
        ((cpu, memory),) = run(space, "cost")[1]
        seen["runner CPU"].append(cpu)
        seen["runner MB"].append(memory)
        seen["asset to run"].append(asset_delay(space))
        seen["kubedag run"].append(local_seconds())
    seen["tick to code"] = tick_delays(space, repeats)
    if wide:
        ran, succeeded = bare_pods(space, 200)
        seen["bare pods: 200 ran"], seen["bare pods: 200 Succeeded"] = [ran], [succeeded]
        seen["mapped"].append(run(space, "mapped")[0])
    return seen


def idle(space: Namespace) -> str:
    before = figures(space)
    time.sleep(20)
    after = figures(space)
    megabytes, writes = after["process_resident_memory_bytes"] / 1e6, after["writes"] - before["writes"]
    return f"Idle controller: {megabytes:.0f} MB, {writes:.0f} writes in 20 s apart from its Lease"


def print_results(seen: dict[str, list[float]], file: TextIO) -> None:
    say = functools.partial(print, file=file, flush=True)
    say(f"{os.cpu_count()} cores, {platform.machine()}\n\n| Measure | Median | Range |\n|---|---|---|")
    for name, values in seen.items():
        say(f"| {name} | {median(values):.3f} | {min(values):.3f} to {max(values):.3f} |")
    say("\n| Ratio of medians | |\n|---|---|")
    for top, bottom, times in (
        ("chain-manifest", "bare pods: 1 ran", 10),
        ("chain", "chain-manifest", 1),
        ("chain", "bare pods: 1 Succeeded", 10),
        ("chain", "bare pods: 10 Succeeded", 1),
        ("fan", "bare pods: 30 Succeeded", 1),
        ("mapped", "bare pods: 200 Succeeded", 1),
        ("fan", "bare pods: 30 ran", 1),
        ("mapped", "bare pods: 200 ran", 1),
        ("hand-off", "bare pods: 1 ran", 1),
        ("tick to code", "bare pods: 1 ran", 1),
        ("KubernetesExecutor: chain", "chain", 1),
        ("KubernetesExecutor: fan", "fan", 1),
        ("LocalExecutor: chain", "kubedag run", 1),
    ):
        if seen.get(top) and seen.get(bottom):
            scale = f"{times} x " if times > 1 else ""
            say(f"| {top} / {scale}{bottom} | {median(seen[top]) / median(seen[bottom]) / times:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--skip", nargs="+", default=[], choices=["airflow", "wide"], help="wide is the fan of 200")
    parser.add_argument("--chart", type=Path, help="write an SVG chart here")
    options, space = parser.parse_args(), Namespace("default")
    files = {"probe.py": PROBE}
    chain = [{"id": f"t{n}", "dependsOn": [f"t{n - 1}"][:n], "python": {"callable": "probe:now"}} for n in range(10)]
    try:
        space.cli("deploy", DAGS)
        space.dag("chain-manifest", chain, files=files)
        space.dag("cost", [{"id": "cost", "python": {"callable": "probe:cost"}}], files=files)
        space.dag("producer", [chain[0] | {"outlets": ["benchmark"]}], files=files)
        space.dag("consumer", [{"id": "nothing"}], assets=["benchmark"])
        seen = measure(space, options.repeats, wide="wide" not in options.skip)
        print(idle(space), flush=True)
    finally:
        made = ("chain", "fan", "slow-chain", "mapped", "chain-manifest", "cost", "producer", "consumer", "ticking")
        space.kubectl("delete", "dags", *made, "--ignore-not-found")
    if "airflow" not in options.skip:
        print_results(seen, sys.stderr)  # Airflow takes minutes more
        peer.build()
        for executor, dags in (("KubernetesExecutor", ("chain", "fan")), ("LocalExecutor", ("chain",))):
            seen |= {
                f"{executor}: {dag}": each
                for dag, each in peer.airflow_seconds(executor, options.repeats, *dags).items()
            }
    print_results(seen, sys.stdout)
    if options.chart:
        options.chart.write_text(draw(seen))


if __name__ == "__main__":
    main()
