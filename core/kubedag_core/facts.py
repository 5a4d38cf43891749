"""A run's status through its life, and the facts that its tasks see."""

from datetime import datetime

import msgspec

from . import limits
from .attempt import RunFacts
from .clock import brief, parse_moment
from .dag import DagSpec
from .engine import Engine
from .model import condition
from .run import RunSpec, RunStatus
from .schedule import Schedule
from .states import FINISHED, RunState


def dated(status: RunStatus, run: RunSpec, schedule: Schedule, created: datetime, uid: str = "") -> RunStatus:
    """The status with the run's dates and id, which never change once set."""
    if status.logical_date:
        return status
    logical = parse_moment(run.logical_date, schedule.zone) if run.logical_date else created
    apart = f"_{uid[:8]}" if uid and not run.logical_date else ""  # two runs can be made within one second
    return msgspec.structs.replace(
        status,
        logical_date=logical,
        data_interval=run.data_interval or schedule.manual_interval(logical),
        run_id=run.run_id or f"{run.type}__{logical.isoformat()}{apart}",
    )


def run_facts(name: str, uid: str, run: RunSpec, status: RunStatus, dag: DagSpec) -> RunFacts:
    """The facts of a run that has started."""
    assert status.dag and status.run_id and status.logical_date and status.data_interval and status.started
    return RunFacts(
        name=name,
        uid=uid,
        dag=status.dag,
        dag_id=dag.dag_id or status.dag,
        run_id=status.run_id,
        type=run.type,
        logical_date=status.logical_date,
        interval=status.data_interval,
        run_after=max(status.logical_date, status.data_interval.end),
        started=status.started,
        conf=run.conf,
        asset_updates=run.asset_updates,
    )


def abridged(facts: RunFacts) -> RunFacts:
    """The facts as each attempt's record holds them, so that a wide run does not multiply a large conf."""
    if len(msgspec.json.encode([facts.conf, facts.asset_updates])) <= limits.COPIED_CONF_BYTES:
        return facts
    return msgspec.structs.replace(facts, conf={}, asset_updates=[], abridged=True)


def concluded(status: RunStatus, state: RunState, message: str | None, now: datetime) -> RunStatus:
    """The status in this state, with its times and conditions to match."""
    over = state in FINISHED
    ended = (status.ended or now) if over else None
    message = message and message[: limits.MESSAGE_LENGTH]
    holding = {"Complete": over, "Succeeded": state == "success", "Failed": state == "failed"}
    return msgspec.structs.replace(
        status,
        state=state,
        message=message,
        ended=ended,
        duration=brief(ended - status.started) if ended and status.started else None,
        conditions=[
            condition(status.conditions, kind, holds, state.title(), "", now) for kind, holds in holding.items()
        ],
    )


def summarized(status: RunStatus, engine: Engine, now: datetime) -> RunStatus:
    """The status of a run that has started, brought up to date with its engine."""
    result = engine.result()
    status = concluded(status, result or "running", engine.failure() if result == "failed" else None, now)
    return msgspec.structs.replace(status, tasks=engine.task_statuses(), progress=engine.progress(), epoch=engine.epoch)
