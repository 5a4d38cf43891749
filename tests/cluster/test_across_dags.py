"""DAGs that start and wait for each other, with no pod held meanwhile."""

from kubedag_core import names
from tests.cluster.namespace import eventually
from tests.cluster.test_manifests import EXAMPLES, bash, most_at_once


def ended_runs(space, dag, count):
    return eventually(
        lambda: len(runs := [r for r in space.runs(dag) if r.get("status", {}).get("ended")]) >= count and runs
    )


def post(space, uri, **extra):
    event = {"apiVersion": names.API_VERSION, "kind": "AssetEvent", "metadata": {"generateName": "e-"}}
    space.create("assetevents", event | {"spec": {"uri": uri, "extra": extra}})


def test_a_retry_of_a_trigger_starts_no_second_run(space):
    space.dag("child", [bash("a", "exit {{ dag_run.conf.code }}")], dagId="the_child")
    trigger = {"dag": "the_child", "wait": True, "conf": {"code": 1}}
    space.dag("parent", [{"id": "go", "trigger": trigger, "retries": 1, "retryDelay": 0}])
    run = space.start("parent")
    task = space.finish(run)["tasks"]["go"]
    assert (task["state"], task["try"], len(space.runs("child"))) == ("failed", 2, 1)
    assert not any(each.claim for each in space.attempts(run))


def test_a_trigger_can_reset_or_skip_an_existing_run(space):
    space.dag("child", [{"id": "a"}])
    existing = space.run("child", logicalDate="2024-03-05")["name"]
    same = {"dag": "child", "logicalDate": "2024-03-05"}
    tasks = [
        {"id": "refused", "trigger": same},
        {"id": "skips", "trigger": same | {"skipIfExists": True}},
        {"id": "resets", "trigger": same | {"reset": True, "wait": True}},
    ]
    space.dag("parent", tasks)
    states = {name: task["state"] for name, task in space.run("parent")["tasks"].items()}
    assert states == {"refused": "failed", "skips": "skipped", "resets": "success"}
    assert (len(space.runs("child")), space.status(existing)["epoch"]) == (1, 1)


def test_waiting_for_a_task_a_group_and_a_pruned_run(space):
    space.dag("source", [{"id": "load", "group": "early.inner"}, {"id": "end", "dependsOn": ["load"]}], historyLimit=0)
    wait = {"dag": "source", "delta": "1d"}
    tasks = [
        {"id": "run", "wait": wait},
        {"id": "task", "wait": wait | {"tasks": ["load"]}},
        {"id": "group", "wait": wait | {"group": "early"}},
        {"id": "typo", "wait": wait | {"tasks": ["laod"], "checkExistence": True, "softFail": True}},
    ]
    space.dag("reader", tasks)
    early = space.start("reader", logicalDate="2024-03-06")
    eventually(lambda: "waits for load of DAG source for 2024-03-05" in space.task(early, "task").get("reason", ""))
    assert not space.pods(early)
    source = space.start("source", logicalDate="2024-03-05")
    eventually(lambda: space.get("dagruns", source) is None)
    for result in (space.finish(early), space.run("reader", logicalDate="2024-03-06")):
        assert [task["state"] for task in result["tasks"].values()] == ["success"] * 3 + ["skipped"]


def test_the_nightly_example_starts_its_report(space):
    space.kubectl("apply", "-f", EXAMPLES / "nightly.yaml")
    assert space.run("nightly")["state"] == "success"
    (run,) = ended_runs(space, "report", 1)
    assert space.show(run["metadata"]["name"])["tasks"]["summarize"]["xcom"] == {"return_value": "1 asset changed"}


def test_asset_conditions_take_each_update_once(space):
    space.dag("d", [{"id": "a"}], assets=["orders", {"any": ["eu", "us"]}])
    eventually(lambda: space.status("d", "dags"))
    for number, uri in enumerate(["orders", "orders", "unrelated", "us"]):
        post(space, uri, n=number)
    ended_runs(space, "d", 1)
    post(space, "eu", n=4)
    post(space, "orders", n=5)
    taken = [[update["extra"]["n"] for update in run["spec"]["assetUpdates"]] for run in ended_runs(space, "d", 2)]
    assert taken == [[0, 1, 3], [4, 5]]


def test_a_pool_serves_the_highest_priority_first(space):
    space.dag("d", [bash(f"p{weight}", "true", pool="db", priorityWeight=weight) for weight in (1, 9, 5)])
    run = space.start("d")
    eventually(lambda: "the pool db is not in" in space.task(run, "p9").get("reason", ""))
    space.create("configmaps", {"metadata": {"name": names.POOLS_CONFIG_MAP}, "data": {"db": "1"}})
    tasks = space.finish(run)["tasks"]
    assert sorted(tasks, key=lambda name: tasks[name]["started"]) == ["p9", "p5", "p1"]
    assert most_at_once(space.attempts(run)) == 1


def test_tasks_see_the_past_in_order(space):
    command = "echo $(({{ ti.xcom_pull('sum', include_prior_dates=True) or 0 }} + 1)) "
    tasks = [
        bash("sum", command, dependsOnPast=True),
        bash("previous", "echo {{ prev_data_interval_end_success or 'never' }}", "sum"),
    ]
    space.dag("d", tasks, schedule="@daily", startDate="2024-03-01", endDate="2024-03-03", catchup=True, historyLimit=1)
    eventually(lambda: space.status("d-20240303-000000").get("ended"))
    assert space.show("d-20240303-000000")["tasks"]["sum"]["xcom"] == {"return_value": "3"}
    later = space.run("d", logicalDate="2024-04-01")["tasks"]
    assert later["previous"]["xcom"]["return_value"].startswith("2024-03-03")


ASSET_FILE = """
from airflow.sdk import DAG, Asset, AssetAlias, Metadata, asset, task

orders, rates, latest = Asset("s3://shop/orders"), Asset("rates"), AssetAlias("latest")

with DAG("producer"):

    @task(outlets=[orders, latest])
    def export(outlet_events=None):
        outlet_events[latest].add(rates, extra={"usd": 2})
        yield Metadata(orders, {"rows": 120})

    export()

@asset(schedule=orders & (rates | Asset("never")))
def summary(context):
    events = [each for events in context["triggering_asset_events"].values() for each in events]
    return sorted([each.uri, each.source_dag_id, each.extra] for each in events)

with DAG("reader", schedule=[summary]):

    @task(inlets=[orders])
    def rows(inlet_events=None):
        return inlet_events[orders][-1].extra["rows"]

    rows()
"""


def test_assets_in_an_airflow_file(space, tmp_path):
    (tmp_path / "assets.py").write_text(ASSET_FILE)
    space.cli("deploy", tmp_path)
    assert space.run("producer")["state"] == "success"
    results = [space.show(ended_runs(space, dag, 1)[0]["metadata"]["name"])["tasks"] for dag in ("summary", "reader")]
    events = [["rates", "producer", {"usd": 2}], ["s3://shop/orders", "producer", {"rows": 120}]]
    assert results[0]["summary"]["xcom"] == {"return_value": events}
    assert results[1]["rows"]["xcom"] == {"return_value": 120}
