"""Compare kubedag's graphs with real Airflow's, for every example DAG that Airflow ships.

Usage: compat.py [--environments FOLDER] [--airflow VERSION]... [FILE_OR_FOLDER]...

Each Airflow is installed apart, once. Give files or folders to compare those in place of Airflow's examples.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from kubedag.compiler import compile_path
from kubedag.runtime import NoSettings
from kubedag_core.clock import parse_duration

VERSIONS = ("2.11.2", "3.3.2")
HERE = Path(__file__).parent
ENVIRONMENTS = Path(tempfile.gettempdir(), "kubedag-airflows")


def airflow_python(version: str, environments: Path) -> Path:
    home = environments / f"a{version[0]}"
    if not (home / "bin" / "airflow").exists():
        uv = [sys.executable, "-m", "uv"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, home], check=True)
        subprocess.run(
            [*uv, "pip", "install", "--python", home, f"apache-airflow=={version}", "virtualenv"], check=True
        )
    return home / "bin" / "python"


def theirs(python: Path, paths: list[str]) -> dict:
    with tempfile.TemporaryDirectory() as home:
        output = Path(home, "graphs.json")
        settings = {"AIRFLOW_HOME": home, "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
        command = [python, HERE / "compat_graphs.py", output, *paths]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return json.loads(output.read_text())


def graph(spec: dict) -> dict:
    """A compiled DAG, in the terms of compat_graphs.py."""
    return {
        task["id"]: {
            "upstream": task.get("dependsOn", []),
            "trigger_rule": task.get("triggerRule", "all_success"),
            "retries": task.get("retries", 0),
            "retry_delay": parse_duration(task.get("retryDelay", "5m")).total_seconds(),
            "mapped": "expand" in task,
            "role": task.get("role"),
            "group": task.get("group"),
        }
        for task in spec["tasks"]
    }


def differences(wanted: dict, got: dict) -> list[str]:
    if wanted.keys() != got.keys():
        return [f"tasks differ: {sorted(wanted.keys() ^ got.keys())}"]
    return [
        f"{task}: {field} is {got[task][field]!r}, not {value!r}"
        for task, fields in wanted.items()
        for field, value in fields.items()
        if got[task][field] != value
    ]


def compare(version: str, files: dict) -> None:
    total = agreed = 0
    for file, dags in sorted(files.items()):
        compiled = compile_path(Path(file), airflow=int(version[0]), settings=NoSettings(), bundle=False)
        ours = {dag["spec"]["dagId"]: graph(dag["spec"]) for dag in compiled.dags}
        for dag_id in sorted(dags.keys() | ours.keys()):
            if dag_id in ours:
                problems = differences(dags[dag_id], ours[dag_id]) if dag_id in dags else ["Airflow has no such DAG"]
            else:
                problems = [each.message for each in compiled.errors] or ["kubedag found no such DAG"]
            total, agreed = total + 1, agreed + (not problems)
            for problem in problems[:3]:
                print(f"  {Path(file).name}, {dag_id}: {problem}")
    print(f"Airflow {version}: {agreed} of {total} DAGs agree")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--environments", type=Path, default=ENVIRONMENTS)
    parser.add_argument("--airflow", action="append", metavar="VERSION")
    parser.add_argument("paths", nargs="*")
    options = parser.parse_args()
    for version in options.airflow or VERSIONS:
        python = airflow_python(version, options.environments)
        # The files get the other packages that they had under Airflow.
        sys.path.append(str(next(python.parent.parent.glob("lib/*/site-packages"))))
        compare(version, theirs(python, options.paths))
        sys.path.pop()


if __name__ == "__main__":
    main()
