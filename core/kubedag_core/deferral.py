"""Tasks that need no pod: how they begin, and when their wait is over."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from .attempt import Answer, Attempt, Outcome, Question, RunFacts
from .clock import brief, parse_duration, parse_moment, parse_time_of_day
from .dag import DagSpec
from .run import RunSpec, RunStatus, TaskStatus
from .states import FINISHED
from .task import TaskSpec
from .validation import parse_run
from .waits import Trigger, Wait

# The states of what a wait is about, in the run of a logical date. None while there is no such run.
Lookup = Callable[[datetime], list[str] | None]


class Pending(NamedTuple):
    reason: str
    wake: datetime | None = None


def first_outcome(task: TaskSpec, now: datetime) -> Outcome | None:
    """The outcome that an attempt is born with when there is no code to run."""
    if task.runs_code:
        return None
    if task.wait or task.trigger:
        return Outcome(state="deferred", ended=now, wait=task.wait, trigger=task.trigger)
    return Outcome(state="success", ended=now)


def target_time(wait: Wait, run: RunFacts, zone: tzinfo) -> datetime:
    if wait.until is None:
        return run.interval.end + parse_duration(wait.delay or 0)
    if clock := parse_time_of_day(wait.until):
        day = run.interval.end.astimezone(clock.tzinfo or zone).date()
        return datetime.combine(day, clock, clock.tzinfo or zone).astimezone(UTC)
    return parse_moment(wait.until, zone)


def target_dates(wait: Wait, run: RunFacts) -> list[datetime]:
    return [parse_moment(each) for each in wait.dates] or [run.logical_date - parse_duration(wait.delta or 0)]


def watched_tasks(wait: Wait, dag: DagSpec) -> list[str]:
    return wait.tasks + [each.id for each in dag.tasks if wait.group and f"{each.group}.".startswith(f"{wait.group}.")]


def watched_states(wait: Wait, dag: DagSpec, run: RunStatus) -> list[str]:
    """The states, in one run of the other DAG, of what a wait is about."""
    if not (wait.tasks or wait.group):
        return [run.state or "queued"]
    found = [run.tasks.get(name, TaskStatus(state="none")) for name in watched_tasks(wait, dag)]
    return [each for task in found for each in task.mapped or [task.state]]


def triggered_run(trigger: Trigger) -> RunSpec:
    spec = {"dag": trigger.dag, "conf": trigger.conf, "logicalDate": trigger.logical_date, "runId": trigger.run_id}
    return parse_run({"spec": spec})


def failed(wait: Wait, reason: str, now: datetime, *, final: bool = False) -> Outcome:
    return Outcome(state="skipped" if wait.soft_fail else "failed", ended=now, reason=reason, final=final)


def judge_wait(attempt: Attempt, wait: Wait, zone: tzinfo, now: datetime, lookup: Lookup) -> Outcome | Pending:
    run = attempt.assignment.run
    timeout = parse_duration(wait.timeout) if wait.timeout is not None else timedelta(days=7 if wait.dag else 36500)
    deadline = (attempt.assignment.first_started or attempt.assignment.created) + timeout
    if wait.dag is None:
        target = target_time(wait, run, zone)
        if target <= min(now, deadline):
            return Outcome(state="success", ended=now)
        pending = Pending(f"waits until {target:%Y-%m-%d %H:%M:%S} UTC", min(target, deadline))
    else:
        dates = target_dates(wait, run)
        what = f"{', '.join(wait.tasks) or wait.group or 'the run'} of DAG {wait.dag} for {dates[0].isoformat()}"
        states = [state for date in dates for state in lookup(date) or ["absent"]]
        if bad := set(states) & set(wait.failed_states):
            return failed(wait, f"{what} is {bad.pop()}", now)
        if set(states) & set(wait.skipped_states):
            return Outcome(state="skipped", ended=now, reason=f"{what} was skipped")
        if set(states) <= set(wait.allowed_states or ["success"]):
            return Outcome(state="success", ended=now)
        pending = Pending(f"waits for {what}", deadline)
    if now >= deadline:
        return failed(wait, f"timed out after {brief(timeout)}: it still {pending.reason}", now, final=True)
    return pending


def judge_trigger(trigger: Trigger, run: str, state: str, now: datetime) -> Outcome | Pending:
    """What the state of the run that a task started means for that task."""
    if not trigger.wait or state in (trigger.allowed_states or ["success"]):
        return Outcome(state="success", ended=now)
    if state in (trigger.failed_states or ()) or state in FINISHED:
        return Outcome(state="failed", ended=now, reason=f"the run {run} of DAG {trigger.dag} ended in {state}")
    return Pending(f"waits for the run {run} of DAG {trigger.dag}")


def answer(question: Question, verdict: Outcome | Pending, run_id: str | None) -> Answer | None:
    """What to tell a task that asked, unless it must wait on for the run that it started."""
    if isinstance(verdict, Outcome):
        return Answer(number=question.number, outcome=verdict, run_id=run_id)
    return None if question.trigger else Answer(number=question.number)


def within_timeout(verdict: Outcome | Pending, task: TaskSpec, attempt: Attempt, now: datetime) -> Outcome | Pending:
    """The task's timeout also counts the time that it waits with no pod, unless the wait has a timeout of its own."""
    wait = attempt.outcome.wait if attempt.outcome else None
    if isinstance(verdict, Outcome) or not task.timeout or (wait and wait.timeout is not None):
        return verdict
    deadline = (attempt.claim.started if attempt.claim else attempt.assignment.created) + parse_duration(task.timeout)
    if now < deadline:
        return Pending(verdict.reason, min(verdict.wake or deadline, deadline))
    return Outcome(
        state="failed", ended=now, reason=f"it ran past its timeout of {task.timeout}: it still {verdict.reason}"
    )
