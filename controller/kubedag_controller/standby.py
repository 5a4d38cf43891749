"""Start ahead: a few pods wait for their turn, so that no pod start stands between two tasks."""

from datetime import datetime

from kubedag_core import ahead
from kubedag_core.attempt import Attempt, Outcome
from kubedag_core.clock import utcnow
from kubedag_core.engine import Engine
from kubedag_core.merging import pod_template
from kubedag_core.slots import Usage
from kubedag_core.task import TaskSpec

from .attempts import Attempts
from .known import Activity, Run
from .space import Space


async def plan(space: Space, run: Run, activity: Activity, engine: Engine, attempts: Attempts) -> datetime | None:
    """Withdraw the pods that have waited long enough, and order new ones. Returns when to look again."""
    now, wakes = utcnow(), []
    for attempt in [each for each in engine.live.values() if each.assignment.standby]:
        until = attempt.assignment.created + ahead.LONGEST_WAIT
        if now < until and not space.crowded:
            wakes.append(until)
        elif engine.live.get(attempt.assignment.name) is attempt:
            await attempts.end(attempt.assignment.name, Outcome.stop(attempt, "it was not needed in time", now))
    wakes += [space.crowded_until] if space.crowded_until and space.crowded else []
    dag = space.dag_of(run)
    # Until some code has run, pods started ahead would only slow the first task down.
    activity.begun = activity.begun or any(each.attempt.claim for each in activity.records.values())
    if not (dag and dag.spec and dag.spec.start_ahead and activity.begun) or space.crowded or engine.board.lanes:
        return min(wakes, default=None)
    room = None
    for instance, turn in ahead.upcoming(engine, dag.durations, now):
        if turn - ahead.LEAD > now:
            wakes.append(turn - ahead.LEAD)
            continue
        room = _room(space, engine, dag.spec.max_active_tasks) if room is None else room
        if room <= 0:
            break
        if _may_stand_by(space, engine, instance.task):
            room -= 1
            order = engine.assign(instance, now, standby=True)
            engine.observe(Attempt(assignment=order))
            activity.granted.append(order)
    return min(wakes, default=None)


def _room(space: Space, engine: Engine, dag_limit: int | None) -> int:
    """Waiting pods take no slots, but they keep within the limits on pods all the same."""
    usage = Usage([each.activity.engine for each in space.active.values() if each.activity and each.activity.engine])
    rooms = [space.settings.start_ahead, space.slots.max_pods - usage.pods]
    if dag_limit:
        rooms.append(dag_limit - usage.of_dag(engine.facts.dag))
    return min(rooms) - usage.standing_by


def _may_stand_by(space: Space, engine: Engine, task: TaskSpec) -> bool:
    spec = engine.graph.spec
    containers = pod_template(space.settings.task, spec, spec.defaults, task)["spec"]["containers"]
    cheap = all(ahead.is_cheap(each.get("resources", {})) for each in containers)
    return cheap and ahead.starts_the_same_early(engine, task)
