"""A DAGFolder against a real git server."""

import json

import pytest

from kubedag_core import names
from kubedag_runner.secrets import SecretMap
from tests.cluster.folder_git import PASSWORD, USER, Folder, GitServer
from tests.cluster.namespace import eventually


def dag_file(dag_id, result="'one'", schedule=None, top=""):
    return f"""\
from datetime import datetime
from airflow.sdk import DAG, Variable, task
{top}
with DAG({dag_id!r}, start_date=datetime(2100, 1, 1), schedule={schedule!r}):
    @task
    def answer():
        return {result}
    answer()
"""


def answer(space, dag):
    return space.run(dag)["tasks"]["answer"]["xcom"]["return_value"]


def versions(space, *kinds):
    found = (each["metadata"] for kind in kinds for each in space.list(kind, {}))
    return {each["uid"]: (each["name"], each["resourceVersion"]) for each in found}


def settled(folder):
    """The folder's DAGs, once the controller has seen each as it is."""
    dags = folder.dags()
    seen = all(d.get("status", {}).get("observedGeneration") == d["metadata"]["generation"] for d in dags.values())
    return seen and dags


@pytest.fixture
def git(space):
    return GitServer(space)


def test_pushing_is_the_deployment_and_no_accident_costs_a_dag(space, git):
    files = {
        "airflow/dags/sales.py": dag_file("sales", "words.WORD", "@daily", "import words"),
        "airflow/dags/stock.py": dag_file("stock", schedule="@daily"),
        "airflow/plugins/words.py": "WORD = 'one'",
    }
    commit = git.commit("shop", files)
    folder = Folder(space, "shop", git={"url": git.url("shop")}, path="airflow", prune=True, historyLimit=7)
    assert folder.reaches("Synced", commit=commit)["dagCount"] == 2
    assert folder.dags()["sales"]["spec"]["historyLimit"] == 7
    assert answer(space, "sales") == "one"
    uids = {name: dag["metadata"]["uid"] for name, dag in folder.dags().items()}

    # A pause and the cursor outlast a sync, and an edit by hand does not.
    cursor = {names.CURSOR_NOTE: "2020-01-01T00:00:00+00:00"}
    space.patch("dags", "sales", {"metadata": {"annotations": cursor}, "spec": {"suspend": True, "doc": "by hand"}})
    folder.reaches("Synced", commit=git.commit("shop", {"airflow/plugins/words.py": "WORD = 'two'"}))
    sales = folder.dags()["sales"]
    assert sales["spec"]["suspend"] is True and "doc" not in sales["spec"]
    assert cursor.items() <= sales["metadata"]["annotations"].items()

    # An edit to one DAG's file leaves the other DAG alone.
    folder.reaches("Synced", commit=git.commit("shop", {"airflow/dags/stock.py": dag_file("stock", "2", "@daily")}))
    assert folder.dags()["sales"]["spec"] == sales["spec"]
    assert folder.dags()["stock"]["spec"]["source"]["bundle"] != sales["spec"]["source"]["bundle"]

    broken = {"airflow/dags/sales.py": dag_file("sales", top="import missing_module")}
    status = folder.reaches("ImportErrors", commit=git.commit("shop", broken))
    [error] = status["importErrors"]
    assert (error["file"], error["line"]) == ("airflow/dags/sales.py", 3) and "missing_module" in error["message"]
    assert answer(space, "sales") == "two"

    git.ask("daemon", up=False)
    assert "unable to connect" in folder.reaches("SourceFailed")["message"]
    git.ask("daemon", up=True)
    folder.reaches("Empty", commit=git.commit("shop", dict.fromkeys(files) | {"airflow/README": ""}))
    git.commit("shop", {"airflow/README": None})
    assert "has no folder 'airflow'" in folder.reaches("SourceFailed")["message"]
    assert {name: dag["metadata"]["uid"] for name, dag in folder.dags().items()} == uids
    assert [dag["spec"]["schedule"] for dag in folder.dags().values()] == ["@daily", "@daily"]

    # With prune, a file that was emptied retires its DAG, and only one that is gone deletes it.
    status = folder.reaches("Synced", commit=git.commit("shop", files | {"airflow/dags/stock.py": ""}))
    assert status["retired"] == ["stock"] and "schedule" not in folder.dags()["stock"]["spec"]
    folder.reaches("Synced", commit=git.commit("shop", {"airflow/dags/stock.py": None}), retired=None)
    assert list(folder.dags()) == ["sales"]

    folder.delete()
    eventually(lambda: not folder.pod())
    assert folder.dags()["sales"]["metadata"]["uid"] == uids["sales"] and len(space.runs("sales")) == 2
    assert folder.dags()["sales"]["spec"]["suspend"] is True


