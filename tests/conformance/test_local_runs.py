"""`kubedag run` gives what real Airflow gave."""

import pytest

from tests.conformance.cases import CASES, FOLDER, assert_agrees, recorded, run_options


@pytest.mark.parametrize("case", CASES)
def test_case_agrees_with_airflow(case, cli):
    variables = [f"--var={key}={value}" for key, value in recorded(case)["variables"].items()]
    done = cli("run", FOLDER / f"{case}.py", *variables, *run_options(case), code=None)
    assert done.stdout, done.stderr
    assert_agrees(case, done.json())
