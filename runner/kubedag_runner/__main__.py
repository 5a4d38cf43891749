"""A task pod's command: `python -m kubedag_runner ATTEMPT`."""

import gc
import os
import signal
import sys
from pathlib import Path

from kubedag.execution import preload
from kubedag_core.attempt import read_attempt
from kubedag_core.model import Invalid
from kubedag_core.revision import read_revision

from .attempt import run_attempt
from .code import lay_out_code, needed
from .pod_store import PodStore

_HOME = "/opt/airflow"  # where Airflow's image keeps dags/, a path that many DAG files spell out


def _home() -> Path:
    if os.access(_HOME, os.W_OK):
        return Path(_HOME)
    import tempfile

    return Path(tempfile.mkdtemp(prefix="kubedag-"))


def main(name: str) -> int:
    signal.signal(signal.SIGTERM, lambda *_: os._exit(143))  # a container's first process ignores it by default
    store = PodStore()
    record = needed(store, name, "this attempt")
    assignment = read_attempt(record).assignment
    spec = read_revision(needed(store, assignment.revision, "the DAG's revision"))
    home = _home()
    lay_out_code(store, spec, home)
    if assignment.standby:
        preload()
    for version in store.versions(record):
        attempt = read_attempt(version)
        if attempt.outcome or not attempt.assignment.standby:
            gc.freeze()  # so that the child does not copy our pages by collecting them
            outcome = run_attempt(store, version, spec, home)
            return int(outcome is not None and outcome.state == "failed")
    return 0


if __name__ == "__main__":
    try:
        os._exit(main(sys.argv[1]))
    except Invalid as error:
        sys.exit(f"kubedag: {error}")
