"""Serves one namespace: reads it whole, works its queue, and keeps checking the picture against the API server."""

import asyncio
import logging
from datetime import datetime

from kubedag_core.api import ApiError, Kind
from kubedag_core.clock import parse_duration

from . import archive, asset_events, dags, dispatch, folders, pruning, revisions, runs
from .known import Activity
from .space import WATCHED, Space
from .work import Key

_CATCH_UP_SECONDS = 30
log = logging.getLogger(__name__)


class RolledBack(Exception):
    """Ends the process: it would take all news for late news."""


async def serve(space: Space) -> None:
    """Nothing is decided before everything but the archive has been read, so that limits hold from the first step."""
    while True:
        try:
            await _read_all(space)
            break
        except ApiError as error:
            log.warning("cannot read the namespace: %s", error, extra={"namespace": space.name})
            await asyncio.sleep(3)

    async def step(key: Key) -> datetime | None:
        if key[0] == "slots":
            dispatch.hand_out(space)
            return None
        return await {"dags": dags.step, "dagruns": runs.step, "dagfolders": folders.step}[key[0]](space, key[1])

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(space.queue.serve(step))
        tasks.create_task(space.events.send())
        tasks.create_task(_keep_in_step(space))


async def _read_all(space: Space) -> None:
    for kind, labels in WATCHED.items():
        if kind != "configmaps":
            async for resource in space.client.list(kind, labels, cached=kind == "dagruns"):
                space.observe(kind, resource)
    await revisions.list_revisions(space, first=True)
    for run in space.runs.values():
        if run.status.started and not run.status.settled:
            run.activity, space.active[run.uid] = Activity(), run


async def _keep_in_step(space: Space) -> None:
    for _ in range(_CATCH_UP_SECONDS):
        await asyncio.sleep(1)
        if not space.queue.backlog:
            break
    space.caught_up.set()
    unused_bundles: set[str] = set()
    while True:
        await asyncio.sleep(parse_duration(space.settings.resync).total_seconds())
        try:
            for kind in WATCHED:
                await _resync(space, kind)
            await _remove_strays(space)
            for dag in list(filter(None, map(space.find_dag, space.waiters))):  # a missed deletion could hold them up
                await archive.read(space, dag)
            await asset_events.prune(space)
            unused_bundles = await pruning.sweep_bundles(space, await revisions.list_revisions(space), unused_bundles)
        except ApiError as error:
            log.warning("cannot resync: %s", error, extra={"namespace": space.name})
        for dag in space.dags.values():
            if dag.ledger and not any(run.running for run in space.runs_of(dag)) and not space.waiters.get(dag.dag_id):
                dag.ledger = None


async def _resync(space: Space, kind: Kind) -> None:
    """No deletion is reported from a gap in a watch, and a watch can stall. Read live whatever differs."""
    if kind == "configmaps":
        activities = [run.activity for run in space.active.values() if run.activity]
        known = {name: record.version for each in activities for name, record in each.records.items()}
    elif kind == "dagruns":
        known = {name: run.version for name, run in space.runs.items() if not run.archived}
    else:
        known = {name: version for name, (_, version) in space.seen[kind].items()}
    listed = {
        each["metadata"]["name"]: int(each["metadata"]["resourceVersion"])
        async for each in space.client.list(kind, WATCHED[kind], brief=True, cached=kind != "dags")
    }
    if kind == "dags" and any(version < known.get(name, 0) for name, version in listed.items()):
        raise RolledBack(f"the DAGs in {space.name} are older than they were, as after a restore of etcd")
    for name in sorted(known.keys() | listed.keys()):
        if known.get(name) != listed.get(name) and (kind != "configmaps" or name in known):
            await space.refresh(kind, name)


async def _remove_strays(space: Space) -> None:
    """A pod whose making we took for failed can turn up after its run has settled."""
    settled = {run.uid for run in space.runs.values() if run.status.settled and run.over}
    for name, pod in list(space.pods.items()):
        if pod.run_uid in settled and not pod.deleted:
            await space.client.delete("pods", name, pod.uid)
