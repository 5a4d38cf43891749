"""From a DAGRun's spec to the dates and ids that its tasks see."""

from datetime import datetime

import msgspec

from .attempt import RunFacts
from .clock import parse_moment
from .dag import DagSpec
from .run import RunSpec, RunStatus
from .schedule import Schedule


def dated(status: RunStatus, run: RunSpec, schedule: Schedule, created: datetime) -> RunStatus:
    """The status with the run's dates and id, which never change once set."""
    if status.logical_date:
        return status
    logical = parse_moment(run.logical_date, schedule.zone) if run.logical_date else created
    return msgspec.structs.replace(
        status,
        logical_date=logical,
        data_interval=run.data_interval or schedule.manual_interval(logical),
        run_id=run.run_id or f"{run.type}__{logical.isoformat()}",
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
