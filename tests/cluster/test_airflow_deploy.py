"""`kubedag deploy` and `kubedag compile`, with the examples and with a project that changes."""

import json
import random
from pathlib import Path

from kubedag_core import names
from kubedag_runner.secrets import SecretMap
from tests.cluster.namespace import eventually
from tests.sdk.conftest import Project

EXAMPLES = Path(__file__).parents[2] / "examples" / "airflow"


def returned(report):
    assert report["state"] == "success", report
    return {name: task["xcom"].get("return_value") for name, task in report["tasks"].items()}


def deploy(space, *arguments, code=0):
    return {each["dag"]: each for each in space.cli("deploy", *arguments, "-o", "json", code=code).json()["dags"]}


def test_the_examples(space):
    variables = {"export_folder": "lake", "export_table": "orders", "report_path": "/tmp/out/dates.csv"}
    variables["export"] = json.dumps({"folder": "archive", "table": "refunds"})
    SecretMap(space, names.VARIABLES_SECRET).update(variables)
    assert "each run gets a workspace at /tmp" in space.cli("deploy", EXAMPLES).stderr
    by_hand = ("export_paths", "export_paths_taskflow", "date_report", "reconcile", "word_count")
    runs = {dag: space.start(dag, logicalDate="2027-01-03") for dag in by_hand}
    for dag in ("greet_by_position", "greet_by_keyword"):
        runs[dag] = eventually(lambda dag=dag: space.runs(names.resource(dag)))[0]["metadata"]["name"]
    results = {dag: returned(space.finish(run)) for dag, run in runs.items()}

    assert results["greet_by_position"] == {"start": None, "greet": "Good morning, Ada in Leeds"}
    assert results["greet_by_keyword"] == {"start": None, "greet": "Good morning, Rita in Turin"}
    paths = {"from_values": "lake/orders/2027-01-03.parquet", "from_json": "archive/refunds/2027-01-03.parquet"}
    assert results["export_paths"] == results["export_paths_taskflow"] == paths
    assert results["date_report"]["write_csv"] == ["weekday,day,month,year", "Sunday,03,January,2027"]
    assert results["reconcile"]["compare"] == {"only_in_ledger": ["3"], "only_in_bank": ["4"], "different": ["2"]}
    assert results["word_count"]["too_long"] == "11 words is too many"
    ran = [each.assignment.task for each in space.attempts(runs["word_count"]) if each.claim]
    assert (ran.count("count"), ran.count("fits")) == (3, 0)


def test_deploy_shows_changes_keeps_a_pause_and_prunes_only_what_is_gone(space, tmp_path):
    project = Project(tmp_path).plain("dags/a.py", "dags/broken.py", "dags/gone.py")
    space.dag("by-hand", [{"id": "t"}])
    assert {each["action"] for each in deploy(space, tmp_path).values()} == {"created"}
    space.patch("dags", "a", {"spec": {"suspend": True}})
    assert {each["action"] for each in deploy(space, tmp_path).values()} == {"unchanged"}

    project.dag("with DAG('a', schedule='@yearly'): EmptyOperator(task_id='new')", "dags/a.py")
    project.dag("1 / 0", "dags/broken.py")
    (tmp_path / "dags/gone.py").unlink()
    assert deploy(space, tmp_path, "--prune", "--dry-run", code=1)["gone"]["action"] == "pruned"
    assert list(deploy(space, tmp_path / "dags/a.py", "--prune", "--dry-run")) == ["a"]
    assert space.get("dags", "gone")
    changes = deploy(space, tmp_path, "--prune", code=1)
    assert changes["a"]["detail"] == "code; schedule unset -> @yearly; added new; removed t"
    assert [each["metadata"]["name"] for each in space.list("dags", {})] == ["a", "broken", "by-hand"]
    assert space.get("dags", "a")["spec"]["suspend"] is True


def test_compiled_output_over_a_mebibyte_runs_after_kubectl_apply(space, tmp_path):
    SecretMap(space, names.VARIABLES_SECRET).update({"greeting": "hush-hush"})
    project = Project(tmp_path).write({"dags/data.bin": random.Random(0).randbytes(1_200_000)})
    project.dag("import sys; sys.other_file = True; d = DAG('other', schedule=None)", "dags/other.py").dag("""
        import os, sys
        from kubernetes.client import models as k8s
        env = [k8s.V1EnvVar(name="GREETING", value=Variable.get("greeting"))]
        pod = k8s.V1Pod(spec=k8s.V1PodSpec(containers=[k8s.V1Container(name="base", env=env)]))
        with DAG("d", schedule=None):
            @task(executor_config={"pod_override": pod})
            def look():
                size = os.path.getsize("/opt/airflow/dags/data.bin")
                return [size, os.environ["GREETING"], hasattr(sys, "other_file")]
            look()
    """)
    manifests = space.cli("compile", tmp_path).stdout
    assert "hush-hush" not in manifests
    space.kubectl("apply", "-f", "-", input=manifests)
    assert returned(space.run("d")) == {"look": [1_200_000, "hush-hush", False]}


def test_callbacks_fire_when_the_pod_is_killed(space, tmp_path):
    Project(tmp_path).dag("""
        import signal
        def tell(name):
            return lambda context: Variable.set(name, f"{context['ti'].task_id} {context['ti'].state}")
        with DAG("d", schedule=None, on_failure_callback=tell("of_dag")):
            @task(on_failure_callback=tell("of_task"))
            def stuck():
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                Variable.set("started", "yes")
                signal.pause()
            stuck()
    """)
    space.cli("deploy", tmp_path)
    run, variables = space.start("d"), SecretMap(space, names.VARIABLES_SECRET)
    eventually(lambda: "started" in variables.all())
    space.kubectl("delete", "pod", space.pods(run)[0]["metadata"]["name"], "--grace-period=1", "--wait=false")
    eventually(lambda: len(variables.all()) == 3)
    assert variables.all() == {"started": "yes", "of_task": "stuck failed", "of_dag": "stuck failed"}
    titles = space.cli("logs", run, "-o", "json").json()["callbacks"]
    assert {title.partition(" (")[0] for title in titles} == {"on failure of stuck", "on failure of the DAG"}
