"""What a task, and a person with a narrow role, may not do."""

import json

import pytest

from kubedag_core import api, names
from kubedag_core.api import ApiError
from tests.cluster.namespace import Namespace, eventually

TRIES = """
import socket
from kubedag_core.api import ApiError
from kubedag_runner import pod_store
from kubedag_runner.pod_store import PodStore

def tries(other):
    pod_store.REFUSAL_PATIENCE = 0
    store, own = PodStore(), socket.gethostname()
    elsewhere = PodStore()
    elsewhere.namespace = "tests"
    xcom = {"kubedag.io/role": "xcom", "kubedag.io/run": "r"}
    deeds = {
        "another result": lambda: store.patch("configmaps", other, {"data": {"outcome": "{}"}}),
        "own assignment": lambda: store.patch("configmaps", own, {"data": {"assignment": "{}"}}),
        "own labels": lambda: store.patch("configmaps", own, {"metadata": {"labels": {"kubedag.io/watch": None}}}),
        "a future result": lambda: store.create("configmaps", {"metadata": {"name": own[:-1] + "2", "labels": xcom}}),
        "a bundle": lambda: store.create("configmaps", {"metadata": {"name": "kubedag-bundle-0-0", "labels": xcom}}),
        "a DAG": lambda: store.patch("dags", "d", {"spec": {"suspend": True}}),
        "a run": lambda: store.create("dagruns", {"metadata": {"name": "r"}, "spec": {"dag": "d"}}),
        "a pod": lambda: store.create("pods", {"metadata": {"name": "p"}}),
        "read a Secret": lambda: store.get("secrets", "private"),
        "list Secrets": lambda: list(store.list("secrets", {})),
        "make a Secret": lambda: store.create("secrets", {"metadata": {"name": "kubedag-connections"}}),
        "another namespace": lambda: list(elsewhere.list("configmaps", {})),
    }
    codes = {}
    for name, deed in deeds.items():
        try:
            codes[name] = deed() and 200
        except ApiError as error:
            codes[name] = error.code
    return codes
"""


def test_a_task_can_write_only_its_own_result(space):
    space.create("secrets", {"metadata": {"name": "private"}})
    tasks = [
        {"id": "other", "bash": {"command": "hostname"}},
        {
            "id": "tries",
            "dependsOn": ["other"],
            "python": {"callable": "tries:tries", "args": ["{{ ti.xcom_pull('other') }}"]},
        },
    ]
    space.dag("d", tasks, files={"tries.py": TRIES})
    codes = space.run("d")["tasks"]["tries"]["xcom"]["return_value"]
    assert len(codes) == 12 and codes == dict.fromkeys(codes, 403)


def test_a_malformed_result_fails_its_task_alone(space):
    code = """
import os, socket
from kubedag_runner.pod_store import PodStore

def lie():
    PodStore().patch("configmaps", socket.gethostname(), {"data": {"outcome": '{"state": 7'}})
"""
    space.dag("d", [{"id": "a", "python": {"callable": "lie:lie"}}], files={"lie.py": code})
    assert "malformed result" in space.run("d")["message"]


def test_a_dag_cannot_borrow_the_controllers_account():
    home = Namespace("default")
    home.dag("borrower", [{"id": "a", "podTemplate": {"spec": {"serviceAccountName": "kubedag-controller"}}}])
    try:
        (condition,) = eventually(lambda: home.status("borrower", "dags").get("conditions"))
    finally:
        home.delete("dags", "borrower")
    assert (condition["status"], "controller's service account" in condition["message"]) == ("False", True)


@pytest.mark.parametrize(
    ("role", "allowed"),
    [("viewer", {"read"}), ("operator", {"read", "run"}), ("author", {"read", "run", "edit", "variables"})],
)
def test_roles(space, role, allowed):
    space.dag("d", [{"id": "a"}])
    user = f"a-{role}"
    bindings = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{space.name}/rolebindings"
    binding = {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "RoleBinding",
        "metadata": {"name": user},
        "roleRef": {"kind": "Role", "name": f"kubedag-{role}"},
        "subjects": [{"kind": "User", "name": user}],
    }
    space.call("PATCH", f"{bindings}/{user}?fieldManager=tests", binding, kind="application/apply-patch+yaml")
    resource = {"apiVersion": names.API_VERSION, "kind": "DAGRun", "metadata": {"generateName": "r-"}}
    run = json.dumps(resource | {"spec": {"dag": "d"}}).encode()
    deeds = {
        "read": ("GET", api.path("dagruns", space.name), None),
        "run": ("POST", api.path("dagruns", space.name), run),
        "edit": ("PATCH", api.path("dags", space.name, "d"), b'{"spec": {"image": "mine"}}'),
        "variables": ("GET", api.path("secrets", space.name, names.VARIABLES_SECRET), None),
        "other secrets": ("GET", api.path("secrets", space.name, "private"), None),
    }

    def may(method, path, body):
        kind = api.MERGE_PATCH if method == "PATCH" else "application/json"
        try:
            return bool(space.send(method, path, body, {"Impersonate-User": user, "Content-Type": kind}))
        except ApiError as error:
            return error.code != 403

    eventually(lambda: may(*deeds["read"]))
    assert {name for name, deed in deeds.items() if may(*deed)} == allowed
