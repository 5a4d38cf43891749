"""What the commands do and say before any cluster has answered."""

import os
import socket
import subprocess
import sys
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from kubedag_cli import backfills, listings
from kubedag_cli.main import COMMANDS, main
from kubedag_core.folder import FileError, FolderStatus
from kubedag_core.model import Invalid
from tests.cli.test_web_access import write_kubeconfig


def invoke(*arguments, **environment):
    return CliRunner().invoke(main, list(map(str, arguments)), prog_name="kubedag", env=environment)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    assert invoke(command, "--help").output.startswith(f"Usage: kubedag {command}")


@pytest.mark.parametrize(
    "completing", [{}, {"_KUBEDAG_COMPLETE": "bash_complete", "COMP_WORDS": "kubedag ", "COMP_CWORD": "1"}]
)
def test_listing_the_commands_imports_none_of_them(completing):
    command = [sys.executable, "-X", "importtime", "-m", "kubedag_cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | completing, check=True)
    assert "backfill" in done.stdout
    assert not any(heavy in done.stderr for heavy in ("kubedag_cli.commands", "kubernetes", "msgspec", "rich"))


def test_the_completion_script_is_one_that_bash_takes():
    script = invoke("completion", "bash").output + "\ncomplete -p kubedag"
    assert "_kubedag_completion" in subprocess.check_output(["bash", "-c", script], text=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bakfill"], "did you mean 'backfill'"),
        (["clear", "run"], "name the tasks, or give --failed or --all"),
        (["clear", "run", "task", "--all"], "name the tasks, or give --failed or --all"),
        (["mark", "run", "task", "done"], "'done' is not one of"),
        (["show", "run", "--attempt", 2], "--attempt needs a TASK"),
        (["assets", "post", "s3://x", "--extra", "[1]"], "Give a JSON object"),
    ],
)
def test_a_wrong_call_is_told_its_cause(arguments, cause):
    result = invoke(*arguments)
    assert result.exit_code == 2 and cause in result.output


def test_a_missing_cluster_is_named_as_the_cause(tmp_path):
    missing = {"KUBECONFIG": str(tmp_path / "none"), "KUBERNETES_SERVICE_HOST": None}
    assert "no cluster is set up" in invoke("dags", **missing).output
    completed = invoke(_KUBEDAG_COMPLETE="bash_complete", COMP_WORDS="kubedag pause ", COMP_CWORD="2", **missing)
    assert (completed.exit_code, completed.output.strip()) == (0, "")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        config = write_kubeconfig(tmp_path / "config", deaf.getsockname()[1])
        assert "cannot reach the cluster at" in invoke("runs", "--kubeconfig", config).output
    assert "cannot use the kubeconfig" in invoke("runs", "--kubeconfig", config, "--context", "other").output


def dag(schedule):
    metadata = {"name": "d", "creationTimestamp": "2024-01-01T00:00:00Z"}
    return {"metadata": metadata, "spec": {"schedule": schedule, "tasks": [{"id": "a"}]}}


@pytest.mark.parametrize(
    ("schedule", "first", "last", "cause"),
    [
        (None, "2024-01-01", "2024-01-02", "needs a DAG with a repeating schedule"),
        ("@daily", "yesterday", "2024-01-02", "the first date: 'yesterday' is not a date"),
        ("@daily", "2024-01-02", "2024-01-01", "is before the first"),
        ("@daily", "2999-01-01", "2999-01-02", "no date from 2999-01-01 to 2999-01-02 that is due"),
        ("1m", "2020-01-01", "2024-01-01", "more than 10,000 runs"),
    ],
)
def test_a_backfills_range_is_checked(schedule, first, last, cause):
    with pytest.raises(Invalid, match=cause):
        backfills.due_ticks(dag(schedule), first, last)


def test_a_backfill_stops_at_the_present():
    assert (
        backfills.due_ticks(dag("@yearly"), "2020-01-01", "2999-01-01")[-1].logical_date.year == datetime.now(UTC).year
    )


def test_a_backfill_takes_no_run_for_deleted_that_the_servers_cache_has_yet_to_see():
    def table(method, path, accept):
        rows = [] if "resourceVersion=0" in path else [{"cells": ["new", "d", "running", None]}]
        return {"columnDefinitions": [{"name": n} for n in ("Name", "DAG", "State", "Logical date")], "rows": rows}

    cluster = SimpleNamespace(namespace="n", call=table, get=lambda kind, name: None)
    states = backfills.progress(cluster, {"metadata": {"name": "d", "uid": "u"}}, {"new": "queued", "gone": "queued"})
    assert states == {"new": "running", "gone": "deleted"}


def test_import_errors_name_their_folder_file_and_line():
    errors = [FileError(file="a.py", line=3, message="NameError"), FileError(file="b.py", message="timed out")]
    folder = {"metadata": {"name": "team"}, "status": FolderStatus(import_errors=errors).to_dict()}
    assert listings.import_errors(SimpleNamespace(list=lambda kind, labels: [folder])) == [
        {"place": "team a.py:3", "message": "NameError"},
        {"place": "team b.py", "message": "timed out"},
    ]


def test_each_failed_instance_of_a_mapped_task_shows_its_own_reason(cli, tmp_path):
    (tmp_path / "mapped.py").write_text(
        "from airflow.sdk import DAG, task\n"
        "@task\n"
        "def fail(word):\n"
        "    raise ValueError(word)\n"
        "with DAG('mapped'):\n"
        "    fail.expand(word=['one', 'two'])\n"
    )
    tasks = cli("run", tmp_path / "mapped.py", "-o", "json", code=1).json()["tasks"]
    assert [each["reason"] for each in tasks.values()] == ["ValueError: one", "ValueError: two"]
