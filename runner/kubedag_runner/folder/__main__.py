"""The commands of a folder's containers: `python -m kubedag_runner.folder fetch|compile RECORD`."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from kubedag_core.clock import parse_duration
from kubedag_core.folder import FolderSpec
from kubedag_core.folder_report import SECRET_PATH, SOURCE_PATH, SPEC_KEY
from kubedag_core.model import Invalid

from ..code import needed
from ..pod_store import PodStore

_GLANCE_SECONDS = 0.2  # between looks at the git container's latest checkout, which cost one small read


def _repeat(step: Callable[[], None], seconds: float) -> None:
    while True:
        step()
        with contextlib.suppress(ChildProcessError):  # a container's first process inherits every orphan
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        time.sleep(seconds)


def main(job: str, name: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    store = PodStore()
    record = needed(store, name, "the folder's spec")
    spec = msgspec.json.decode(record["data"][SPEC_KEY], type=FolderSpec)
    if job == "fetch" and spec.git:
        from .fetching import Fetcher

        _repeat(
            Fetcher(spec.git, Path(SECRET_PATH), Path(SOURCE_PATH)).poll, parse_duration(spec.interval).total_seconds()
        )
    else:
        from .syncing import Syncer

        _repeat(Syncer(store, record, spec, Path(SOURCE_PATH)).poll, _GLANCE_SECONDS)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Invalid as error:
        sys.exit(f"kubedag: {error}")
