"""Tests here run real pods on the cluster of `make test-install`. Without it they fail."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.cluster.namespace import borrowed, served

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session", autouse=True)
def cluster_environment():
    """Aim everything at the test cluster, whatever the shell pointed at."""
    script = f'eval "$({shlex.quote(str(ROOT / "hack/cluster"))} env)" && env -0'
    pairs = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True).stdout
    os.environ.update(pair.split("=", 1) for pair in pairs.split("\0") if "=" in pair)


@pytest.fixture(scope="session")
def served_namespaces(cluster_environment):
    return served()


def _for_test(names, request):
    with borrowed(names) as namespace:
        failures = request.session.testsfailed
        yield namespace
        if request.session.testsfailed > failures:
            print(namespace.describe())


@pytest.fixture
def space(served_namespaces, request):
    yield from _for_test(served_namespaces, request)


@pytest.fixture(scope="module")
def module_space(served_namespaces, request):
    """For tests that share one run or one set of servers."""
    yield from _for_test(served_namespaces, request)
