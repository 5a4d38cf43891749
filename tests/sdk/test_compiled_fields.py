"""What a file's arguments become in the manifest, and what compiling says about them."""

import json

import pytest

from kubedag.compiler import DagSettings
from kubedag_core.model import Invalid

IMPORTS = """
import pendulum
from dateutil.relativedelta import relativedelta
from airflow import Dataset
from airflow.timetables.datasets import DatasetOrTimeSchedule
from airflow.timetables.events import EventsTimetable
from airflow.timetables.trigger import CronTriggerTimetable
from airflow.utils.dates import days_ago
a, b, c = map(Dataset, "abc")
recent = pendulum.today("UTC").add(days=-3)
"""
TRIGGER = "CronTriggerTimetable('0 1 * * *', timezone='Asia/Tokyo', interval=timedelta(days=1))"


@pytest.mark.parametrize(
    ("arguments", "fields"),
    [
        ("", {"schedule": "1d", "airflow": 2, "catchup": None}),
        ("schedule_interval=timedelta(minutes=90), catchup=False", {"schedule": "1h30m", "catchup": False}),
        ("schedule=relativedelta(months=3)", {"timetable": {"months": 3}}),
        (
            "schedule='@daily', start_date=pendulum.datetime(2024, 1, 1, tz='Europe/Oslo')",
            {"timezone": "Europe/Oslo", "startDate": "2024-01-01T00:00:00+01:00"},
        ),
        ("default_args={'start_date': '2024-02-03'}", {"startDate": "2024-02-03T00:00:00+00:00"}),
        ("start_date=days_ago(2)", {"startDate": "today-2d"}),
        ("default_args={'start_date': recent}", {"startDate": "today-3d"}),
        ("start_date=datetime.utcnow() - timedelta(hours=1)", {"startDate": "now-1h"}),
        ("start_date=datetime(2024, 1, 1), end_date=pendulum.now().add(days=9)", {"endDate": None}),
        ("start_date=datetime(2024, 1, 2), end_date=datetime(2024, 1, 1)", {"schedule": None}),
        (f"schedule={TRIGGER}", {"timezone": "Asia/Tokyo", "timetable": {"dataIntervals": False, "lookback": "1d"}}),
        ("timetable=EventsTimetable([datetime(2024, 5, 1)])", {"timetable": {"dates": ["2024-05-01T00:00:00+00:00"]}}),
        ("schedule=[a, b]", {"assets": ["a", "b"], "schedule": None}),
        ("schedule=a | b & c", {"assets": [{"any": ["a", {"all": ["b", "c"]}]}]}),
        (
            f"schedule=DatasetOrTimeSchedule(timetable={TRIGGER}, datasets=[a])",
            {"assets": ["a"], "schedule": "0 1 * * *"},
        ),
        ("is_paused_upon_creation=True, concurrency=2", {"suspendAtFirst": True, "suspend": None, "maxActiveTasks": 2}),
        (
            "dagrun_timeout=timedelta(hours=1), on_failure_callback=print",
            {"runTimeout": "1h", "callbacks": ["failure"]},
        ),
    ],
)
def test_dag_arguments(project, arguments, fields):
    spec = project.spec(f"{IMPORTS}with DAG('d', {arguments}): EmptyOperator(task_id='t')")
    assert {name: spec.get(name) for name in fields} == fields


@pytest.mark.parametrize(
    ("module", "flag", "dialect"), [("airflow.sdk", None, 3), ("kubedag", None, 3), ("airflow.sdk", 2, 2)]
)
def test_dialect_follows_the_spelling_or_the_flag(project, module, flag, dialect):
    spec = project.spec(f"from {module} import DAG\nd = DAG('d')", airflow=flag)
    assert (spec["airflow"], spec.get("schedule")) == (dialect, "1d" if dialect == 2 else None)


def test_task_arguments(project):
    tasks = project.spec("""
        from airflow import Dataset
        from kubernetes.client import models as k8s
        pod = k8s.V1Pod(spec=k8s.V1PodSpec(containers=[k8s.V1Container(name="base", image_pull_policy="Never")]))
        with DAG("d", schedule=None, default_args={"retries": 2, "retry_exponential_backoff": True}):
            first = BashOperator(task_id="first", bash_command="true", pool="db", priority_weight=5, email="a@b.c",
                wait_for_downstream=True, outlets=[Dataset("s3://user:pw@b/k/")], executor_config={"pod_override": pod})
            old = {"KubernetesExecutor": {"image": "mine", "limit_memory": "1Gi"}}
            first >> EmptyOperator(task_id="calls", on_success_callback=print, executor_config=old)
            first >> EmptyOperator(task_id="empty", on_failure_callback=print, retries=0)
    """)["tasks"]
    assert tasks["first"] == {
        "id": "first",
        "object": "BashOperator",
        "retries": 2,
        "retryBackoff": 2.0,
        "pool": "db",
        "priorityWeight": 7,
        "email": ["a@b.c"],
        "dependsOnPast": True,
        "waitForDownstream": True,
        "outlets": ["s3://b/k"],
        "podTemplate": {"spec": {"containers": [{"name": "base", "imagePullPolicy": "Never"}]}},
    }
    container = {"name": "base", "image": "mine", "resources": {"limits": {"memory": "1Gi"}}}
    assert tasks["calls"]["podTemplate"]["spec"]["containers"] == [container]
    assert (tasks["calls"]["object"], tasks["calls"]["callbacks"]) == ("EmptyOperator", ["success"])
    assert not tasks["empty"].keys() & {"object", "callbacks", "retries"}


