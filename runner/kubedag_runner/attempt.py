"""One attempt from start to end: claim it, run it, report it."""

import contextlib
import os
from pathlib import Path
from typing import IO

import msgspec

from kubedag.execution import execute
from kubedag_core import api, limits
from kubedag_core.api import ApiError
from kubedag_core.attempt import LOG_KEY, RENDERED_KEY, Assignment, Claim, Outcome, read_attempt
from kubedag_core.clock import parse_duration, utcnow
from kubedag_core.dag import DagSpec
from kubedag_core.logs import KeptLog
from kubedag_core.model import Object
from kubedag_core.revision import pack
from kubedag_core.run import RunSpec

from . import object_store
from .services import TaskServices
from .store import Store
from .supervisor import Supervisor
from .xcom_records import write_xcoms


def run_attempt(store: Store, record: Object, spec: DagSpec, home: Path) -> Outcome | None:
    """Run the attempt, unless it has been claimed or ended already."""
    claimed = claim(store, record)
    if claimed is None:
        return None
    assignment = read_attempt(claimed).assignment
    log = _Log()
    supervisor = Supervisor(log.write, _timeout(spec, assignment))

    def work(channel: int) -> None:
        if (facts := assignment.run).abridged:
            run = msgspec.convert((store.get("dagruns", facts.name) or {})["spec"], RunSpec)
            facts.conf, facts.asset_updates = run.conf, run.asset_updates
        services = TaskServices(store, spec, assignment, channel)
        outcome = execute(spec, assignment, home, services)
        reason = services.conceal(outcome.reason).encode(errors="replace").decode()
        services.tell("outcome", msgspec.structs.replace(outcome, reason=reason[: limits.MESSAGE_LENGTH]))

    outcome = supervisor.run(work)
    try:
        data = write_xcoms(store, claimed, supervisor.xcoms)
    except Exception as error:  # a quota, or whatever the object store raises
        reason = f"its XComs could not be stored: {error}"[: limits.MESSAGE_LENGTH]
        log.write(f"kubedag: {reason}\n".encode())
        data, outcome = {}, Outcome(state="failed", ended=utcnow(), reason=reason)
    if supervisor.rendered:
        data[RENDERED_KEY] = msgspec.json.encode(supervisor.rendered).decode()
    kept = {"binaryData": {LOG_KEY: pack(log.close(claimed["metadata"]))}}
    report(store, claimed, kept, data | {"outcome": outcome.to_json()})
    return outcome


def _timeout(spec: DagSpec, assignment: Assignment) -> float | None:
    timeout = next((task.timeout for task in spec.tasks if task.id == assignment.task), None)
    return parse_duration(timeout).total_seconds() if timeout and not assignment.notice else None


def claim(store: Store, record: Object) -> Object | None:
    """The guard on the write makes this succeed for one process only, so an attempt's code starts at most once."""
    name, holder = record["metadata"]["name"], os.urandom(8).hex()
    current: Object | None = record
    while current:
        attempt = read_attempt(current)
        if attempt.outcome or attempt.claim:
            ours = attempt.claim and attempt.claim.holder == holder  # the write went through and its reply was lost
            return current if ours and not attempt.outcome else None
        mine = Claim(holder=holder, started=utcnow()).to_json()
        metadata = api.guard(current)["metadata"] | api.UNTRACKED
        try:
            return store.patch("configmaps", name, {"metadata": metadata, "data": {"claim": mine}})
        except ApiError as error:
            if error.code not in (404, 409):
                raise
        current = store.get("configmaps", name)
    return None


def report(store: Store, record: Object, log: Object, data: dict[str, str]) -> None:
    """Write the result. If the controller has ended the attempt meanwhile, that stands and only the log is added."""
    name = record["metadata"]["name"]
    current: Object | None = record
    while current:
        try:
            result = {} if "outcome" in current["data"] else {"data": data}
            store.patch("configmaps", name, api.guard(current) | log | result)
            return
        except ApiError as error:
            if error.code not in (404, 409):
                raise
        current = store.get("configmaps", name)


class _Log:
    """The masked output: passed on, kept within bounds, and spooled whole if there is an object store."""

    def __init__(self) -> None:
        self._kept = KeptLog()
        self._whole: IO[bytes] | None = None
        if object_store.configured():
            import tempfile

            self._whole = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)

    def write(self, data: bytes) -> None:
        self._kept.add(data)
        if self._whole:
            self._whole.write(data)
        with contextlib.suppress(BrokenPipeError):
            while data:
                data = data[os.write(1, data) :]

    def close(self, metadata: Object) -> bytes:
        if not (self._whole and self._kept.cut):
            return self._kept.content()
        self._whole.seek(0)
        try:
            url = object_store.put(f"{metadata['namespace']}/{metadata['name']}/log.txt", self._whole)
        except Exception as error:  # the result matters more than the whole log
            self.write(f"kubedag: the whole log could not be stored: {error}\n".encode())
            url = ""
        return self._kept.content(url)
