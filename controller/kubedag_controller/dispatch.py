"""Hands the namespace's free slots to its runs."""

import contextlib
import functools
from datetime import datetime, timedelta

import msgspec

from kubedag_core import names
from kubedag_core.attempt import Attempt
from kubedag_core.board import Instance
from kubedag_core.clock import utcnow
from kubedag_core.engine import Engine
from kubedag_core.slots import Contender

from . import past
from .known import Run
from .space import Space

_POOLS_AGE = timedelta(seconds=3)


async def prepare(space: Space, run: Run, engine: Engine) -> datetime | None:
    """Read what the decision about this run's ready tasks needs, and say when it should be read again."""
    if engine.board.lanes and (dag := space.dag_of(run)):
        await past.load_ledger(space, dag)
    if not any(lane.pool for lane in engine.board.lanes):
        return None
    if space.pools_read is None or utcnow() >= space.pools_read + _POOLS_AGE:
        found = await space.client.get("configmaps", names.POOLS_CONFIG_MAP) or {}
        pools = {}
        for name, text in found.get("data", {}).items():
            with contextlib.suppress(ValueError):  # its tasks say that the pool is missing
                pools[name] = int(text) if int(text) >= 0 else 10**9
        space.slots.pools, space.pools_read = pools, utcnow()
    return space.pools_read + _POOLS_AGE


def _held_back(space: Space, run: Run, instance: Instance) -> str | None:
    activity = run.activity
    if not activity or not activity.engine or run.has_news or (run.spec.cancel and not activity.engine.stopped):
        return "waits for the run to be read again"
    if (dag := space.dag_of(run)) and dag.ledger is None:
        space.wake_run(run)
        return "waits for the DAG's history to be read"
    unstopped = any(not (each.outcome or each.assignment.standby) for each in instance.history.attempts.values())
    if unstopped or (instance.task.id, instance.index) in activity.stopping.values():
        return "waits for its earlier pod to stop"
    return past.unmet(space, run, activity.engine, instance) if instance.task.needs_past else None


def hand_out(space: Space) -> None:
    """It never waits, so no two decisions interleave. Each run makes the pods that it was granted in its own step."""
    contenders = []
    for run in space.active.values():
        engine = (run.activity.engine or run.activity.held) if run.activity else None
        if engine is None:
            if run.status.started and not (run.status.settled or run.deleting):
                return  # after a restart, its attempts are not counted yet
            continue
        dag = space.dag_of(run)
        limit = (dag.spec if dag and dag.spec else engine.graph.spec).max_active_tasks
        contenders.append(Contender(engine, limit, functools.partial(_held_back, space, run)))
    now, woken = utcnow(), set()
    for engine, instance in space.slots.grant(contenders):
        run = space.active[engine.facts.uid]
        assert run.activity
        if run not in woken:
            woken.add(run)
            engine.facts = msgspec.structs.replace(engine.facts, last_success=past.last_success(space, run))
            space.wake_run(run)
        order = engine.assign(instance, now)
        engine.observe(Attempt(assignment=order))
        run.activity.granted.append(order)
    for contender in contenders:  # a reason to wait may have changed
        run = space.active[contender.engine.facts.uid]
        if (held := run.activity) and not held.next_save and contender.engine.board.changes != held.saved_changes:
            space.wake_run(run)
