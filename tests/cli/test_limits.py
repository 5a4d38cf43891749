"""Each limit of docs/limits.md is refused by name, under a cap on CPU time and memory."""

import json
import os
import re
import resource

import pytest

from kubedag_core import limits

HEAD = "apiVersion: kubedag.io/v1alpha1\nkind: DAG\nmetadata: {name: d}\n"
AIRFLOW = "from airflow.sdk import DAG, task\n@task\ndef make(n):\n    return {}\nwith DAG('d'):\n    {}\n"
LAUGHS = "".join(f"    a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 9)}]\n" for n in range(12))


def manifest(**spec):
    return {"d.yaml": f"{HEAD}spec: {json.dumps({'tasks': [{'id': 'a'}], **spec})}"}


CASES = {
    "tasks": (lambda: manifest(tasks=[{"id": f"t{n}"} for n in range(50_000)]), "5000"),
    "tasks in Python": (lambda: {"d.py": AIRFLOW.format("n", "[make(n) for n in range(5001)]")}, "5000"),
    "id": (lambda: manifest(tasks=[{"id": "a" * 100_000}]), "250"),
    "mapped width": (lambda: {"d.py": AIRFLOW.format("[0] * n", "make.expand(n=make(10**6))")}, "limit of 5000"),
    "instances": (
        lambda: manifest(tasks=[{"id": f"t{n}", "expand": {"size": 5000}} for n in range(1000)]),
        "limit of 20000 task instances",
    ),
    "XCom": (lambda: {"d.py": AIRFLOW.format("'x' * n", "make(50 * 2**20)")}, "limit of 8"),
    "file": (lambda: {"d.yaml": "#" * (limits.MANIFEST_BYTES + 1)}, "limit of 32 MiB"),
    "nesting": (lambda: {"d.yaml": f"{HEAD}spec: {'{a: ' * 200}"}, "limit of 64 levels"),
    "endless nesting": (lambda: {"d.yaml": f"{HEAD}spec: {'[' * 10**6}"}, "maximum nesting|64 levels"),
    "aliases": (lambda: {"d.yaml": f"{HEAD}spec:\n  tasks: [{{id: a}}]\n  params:\n{LAUGHS}"}, "500000"),
    "rate": (lambda: manifest(schedule="1ms"), "limit of 1s"),
}


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


@pytest.mark.parametrize("case", CASES)
def test_refusal(cli, tmp_path, case):
    make, message = CASES[case]
    ((name, text),) = make().items()
    (tmp_path / name).write_text(text)
    done = cli("run", tmp_path / name, "-o", "json", code=1, preexec_fn=capped)
    assert re.search(message, (done.stdout + done.stderr).replace(",", ""))


def test_a_large_bundle_is_refused(cli, tmp_path):
    (tmp_path / "dags").mkdir()
    (tmp_path / "dags/d.py").write_text(AIRFLOW.format("n", "make(1)"))
    (tmp_path / "dags/data.bin").write_bytes(os.urandom(3 * limits.BUNDLE_BYTES))
    done = cli("compile", tmp_path, "--offline", code=1, preexec_fn=capped)
    assert "16 MiB" in done.stderr and "data.bin" in done.stderr


def test_an_endless_backlog_is_listed_only_in_part(cli, tmp_path):
    (tmp_path / "d.yaml").write_text(manifest(schedule="1s", catchup=True, startDate="1990-01-01")["d.yaml"])
    done = cli("schedule", tmp_path / "d.yaml", "-o", "json", code=None, preexec_fn=capped)
    assert "10000" in done.stderr.replace(",", "")
