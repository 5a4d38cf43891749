"""Every recorded case gives on the cluster what real Airflow gave."""

import pytest

from kubedag.compiler import compile_path
from kubedag_core import names
from kubedag_runner.secrets import SecretMap, StoredSettings
from tests.conformance.cases import CASES, FOLDER, assert_agrees, recorded


@pytest.mark.parametrize("case", CASES)
def test_case_agrees_with_airflow(space, case):
    given = recorded(case)
    SecretMap(space, names.VARIABLES_SECRET).update(given["variables"])
    compiled = compile_path(FOLDER / f"{case}.py", settings=StoredSettings(space))
    (dag,) = compiled.dags
    for part in compiled.config_maps:
        space.create("configmaps", part)
    space.create("dags", dag | {"spec": dag["spec"] | {"suspend": True}})
    assert_agrees(case, space.run(case, logicalDate=given["logical_date"], conf=given["conf"]))
