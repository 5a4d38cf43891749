"""The compiling container: it notices a change, compiles, and reports if the result is new."""

import contextlib
import time
from pathlib import Path

from kubedag.compiler.layout import SIDE_FOLDERS, Layout, walk
from kubedag_core import api, limits, names
from kubedag_core.clock import parse_duration
from kubedag_core.folder import FolderSpec
from kubedag_core.folder_report import PART_KEY, REPORT_KEY, Problem, Report, split_content
from kubedag_core.model import Invalid, Object

from ..secrets import SecretMap
from ..store import Store
from .checkout import Checkout, latest
from .compiling import Snapshot, compile_folder, show_at


class Syncer:
    def __init__(self, store: Store, record: Object, spec: FolderSpec, volume: Path) -> None:
        self._store, self._record, self._spec, self._volume = store, record["metadata"], spec, volume
        self._checkout: Checkout | None = None
        self._inputs: object = None  # of the last compilation
        self._sent: Report | None = None
        self._next_look = self._next_compile = 0.0

    def poll(self) -> None:
        spec = self._spec
        checkout = latest(self._volume) if spec.git else Checkout()
        if checkout is None or (checkout == self._checkout and time.monotonic() < self._next_look):
            return
        self._checkout = checkout
        self._sync(checkout)
        self._next_look = time.monotonic() + parse_duration(spec.interval).total_seconds()

    def _sync(self, checkout: Checkout) -> None:
        spec, tree = self._spec, self._volume / checkout.tree
        path = tree / spec.path  # which is spec.path itself, for a folder in the image
        if checkout.problem or not path.exists():
            self._inputs = None
            where = f"commit {checkout.commit:.8}" if checkout.commit else "the volume" if spec.volume else "the image"
            message = checkout.problem or f"{where} has no folder {spec.path!r}"
            self._send(Report(problem=Problem(reason="SourceFailed", message=message[: 2 * limits.MESSAGE_LENGTH])))
            return
        secrets = (names.VARIABLES_SECRET, names.CONNECTIONS_SECRET)
        settings = Snapshot(*(SecretMap(self._store, name).all() for name in secrets))
        try:
            layout = Layout.around(path)
            inputs = settings, checkout.tree or _fingerprint(layout)
            if inputs == self._inputs and time.monotonic() < self._next_compile:
                return
            self._inputs = inputs
            if spec.git or spec.volume:
                show_at(Path.home(), layout)
            report, parts = split_content(compile_folder(layout, tree if spec.git else layout.home, spec, settings))
            report.commit = checkout.commit
        except (Invalid, OSError) as error:
            message = str(error)[: 2 * limits.MESSAGE_LENGTH]
            report, parts = Report(problem=Problem(reason="CompileFailed", message=message)), []
        self._next_compile = time.monotonic() + parse_duration(spec.recompile_interval).total_seconds()
        if path.exists():  # or else it was removed while it was being read
            self._send(report, *parts)

    def _send(self, report: Report, *parts: str) -> None:
        if report == self._sent:
            return
        if not self._sent or report.digest != self._sent.digest:
            for number, part in enumerate(parts):
                self._store_part(names.xcom_part(self._record["name"], number), part)
        self._store.patch("configmaps", self._record["name"], {"data": {REPORT_KEY: report.to_json()}})
        self._sent = report
        print(report.problem.message if report.problem else f"compiled {report.commit or self._spec.path}", flush=True)

    def _store_part(self, name: str, text: str) -> None:
        labels, owner = {names.ROLE_LABEL: "report"}, api.owner("ConfigMap", self._record)
        part = {"metadata": {"name": name, "labels": labels, "ownerReferences": owner}, "binaryData": {PART_KEY: text}}
        try:
            self._store.patch("configmaps", name, part)
        except api.ApiError as error:
            if error.code != 404:
                raise
            self._store.create("configmaps", part)


def _fingerprint(layout: Layout) -> list[object]:
    """Changes when a file of the dags folder or its side folders does."""
    files = [file for top in (layout.dags, *(layout.home / name for name in SIDE_FOLDERS)) for file in walk(top)]
    marks: list[object] = []
    for file in (*files, layout.home / "kubedag.yaml", layout.dags / ".airflowignore"):
        with contextlib.suppress(OSError):
            state = file.stat()
            marks.append((file, state.st_size, state.st_mtime_ns, state.st_ctime_ns))
    return marks
