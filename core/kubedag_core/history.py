"""What the attempts of one task instance add up to."""

from datetime import datetime, timedelta
from typing import NamedTuple

from . import limits
from .attempt import Attempt, Outcome
from .clock import parse_duration
from .states import TaskState
from .task import TaskSpec


class Standing(NamedTuple):
    state: TaskState
    due: datetime | None = None  # when the next attempt may start


def is_real(attempt: Attempt) -> bool:
    """False for a pod that was started ahead and never told to go."""
    return not attempt.assignment.standby and not (attempt.outcome and attempt.outcome.state == "withdrawn")


def will_retry(attempt: Attempt, outcome: Outcome) -> bool:
    assignment = attempt.assignment
    return outcome.state == "failed" and not outcome.final and assignment.try_number <= assignment.max_tries


def retry_delay(task: TaskSpec, retries_used: int) -> timedelta:
    first = parse_duration("5m" if task.retry_delay is None else task.retry_delay).total_seconds()
    longest = max(first, 86400)
    if task.max_retry_delay is not None:
        longest = parse_duration(task.max_retry_delay).total_seconds()
    return timedelta(seconds=min(first * (task.retry_backoff or 1) ** min(retries_used, 64), longest))


class History:
    def __init__(self) -> None:
        self.attempts: dict[int, Attempt] = {}

    def real(self, epoch: int = 0) -> list[Attempt]:
        """The attempts that count since the instance was last cleared, oldest first."""
        return [each for _, each in sorted(self.attempts.items()) if each.assignment.epoch >= epoch and is_real(each)]

    def latest(self, epoch: int = 0) -> Attempt | None:
        return next(reversed(self.real(epoch)), None)

    def standing(self, task: TaskSpec, epoch: int) -> Standing | None:
        attempts = self.real(epoch)
        if not attempts:
            return None
        last, outcome = attempts[-1], attempts[-1].outcome
        if outcome is None:
            return Standing("running" if last.claim else "queued")
        match outcome.state:
            case "success" | "skipped" | "deferred":
                return Standing(outcome.state)
            case "up_for_reschedule":
                return Standing("up_for_reschedule", outcome.resume_at or outcome.ended)
            case "lost" if not outcome.final:
                # No user code ran, so this draws on a budget of its own and not on the task's retries.
                lost = [bool(each.outcome and each.outcome.state == "lost") for each in reversed(attempts)]
                in_a_row = [*lost, False].index(False)
                if in_a_row < limits.START_FAILURES:
                    return Standing("up_for_reschedule", outcome.ended + timedelta(seconds=2 ** (in_a_row - 1) - 1))
            case "failed" if will_retry(last, outcome):
                used = last.assignment.try_number - attempts[0].assignment.try_number
                return Standing("up_for_retry", outcome.ended + retry_delay(task, used))
        return Standing("failed")

    def next_try(self, epoch: int) -> int:
        last = self.latest()
        if last is None:
            return 1
        resumed = last.outcome and last.outcome.state in ("lost", "up_for_reschedule")
        return last.assignment.try_number + (0 if resumed and last.assignment.epoch >= epoch else 1)
