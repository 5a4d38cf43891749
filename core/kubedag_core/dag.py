"""The DAG resource."""

from typing import Annotated, Any, Literal

import msgspec

from . import limits
from .model import Condition, Count, Duration, Model, Moment, Object, Positive
from .states import RunState
from .task import Id, PodOptions, TaskOptions, TaskSpec


class Timetable(Model, kw_only=True):
    """Finer control of the schedule."""

    data_intervals: bool | None = None
    """Whether a run covers the time between two ticks and starts at its end. Default: only when `airflow` is 2."""
    lookback: Duration | None = None
    """Without dataIntervals: how far the data interval reaches back from the tick."""
    crons: list[str] = []
    """More cron expressions, whose ticks are added to the schedule's."""
    dates: list[str] = []
    """In place of a schedule: the moments at which to run."""
    months: Positive | None = None
    """In place of a schedule: an interval of calendar months."""


class Workspace(Model, kw_only=True):
    """One volume for each run, seen by all its tasks and removed with the run."""

    path: str
    """Where tasks see it."""
    size: str = "1Gi"
    """The size to claim. Default: 1Gi."""
    storage_class: str | None = None
    """Default: the cluster's."""
    access_mode: Literal["ReadWriteOnce", "ReadWriteMany"] = "ReadWriteOnce"
    """With ReadWriteOnce, the default, the run's pods keep to one node."""


class Mount(Model, kw_only=True):
    """An existing PersistentVolumeClaim, for output that must last."""

    claim: str
    """The claim's name."""
    path: str
    """Where tasks see it."""
    sub_path: str | None = None
    """The folder of the volume to mount. Default: all of it."""
    read_only: bool = False
    """Mount it read-only."""


class FilesFrom(Model, kw_only=True):
    """A source of files."""

    config_map: str
    """A ConfigMap whose keys are file names. Each run keeps the content it started with."""


class Source(Model, kw_only=True):
    """The Python file that defines the DAG. Written by `kubedag compile`."""

    bundle: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{20,64}$")]
    """The digest of the code bundle."""
    parts: Positive = 1
    """How many ConfigMaps hold the bundle."""
    file: str
    """The file's path in the bundle."""


class DagSpec(PodOptions, kw_only=True):
    """A graph of tasks, and when to run it."""

    dag_id: Id | None = None
    """The Airflow id. Default: the resource's name."""
    description: str | None = None
    """What the DAG is for."""
    doc: str | None = None
    """Longer notes."""
    tags: list[str] = []
    """Words to find the DAG by."""
    airflow: Literal[2, 3] = 3
    """The Airflow version whose dates and context the DAG expects. Default: 3."""
    schedule: str | None = None
    """Cron, a preset such as @daily, @once, @continuous, or an interval such as 90m. Omit it for manual runs."""
    timetable: Timetable | None = None
    assets: list[Any] = []
    """Run when all these assets were updated. An item is a URI, {any: [items]} or {all: [items]}."""
    timezone: str = "UTC"
    """The zone of the schedule and of dates with no offset, such as Europe/Berlin. Default: UTC."""
    start_date: str | None = None
    """The first logical date. `today-2d` and `now-1h` count from the DAG's creation. Default: its creation."""
    end_date: str | None = None
    """The last logical date."""
    catchup: bool | None = None
    """Run every tick since startDate, not just the latest. Unset with airflow 2: every tick since the first run."""
    suspend: bool | None = None
    """Start no scheduled runs. Runs under way and manual runs go on."""
    suspend_at_first: bool = False
    """Stay suspended until `suspend` is set."""
    max_active_runs: Positive = 16
    """How many runs may be under way at once. Default: 16."""
    max_active_tasks: Positive | None = None
    """How many of the DAG's tasks may run at once, over all its runs. Default: no limit of its own."""
    max_failed_runs: Positive | None = None
    """Suspend the DAG after this many failed runs in a row."""
    run_timeout: Duration | None = None
    """Fail a run that takes longer."""
    fail_fast: bool = False
    """End the run's other tasks, apart from teardowns, as soon as one fails."""
    history_limit: Count = 25
    """How many finished runs to keep. Default: 25."""
    start_ahead: bool = True
    """Let a task's pod start while its upstream still runs, and wait there. Default: true."""
    params: Object = {}
    """Values for `params`. A run's conf overrides them."""
    defaults: TaskOptions | None = None
    workspace: Workspace | None = None
    mounts: list[Mount] = []
    """Existing claims that every task sees."""
    files: dict[str, str] = {}
    """Small code and other files, by relative path. Python tasks can import them."""
    files_from: list[FilesFrom] = []
    """More files, from ConfigMaps."""
    source: Source | None = None
    callbacks: list[Literal["success", "failure"]] = []
    """The ends of a run for which the source file has callbacks."""
    tasks: Annotated[list[TaskSpec], msgspec.Meta(max_length=limits.TASKS_PER_DAG)]
    """The tasks."""

    @property
    def suspended(self) -> bool:
        return self.suspend_at_first if self.suspend is None else self.suspend


class PastRun(Model, kw_only=True):
    """The dates of an earlier run."""

    logical_date: Moment
    """Its logical date."""
    interval_start: Moment
    """The start of its data interval."""
    interval_end: Moment
    """The end of its data interval."""
    started: Moment
    """When it started."""
    ended: Moment
    """When it ended."""


class DagStatus(Model, kw_only=True):
    """What the controller has seen and done."""

    observed_generation: int = 0
    """The generation of the spec that this status is about."""
    conditions: list[Condition] = []
    """Ready is true when the spec is valid and its code is there."""
    cursor: Moment | None = None
    """The tick of the latest scheduled run. No tick up to it is run again."""
    assets_since: dict[str, Moment] = {}
    """Since when the DAG has listened to each asset."""
    next_run: str | None = None
    """When the next scheduled run starts, or why none does."""
    last_run: str | None = None
    """The name of the run that ended last."""
    last_state: RunState | None = None
    """How that run ended."""
    last_ended: Moment | None = None
    """When that run ended."""
    failed_in_a_row: int = 0
    """How many runs failed since the last success."""
    pruned: bool = False
    """Runs may have been pruned. The ConfigMap with the role `ledger` remembers how they ended."""
    active_runs: int | None = None
    """How many runs are under way."""
    task_count: int | None = None
    """How many tasks the DAG has."""
