"""A task pod's command: `python -m kubedag_runner ATTEMPT`."""

import binascii
import gc
import os
import signal
import sys
from pathlib import Path

from kubedag.execution import preload

from kubedag_core import names
from kubedag_core.attempt import read_attempt
from kubedag_core.dag import DagSpec
from kubedag_core.model import Invalid, Object
from kubedag_core.revision import read_revision

from .attempt import run_attempt, write_files
from .pod_store import PodStore

_HOME = "/opt/airflow"  # where Airflow's image keeps dags/, a path that many DAG files spell out


def _needed(store: PodStore, name: str, what: str) -> Object:
    found = store.get("configmaps", name)
    if found is None:
        raise Invalid(f"the ConfigMap {name}, which holds {what}, does not exist")
    return found


def _lay_out_code(store: PodStore, spec: DagSpec) -> Path:
    home = Path(_HOME)
    if not os.access(home, os.W_OK):
        import tempfile

        home = Path(tempfile.mkdtemp(prefix="kubedag-"))
    if source := spec.source:
        from kubedag.bundle import unpack

        parts = [_needed(store, names.bundle_part(source.bundle, n), "the DAG's code") for n in range(source.parts)]
        unpack(
            b"".join(binascii.a2b_base64(part["binaryData"][names.BUNDLE_KEY]) for part in parts), source.bundle, home
        )
    write_files(spec, home)
    return home


def main(name: str) -> int:
    signal.signal(signal.SIGTERM, lambda *_: os._exit(143))  # a container's first process ignores it by default
    store = PodStore()
    record = _needed(store, name, "this attempt")
    assignment = read_attempt(record).assignment
    spec = read_revision(_needed(store, assignment.revision, "the DAG's revision"))
    home = _lay_out_code(store, spec)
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
