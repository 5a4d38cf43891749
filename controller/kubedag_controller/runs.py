"""One step of a run: take in the news, ask the engine, act, and save the status."""

import asyncio
import contextlib
from collections.abc import Coroutine, Iterable
from datetime import datetime, timedelta
from typing import Any

import msgspec

from kubedag_core import names
from kubedag_core.api import ApiError
from kubedag_core.attempt import Attempt, Outcome
from kubedag_core.clock import utcnow
from kubedag_core.engine import Engine
from kubedag_core.facts import summarized
from kubedag_core.model import Invalid
from kubedag_core.states import FINISHED

from . import archive, deferred, dispatch, metrics, standby, starting
from .attempts import Attempts
from .known import Activity, Run
from .revisions import current_revision
from .space import Space

_BATCH = 32  # pods made or checked in one step, so that results are taken in between
_XCOM_KEYS = 100
_GATHER = timedelta(seconds=0.3)  # changes come in bursts, and one write covers a burst


async def step(space: Space, name: str) -> datetime | None:
    run = space.runs.get(name)
    if not run or run.deleting or (run.status.settled and run.over):
        return None
    try:
        if run.archived:
            await archive.take_out(space, run)
        if run.problem:
            raise Invalid(run.problem)
        if not run.status.started and (again := await starting.start(space, run)) is not True:
            return again or None
        if run.status.settled and not starting.admit(space, run):
            return None
        activity, engine = await starting.activate(space, run)
        # News may have come during the read. A run that must wait for a turn winds up meanwhile, to free its slots.
        if run.has_news and starting.admit(space, run):
            await _act(space, run, activity, engine)
            return utcnow()
        return await _advance(space, run, activity, engine)
    except Invalid as error:
        await starting.refuse(space, run, str(error))
        return None
    except Exception as error:
        # A write may or may not have happened, so what we hold proves nothing: read it all again.
        run.reread()
        await space.refresh("dagruns", name)
        if isinstance(error, ApiError) and error.code in (403, 422) and space.runs.get(name) is run:
            await starting.save(space, run, msgspec.structs.replace(run.status, message=f"held up: {error}"))
        raise


async def together(steps: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Run all to their end before any error is raised, so that nothing still writes when the run is read again."""
    for result in await asyncio.gather(*steps, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result


async def _advance(space: Space, run: Run, activity: Activity, engine: Engine) -> datetime | None:
    attempts, now = Attempts(space, run, activity, engine), utcnow()
    activity.take_in(engine, now)
    if run.spec.cancel and run.status.state not in FINISHED:
        engine.stop("the run was cancelled")
    engine.advance(now)
    if unwanted := engine.unwanted():
        await together(attempts.end(a.assignment.name, Outcome.stop(a, reason, now)) for a, reason in unwanted)
        activity.take_in(engine, now)
    wakes = [await deferred.judge_all(space, run, engine, attempts), await dispatch.prepare(space, run, engine)]
    activity.take_in(engine, now)
    engine.advance(now)
    dispatch.hand_out(space)
    if run.status.state in FINISHED or not engine.result():  # a DAG's callback may look at its run's state
        engine.conclude(now)
        for order in list(engine.owed.values()):
            engine.observe(Attempt(assignment=order))
            activity.granted.append(order)
    wakes.append(await standby.plan(space, run, activity, engine, attempts))
    orders, activity.granted = activity.granted[:_BATCH], activity.granted[_BATCH:]
    await together(map(attempts.launch, orders))
    await _save(space, run, activity, engine)
    await together(map(attempts.check, activity.due_checks(engine, utcnow(), _BATCH)))
    await _save(space, run, activity, engine)
    if run.owner is None:
        await starting.adopt(space, run)
    if activity.granted or activity.to_check or engine.owed or engine.board.unsettled:
        return now
    wakes += [engine.next_wake(), activity.next_save, activity.timers[0][0] if activity.timers else None]
    return min(filter(None, wakes), default=None)


async def _act(space: Space, run: Run, activity: Activity, engine: Engine) -> None:
    """Carry out the next clear or mark. It is saved before any attempt follows from it."""
    action, status = run.spec.actions[engine.epoch], run.status
    activity.take_in(engine, utcnow())
    engine.settle()
    if action.latest and (dag := space.dag_of(run)):
        with contextlib.suppress(Invalid):  # a DAG that is broken now leaves the run with its own code
            revision = await current_revision(space, dag)
            await starting.provide(space, dag, run, revision)
            status = starting.pinned(status, revision)
            known = [each for history in engine.board.histories.values() for each in history.attempts.values()]
            engine = Engine(revision.graph, engine.facts, revision.name, engine.task_statuses(), known, engine.epoch)
    try:
        engine.apply(action)
    except Invalid as error:
        space.events.post("DAGRun", run.metadata, "ActionRefused", str(error), warning=True)
    else:
        what = ", ".join(action.tasks) or "all tasks"
        space.events.post(
            "DAGRun", run.metadata, "Cleared" if action.do == "clear" else "Marked", f"{action.do}: {what}"
        )
    engine.settle()
    if status.state in FINISHED and not engine.result():
        status = msgspec.structs.replace(status, started=utcnow(), ended=None)
    status = msgspec.structs.replace(summarized(status, engine, utcnow()), settled=False)
    await starting.save(space, run, status)
    run.reread()


async def _save(space: Space, run: Run, activity: Activity, engine: Engine) -> None:
    """Write the status if it is due. A larger run is written less often, so the bytes per task stay the same."""
    now, board, before = utcnow(), engine.board, run.status
    ended = engine.result() is not None
    if ended and before.state in FINISHED:
        engine.conclude(now)
    settled = ended and before.state in FINISHED and not (activity.records or engine.live or engine.owed)
    if board.changes == activity.saved_changes and not settled:
        return
    if activity.next_save is None:
        pause = timedelta(seconds=max(2, board.total.total() / 250))
        activity.next_save = max(now + _GATHER, (activity.saved_at or now - pause) + pause)
    if not ended and now < activity.next_save:
        return
    activity.saved_changes, activity.saved_at, activity.next_save = board.changes, now, None
    status = before if before.state in FINISHED else summarized(before, engine, now)
    if ended:
        keys = {names.digest(i.task.id, key) for i in board.instances() if i.outcome for key in i.outcome.lengths}
        status = msgspec.structs.replace(status, settled=settled, xcom_keys=sorted(keys)[:_XCOM_KEYS])
    await starting.save(space, run, status)
    if ended and before.state not in FINISHED:
        metrics.RUNS_ENDED.labels(space.name, status.dag, status.state).inc()
        if status.state == "failed":
            space.events.post("DAGRun", run.metadata, "Failed", status.message or "", warning=True)
        else:
            space.events.post("DAGRun", run.metadata, "Succeeded", f"succeeded in {status.duration}")
    if settled:
        space.deactivate(run)
