"""A chain of 10 Python tasks on the test cluster: from a manifest, and from an Airflow file.

    python -m benchmarks.airflow_chain

The two take turns, so that whatever else the machine does weighs on both.
"""

import statistics
import tempfile
from datetime import datetime
from pathlib import Path

from tests.cluster.namespace import Namespace, eventually

REPEATS = 5
STEP = "def step(ds):\n    return ds\n"
FILE = f"""
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, chain
{STEP}
with DAG("chain-file"):
    chain(*(PythonOperator(task_id=f"t{{n}}", python_callable=step) for n in range(10)))
"""


def seconds(space: Namespace, dag: str) -> float:
    run = space.start(dag)
    assert space.finish(run)["state"] == "success"
    status = space.status(run)
    space.delete("dagruns", run)
    took = (datetime.fromisoformat(status["ended"]) - datetime.fromisoformat(status["started"])).total_seconds()
    print(f"{dag}: {took:.1f} s", flush=True)
    eventually(lambda: not space.pods(run))
    return took


def main() -> None:
    space = Namespace("default")
    tasks = [{"id": f"t{n}", "dependsOn": [f"t{n - 1}"][:n], "python": {"callable": "steps:step"}} for n in range(10)]
    space.dag("chain-manifest", tasks, files={"steps.py": STEP})
    try:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "chain.py").write_text(FILE)
            space.cli("deploy", folder)
        pairs = [(seconds(space, "chain-manifest"), seconds(space, "chain-file")) for _ in range(REPEATS)]
    finally:
        space.kubectl("delete", "dags", "chain-manifest", "chain-file", "--ignore-not-found")
    manifest, file = map(statistics.median, zip(*pairs, strict=True))
    print(f"Chain of 10: manifest {manifest:.2f} s, Airflow file {file:.2f} s ({file / manifest:.2f}x)")


if __name__ == "__main__":
    main()
