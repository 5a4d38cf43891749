"""How a run gets its dates, its turn, its revision and its engine."""

from datetime import datetime, timedelta
from typing import Literal

import msgspec

from kubedag_core import api, names
from kubedag_core.api import ApiError
from kubedag_core.clock import utcnow
from kubedag_core.engine import Engine
from kubedag_core.facts import abridged, concluded, dated, run_facts
from kubedag_core.graph import Graph
from kubedag_core.model import Invalid, Object, suggest
from kubedag_core.revision import read_revision
from kubedag_core.run import RunStatus

from . import metrics
from .known import Activity, Dag, Revision, Run
from .pod_spec import workspace_claim
from .revisions import current_revision, store_revision
from .space import Space

_PATIENCE = timedelta(seconds=60)  # for a DAG that is applied together with its run, in either order


async def save(space: Space, run: Run, status: RunStatus) -> None:
    """The one place that writes a run's status."""
    if status != run.status:
        values = {"/status": status.to_dict()}
        space.observe("dagruns", await space.client.replace("dagruns", run.name, run.version, values, "status"))


async def refuse(space: Space, run: Run, message: str) -> None:
    """Fail a run that cannot go on at all."""
    status = concluded(run.status, "failed", message, utcnow())
    await save(space, run, msgspec.structs.replace(status, settled=True, epoch=len(run.spec.actions)))
    space.events.post("DAGRun", run.metadata, "Failed", message, warning=True)
    space.deactivate(run)
    if run.owner is None:
        await adopt(space, run)


async def adopt(space: Space, run: Run) -> None:
    """Tie a run that someone else made to its DAG, so that it is listed and removed with it."""
    if dag := space.dag_of(run):
        metadata: Object = {"labels": {names.DAG_LABEL: names.label(dag.name)}, "uid": run.uid}
        metadata["annotations"] = {names.OWNER_NOTE: dag.uid}
        changes = {"metadata": metadata | {"ownerReferences": [*run.owners, *api.owner("DAG", dag.metadata)]}}
        space.observe("dagruns", await space.client.patch("dagruns", run.name, changes))


def new_run(dag: Dag, name: str, spec: Object, notes: dict[str, str] | None = None) -> Object:
    metadata = {
        "name": name,
        "labels": {names.DAG_LABEL: names.label(dag.name)},
        "annotations": {names.OWNER_NOTE: dag.uid, **(notes or {})},
        "ownerReferences": api.owner("DAG", dag.metadata),
    }
    return {"apiVersion": names.API_VERSION, "kind": "DAGRun", "metadata": metadata, "spec": spec | {"dag": dag.name}}


def next_in_line(space: Space, dag: Dag) -> list[Run]:
    """The queued runs that may start now. Backfills come last, and leave room for one other run if they can."""
    assert dag.spec
    runs = space.runs_of(dag)
    room = dag.spec.max_active_runs - sum(run.running for run in runs)
    backfills = sum(run.running and run.spec.type == "backfill" for run in runs)
    queued = [run for run in runs if run.needs_turn and not run.problem]
    queued.sort(key=lambda run: (run.spec.type == "backfill", run.logical_date, run.name))
    chosen: list[Run] = []
    for run in queued:
        if run.spec.type == "backfill":
            if backfills >= (run.spec.backfill_limit or max(dag.spec.max_active_runs - 1, 1)):
                continue
            backfills += 1
        chosen.append(run)
    return chosen[: max(room, 0)]


def admit(space: Space, run: Run) -> bool:
    """Whether the run may go on. If it needs a turn and is next, it takes it."""
    if run.needs_turn:
        dag = space.dag_of(run)
        run.admitted = not (dag and dag.spec) or run in next_in_line(space, dag)
    return not run.needs_turn


def pinned(status: RunStatus, revision: Revision) -> RunStatus:
    source = revision.graph.spec.source
    return msgspec.structs.replace(status, revision=revision.name, bundle=source.bundle if source else None)


