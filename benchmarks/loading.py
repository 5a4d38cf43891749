"""What it costs to load DAG files: one file beside real Airflow, and a folder of 1,000.

    python -m benchmarks.loading

To load a file, each side starts Python, imports what it needs and finds the file's DAG, as a task's pod must.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hack.compat import ENVIRONMENTS, VERSIONS, airflow_python

REPEATS = 5
FILE = """
from datetime import datetime
from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator

@task
def step(value):
    return value

with DAG("dag_{number}", start_date=datetime(2024, 1, 1), schedule="{minute} 3 * * *", catchup=False):
    value = BashOperator(task_id="first", bash_command="echo {{{{ ds }}}}").output
    for _ in range(9):
        value = step(value)
"""
OURS = """
from pathlib import Path
from kubedag import loading, scope
loading.enter_project(Path.cwd(), Path.cwd())
assert loading.load_file(Path.cwd(), "dag_0.py", scope.Scope())
"""
THEIRS = "from airflow.models.dagbag import DagBag; assert DagBag('dag_0.py', include_examples=False).dags"
THEIRS_3 = "from airflow.dag_processing.dagbag import DagBag; assert DagBag('dag_0.py').dags"


def measure(command: list, folder: str) -> tuple[float, float]:
    """The median CPU seconds and wall seconds, after one run that writes bytecode."""

    def once() -> tuple[float, float]:
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        settings = {"AIRFLOW_HOME": f"{folder}/.home", "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
        settings |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/.bytecode"}
        subprocess.run(command, cwd=folder, env=os.environ | settings, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - started

    cpu, wall = zip(*[once() for _ in range(REPEATS + 1)][1:], strict=True)
    return statistics.median(cpu), statistics.median(wall)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(1000):
            Path(folder, f"dag_{number}.py").write_text(FILE.format(number=number, minute=number % 60))
        ours, _ = measure([sys.executable, "-c", OURS], folder)
        print(f"Load one file, kubedag: {ours:.3f} s of CPU")
        for version, code in zip(VERSIONS, (THEIRS, THEIRS_3), strict=True):
            theirs, _ = measure([airflow_python(version, ENVIRONMENTS), "-c", code], folder)
            print(f"Load one file, Airflow {version}: {theirs:.2f} s of CPU; kubedag takes {ours / theirs:.1%} of that")
        cpu, wall = measure([sys.executable, "-m", "kubedag_cli", "compile", "--offline", "."], folder)
        print(f"Compile 1,000 DAGs of 10 tasks to YAML: {wall:.1f} s, {cpu:.1f} s of CPU")


if __name__ == "__main__":
    main()
