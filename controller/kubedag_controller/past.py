"""A DAG's earlier runs, kept or pruned. A ledger remembers the states of the pruned ones."""

from datetime import datetime

import msgspec

from kubedag_core import api, limits, names
from kubedag_core.board import Instance
from kubedag_core.dag import PastRun
from kubedag_core.engine import Engine
from kubedag_core.ledger import LEDGER_KEY, Ledger, PrunedRun, read_ledger
from kubedag_core.model import Invalid
from kubedag_core.revision import pack
from kubedag_core.run import RunStatus, TaskStatus

from . import archive
from .known import Dag, Run
from .space import Space

_LEDGER_BYTES = 2 * limits.MIB


async def _read(space: Space, dag: Dag) -> tuple[Ledger, int | None]:
    found = await space.client.get("configmaps", names.ledger(dag.name, dag.uid))
    return read_ledger(found), int(found["metadata"]["resourceVersion"]) if found else None


async def load_ledger(space: Space, dag: Dag) -> None:
    """And the archive. A ledger is held only for DAGs that are asked about their past, until the next resync."""
    if dag.ledger is None:
        if not dag.archive_read:
            await archive.read(space, dag)
        async with dag.lock:
            dag.ledger = dag.ledger or ((await _read(space, dag))[0] if dag.status.pruned else Ledger())


async def remember(space: Space, dag: Dag, runs: list[Run]) -> None:
    """Enter runs in the ledger, before they are deleted."""
    async with dag.lock:
        ledger, version = await _read(space, dag)
        entries = {each.name: each for each in ledger.runs}
        for run in (each for each in runs if not each.turned_away):
            tasks = {name: TaskStatus(state=t.state) for name, t in run.status.tasks.items() if t.state != "success"}
            kept = {key: getattr(run.status, key) for key in ("state", "run_id", "data_interval", "started", "ended")}
            status = RunStatus(logical_date=run.logical_date, tasks=tasks, **kept)
            entries[run.name] = PrunedRun(name=run.name, trigger=run.notes.get(names.TRIGGER_NOTE), status=status)
        ledger.runs = sorted(entries.values(), key=lambda each: each.status.logical_date or dag.created)
        while len(content := ledger.to_json()) > _LEDGER_BYTES or len(ledger.runs) > limits.LEDGER_RUNS:
            cut = len(ledger.runs) // 10 + 1
            dates = [ledger.forgotten_until, ledger.runs[cut - 1].status.logical_date]
            ledger.forgotten_until, ledger.runs = max(filter(None, dates)), ledger.runs[cut:]
        name, data = names.ledger(dag.name, dag.uid), {LEDGER_KEY: pack(content.encode())}
        if version:
            await space.client.replace("configmaps", name, version, {"/binaryData": data})
        else:
            labels = {names.DAG_LABEL: names.label(dag.name), names.ROLE_LABEL: "ledger"}
            metadata = {"name": name, "labels": labels, "ownerReferences": api.owner("DAG", dag.metadata)}
            await space.client.create("configmaps", {"metadata": metadata, "binaryData": data})
        dag.ledger = dag.ledger and ledger


def _whole(pruned: PrunedRun, dag: Dag) -> RunStatus:
    """A pruned run's status, with the successes that the ledger leaves out."""
    tasks = dag.spec.tasks if dag.spec and pruned.status.started else []
    succeeded = dict.fromkeys((each.id for each in tasks), TaskStatus(state="success"))
    return msgspec.structs.replace(pruned.status, tasks=succeeded | pruned.status.tasks)


def _counted(space: Space, dag: Dag) -> list[Run]:
    return [run for run in space.runs_of(dag) if not run.turned_away]


def statuses(space: Space, dag: Dag) -> list[tuple[datetime, RunStatus]]:
    """Every known run by logical date: first the pruned, then the kept in the order they were made."""
    kept = sorted(_counted(space, dag), key=lambda run: run.created)
    pruned = dag.ledger.runs if dag.ledger else []
    return [(each.status.logical_date or dag.created, each.status) for each in pruned] + [
        (run.logical_date, RunStatus(state="running") if run.has_news else run.status) for run in kept
    ]


def run_at(space: Space, dag: Dag, date: datetime) -> RunStatus | None:
    """The newest run with a logical date."""
    if kept := [run for run in _counted(space, dag) if run.logical_date == date]:
        run = max(kept, key=lambda each: each.created)
        return RunStatus(state="running") if run.has_news else run.status
    ledger = dag.ledger or Ledger()
    if pruned := [each for each in ledger.runs if each.status.logical_date == date]:
        return _whole(pruned[-1], dag)
    if ledger.forgotten_until and date <= ledger.forgotten_until:
        raise Invalid(
            f"the runs of DAG {dag.dag_id} up to {ledger.forgotten_until.isoformat()} are no longer remembered"
        )
    return None


def last_success(space: Space, run: Run) -> PastRun | None:
    dag = space.dag_of(run)
    earlier = [
        PastRun(logical_date=date, interval_start=span.start, interval_end=span.end, started=s.started, ended=s.ended)
        for date, s in (_before(space, dag, run, "success") if dag else ())
        if (span := s.data_interval) and s.started and s.ended
    ]
    return earlier[0] if earlier else None


def _before(space: Space, dag: Dag, run: Run, state: str | None = None) -> list[tuple[datetime, RunStatus]]:
    """The run before this one, if there is any."""
    own = run.logical_date
    earlier = [(date, s) for date, s in reversed(statuses(space, dag)) if date < own and state in (None, s.state)]
    return [max(earlier, key=lambda each: each[0])] if earlier else []


def unmet(space: Space, run: Run, engine: Engine, instance: Instance) -> str | None:
    """Why dependsOnPast or waitForDownstream holds an instance back, if it does."""
    if not (dag := space.dag_of(run)):
        return None
    space.waiters[dag.name].add(("dagruns", run.name))
    task = instance.task
    for date, previous in _before(space, dag, run):
        for name in [task.id, *(engine.graph.down[task.id] if task.wait_for_downstream else ())]:
            found = previous.tasks.get(name)
            # A run that has ended names every task it had, apart from those that its ledger entry leaves out.
            state = found.state if found else "success" if previous.ended else "none"
            if state not in ("success", "skipped"):
                return f"depends on the past: {name} is {state} in the run of {date.isoformat()}"
    return None