async def start(space: Space, run: Run) -> datetime | Literal[True] | None:
    """True once the run has started. Otherwise when to look again, if no news will wake it."""
    now, dag, status = utcnow(), space.dag_of(run), run.status
    if run.spec.cancel:
        raise Invalid("the run was cancelled")
    if dag and run.notes.get(names.OWNER_NOTE, dag.uid) != dag.uid:
        raise Invalid("it was restored without its status, so it may have run before; start a new run if it had not")
    try:
        if dag is None:
            raise Invalid(f"there is no DAG {run.spec.dag!r}{suggest(run.spec.dag, space.dags)}")
        revision = await current_revision(space, dag)
    except Invalid as error:
        message = f"the DAG is not ready: {error}" if dag else str(error)
        if not status.logical_date and now >= run.created + _PATIENCE:  # one that had its place in line keeps it
            raise Invalid(message) from None
        await save(space, run, concluded(status, "queued", message, now))
        return now + timedelta(seconds=2 if now < run.created + _PATIENCE else 30)
    assert dag.schedule and dag.spec
    status = msgspec.structs.replace(dated(status, run.spec, dag.schedule, run.created, run.uid), dag=dag.name)
    if not admit(space, run):
        limit = (
            "its backfill's limit" if run.spec.type == "backfill" else f"maxActiveRuns is {dag.spec.max_active_runs}"
        )
        await save(space, run, concluded(status, "queued", f"waits for other runs: {limit}", now))
        if run.owner is None:
            await adopt(space, run)
        return None
    run.activity = activity = Activity()
    space.active[run.uid] = run
    status = msgspec.structs.replace(pinned(status, revision), started=now, progress=f"0/{len(dag.spec.tasks)}")
    await provide(space, dag, run, revision)
    await save(space, run, concluded(status, "running", None, now))
    activity.engine = _engine(run, revision, activity)
    metrics.QUEUE_DELAY.observe((now - run.created).total_seconds())
    space.events.post("DAGRun", run.metadata, "Started", f"started on revision {revision.name}")
    return True


async def provide(space: Space, dag: Dag, run: Run, revision: Revision) -> None:
    """Make what the run's pods will need: its revision and its workspace."""
    await store_revision(space, dag, revision)
    claim = workspace_claim(revision.graph.spec, run.metadata)
    # Look first: a full quota refuses even a claim that exists.
    if claim and not await space.client.get("persistentvolumeclaims", claim["metadata"]["name"]):
        try:
            await space.client.create("persistentvolumeclaims", claim)
        except ApiError as error:
            if error.code in (400, 422):
                raise Invalid(f"the workspace was refused: {error}") from None
            raise


def _engine(run: Run, revision: Revision, activity: Activity) -> Engine:
    facts = abridged(run_facts(run.name, run.uid, run.spec, run.status, revision.graph.spec))
    for record in activity.records.values():
        record.engine_version = record.version
    attempts = [record.attempt for record in activity.records.values()]
    return Engine(revision.graph, facts, revision.name, run.status.tasks, attempts, run.status.epoch)


async def activate(space: Space, run: Run) -> tuple[Activity, Engine]:
    """The run's engine, built from a live read of its records if there is none."""
    activity = run.activity = run.activity or Activity()
    space.active[run.uid] = run
    if activity.engine is None:
        dag, name = space.dag_of(run), run.status.revision or ""
        revision = dag.revision if dag and dag.revision and dag.revision.name == name else None
        if revision is None:
            if not (stored := await space.client.get("configmaps", name)):
                raise Invalid(f"the ConfigMap {name}, which held the run's graph and code, was deleted")
            revision = Revision(name, Graph(read_revision(stored)))
        async for record in space.client.list(
            "configmaps", {names.RUN_UID_LABEL: run.uid, names.ROLE_LABEL: "attempt"}
        ):
            space.observe("configmaps", record)
        activity.engine, activity.held = _engine(run, revision, activity), None
        space.queue.wake(("slots", ""))
    return activity, activity.engine
