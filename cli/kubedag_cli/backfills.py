"""A backfill: one DAGRun for each date of a range. The controller starts them in order, a few at a time."""

import itertools
import re
from collections import Counter, defaultdict
from datetime import datetime
from typing import Literal, NamedTuple

from kubedag_core import limits, names
from kubedag_core.api import ApiError
from kubedag_core.beats import NEVER
from kubedag_core.clock import parse_moment, utcnow
from kubedag_core.ledger import Ledger, read_ledger
from kubedag_core.model import Invalid, Object, at
from kubedag_core.run import RunStatus
from kubedag_core.schedule import Tick
from kubedag_core.states import FINISHED
from kubedag_runner.runs import run_status

from .actions import create_run, schedule_of, served
from .cluster import Cluster
from .listings import glances, runs_of

Rerun = Literal["none", "failed", "all"]
_NOTE = f"{names.GROUP}/backfill"  # on each run: how many runs its backfill has, and when that was asked for
_FORGOTTEN = "no longer remembered"


class Step(NamedTuple):
    tick: Tick
    name: str  # of the run to make, or of the one that the date has
    earlier: str | None  # the state of the date's latest run
    do: Literal["run", "rerun", "skip"]

    def row(self) -> Object:
        return {"logicalDate": self.tick.logical_date, "name": self.name, "earlier": self.earlier, "do": self.do}


def _ledger(cluster: Cluster, dag: Object) -> Ledger:
    """What the controller remembers of pruned runs. It enters a run before deleting it, so read this after the runs."""
    return read_ledger(cluster.get("configmaps", names.ledger(dag["metadata"]["name"], dag["metadata"]["uid"])))


def due_ticks(dag: Object, first: str, last: str) -> list[Tick]:
    schedule, now = schedule_of(dag), utcnow()
    with at("the first date"):
        start = parse_moment(first, schedule.zone)
    with at("the last date"):
        end = parse_moment(last, schedule.zone)
        if re.fullmatch(r"\d{4}-\d\d-\d\d", last):  # a day stands for all of it
            end = parse_moment(f"{last}T23:59:59", schedule.zone)
    if end < start:
        raise Invalid(f"the last date, {last}, is before the first, {first}")
    due = itertools.takewhile(lambda tick: tick.run_after <= now, schedule.between(start, end))
    ticks = list(itertools.islice(due, limits.DUE_RUNS_LISTED + 1))
    if len(ticks) > limits.DUE_RUNS_LISTED:
        raise Invalid(f"the range holds more than {limits.DUE_RUNS_LISTED:,} runs; backfill it in parts")
    if not ticks:
        raise Invalid(f"the schedule has no date from {first} to {last} that is due by now")
    return ticks


def plan(cluster: Cluster, dag: Object, first: str, last: str, rerun: Rerun = "none") -> list[Step]:
    """What to do for each date that is due. A date whose run is under way is never run again."""
    dag_name, ticks = dag["metadata"]["name"], due_ticks(dag, first, last)
    kept = [(run["metadata"]["name"], run_status(run)) for run in runs_of(cluster, dag)]
    ledger = _ledger(cluster, dag)
    by_date: dict[datetime | None, list[tuple[str, RunStatus]]] = defaultdict(list)
    for name, status in [*((each.name, each.status) for each in ledger.runs), *kept]:
        by_date[status.logical_date].append((name, status))
    forgotten = ledger.forgotten_until
    again = {"none": (), "failed": ("failed",), "all": ("failed", "success", _FORGOTTEN)}[rerun]
    steps = []
    for tick in ticks:
        name, runs = names.scheduled_run(dag_name, tick.logical_date), by_date[tick.logical_date]
        earlier = _FORGOTTEN if forgotten and tick.logical_date <= forgotten else None
        if runs:
            name, latest = max(runs, key=lambda run: run[1].ended or NEVER)
            earlier = latest.state or "queued"
        if earlier in again:
            # A new run leaves the earlier ones to be seen. Named after the last, it is made once if two people ask.
            steps.append(Step(tick, names.other_run(dag_name, "rerun", name), earlier, "rerun"))
        else:
            steps.append(Step(tick, name, earlier, "skip" if earlier else "run"))
    return steps


def start(cluster: Cluster, dag: Object, steps: list[Step], *, limit: int | None, conf: Object) -> list[Step]:
    """Make the runs of a plan, and return it as it was carried out."""
    dag_name, done = served(cluster, dag)["metadata"]["name"], []
    notes = {_NOTE: f"{sum(step.do != 'skip' for step in steps)} runs, {utcnow().isoformat()}"}
    for step in steps:
        date = step.tick.logical_date.isoformat()
        spec = {"type": "backfill", "logicalDate": date, "dataInterval": step.tick.interval.to_dict()}
        run_id = f"backfill__{date}__{step.name.rpartition('-')[2]}" if step.do == "rerun" else None
        try:
            if step.do != "skip":
                given = {"backfillLimit": limit, "conf": conf, "runId": run_id}
                create_run(cluster, dag_name, {"name": step.name, "annotations": notes}, spec | given)
        except ApiError as error:
            if error.reason != "AlreadyExists":
                raise
            step = step._replace(earlier="queued", do="skip")
        done.append(step)
    return done


def progress(cluster: Cluster, dag: Object, before: dict[str, str]) -> dict[str, str]:
    """The present state of each run in `before`, pruned or not. One that was removed unfinished is `deleted`."""

    def kept(*, cached: bool) -> dict[str, str]:
        return {run.name: run.state for run in glances(cluster, [dag["metadata"]["name"]], cached=cached)}

    states = kept(cached=True)
    if any(name not in states and state not in (*FINISHED, "deleted") for name, state in before.items()):
        states = kept(cached=False)  # the API server's cache may lack a run that was just made
        states = {run.name: str(run.status.state) for run in _ledger(cluster, dag).runs} | states
    return {name: states.get(name, state if state in FINISHED else "deleted") for name, state in before.items()}


def under_way(runs: list[Object]) -> list[Object]:
    """How far each unfinished backfill is. It counts what is left, since what has ended may have been pruned."""
    unfinished = (run for run in runs if run.get("status", {}).get("state") not in FINISHED)
    left = Counter(run["metadata"].get("annotations", {}).get(_NOTE, "") for run in unfinished)
    sizes = {note: int(size[1]) for note in left if (size := re.match(r"(\d{1,9}) runs", note))}
    return [{"done": size - left[note], "total": size} for note, size in sizes.items()]
