"""What each released version stored still opens whole."""

import datetime
import decimal
import json
from pathlib import Path

import pytest

from kubedag import xcom
from kubedag_cli.local.folder_store import FolderStore
from kubedag_cli.report import report
from kubedag_core import names
from kubedag_core.attempt import LOG_KEY
from kubedag_core.dag import DagStatus
from kubedag_core.folder import FolderSpec
from kubedag_core.ledger import read_ledger
from kubedag_core.revision import unpack
from kubedag_core.run import AssetUpdate
from kubedag_core.shapes import convert
from kubedag_core.validation import parse_dag, parse_run
from kubedag_runner.code import lay_out_code
from kubedag_runner.secrets import StoredSettings


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*/namespace.json")), ids=lambda file: file.parent.name)
def store(request, tmp_path):
    store = FolderStore(tmp_path)
    for kind, resources in json.loads(request.param.read_text()).items():
        for resource in resources:
            store.create(kind, resource)
    return store


def test_the_dag_and_its_code(store, tmp_path):
    (dag,) = store.list("dags", {})
    spec = parse_dag(dag)
    lay_out_code(store, spec, tmp_path / "home")
    assert 'DAG("stored_formats")' in (tmp_path / "home" / spec.source.file).read_text()
    assert convert(dag["status"], DagStatus, "status").last_state == "success"


def test_the_run_with_its_xcoms_and_logs(store):
    (run,) = store.list("dagruns", {})
    tasks = report(store, run)["tasks"]
    assert parse_run(run).conf == {"n": 1}
    assert {name: (task["state"], task["try"], task["xcom"]["return_value"]) for name, task in tasks.items()} == {
        "produce": ("success", 2, [1, 2]),
        "double[0]": ("success", 1, 2),
        "double[1]": ("success", 2, 4),
    }
    typed = xcom.decode(json.dumps(tasks["produce"]["xcom"]["odd key"]))
    assert typed == [datetime.date(2024, 2, 29), (1, "a"), {7}, decimal.Decimal("1.10")]
    records = store.list("configmaps", {names.TASK_LABEL: "produce"})
    assert any(b"a line of the log" in unpack(each["binaryData"][LOG_KEY]) for each in records)


def test_settings_events_folders_and_the_ledger(store):
    settings = StoredSettings(store)
    assert (settings.variable("größe"), settings.connection("shop")) == ("7", "postgres://shop@db/orders")
    assert {convert(each["spec"], AssetUpdate, "spec").uri for each in store.list("assetevents", {})} == {
        "s3://shop/orders"
    }
    assert [convert(each["spec"], FolderSpec, "spec").suspend for each in store.list("dagfolders", {})] == [True]
    (ledger,) = store.list("configmaps", {names.ROLE_LABEL: "ledger"})
    (pruned,) = read_ledger(ledger).runs
    assert (pruned.status.state, pruned.status.logical_date.day) == ("success", 4)
