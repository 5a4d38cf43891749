"""`kubedag run` gives what real Airflow gave."""

import json
import subprocess
import sys

import pytest

from tests.conformance.cases import CASES, FOLDER, assert_agrees, recorded, run_options


@pytest.mark.parametrize("case", CASES)
def test_case_agrees_with_airflow(case):
    variables = [f"--var={key}={value}" for key, value in recorded(case)["variables"].items()]
    command = [sys.executable, "-m", "kubedag_cli", "run", FOLDER / f"{case}.py", *variables, *run_options(case)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.stdout, done.stderr
    assert_agrees(case, json.loads(done.stdout))
