"""The pod of tests/cluster/folder_server, and a DAGFolder with shorthands."""

import uuid

from kubedag_core import api, names
from tests.cluster.namespace import eventually

USER, PASSWORD = "deploy", "pa$s w0rd-4711'"


class GitServer:
    def __init__(self, space):
        self.space, self.name = space, f"git-{uuid.uuid4().hex[:6]}"
        env = [
            {"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}},
            {"name": "LOGIN", "value": f"{USER}:{PASSWORD}"},
        ]
        container = {"name": "git", "image": "localhost/kubedag-test-git:dev", "env": env}
        spec = {"terminationGracePeriodSeconds": 0, "containers": [container]}
        space.create("pods", {"metadata": {"name": self.name}, "spec": spec})
        self.ip = eventually(lambda: space.status(self.name, "pods").get("podIP"))
        self.keys = eventually(self._keys)

    def _keys(self):
        try:
            return self.ask("keys")
        except api.ApiError:
            return None

    def ask(self, job, **arguments):
        path = f"{api.path('pods', self.space.name, self.name)}:8080/proxy/{job}"
        return self.space.call("POST", path, arguments)["result"]

    def commit(self, repo, files):
        return self.ask("commit", repo=repo, files=files)

    def url(self, repo, protocol="git"):
        forms = {"git": "git://{}/{}", "https": "https://{}:8443/{}", "ssh": "ssh://git@{}:2222/home/git/repos/{}"}
        return forms[protocol].format(self.ip, repo)


class Folder:
    def __init__(self, space, name, **spec):
        self.space, self.name = space, name
        resource = {"apiVersion": names.API_VERSION, "kind": "DAGFolder", "metadata": {"name": name}}
        space.create("dagfolders", resource | {"spec": {"interval": "1s", **spec}})

    def status(self):
        """With the fields of its Ready condition at the top."""
        status = self.space.status(self.name, "dagfolders")
        return status | status.get("conditions", [{}])[0]

    def reaches(self, reason, **fields):
        wanted = {"reason": reason, **fields}

        def check():
            status = self.status()
            return status if all(status.get(key) == value for key, value in wanted.items()) else Unmet(status)

        return eventually(check)

    def dags(self):
        found = self.space.list("dags", {names.FOLDER_LABEL: self.name})
        return {each["metadata"]["name"]: each for each in found}

    def pod(self):
        found = self.space.list("pods", {names.FOLDER_LABEL: self.name})
        return next((each for each in found if "deletionTimestamp" not in each["metadata"]), None)

    def delete(self):
        self.space.delete("dagfolders", self.name)


class Unmet(dict):
    """False, so that a wait goes on, and shown in full if the wait fails."""

    def __bool__(self):
        return False
