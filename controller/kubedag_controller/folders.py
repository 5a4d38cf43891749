"""One step of a DAGFolder: keep its pod running, read what it reported, write the DAGs, and save the status."""

from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec

from kubedag_core import limits, names
from kubedag_core.api import ApiError
from kubedag_core.clock import parse_duration, utcnow
from kubedag_core.folder import FileError, FolderSpec, FolderStatus
from kubedag_core.folder_report import PART_KEY, Report, join_content, read_report
from kubedag_core.model import Invalid, condition

from . import folder_pod
from .folder_known import Checked, Folder, check_content
from .folder_plan import Plan, make_plan
from .folder_writes import Writer
from .space import Space

_LISTED = 100
_NOTES = 20
_PATIENCE = timedelta(seconds=60)  # for a pod to get from the first part of a report to the report


class _Verdict(NamedTuple):
    reason: str
    message: str


async def step(space: Space, name: str) -> datetime | None:
    folder = space.folders.get(name)
    if not folder or folder.deleting:
        return None
    generation, status = folder.generation, msgspec.structs.replace(folder.status)
    try:
        verdict = await _advance(space, folder, status)
        if isinstance(verdict, datetime):
            return verdict
        status.observed_generation = generation
        await _save(space, folder, status, verdict)
    except Exception:
        await space.refresh("dagfolders", name)
        raise
    return utcnow() + parse_duration(space.settings.resync)


async def _advance(space: Space, folder: Folder, status: FolderStatus) -> _Verdict | datetime:
    """Where the folder stands, or when to go on if it is in mid-sync."""
    spec = folder.spec
    if not spec or spec.suspend:
        verdict = _Verdict("Suspended", "spec.suspend is set") if spec else _Verdict("Invalid", folder.problem or "")
        await folder_pod.remove_others(space, folder, "")
        return verdict
    try:
        record = await folder_pod.keep_running(space, folder, spec)
    except Invalid as error:
        return _Verdict("PodFailed", str(error))
    try:
        if not (report := read_report(record)):
            return _Verdict("Starting", f"waiting for the pod {record['metadata']['name']}")
        if report.problem:
            return _Verdict(report.problem.reason, report.problem.message)
        checked = await _content(space, folder, record["metadata"]["name"], report)
    except Invalid as error:
        return _Verdict("CompileFailed", str(error))
    if not checked:
        return utcnow() + timedelta(seconds=1)
    return await _sync(space, folder, spec, checked, report, status)


async def _content(space: Space, folder: Folder, record: str, report: Report) -> Checked | None:
    if folder.checked and folder.checked.digest == report.digest:
        return folder.checked
    parts = [await space.client.get("configmaps", names.xcom_part(record, n)) or {} for n in range(report.parts)]
    if content := join_content(report, [each.get("binaryData", {}).get(PART_KEY, "") for each in parts]):
        folder.checked, folder.garbled_since = await check_content(report.digest, content), None
        return folder.checked
    folder.garbled_since = folder.garbled_since or utcnow()
    if utcnow() > folder.garbled_since + _PATIENCE:
        folder.garbled_since = None
        await folder_pod.restart(space, record)
    return None


async def _sync(
    space: Space, folder: Folder, spec: FolderSpec, checked: Checked, report: Report, status: FolderStatus
) -> _Verdict | datetime:
    if folder.spec is not spec:
        return utcnow()
    plan = make_plan(folder.label, checked, space.dags, space.holder_of, prune=spec.prune)
    try:
        if await Writer(space, folder, checked).carry_out(plan):
            return utcnow()
    except ApiError as error:
        if error.passing or error.code in (401, 409):
            raise
        return _Verdict("Refused", f"its code cannot be stored: {error}")
    checked.refused = {name: refusal for name, refusal in checked.refused.items() if utcnow() < refusal[1]}
    status.commit, status.notes = report.commit, [_short(each) for each in checked.content.notes[:_NOTES]]
    return _summed_up(plan, status)


def _summed_up(plan: Plan, status: FolderStatus) -> _Verdict:
    errors = sorted(plan.errors, key=lambda each: (each.file, each.line or 0))
    status.dag_count, status.error_count, status.retired = plan.in_step, len(errors), plan.retired[:_LISTED]
    status.import_errors = [
        FileError(file=_short(each.file), line=each.line, message=_short(each.message)) for each in errors[:_LISTED]
    ]
    if errors:
        more = f" (and {len(errors) - 1} more)" if errors[1:] else ""
        return _Verdict("ImportErrors", f"{status.import_errors[0]}{more}")
    if not plan.in_step:
        return _Verdict("Empty", "the folder holds no DAG, so those it had are left as they are")
    return _Verdict("Synced", f"{plan.in_step} DAG(s)" + (f" at {status.commit:.8}" if status.commit else ""))


def _short(text: str) -> str:
    return text[: limits.MESSAGE_LENGTH]


async def _save(space: Space, folder: Folder, status: FolderStatus, verdict: _Verdict) -> None:
    before, reason, message = folder.status.conditions, verdict.reason, verdict.message[: 2 * limits.MESSAGE_LENGTH]
    status.conditions = [condition(before, "Ready", reason == "Synced", reason, message, utcnow())]
    if status == folder.status:
        return
    values = {"/status": status.to_dict()}
    space.observe("dagfolders", await space.client.replace("dagfolders", folder.name, folder.version, values, "status"))
    if status.conditions != before and reason != "Starting":
        space.events.post("DAGFolder", folder.metadata, reason, message, warning=reason not in ("Synced", "Suspended"))
