"""Behaviour that a recorded case cannot show, through `kubedag run`."""

import subprocess
import sys
import zipfile


def returned(done):
    return {name: task["xcom"].get("return_value") for name, task in done.json()["tasks"].items()}


def test_a_failure_shows_the_users_frames_alone(project, cli):
    project.dag("with DAG('d', schedule=None): task(lambda: 1 / 0, task_id='t')()")
    done = cli("run", project.home, "-o", "json", code=1)
    assert done.json()["tasks"]["t"]["reason"] == "ZeroDivisionError: division by zero"
    assert 'd.py", line 7' in done.stderr
    assert "/kubedag/" not in done.stderr


def test_a_timeout_calls_on_kill_then_the_task_and_dag_callbacks(project, cli):
    project.dag("""
        import signal
        from airflow.models import BaseOperator
        class Stuck(BaseOperator):
            def execute(self, context): signal.pause()
            def on_kill(self): print("told: killed")
        def tell(context): print("told:", context["ti"].task_id, context["ti"].state, context["dag_run"].state)
        with DAG("d", schedule=None, on_failure_callback=tell):
            EmptyOperator(task_id="fine")
            Stuck(task_id="t", execution_timeout=timedelta(seconds=0.05), on_failure_callback=tell)
    """)
    told = [
        line.partition("told: ")[2] for line in cli("run", project.home, code=1).stderr.splitlines() if "] told" in line
    ]
    assert told == ["killed", "t failed running", "t failed failed"]


def test_conf_that_does_not_fit_a_param_fails_with_no_retry(project, cli):
    project.dag("""
        from airflow.models import Param
        with DAG("d", schedule=None, params={"n": Param(1, type="integer")}):
            BashOperator(task_id="t", bash_command="true", retries=1)
    """)
    task = cli("run", project.home, "--conf", '{"n": "x"}', "-o", "json", code=1).json()["tasks"]["t"]
    assert "param 'n': 'x' is not of type 'integer'" in task["reason"]


def test_plugin_macros_airflows_usual_paths_and_default_timeouts(project, cli):
    plugin = """
        from airflow.plugins_manager import AirflowPlugin
        def shout(text): return text.upper()
        class Tools(AirflowPlugin): name, macros = "tools", [shout]
    """
    project.write({"plugins/tools.py": plugin, "include/say.sh": "echo {{ macros.tools.shout('hi') }}"})
    project.write({"kubedag.yaml": "defaults: {timeout: 1h}"}).dag("""
        with DAG("d", schedule=None, template_searchpath="/usr/local/airflow/include"):
            BashOperator(task_id="say", bash_command="say.sh")
            task(lambda task: task.execution_timeout.seconds, task_id="limit")()
    """)
    assert returned(cli("run", project.home, "-o", "json")) == {"say": "HI", "limit": 3600}


def test_a_virtualenv_has_its_requirements_and_nothing_else(project, cli, tmp_path):
    wheel = tmp_path / "tiny-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny.py", "ANSWER = 41")
        archive.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr("tiny-1.dist-info/RECORD", "")
    project.dag(f"""
        with DAG("d", schedule=None):
            @task.virtualenv(requirements=[{str(wheel)!r}], system_site_packages=False, index_urls=[])
            def apart(more, ds=None):
                import importlib.util, tiny
                return [tiny.ANSWER + more, ds, importlib.util.find_spec("jinja2")]
            apart(1)
    """)
    assert returned(cli("run", project.home, "--date", "2024-03-05", "-o", "json")) == {
        "apart": [42, "2024-03-05", None]
    }


def test_a_subdag_runs_under_its_task_and_never_on_its_own_schedule(project, cli):
    project.dag("""
        from airflow.operators.subdag import SubDagOperator
        inner = DAG("d.part", schedule="@daily")
        BashOperator(task_id="t", bash_command="echo inner {{ ds }}", dag=inner)
        with DAG("d", schedule="@daily"): SubDagOperator(task_id="part", subdag=inner)
    """)
    assert [each["spec"].get("schedule") for each in project.compile().dags] == ["@daily", None]
    assert "] inner 2024-03-05" in cli("run", project.home, "--dag", "d", "--date", "2024-03-05").stderr


def test_kubedags_own_names_are_airflows(project, cli):
    project.dag("""
        import airflow, kubedag
        from kubedag import DAG as Ours, BashOperator as Bash, TriggerRule, chain, task_group
        assert Ours is DAG and Bash is BashOperator and kubedag.task is task and callable(kubedag.dag)
        with Ours("d"): task(lambda **context: "execution_date" in context, task_id="t")()
    """)
    assert returned(cli("run", project.home, "-o", "json")) == {"t": False}


def test_running_a_task_needs_no_heavy_import():
    code = "import sys, kubedag.execution, kubedag.manifest, kubedag.decorators; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "kubedag.dags" in loaded
    assert not {"jinja2", "pendulum", "asyncio", "croniter", "jsonschema", "subprocess"} & set(loaded)


def test_an_instance_mapped_over_a_mapped_task_reads_only_its_own_input(project, cli):
    project.dag("""
        from kubedag_cli.local.folder_store import FolderStore

        @task
        def first(n):
            return None if n % 3 == 0 else n * 10

        @task
        def second(pair):
            return list(pair)

        with DAG("d", schedule=None):
            tens = first.expand(n=list(range(6)))
            second.expand(pair=tens.zip(tens.concat(tens).map(str)))

        from airflow.sdk import get_parsing_context
        if get_parsing_context().task_id == "second":
            FolderStore.list = None
    """)
    tasks = cli("run", project.home, "-o", "json").json()["tasks"]
    results = [task["xcom"]["return_value"] for name, task in tasks.items() if name.startswith("second")]
    assert results == [[10, "10"], [20, "20"], [40, "40"], [50, "50"]]
