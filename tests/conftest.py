import json
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=2000)  # --hypothesis-profile long
settings.load_profile("seeded")


def run_cli(*args, code=0, **options):
    """Call the CLI as a user does. `code` is the exit code to expect, or None for any."""
    command = [sys.executable, "-m", "kubedag_cli", *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, **{"timeout": 300} | options)
    assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    done.json = lambda: json.loads(done.stdout)
    return done


@pytest.fixture(scope="session")
def cli():
    return run_cli
