"""A task pod's command: `python -m kubedag_runner ATTEMPT`."""

# ruff: noqa: E402
import gc

gc.disable()  # imports make many objects and no garbage

import os
import signal
import sys
import threading
import time
from pathlib import Path

from kubedag.execution import preload
from kubedag_core.attempt import read_attempt
from kubedag_core.model import Invalid, Object
from kubedag_core.revision import read_revision

from .attempt import run_attempt
from .code import lay_out_code, needed
from .pod_store import PodStore

_HOME = "/opt/airflow"  # where Airflow's image keeps dags/, a path that many DAG files spell out
_WARM_UP_AFTER = 1.0
_STAY = 1.5  # after the result, so that the node's tidying up does not slow the start of the next task in a chain


def _home() -> Path:
    if os.access(_HOME, os.W_OK):
        return Path(_HOME)
    import tempfile

    return Path(tempfile.mkdtemp(prefix="kubedag-"))


def _await_turn(store: PodStore, record: Object) -> Object | None:
    """The record, once it no longer says to stand by. A wait that lasts is used to import what tasks usually need."""
    warm_up = threading.Timer(_WARM_UP_AFTER, preload)
    warm_up.start()
    try:
        versions = ((each, read_attempt(each)) for each in store.versions(record))
        return next((each for each, attempt in versions if attempt.outcome or not attempt.assignment.standby), None)
    finally:
        warm_up.cancel()
        warm_up.join()  # never fork in the middle of an import


def _exit_on_sigterm(code: int) -> None:
    signal.signal(signal.SIGTERM, lambda *_: os._exit(code))  # a container's first process ignores it by default


def main(name: str) -> int:
    _exit_on_sigterm(143)
    store = PodStore()
    record = needed(store, name, "this attempt")
    assignment = read_attempt(record).assignment
    spec = read_revision(needed(store, assignment.revision, "the DAG's revision"))
    home = _home()
    lay_out_code(store, spec, home)
    released = _await_turn(store, record) if assignment.standby else record
    gc.freeze()  # so that the child does not copy our pages by collecting them
    gc.enable()
    outcome = run_attempt(store, released, spec, home) if released else None
    code = int(outcome is not None and outcome.state == "failed")
    if outcome and assignment.standby:  # such a pod is small, and the namespace had room for it
        _exit_on_sigterm(code)
        time.sleep(_STAY)
    return code


if __name__ == "__main__":
    try:
        os._exit(main(sys.argv[1]))
    except Invalid as error:
        sys.exit(f"kubedag: {error}")
