"""Asset updates: posted once, and taken once by each DAG that listens.

An update is an AssetEvent. A DAG takes it by making a run that lists it, and then notes that in the event's status.
Until the note is there the run is not pruned, so either of the two proves that the event was taken.
"""

from collections import Counter, defaultdict
from datetime import datetime, timedelta

import msgspec

from kubedag_core import assets, limits, names
from kubedag_core.attempt import Assignment, Outcome
from kubedag_core.clock import utcnow
from kubedag_core.model import Object
from kubedag_core.run import AssetUpdate, Interval, RunSpec
from kubedag_core.task import TaskSpec

from .known import AssetEvent, Dag, Run
from .space import Space
from .starting import new_run

_KEPT_PER_ASSET = 25
_KEPT_AT_LEAST = timedelta(minutes=10)
_RUN_BYTES = 128 * limits.KIB


async def post(space: Space, task: TaskSpec | None, order: Assignment, outcome: Outcome) -> None:
    extras = {uri: Object() for uri in (task.outlets if task else ())} | {
        each.uri: each.extra for each in outcome.assets
    }
    for uri, extra in extras.items():
        run = order.run
        update = AssetUpdate(
            uri=uri,
            extra=extra,
            time=outcome.ended,
            dag=run.dag_id,
            run_id=run.run_id,
            task=order.task,
            index=order.index,
            logical_date=run.logical_date,
        )
        metadata = {"name": f"{names.resource(uri, 44)}-{names.digest(order.name, uri, length=16)}"}
        event = {"apiVersion": names.API_VERSION, "kind": "AssetEvent", "metadata": metadata, "spec": update.to_dict()}
        space.observe("assetevents", await space.client.ensure("assetevents", event))


def _untaken(dag: Dag, event: AssetEvent, since: dict[str, datetime]) -> bool:
    return event.spec.uri in since and event.created >= since[event.spec.uri] and dag.uid not in event.status.runs


def listening_since(dag: Dag) -> dict[str, datetime]:
    """A DAG hears of updates from when it first named the asset."""
    if not dag.spec:
        return dag.status.assets_since
    start = utcnow().replace(microsecond=0) if dag.status.observed_generation else dag.created
    return {uri: dag.status.assets_since.get(uri, start) for uri in sorted(assets.uris(dag.spec.assets))}


async def take(space: Space, dag: Dag, since: dict[str, datetime], *, may_start: bool) -> Run | None:
    """Make a run from the updates that wait for the DAG, if they meet its condition."""
    assert dag.spec
    listed = {update.event: run.name for run in space.runs_of(dag) for update in run.spec.asset_updates}
    waiting = sorted(
        (each for each in space.asset_events.values() if _untaken(dag, each, since)),
        key=lambda each: (each.created, each.version),
    )
    for event in [each for each in waiting if each.uid in listed]:
        changes = {"status": {"runs": {dag.uid: listed[event.uid]}}}
        space.observe("assetevents", await space.client.patch("assetevents", event.name, changes, "status"))
    waiting = [each for each in waiting if each.uid not in listed]
    if not may_start or not assets.holds(dag.spec.assets, {each.spec.uri for each in waiting}):
        return None
    updates, room, counts = [], _RUN_BYTES, Counter[str]()
    for event in waiting:  # what does not fit starts the next run
        room -= len(event.spec.to_json())
        counts[event.spec.uri] += 1
        if room > 0 or counts[event.spec.uri] == 1:
            updates.append(event.spec)
    now, times = utcnow(), [each.time or dag.created for each in updates]
    spec = RunSpec(dag=dag.name, type="asset_triggered", logical_date=now.isoformat(), asset_updates=updates)
    spec = msgspec.structs.replace(spec, data_interval=Interval(start=min(times), end=max(times)))
    # Named for the oldest update, so that asking twice makes one run even if more updates came in between.
    name = names.other_run(dag.name, "asset", dag.uid, min((each.created, each.uid) for each in waiting)[1])
    space.observe("dagruns", await space.client.ensure("dagruns", new_run(dag, name, spec.to_dict())))
    return space.runs.get(name)


def noted(space: Space, dag: Dag, run: Run) -> bool:
    listed = {update.event for update in run.spec.asset_updates}
    return not listed or all(dag.uid in e.status.runs for e in space.asset_events.values() if e.uid in listed)


async def prune(space: Space) -> None:
    """Remove old updates that no DAG still waits for, and that no run under way could post again."""
    by_uri = defaultdict(list)
    for event in space.asset_events.values():
        by_uri[event.spec.uri].append(event)
    producing = {run.status.run_id for run in space.runs.values() if not run.status.settled}
    for events in by_uri.values():
        for event in sorted(events, key=lambda each: each.created)[:-_KEPT_PER_ASSET]:
            awaited = any(_untaken(dag, event, dag.status.assets_since) for dag in space.dags.values())
            if (
                not awaited
                and event.spec.run_id not in producing - {None}
                and utcnow() > event.created + _KEPT_AT_LEAST
            ):
                await space.client.delete("assetevents", event.name, event.uid)
