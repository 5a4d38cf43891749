"""A namespace of the test cluster, with shorthands for what tests do there."""

import contextlib
import fcntl
import itertools
import json
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

from kubedag_cli.cluster import Cluster
from kubedag_cli.report import report
from kubedag_core import api, names
from kubedag_core.attempt import LOG_KEY, read_attempt
from kubedag_core.revision import unpack
from tests.conftest import run_cli


def eventually(check, seconds=180, pause=0.25):
    """The first truthy result of `check`. The limit only ends a test that hangs."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        time.sleep(pause)
    return result


class Namespace(Cluster):
    def __init__(self, name):
        super().__init__(Cluster.from_kubeconfig(None, None, name).configuration, name)
        self.name = name

    def cli(self, *args, **options):
        return run_cli("-n", self.name, *args, **options)

    def kubectl(self, *args, check=True, **options):
        command = ["kubectl", "-n", self.name, *map(str, args)]
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert not (check and done.returncode), f"{command}: {done.stderr}"
        return done

    def dag(self, name, tasks, **spec):
        resource = {"apiVersion": names.API_VERSION, "kind": "DAG", "metadata": {"name": name}}
        return self.create("dags", resource | {"spec": {"tasks": tasks, **spec}})

    def start(self, dag, **spec):
        """Make a run and return its name."""
        name = f"{names.resource(dag, 50)}-{uuid.uuid4().hex[:6]}"
        resource = {"apiVersion": names.API_VERSION, "kind": "DAGRun", "metadata": {"name": name}}
        self.create("dagruns", resource | {"spec": {"dag": dag, **spec}})
        return name

    def status(self, name, kind="dagruns"):
        return (self.get(kind, name) or {}).get("status", {})

    def task(self, run, task):
        """A task's entry in the run's status."""
        return self.status(run).get("tasks", {}).get(task, {})

    def show(self, run):
        return report(self, self.get("dagruns", run))

    def finish(self, run, seconds=180):
        """Wait for a run to end, and return what `kubedag show -o json` prints."""

        def ended():
            found = self.get("dagruns", run)
            status = found.get("status", {})
            return status.get("ended") and status.get("epoch", 0) >= len(found["spec"].get("actions", ()))

        eventually(ended, seconds)
        return self.show(run)

    def run(self, dag, **spec):
        return self.finish(self.start(dag, **spec))

    def runs(self, dag):
        found = self.list("dagruns", {names.DAG_LABEL: names.label(dag)})
        return sorted(found, key=lambda run: (run["spec"].get("logicalDate", ""), run["metadata"]["name"]))

    def pods(self, run):
        return list(self.list("pods", {names.RUN_LABEL: run}))

    def records(self, run, task=None):
        labels = {names.RUN_LABEL: run, names.ROLE_LABEL: "attempt"} | ({names.TASK_LABEL: task} if task else {})
        return sorted(self.list("configmaps", labels), key=lambda each: read_attempt(each).assignment.number)

    def attempts(self, run, task=None):
        return [read_attempt(each) for each in self.records(run, task)]

    def log(self, run, task=None):
        """The kept logs of a run, or of one of its tasks."""
        packed = (each.get("binaryData", {}).get(LOG_KEY) for each in self.records(run, task))
        return "".join(unpack(each).decode(errors="replace") for each in packed if each)

    def events(self, name):
        found = (each for each in self.list("events", {}) if each["involvedObject"]["name"] == name)
        return [(each["reason"], each["message"]) for each in found]

    def empty(self):
        kinds = ("dagfolders", "dags", "dagruns", "assetevents", "pods", "secrets", "persistentvolumeclaims")
        for kind in (*kinds, "resourcequotas", "configmaps"):
            query = {"fieldSelector": "metadata.name!=kube-root-ca.crt", "gracePeriodSeconds": 1}
            try:
                self.call("DELETE", api.path(kind, self.name, **query))
            except api.ApiError as error:
                if error.code != 404:
                    raise

    def describe(self):
        runs = [each["metadata"]["name"] for each in self.list("dagruns", {})][:5]
        details = (f"{run}: {json.dumps(self.status(run))}\n{self.log(run)[-3000:]}" for run in runs)
        return "\n".join([self.kubectl("get", "pods,pvc").stdout, *details])


def served():
    """The namespaces of the tests' release."""
    found = [each["metadata"]["name"] for each in Namespace("default").call("GET", "/api/v1/namespaces")["items"]]
    assert (ours := [name for name in found if name.startswith("test-")]), "run `make test-install` first"
    return ours


@contextlib.contextmanager
def borrowed(choices):
    """An empty namespace that no other process is using."""
    for name in itertools.cycle(choices):
        with open(Path(tempfile.gettempdir(), f"kubedag-{name}.lock"), "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.02)
                continue
            namespace = Namespace(name)
            namespace.empty()
            yield namespace
            namespace.empty()
            return
