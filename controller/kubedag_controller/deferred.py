"""Tasks that wait with no pod: for a time, for another DAG, or for a run that they started."""

import json
from datetime import datetime, timedelta

from kubedag_core import names
from kubedag_core.attempt import XCOM_PREFIX, Attempt, Outcome
from kubedag_core.clock import parse_moment, parse_zone, utcnow
from kubedag_core.deferral import (
    Pending,
    answer,
    failed,
    judge_trigger,
    judge_wait,
    triggered_run,
    watched_states,
    watched_tasks,
    within_timeout,
)
from kubedag_core.engine import Engine
from kubedag_core.model import Invalid, suggest
from kubedag_core.run import Action
from kubedag_core.validation import check_wait
from kubedag_core.waits import Trigger, Wait

from . import past
from .attempts import Attempts
from .known import Dag, Run
from .space import Space
from .starting import new_run

_ENDED_AT_ONCE = 16  # so that the run takes in results and saves its status in between


async def judge_all(space: Space, run: Run, engine: Engine, attempts: Attempts) -> datetime | None:
    """End the waits that are over, and answer the tasks that asked. Returns when the next wait might be over."""
    wakes, ended = [], 0
    for attempt, order in [(each, order) for each in engine.live.values() if (order := each.order)]:
        if ended == _ENDED_AT_ONCE:
            return utcnow()
        name, run_id = attempt.assignment.name, None
        try:
            if order.trigger:
                verdict, run_id = await _trigger(space, run, engine, attempt, order.trigger, order.number)
            else:
                verdict = await _wait(space, run, engine, attempt, order.wait or Wait())
        except Invalid as error:
            verdict = Outcome(state="failed", ended=utcnow(), reason=str(error))
        if not attempt.outcome:
            if reply := answer(order, verdict, run_id):
                await attempts.write(name, {"data": {"answer": reply.to_json()}})
            continue
        if task := engine.graph.tasks.get(attempt.assignment.task):
            verdict = within_timeout(verdict, task, attempt, utcnow())
        if isinstance(verdict, Outcome):
            data = {f"{XCOM_PREFIX}trigger_run_id": json.dumps(run_id)} if run_id else {}
            await attempts.end(name, attempt.finished_by(verdict), data=data)
            ended += 1
        else:
            engine.note(attempt.assignment, verdict.reason)
            wakes.append(verdict.wake)
    return min(filter(None, wakes), default=None)


async def _other_dag(space: Space, run: Run, text: str) -> Dag | None:
    space.waiters[text].add(("dagruns", run.name))
    dag = space.holder_of(text) or space.dags.get(text)
    if dag:
        await past.load_ledger(space, dag)
    return dag


def _unknown(space: Space, text: str) -> str:
    return f"there is no DAG {text!r}{suggest(text, [each.dag_id for each in space.dags.values()])}"


async def _wait(space: Space, run: Run, engine: Engine, attempt: Attempt, wait: Wait) -> Outcome | Pending:
    check_wait(wait)
    dag = await _other_dag(space, run, wait.dag) if wait.dag else None
    spec = dag.spec if dag else None
    if wait.dag and wait.check_existence:
        if dag is None:
            return failed(wait, _unknown(space, wait.dag), utcnow())
        if spec and (missing := set(wait.tasks) - {each.id for each in spec.tasks}):
            return failed(wait, f"the DAG {wait.dag} has no task {min(missing)!r}", utcnow())
        if spec and wait.group and not watched_tasks(wait, spec):
            return failed(wait, f"the DAG {wait.dag} has no group {wait.group!r}", utcnow())

    def lookup(date: datetime) -> list[str] | None:
        status = past.run_at(space, dag, date) if dag else None
        return watched_states(wait, spec, status) if spec and status else None

    return judge_wait(attempt, wait, parse_zone(engine.graph.spec.timezone), utcnow(), lookup)


async def _trigger(
    space: Space, run: Run, engine: Engine, attempt: Attempt, trigger: Trigger, number: int
) -> tuple[Outcome | Pending, str | None]:
    """The verdict, and the id of the run that was started."""
    dag = await _other_dag(space, run, trigger.dag)
    if dag is None:
        raise Invalid(_unknown(space, trigger.dag))
    order = attempt.assignment
    instance = engine.board.find(order.task, order.index)
    # The same for every try and after any restart; new only when the task is cleared.
    token = names.digest(run.uid, order.task, order.index, instance.epoch if instance else 0, number, length=16)
    pruned = next((each for each in (dag.ledger.runs if dag.ledger else ()) if each.trigger == token), None)
    if pruned:
        return judge_trigger(trigger, pruned.name, pruned.status.state or "failed", utcnow()), pruned.status.run_id
    other = next((each for each in space.runs_of(dag) if each.notes.get(names.TRIGGER_NOTE) == token), None)
    if other is None:
        started = await _start(space, dag, trigger, token, order.created + timedelta(microseconds=number))
        if isinstance(started, Outcome):
            return started, None
        other = started
    state = "running" if other.has_news else other.status.state or "queued"
    return judge_trigger(trigger, other.name, state, utcnow()), other.status.run_id or other.spec.run_id


async def _start(space: Space, dag: Dag, trigger: Trigger, token: str, asked: datetime) -> Run | Outcome:
    if trigger.fail_if_suspended and dag.spec and dag.spec.suspended:
        raise Invalid(f"the DAG {trigger.dag} is suspended")
    spec = triggered_run(trigger)
    date = parse_moment(spec.logical_date, dag.schedule.zone) if spec.logical_date and dag.schedule else None
    same = [
        each
        for each in space.runs_of(dag)
        if each.logical_date == date or (spec.run_id and spec.run_id == (each.status.run_id or each.spec.run_id))
    ]
    was = any(
        s.logical_date == date or s.run_id == (spec.run_id or "") for _, s in past.statuses(space, dag) if s.ended
    )
    if (same or was) and not trigger.reset:
        reason = f"the DAG {trigger.dag} already has a run with this id or logical date"
        return Outcome(state="skipped" if trigger.skip_if_exists else "failed", ended=utcnow(), reason=reason)
    if same:
        other = same[-1]
        actions = [each.to_dict() for each in (*other.spec.actions, Action(do="clear", latest=True))]
        metadata = {"resourceVersion": str(other.version), "annotations": {names.TRIGGER_NOTE: token}}
        changes = {
            "metadata": metadata | {"labels": {names.ARCHIVED_LABEL: None}},
            "spec": {"actions": actions, "cancel": None},
        }
        resource = await space.client.patch("dagruns", other.name, changes)
    else:
        spec.logical_date = (date or asked).isoformat()
        spec.run_id = spec.run_id or f"manual__{spec.logical_date}"
        name = names.other_run(dag.name, "triggered", token)
        resource = await space.client.ensure("dagruns", new_run(dag, name, spec.to_dict(), {names.TRIGGER_NOTE: token}))
    space.observe("dagruns", resource)
    if resource["metadata"]["name"] not in space.runs:
        raise Invalid("the run that it started was deleted")
    return space.runs[resource["metadata"]["name"]]
