"""An attempt: one pod's work on one task instance, recorded in a ConfigMap with the pod's name.

The controller creates the record with an `assignment`. The runner adds a `claim` before any user code runs, then an
`outcome` with the XComs and the log in one write. If the pod is lost, the controller writes the outcome. In between,
a task may add a `question`, to which the controller adds an `answer`.
"""

from datetime import datetime
from typing import Annotated, Literal

import msgspec

from . import names
from .dag import PastRun
from .model import Model, Moment, Object
from .run import AssetUpdate, Interval
from .states import RunType
from .task import Callback
from .waits import Trigger, Wait

XCOM_PREFIX = "xcom."
LOG_KEY = "log.gz"
RENDERED_KEY = "rendered"


class RunFacts(Model, kw_only=True):
    """What a task's context says about its run."""

    name: str
    uid: str
    dag: str
    dag_id: str
    run_id: str
    type: RunType = "manual"
    logical_date: Moment
    interval: Interval
    run_after: Moment
    started: Moment
    conf: Object = {}
    asset_updates: list[AssetUpdate] = []
    last_success: PastRun | None = None
    abridged: bool = False  # conf and asset updates are too large to copy for every task: read them from the run


class Notice(Model, kw_only=True):
    """An order to run only callbacks and emails: of the task, or of the DAG if the assignment names no task."""

    event: Callback
    reason: str = ""


class MappedInput(Model, kw_only=True):
    """Which instances of a mapped task have an XCom, so that a task mapped over those can read its own alone."""

    task: str
    key: str
    width: int
    gaps: str = "0"  # hexadecimal, with a bit set for each index that lacks it

    @property
    def indexes(self) -> list[int]:
        gaps = int(self.gaps, 16)
        return [index for index in range(self.width) if not gaps >> index & 1]


class Assignment(Model, kw_only=True):
    run: RunFacts
    revision: str
    task: str
    index: int = -1
    width: int | None = None  # how many instances a mapped task has
    inputs: list[MappedInput] = []
    number: int = 1  # counts every record of the instance, whatever became of it
    try_number: int = 1
    max_tries: int = 0  # as in Airflow: the last try is number max_tries + 1
    epoch: int = 0  # how many of the run's actions had been carried out
    created: Moment
    first_started: Moment | None = None  # of this try, if it was rescheduled
    reschedules: int = 0
    standby: bool = False  # started ahead: wait until this turns false
    notice: Notice | None = None

    @property
    def name(self) -> str:
        return names.attempt(self.run.name, self.run.uid, self.task, self.index, self.number, bool(self.notice))


class Claim(Model, kw_only=True):
    holder: str
    started: Moment


class Outcome(Model, kw_only=True):
    """How an attempt ended.

    `deferred` hands the task to the controller with `wait` or `trigger`. `lost` and `withdrawn` are the controller's:
    no user code ran, because the pod never got that far or was not needed after all.
    """

    state: Literal["success", "failed", "skipped", "up_for_reschedule", "deferred", "lost", "withdrawn"]
    ended: Moment
    reason: str = ""
    final: bool = False  # fail with no retry
    notified: bool = False  # callbacks and emails for this outcome have run
    stopped: bool = False  # the controller wrote this while the pod may still have been running
    skip: list[str] = []  # tasks to skip, as chosen by a branch or short circuit
    lengths: dict[str, Annotated[int, msgspec.Meta(ge=0)] | None] = {}  # XCom key to length; None if unmappable
    resume_at: Moment | None = None  # for up_for_reschedule
    wait: Wait | None = None
    trigger: Trigger | None = None
    assets: list[AssetUpdate] = []  # extras for the task's outlets, and assets it added while running
    label: str | None = None  # the rendered map_index_template

    @classmethod
    def stop(cls, attempt: "Attempt", reason: str, now: datetime) -> "Outcome":
        """The outcome of an attempt that is no longer wanted."""
        begun = attempt.claim or attempt.outcome
        state: Literal["failed", "withdrawn"] = "failed" if begun else "withdrawn"
        return cls(state=state, ended=now, reason=reason, final=True, notified=True, stopped=True)


class Question(Model, kw_only=True):
    """A wait or a trigger, from a task that stays to go on with the answer. A wait is answered at once."""

    number: int = 0  # how many this attempt has asked before
    wait: Wait | None = None
    trigger: Trigger | None = None


class Answer(Model, kw_only=True):
    number: int
    outcome: Outcome | None = None  # None: the wait is not over
    run_id: str | None = None  # of the run that was triggered


class Attempt(Model, kw_only=True):
    assignment: Assignment
    claim: Claim | None = None
    outcome: Outcome | None = None
    question: Question | None = None  # only while it has no answer

    @property
    def order(self) -> Question | None:
        """What the controller is to wait for or start on its behalf."""
        if self.outcome:
            return Question(wait=self.outcome.wait, trigger=self.outcome.trigger)
        return self.question

    def finished_by(self, verdict: Outcome) -> Outcome:
        """The last outcome of a deferred attempt, which keeps what its pod had reported."""
        earlier = self.outcome or verdict
        return msgspec.structs.replace(verdict, lengths=earlier.lengths, assets=earlier.assets, label=earlier.label)


def read_attempt(record: Object) -> Attempt:
    """Decode a record. User code can write the claim and the outcome, so bad ones fail the attempt and nothing else."""
    data = record["data"]
    attempt = Attempt(assignment=msgspec.json.decode(data["assignment"], type=Assignment))
    try:
        attempt.claim = msgspec.json.decode(data.get("claim", "null"), type=Claim | None)
        attempt.outcome = msgspec.json.decode(data.get("outcome", "null"), type=Outcome | None)
        if "question" in data:
            question, answer = msgspec.json.decode(data["question"], type=Question), read_answer(record)
            attempt.question = None if answer and answer.number == question.number else question
        claim, outcome = attempt.claim, attempt.outcome
        times = (claim and claim.started, outcome and outcome.ended, outcome and outcome.resume_at)
        if any(each and not 1900 < each.year < 9000 for each in times):
            raise msgspec.DecodeError("a time is out of range")
    except (msgspec.DecodeError, RecursionError) as error:
        attempt.claim = None
        reason = f"the task wrote a malformed result: {error}"
        attempt.outcome = Outcome(state="failed", ended=attempt.assignment.created, reason=reason)
    return attempt


def read_answer(record: Object) -> Answer | None:
    answer: Answer | None = msgspec.json.decode(record["data"].get("answer", "null"), type=Answer | None)
    return answer


def attempt_labels(assignment: Assignment) -> dict[str, str]:
    return {
        names.DAG_LABEL: names.label(assignment.run.dag),
        names.RUN_LABEL: names.label(assignment.run.name),
        names.RUN_UID_LABEL: assignment.run.uid,
        names.TASK_LABEL: names.label(assignment.task),
    }


def new_record(assignment: Assignment, outcome: Outcome | None = None) -> Object:
    labels = {**attempt_labels(assignment), names.ROLE_LABEL: "attempt", names.WATCH_LABEL: "true"}
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": assignment.name, "labels": labels},
        "data": {"assignment": assignment.to_json()} | ({"outcome": outcome.to_json()} if outcome else {}),
    }
