import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubedag_cli.commands.variables import parse_variables
from kubedag_cli.manifests import parse_yaml
from kubedag_core.model import Invalid
from tests import tour

ROOT = Path(__file__).parents[2]
HEAD = "apiVersion: kubedag.io/v1alpha1\nkind: DAG\nmetadata: {name: d}\nspec:\n"
PLAIN = (
    HEAD + "  startDate: 2027-01-01\n  schedule: 0 6 * * *\n  tasks:\n    - id: a\n      bash:\n        command: |\n"
)
PLAIN += "          echo grüß \\\n            dich\n"


@pytest.fixture
def manifest(tmp_path):
    def write(content):
        (tmp_path / "dag.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "dag.yaml"

    return write


def test_the_tour(cli):
    variables = [f"--var={key}={value}" for key, value in tour.VARIABLES.items()]
    done = cli("run", tour.PATH, *tour.ARGUMENTS, *variables, code=1)
    tour.check(done.json(), done.stderr)


def test_one_task_alone_takes_variables_from_the_environment(cli):
    env = os.environ | {"AIRFLOW_VAR_REGION": "south", "AIRFLOW_VAR_PLAN": '{"n": 1}'}
    tasks = cli("test", tour.PATH, "push", "-o", "json", env=env).json()["tasks"]
    assert [(name, task["xcom"]["return_value"]) for name, task in tasks.items()] == [("push", ["south", "1"])]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        f"---\n# nothing\n---\napiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\n---\n{PLAIN}...\n".encode(),
        (PLAIN + "      dependsOn:\n").encode(),
    ],
    ids=["crlf", "bom", "utf-16", "several documents", "empty field"],
)
def test_files_as_people_save_them(cli, manifest, content):
    assert cli("run", manifest(content), "-o", "json").json()["tasks"]["a"]["xcom"] == {"return_value": "grüß dich"}


def test_schedule(cli, manifest):
    result = cli("schedule", manifest(PLAIN), "--now", "2027-01-04T12:00:00Z", "-o", "json").json()
    assert [run["logical_date"] for run in result["runs"]] == ["2027-01-04T06:00:00+00:00"]
    assert result["next"]["run_after"] == "2027-01-05T06:00:00+00:00"


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 8}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEAD + "  tasks: [{id: a, dependsOn: [a]}]", "dag.yaml: DAG d: the tasks form a cycle: a -> a"),
        (HEAD + "  tasks: []\n  tasks: []", "line 6: the key 'tasks' is given twice"),
        (HEAD + "  schedule: */5 * * * *", "quote a value"),
        (HEAD + "\ttasks: []", "spaces, not tabs"),
        (HEAD + "tasks: []", "indented under spec"),
        (PLAIN.replace("name: d", "name: my_dag"), "an Airflow id goes in spec.dagId"),
        (PLAIN.encode("latin-1"), "save the file as UTF-8"),
        (PLAIN + "---\n" + PLAIN.replace("name: d", "name: e"), "choose one with --dag: d, e"),
        ("", "holds no DAG"),
        ("[" * 100, "nested deeper"),
        (BOMB, "more than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_a_clear_message(cli, manifest, content, message):
    done = cli("run", manifest(content), "-o", "json", code=1)
    assert message in done.stderr
    assert not done.stdout and "Traceback" not in done.stderr


def test_a_bash_task_leaves_no_folder(cli, manifest):
    task = "  tasks: [{id: a, bash: {command: 'touch f; pwd'}}]"
    folder = Path(cli("run", manifest(HEAD + task), "-o", "json").json()["tasks"]["a"]["xcom"]["return_value"])
    assert folder.is_absolute() and not folder.exists()


def test_an_interrupt_reaches_the_task(manifest):
    task = """  tasks: [{id: a, bash: {command: 'trap "echo tidied; exit 1" TERM; echo ready; sleep 100 & wait'}}]"""
    command = [sys.executable, "-m", "kubedag_cli", "run", manifest(HEAD + task)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line == "[a] ready\n")
        process.send_signal(signal.SIGINT)
        output, log = process.communicate(timeout=60)
    assert (process.returncode, "interrupted" in output, "[a] tidied" in log) == (1, True, True)


def test_a_triggered_dag_runs_too(cli, manifest):
    parent = HEAD + "  tasks: [{id: go, trigger: {dag: e, wait: true, conf: {day: '{{ ds }}'}}}]\n---\n"
    child = HEAD.replace("name: d", "name: e") + "  tasks: [{id: a, bash: {command: 'echo got {{ params.day }}'}}]"
    assert "[e/a] got 2024-03-05" in cli("run", manifest(parent + child), "--dag", "d", "--date", "2024-03-05").stderr


def test_variable_files():
    content = '{"a": "text", "b": {"n": 1}, "c": {"value": 2, "description": "why"}}'
    assert parse_variables(content.encode("utf-8-sig")) == {"a": "text", "b": '{"n": 1}', "c": "2"}


def test_a_wheel_works_outside_the_checkout(tmp_path):
    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "build", "-q", "--wheel", "-o", tmp_path, ROOT], check=True)
    subprocess.run([uv, "venv", "-q", "-p", sys.executable, tmp_path / "env"], check=True)
    subprocess.run([uv, "pip", "install", "-q", "-p", tmp_path / "env", *tmp_path.glob("*.whl")], check=True)
    command = [tmp_path / "env/bin/kubedag", "run", ROOT / "examples/manifests/hello.yaml"]
    assert "15.29 EUR" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout


@given(
    st.lists(st.sampled_from([*PLAIN.splitlines(keepends=True), *"[]{}&*!|>'\"#%@:-? \t\n", "<<: ", "!!set ", "0x_"]))
)
def test_any_text_is_read_or_refused(pieces):
    with contextlib.suppress(Invalid):
        assert isinstance(parse_yaml("".join(pieces).encode()), list)
