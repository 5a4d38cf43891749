"""One step of a DAG: check it, make the runs that are due, and save the status."""

from datetime import datetime, timedelta

import msgspec

from kubedag_core import assets, limits, names
from kubedag_core.clock import parse_moment, utcnow
from kubedag_core.dag import DagSpec, DagStatus
from kubedag_core.model import Invalid, condition
from kubedag_core.run import RunSpec
from kubedag_core.schedule import Schedule

from . import archive, asset_events, pruning
from .known import Dag
from .revisions import current_revision
from .space import Space
from .starting import new_run, next_in_line

_CODE_RETRY = timedelta(seconds=3)


async def step(space: Space, name: str) -> datetime | None:
    dag = space.dags.get(name)
    if not dag or dag.deleting:
        return None
    try:
        return await _advance(space, dag)
    except Exception:
        await space.refresh("dags", name)
        raise


async def _advance(space: Space, dag: Dag) -> datetime | None:
    generation, problem, wake = dag.generation, None, None
    finished = [run for run in space.runs_of(dag) if run.over and not run.archived]
    edited = dag.status.last_run and dag.status.observed_generation != generation
    if (finished or edited) and not dag.archive_read:
        await archive.read(space, dag)
    try:
        await current_revision(space, dag)
    except Invalid as error:
        problem, wake = str(error), None if dag.problem else utcnow() + _CODE_RETRY
    if generation != dag.generation:
        return utcnow()
    spec, schedule, before = dag.spec, dag.schedule, dag.status
    status = _with_results(space, dag)
    status.observed_generation, status.assets_since = generation, asset_events.listening_since(dag)
    reason = "Invalid" if dag.problem else "NotReady" if problem else "Valid"
    message = (problem or "")[: 2 * limits.MESSAGE_LENGTH]
    status.conditions = [condition(before.conditions, "Ready", not problem, reason, message, utcnow())]
    status.next_run = None
    if spec and schedule and not problem:
        status.task_count = len(spec.tasks)
        if spec.max_failed_runs and status.failed_in_a_row >= spec.max_failed_runs:
            await _suspend(space, dag, status)
            return utcnow()
        wake = await _make_runs(space, dag, spec, schedule, status)
        for run in next_in_line(space, dag) if dag.spec else ():
            space.wake_run(run)
    status.active_runs = sum(run.running for run in space.runs_of(dag))
    await _save(space, dag, status)
    if [(c.status, c.message) for c in before.conditions] != [(c.status, c.message) for c in status.conditions]:
        space.events.post("DAG", dag.metadata, reason, problem or "ready to run", warning=bool(problem))
    if dag.archive_read:
        await pruning.prune(space, dag)
    await archive.put_away(space, dag, finished)
    return wake


async def _save(space: Space, dag: Dag, status: DagStatus) -> None:
    if status != dag.status:
        values = {"/status": status.to_dict()}
        space.observe("dags", await space.client.replace("dags", dag.name, dag.version, values, "status"))
    # Backups often leave the status out, and a restored DAG must not run its history again.
    if status.cursor and dag.notes.get(names.CURSOR_NOTE) != (cursor := status.cursor.isoformat()):
        changes = {"metadata": {"uid": dag.uid, "annotations": {names.CURSOR_NOTE: cursor}}}
        space.observe("dags", await space.client.patch("dags", dag.name, changes))


def _with_results(space: Space, dag: Dag) -> DagStatus:
    status = msgspec.structs.replace(dag.status)
    runs = space.runs_of(dag)
    results = [(run.status.ended, run) for run in runs if run.status.ended and not run.turned_away]
    for ended, run in sorted(results, key=lambda each: each[0]):
        if status.last_ended is None or ended > status.last_ended:
            status.last_run, status.last_ended = run.name, ended
            status.failed_in_a_row = status.failed_in_a_row + 1 if run.status.state == "failed" else 0
        if run.name == status.last_run:
            status.last_state = run.status.state
    if status.cursor is None and (noted := dag.notes.get(names.CURSOR_NOTE)):
        status.cursor = parse_moment(noted)
    # A run may have been made just before a crash, and the cursor must pass it before it can be pruned.
    ticks = [run.spec.data_interval.end for run in runs if run.spec.type == "scheduled" and run.spec.data_interval]
    status.cursor = max(filter(None, [status.cursor, *(each for each in ticks if each <= utcnow())]), default=None)
    # Set well before the first run is pruned, so that whoever finds it unset need not look for a ledger.
    status.pruned = status.pruned or bool(dag.spec and len(runs) > dag.spec.history_limit)
    return status


async def _suspend(space: Space, dag: Dag, status: DagStatus) -> None:
    space.observe("dags", await space.client.patch("dags", dag.name, {"spec": {"suspend": True}}))
    message = f"suspended after {status.failed_in_a_row} failed runs in a row"
    space.events.post("DAG", dag.metadata, "Suspended", message, warning=True)
    await _save(space, dag, msgspec.structs.replace(status, failed_in_a_row=0))


async def _make_runs(space: Space, dag: Dag, spec: DagSpec, schedule: Schedule, status: DagStatus) -> datetime | None:
    """Make the runs that are due and have room, moving the cursor. Returns when the next one is due."""
    open_runs = sum(not run.over and run.spec.type != "backfill" for run in space.runs_of(dag))
    room = 0 if spec.suspended else (1 if schedule.continuous else spec.max_active_runs) - open_runs
    if spec.assets and (run := await asset_events.take(space, dag, status.assets_since, may_start=room > 0)):
        space.events.post("DAG", dag.metadata, "Triggered", f"asset updates started the run {run.name}")
        room -= 1
    while (
        (tick := schedule.next(status.cursor, utcnow(), status.last_ended)) and tick.run_after <= utcnow() and room > 0
    ):
        name = names.scheduled_run(dag.name, tick.logical_date if not schedule.continuous else tick.run_after)
        due = RunSpec(dag=dag.name, type="scheduled", data_interval=tick.interval)
        due.logical_date = tick.logical_date.isoformat()
        if schedule.continuous:
            due.run_id = f"scheduled__{tick.run_after.isoformat()}"
        made = await space.client.ensure("dagruns", new_run(dag, name, due.to_dict()))
        space.observe("dagruns", made)
        if name not in space.runs or space.dag_of(space.runs[name]) is not dag:
            return utcnow() + timedelta(seconds=1)  # a deleted DAG of this name still has a run of that name
        status.cursor, room = tick.run_after, room - 1
    if spec.suspended:
        status.next_run = "suspended"
    elif tick and not schedule.continuous:
        status.next_run = tick.run_after.astimezone(schedule.zone).isoformat().replace("+00:00", "Z")
    elif spec.assets:
        status.next_run = f"on {len(assets.uris(spec.assets))} asset(s)"
    return tick.run_after if tick and room > 0 else None
