"""What providers find when they are imported, and what users are told when they are not there."""

import json
import subprocess
import sys

import pytest

from hack.provider_environments import ROOT, environment
from kubedag.providers import containers
from kubedag.providers.storage import ObjectStoragePath

HOOKED = "from kubedag import aliases; aliases.install()\n"


def python(code, cwd=None, program=sys.executable):
    return subprocess.run([program, "-c", code], capture_output=True, text=True, cwd=cwd)


def test_every_name_in_the_table_leads_somewhere():
    code = """
from kubedag.providers.names import NAMES
own = {target for names in NAMES.values() for target in names.values() if not target.startswith("airflow.")}
print(len([aliases.resolve(each) for each in own]))"""
    done = python(HOOKED + code)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 50


def test_a_missing_provider_or_package_is_named(run_here, tmp_path):
    advice = {
        "airflow.providers.microsoft.azure.operators.adls.ADLSListOperator": "providers-microsoft-azure",
        "airflow.providers.postgres.operators.postgres.PostgresOperator": "add apache-airflow-providers-postgres",
        "airflow.operators.http_operator.SimpleHttpOperator": "add apache-airflow-providers-http",
        "airflow.providers.smtp.hooks.smtp.SmtpHook": "add apache-airflow-providers-smtp",
        "airflow.www.views.Operator": "kubedag does not have this part of Airflow",
        "sklearn.Operator": "add scikit-learn",
    }
    spec = {"tasks": [{"id": path, "operator": {"class": path}} for path in advice]}
    manifest = {"apiVersion": "kubedag.io/v1alpha1", "kind": "DAG", "metadata": {"name": "missing"}, "spec": spec}
    (tmp_path / "dag.yaml").write_text(json.dumps(manifest))
    tasks, _ = run_here(tmp_path / "dag.yaml")
    for path, text in advice.items():
        assert text in tasks[path]["reason"]


@pytest.fixture
def with_airflow(tmp_path):
    """A folder that, on the path, looks like an installed Airflow."""
    (tmp_path / "airflow").mkdir()
    (tmp_path / "airflow" / "__init__.py").write_text("DAG = 'theirs'")
    (tmp_path / "airflow" / "www.py").touch()
    (tmp_path / "apache_airflow-2.9.0.dist-info").mkdir()
    (tmp_path / "apache_airflow-2.9.0.dist-info" / "METADATA").write_text("Name: apache-airflow\nVersion: 2.9.0\n")
    return tmp_path


def test_an_installed_airflow_is_passed_over_aloud(with_airflow):
    done = python(HOOKED + "from airflow import DAG; print(DAG.__module__); import airflow.www", with_airflow)
    assert done.stdout == "kubedag.dags\n"
    assert "is not used" in done.stderr
    assert "No module named 'airflow.www'" in done.stderr


@pytest.mark.parametrize("code", ["import airflow\n" + HOOKED, "from kubedag import DAG; import airflow; DAG('d')"])
def test_a_loaded_airflow_is_refused(with_airflow, code):
    assert "cannot be mixed" in python(code, with_airflow).stderr


def test_a_provider_installs_and_runs_without_airflow(tmp_path, with_airflow):
    interpreter = environment(tmp_path / "venv", "pip", "--editable", ROOT)

    def kubedag(*arguments, cwd=None):
        return subprocess.run([interpreter, "-m", "kubedag_cli", *arguments], capture_output=True, text=True, cwd=cwd)

    assert "apache-airflow 2.9.0 is installed" in kubedag("providers", "install", "x", cwd=with_airflow).stderr
    done = kubedag("providers", "install", "apache-airflow-providers-sqlite")
    assert done.returncode == 0, done.stderr
    assert "apache-airflow-providers-sqlite==" in kubedag("providers", "list").stdout
    assert "remove that line" in kubedag("providers", "install", "apache-airflow==2.10.5").stderr
    assert [each.name for each in tmp_path.glob("venv/lib/*/site-packages/airflow/*")] == ["providers"]

    code = f"""
import os
os.environ["AIRFLOW_CONN_SQLITE_DEFAULT"] = '{{"conn_type": "sqlite", "host": "{tmp_path}/a.db"}}'
from airflow.operators.sqlite_operator import SqliteOperator
print(SqliteOperator(task_id="t", sql="select 6 * 7").execute({{}}))"""
    done = python(HOOKED + code, program=interpreter)
    assert done.stdout == "[(42,)]\n", done.stderr


def test_a_storage_path_reads_writes_and_copies(tmp_path):
    remote = ObjectStoragePath("s3://lake@bucket/in") / "a.csv"
    assert (remote.conn_id, remote.bucket, remote.key, remote.suffix) == ("lake", "bucket", "in/a.csv", ".csv")
    folder = ObjectStoragePath(f"file://{tmp_path}", "in")
    folder.mkdir()
    (folder / "a.csv").write_text("1")
    folder.move(target := ObjectStoragePath("memory://out"), recursive=True)
    assert [(each.name, each.read_text()) for each in target.iterdir()] == [("a.csv", "1")]
    assert not folder.exists()


def test_nested_values_are_pruned_and_merged():
    value = {"a": None, "b": [0, None], "c": {"d": ""}}
    assert containers.prune_dict(value) == {"b": [0], "c": {"d": ""}}
    assert containers.prune_dict(value, "truthy") == {}
    assert containers.merge_dicts(value, {"a": {}, "c": {"e": 1}}) == {"a": {}, "b": [0, None], "c": {"d": "", "e": 1}}


def test_the_smtp_providers_operator_needs_no_provider():
    done = python(HOOKED + "from airflow.providers.smtp.operators.smtp import EmailOperator as E; print(E.__module__)")
    assert done.stdout == "kubedag.operators.email\n", done.stderr