def test_an_id_that_is_claimed_twice_is_reported_and_nothing_is_overwritten(space, git, tmp_path):
    space.dag("by-hand", [{"id": "mine"}], dagId="by_hand")
    commit = git.commit("ids", {"first/m.py": dag_file("shared"), "second/other.py": dag_file("shared", "'two'")})
    first = Folder(space, "first", git={"url": git.url("ids"), "ref": "main"}, path="first")
    first.reaches("Synced", commit=commit)
    before = first.dags()["shared"]["spec"]

    second = Folder(space, "second", git={"url": git.url("ids"), "ref": commit}, path="second")
    commit = git.commit("ids", {"first/a.py": dag_file("shared", "'three'"), "first/b.py": dag_file("by_hand")})
    errors = {each["file"]: each["message"] for each in first.reaches("ImportErrors", commit=commit)["importErrors"]}
    assert "first/m.py had this id first" in errors["first/a.py"] and "a.py has a DAG" in errors["first/m.py"]
    assert "the DAG by-hand, which belongs to no DAGFolder" in errors["first/b.py"]
    assert "belongs to the DAGFolder first" in second.reaches("ImportErrors")["message"]
    (tmp_path / "mine.py").write_text(dag_file("shared", "'four'"))
    assert "belongs to the DAGFolder first" in space.cli("deploy", tmp_path / "mine.py", "-o", "json", code=1).stdout

    stored = {each["metadata"]["name"]: each["spec"] for each in space.list("dags", {})}
    assert stored == {"shared": before, "by-hand": {"dagId": "by_hand", "tasks": [{"id": "mine"}]}}


# Notes what the file that is being imported can find and do.
LOOK_AROUND = """
import glob, json, os
from kubedag_core import api
from kubedag_runner import pod_store

pod_store.REFUSAL_PATIENCE = 0  # refusals are expected here, and not worth waiting out

def code(method, kind, name, body=None):
    store, sends = pod_store.PodStore(), api.MERGE_PATCH if method == "PATCH" else ""
    try:
        store.call(method, api.path(kind, store.namespace, name), body, kind=sends)
    except api.ApiError as error:
        return error.code

raise RuntimeError(json.dumps({
    "files": glob.glob("/kubedag/secret/*") + glob.glob("/tmp/*/ssh-privatekey"),
    "env": [name for name in os.environ if name.startswith("KUBEDAG_GIT")],
    "writable": os.access(os.path.dirname(__file__), os.W_OK),
    "codes": [
        code("GET", "secrets", "login"),
        code("POST", "dags", "", {"apiVersion": "kubedag.io/v1alpha1", "kind": "DAG", "metadata": {"name": "x"}}),
        code("POST", "pods", "", {"metadata": {"name": "x"}}),
        code("POST", "configmaps", "", {"metadata": {"name": "x", "labels": {"kubedag.io/role": "report"}}}),
        code("PATCH", "configmaps", os.uname().nodename, {"data": {"assignment": "{}"}}),
    ],
}))  # airflow dag
"""


