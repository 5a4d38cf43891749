"""Airflow's named constants. Each is the string that it stands for."""

from collections.abc import Iterable
from enum import IntEnum, StrEnum, auto
from typing import Any


class TriggerRule(StrEnum):
    ALL_SUCCESS = auto()
    ALL_FAILED = auto()
    ALL_DONE = auto()
    ALL_DONE_MIN_ONE_SUCCESS = auto()
    ALL_DONE_SETUP_SUCCESS = auto()
    ALL_SKIPPED = auto()
    ONE_SUCCESS = auto()
    ONE_FAILED = auto()
    ONE_DONE = auto()
    NONE_FAILED = auto()
    NONE_FAILED_MIN_ONE_SUCCESS = auto()
    NONE_SKIPPED = auto()
    ALWAYS = auto()
    NONE_FAILED_OR_SKIPPED = NONE_FAILED_MIN_ONE_SUCCESS
    DUMMY = ALWAYS

    @classmethod
    def _missing_(cls, value: object) -> "TriggerRule":
        if value in ("dummy", "none_failed_or_skipped"):
            return cls[str(value).upper()]
        raise ValueError(f"unknown trigger_rule {value!r}; choose from {', '.join(cls)}")

    @classmethod
    def all_triggers(cls) -> set[str]:
        return set(cls)

    @classmethod
    def is_valid(cls, rule: str) -> bool:
        return rule in cls.all_triggers()


class WeightRule(StrEnum):
    DOWNSTREAM = auto()
    UPSTREAM = auto()
    ABSOLUTE = auto()


class TaskInstanceState(StrEnum):
    REMOVED = auto()
    SCHEDULED = auto()
    QUEUED = auto()
    RUNNING = auto()
    SUCCESS = auto()
    RESTARTING = auto()
    FAILED = auto()
    UP_FOR_RETRY = auto()
    UP_FOR_RESCHEDULE = auto()
    UPSTREAM_FAILED = auto()
    SKIPPED = auto()
    DEFERRED = auto()


class DagRunState(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    SUCCESS = auto()
    FAILED = auto()


class DagRunType(StrEnum):
    MANUAL = auto()
    SCHEDULED = auto()
    BACKFILL_JOB = "backfill"
    ASSET_TRIGGERED = auto()
    DATASET_TRIGGERED = auto()


class DagRunTriggeredByType(StrEnum):
    CLI = auto()
    OPERATOR = auto()
    REST_API = auto()
    UI = auto()
    TEST = auto()
    TIMETABLE = auto()
    ASSET = auto()
    BACKFILL = auto()


class State:
    """Task and run states in one namespace."""

    NONE = None
    REMOVED = TaskInstanceState.REMOVED
    SCHEDULED = TaskInstanceState.SCHEDULED
    QUEUED = TaskInstanceState.QUEUED
    RUNNING = TaskInstanceState.RUNNING
    SUCCESS = TaskInstanceState.SUCCESS
    RESTARTING = TaskInstanceState.RESTARTING
    FAILED = TaskInstanceState.FAILED
    UP_FOR_RETRY = TaskInstanceState.UP_FOR_RETRY
    UP_FOR_RESCHEDULE = TaskInstanceState.UP_FOR_RESCHEDULE
    UPSTREAM_FAILED = TaskInstanceState.UPSTREAM_FAILED
    SKIPPED = TaskInstanceState.SKIPPED
    DEFERRED = TaskInstanceState.DEFERRED

    task_states = (None, *TaskInstanceState)
    dag_states = tuple(DagRunState)
    failed_states = frozenset({FAILED, UPSTREAM_FAILED})
    success_states = frozenset({SUCCESS, SKIPPED})
    finished = failed_states | success_states | {REMOVED}
    unfinished = frozenset(task_states) - finished
    finished_dr_states = frozenset({DagRunState.SUCCESS, DagRunState.FAILED})
    unfinished_dr_states = frozenset({DagRunState.QUEUED, DagRunState.RUNNING})


class WeekDay(IntEnum):
    MONDAY = 1
    TUESDAY = 2
    WEDNESDAY = 3
    THURSDAY = 4
    FRIDAY = 5
    SATURDAY = 6
    SUNDAY = 7

    @classmethod
    def convert(cls, day: "str | WeekDay") -> "WeekDay":
        if isinstance(day, WeekDay):
            return day
        if day.upper() not in cls.__members__:
            raise AttributeError(f"{day!r} is not a day of the week")
        return cls[day.upper()]

    get_weekday_number = convert

    @classmethod
    def validate_week_day(cls, week_day: Any) -> set[int]:
        one = isinstance(week_day, str) or not isinstance(week_day, Iterable)
        return {cls.convert(day) for day in ([week_day] if one else week_day)}


class ArgNotSet:
    """The type of NOTSET, which stands for an argument that was left out where None has a meaning."""

    def __repr__(self) -> str:
        return "NOTSET"

    def __deepcopy__(self, memo: object) -> "ArgNotSet":
        return self


NOTSET: Any = ArgNotSet()
