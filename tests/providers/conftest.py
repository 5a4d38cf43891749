import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from kubedag import runtime

DAGS = Path(__file__).parent / "dags"


@pytest.fixture(scope="session")
def run_here():
    """Run a DAG on this machine. Returns its tasks, and the output of all of them."""

    def run(path, *options, **env):
        command = [sys.executable, "-m", "kubedag_cli", "run", DAGS / path, *options, "-o", "json"]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | env)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)["tasks"], done.stderr

    return run


class Stored(runtime.NoSettings):
    def __init__(self):
        self.connections, self.masked = {}, set()

    def connection(self, conn_id):
        return self.connections.get(conn_id)

    def hide(self, value, *, in_log):
        if in_log:
            self.masked.add(value)


@pytest.fixture
def stored():
    with runtime.using(settings := Stored()):
        yield settings