def test_private_repositories_and_what_their_files_may_do(space, git):
    commit = git.commit(
        "private", {"web/a.py": dag_file("web"), "web/look.py": LOOK_AROUND, "ssh/a.py": dag_file("ssh")}
    )
    secrets = {
        "login": {"username": USER, "password": PASSWORD, "ca.crt": git.keys["ca.crt"]},
        "wrong": {"username": USER, "password": f"not {PASSWORD}", "ca.crt": git.keys["ca.crt"]},
        "key": {"ssh-privatekey": git.keys["key"].strip(), "known_hosts": git.keys["known_hosts"]},
    }
    for name, data in secrets.items():
        space.create("secrets", {"metadata": {"name": name}, "stringData": data})
    https, launcher = git.url("private", "https"), {"spec": {"serviceAccountName": "kubedag-pod-launcher"}}
    web = Folder(space, "web", git={"url": https, "secret": "wrong"}, path="web", podTemplate=launcher)
    ssh = Folder(space, "ssh", git={"url": git.url("private", "ssh"), "secret": "key"}, path="ssh")

    assert "Authentication failed" in web.reaches("SourceFailed")["message"]
    shown = [
        web.status(),
        *(space.send("GET", log_path(space, web, each), None, {}).decode() for each in ("git", "task")),
    ]
    space.patch("dagfolders", "web", {"spec": {"git": {"secret": "login"}}})
    ssh.reaches("Synced", commit=commit)
    [error] = web.reaches("ImportErrors", commit=commit)["importErrors"]
    found = json.loads(error["message"][error["message"].index("{") :])
    assert found == {"files": [], "env": [], "writable": False, "codes": [403] * 5}
    assert web.dags()["web"]["spec"]["podTemplate"] == launcher
    shown += [list(space.list(kind, {})) for kind in ("events", "dagfolders", "dags", "configmaps")]
    assert "w0rd-4711" not in json.dumps([*shown, web.pod()])


def log_path(space, folder, container):
    return f"/api/v1/namespaces/{space.name}/pods/{folder.pod()['metadata']['name']}/log?container={container}"


def test_a_volume_follows_its_variables_and_writes_nothing_while_unchanged(space):
    counting = "open('/tmp/imports', 'a').write('.')"
    top = f"{counting}; SCHEDULE = Variable.get('when', default='@daily')"
    code = dag_file("timed", top=top).replace("schedule=None", "schedule=SCHEDULE")
    space.create("configmaps", {"metadata": {"name": "code"}, "data": {"timed.py": code}})
    folder = Folder(space, "mounted", volume={"configMap": {"name": "code"}}, recompileInterval="1s")
    folder.reaches("Synced")
    assert eventually(lambda: settled(folder))["timed"]["spec"]["schedule"] == "@daily"

    def imports():
        return len(space.kubectl("exec", folder.pod()["metadata"]["name"], "--", "cat", "/tmp/imports").stdout)

    kinds, count = ("dagfolders", "dags", "configmaps"), imports()
    before, pod = versions(space, *kinds), folder.pod()["metadata"]["uid"]
    eventually(lambda: imports() >= count + 3)
    assert (versions(space, *kinds), folder.pod()["metadata"]["uid"]) == (before, pod)

    space.delete("pods", folder.pod()["metadata"]["name"])
    SecretMap(space, names.VARIABLES_SECRET).update({"when": "@hourly"})
    eventually(lambda: folder.dags()["timed"]["spec"]["schedule"] == "@hourly")


def test_a_folder_that_cannot_start_says_why(space):
    odd = Folder(space, "odd", git={"url": "ext::sh -c id"})
    absent = Folder(space, "absent", path="/opt/airflow/dags")
    pull = {"podTemplate": {"spec": {"containers": [{"name": "task", "imagePullPolicy": "Never"}]}}}
    imageless = Folder(space, "imageless", path="/dags", image="localhost/none:dev", syncPod=pull)
    assert odd.reaches("Invalid")["message"].startswith("spec.git.url: write it like") and not odd.pod()
    assert absent.reaches("SourceFailed")["message"] == "the image has no folder '/opt/airflow/dags'"
    assert "localhost/none:dev" in imageless.reaches("PodFailed")["message"]
    space.patch("dagfolders", "absent", {"spec": {"suspend": True}})
    absent.reaches("Suspended")
    assert not absent.pod()
