"""Tests here run real pods on the cluster of `make test-install`. Without it they fail."""

import fcntl
import itertools
import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.cluster.namespace import Namespace

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session", autouse=True)
def cluster_environment():
    """Aim everything at the test cluster, whatever the shell pointed at."""
    script = f'eval "$({shlex.quote(str(ROOT / "hack/cluster"))} env)" && env -0'
    pairs = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True).stdout
    os.environ.update(pair.split("=", 1) for pair in pairs.split("\0") if "=" in pair)


@pytest.fixture(scope="session")
def served_namespaces(cluster_environment):
    names = [each["metadata"]["name"] for each in Namespace("default").call("GET", "/api/v1/namespaces")["items"]]
    assert (served := [name for name in names if name.startswith("test-")]), "run `make test-install` first"
    return served


def _borrow(names, request):
    """An empty namespace that no other test process is using."""
    for name in itertools.cycle(names):
        with open(Path(tempfile.gettempdir(), f"kubedag-{name}.lock"), "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.02)
                continue
            namespace = Namespace(name)
            namespace.empty()
            failures = request.session.testsfailed
            yield namespace
            if request.session.testsfailed > failures:
                print(namespace.describe())
            namespace.empty()
            return


@pytest.fixture
def space(served_namespaces, request):
    yield from _borrow(served_namespaces, request)


@pytest.fixture(scope="module")
def module_space(served_namespaces, request):
    """For tests that share one run or one set of servers."""
    yield from _borrow(served_namespaces, request)