def test_asset_functions_make_dags_and_names_become_uris(project):
    made = "from airflow.sdk import asset\n@asset(schedule='@daily', uri='s3://b/orders')\ndef orders(): pass"
    project.write({"dags/z.py": made}).dag(
        "from airflow.sdk import Asset\nd = DAG('d', schedule=Asset.ref(name='orders'))"
    )
    reader, writer = (each["spec"] for each in project.compile().dags)
    assert reader["assets"] == writer["tasks"][0]["outlets"] == ["s3://b/orders"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("with DAG('d'): EmptyOperator(task_id='t', sla=timedelta(1))", "sla is ignored"),
        ("d = DAG('d', schedule='@daily')", "kubedag backfill"),
        ("d = DAG('d', access_control={'team': {'can_read'}})", "access_control is ignored"),
        ("import rich\nd = DAG('d')", "needs rich in the tasks' image"),
        ("Variable.set('a', 'b')\nd = DAG('d')", "sets a Variable"),
        (
            "from airflow.timetables.base import Timetable\n"
            "class Mine(Timetable): next_dagrun_info = None\nd = DAG('d', timetable=Mine())",
            "runs only when triggered",
        ),
    ],
)
def test_what_is_not_honoured_is_said(project, body, words):
    assert words in project.spec(body)["notes"]


def test_values_of_variables_stay_out_of_the_manifest(project):
    body = """
        from airflow.operators.trigger_dagrun import TriggerDagRunOperator
        value = Variable.get("target")
        pod = {"spec": {"containers": [{"name": "base", "env": [{"name": "T", "value": value}]}]}}
        with DAG("d", schedule=Variable.get("cron"), params={"to": value}, doc_md=f"Sends to {value}"):
            BashOperator(task_id="a", bash_command=value, email=[value], executor_config={"pod_override": pod})
            TriggerDagRunOperator(task_id="b", trigger_dag_id="other", conf={"to": value})
    """
    spec = project.spec(body, variables={"target": "hush-hush", "cron": "@hourly"})
    assert "hush-hush" not in json.dumps(spec)
    assert spec["tasks"]["b"]["object"] == "TriggerDagRunOperator"
    assert (
        spec["tasks"]["a"]["podTemplate"]["spec"]["containers"][0]["env"][0]["valueFrom"]["secretKeyRef"]["key"]
        == "target"
    )
    assert "a Variable shapes its schedule" in spec["notes"]


@pytest.mark.parametrize("body", ["with DAG('d'): EmptyOperator(task_id=value)", "int(value)"])
def test_a_secret_reaches_neither_an_id_nor_an_error(project, body):
    compiled = project.dag(f"value = Variable.get('api_token')\n{body}").compile(variables={"api_token": "hush-hush"})
    assert compiled.errors and not compiled.dags
    assert "hush-hush" not in str(compiled.errors)


def test_settings_come_from_the_file_then_the_dag_then_the_flags(project):
    settings = """
        image: all
        env: {A: 1}
        defaults: {retries: 3}
        dags:
          "d*": {image: own, env: {B: 2}}
          typo: {image: x}
    """
    body = "with DAG('d'): EmptyOperator(task_id='t', retries=0)"
    spec = project.write({"dags/kubedag.yaml": settings}).spec(body)
    assert (spec["image"], spec["env"], spec["tasks"]["t"]["retries"]) == ("own", {"A": 1, "B": 2}, 0)
    assert "no DAG matches 'typo'" in spec["notes"]
    assert project.spec(body, overrides=DagSettings(image="flag"))["image"] == "flag"
    with pytest.raises(Invalid, match="did you mean 'image'"):
        project.write({"dags/kubedag.yaml": "imge: x"}).compile()


@pytest.mark.parametrize(
    ("command", "path", "workspace"),
    [
        ("curl -o /tmp/rates_{{ ds }}.csv x", "f'/tmp/rates_{ds}.csv'", "/tmp"),
        ("mkdir /opt/airflow/out", "'/opt/airflow/out/a.csv'", "/opt/airflow/out"),
        ("touch /tmp/a", "'/tmp/b'", None),
        ("curl https://example.com/data/a", "'https://example.com/data/a'", None),
        ("cat /opt/airflow/dags/d.py", "'/opt/airflow/dags/d.py'", None),
    ],
)
def test_tasks_that_share_a_path_get_a_workspace(project, command, path, workspace):
    body = f"""
        def read(ds): return open({path})
        with DAG("d", schedule=None):
            BashOperator(task_id="a", bash_command={command!r}) >> task(lambda ds: read(ds), task_id="b")()
    """
    spec = project.spec(body)
    assert spec.get("workspace") == (workspace and {"path": workspace})
    assert ("gets a workspace" in spec["notes"]) == bool(workspace)
    assert "workspace" not in project.spec(body, overrides=DagSettings(workspace=False))


def test_a_secret_that_matches_the_code_by_chance_is_no_error(project):
    body = "Variable.get('password')\nwith DAG('d'): EmptyOperator(task_id='load_postgres')"
    assert list(project.spec(body, variables={"password": "postgres"})["tasks"]) == ["load_postgres"]


def test_a_task_keeps_the_fixed_dates_that_are_its_own(project):
    tasks = project.spec("""
        with DAG('d', default_args={'start_date': datetime(2024, 1, 1)}):
            EmptyOperator(task_id='always')
            EmptyOperator(task_id='moving', start_date=datetime.now())
            EmptyOperator(task_id='for_a_while', start_date=datetime(2024, 3, 1), end_date=datetime(2024, 4, 1))
    """)["tasks"]
    assert {name: (task.get("startDate"), task.get("endDate")) for name, task in tasks.items()} == {
        "always": (None, None),
        "moving": (None, None),
        "for_a_while": ("2024-03-01T00:00:00Z", "2024-04-01T00:00:00Z"),
    }
