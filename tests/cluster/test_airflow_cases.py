"""Every recorded case gives on the cluster what real Airflow gave."""

import pytest

from kubedag.compiler import compile_path
from kubedag_core import names
from kubedag_runner.secrets import SecretMap, StoredSettings
from tests.conformance.cases import CASES, FOLDER, assert_agrees, recorded

# Over half of all the pods, for behaviour that is decided inside one pod or that another case shows too.
THOROUGH = {
    *("a2_dependencies", "a2_groups", "a2_operator_corners", "a2_python_args", "a2_templates", "a2_context"),
    *("a3_mapped_corners", "a3_pulls", "a3_run_facts", "a3_task_groups", "a3_taskflow_corners", "a3_xcom_types"),
    *("a2_mapped_corners", "a3_native_templates"),
}


@pytest.mark.parametrize(
    "case", [pytest.param(case, marks=[pytest.mark.thorough] * (case in THOROUGH)) for case in CASES]
)
def test_case_agrees_with_airflow(space, case):
    given = recorded(case)
    SecretMap(space, names.VARIABLES_SECRET).update(given["variables"])
    compiled = compile_path(FOLDER / f"{case}.py", settings=StoredSettings(space))
    (dag,) = compiled.dags
    for part in compiled.config_maps:
        space.create("configmaps", part)
    space.create("dags", dag | {"spec": dag["spec"] | {"suspend": True}})
    assert_agrees(case, space.run(case, logicalDate=given["logical_date"], conf=given["conf"]))
