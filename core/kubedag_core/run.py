"""The DAGRun resource."""

from typing import Annotated, Literal

import msgspec

from . import limits
from .model import Condition, Model, Moment, Object
from .states import RunState, RunType, TaskState


class Interval(Model, kw_only=True):
    """The span of time whose data a run is about."""

    start: Moment
    """Its start."""
    end: Moment
    """Its end."""


class AssetUpdate(Model, kw_only=True):
    """One update of an asset."""

    uri: Annotated[str, msgspec.Meta(min_length=1, max_length=3000)]
    """The asset's URI, or its name where it has none."""
    extra: Object = {}
    """Facts about the update, for the tasks that it starts."""
    time: Moment | None = None
    """When it happened. Default: when it was posted."""
    dag: str | None = None
    """The id of the DAG that made it."""
    run_id: str | None = None
    """The id of the run that made it."""
    task: str | None = None
    """The id of the task that made it."""
    index: int = -1
    """The map index of the task that made it."""
    logical_date: Moment | None = None
    """The logical date of the run that made it."""
    event: str | None = None
    """In a run: the uid of the AssetEvent."""


class AssetEventStatus(Model, kw_only=True):
    """What became of the update."""

    runs: dict[str, str] = {}
    """The run that it started or joined, by the uid of each DAG that has taken it."""


class Action(Model, kw_only=True):
    """Something done to a run's tasks by hand."""

    do: Literal["clear", "success", "failed", "skipped"]
    """Clear the tasks so that they run again, or mark them with a state."""
    tasks: list[str] = []
    """Task ids, or `id[3]` for one mapped instance. Default: all."""
    downstream: bool = False
    """Include every task after them."""
    only_failed: bool = False
    """Of those, take only the failed and upstream_failed ones."""
    latest: bool = False
    """Go on with the DAG's current graph and code, not the run's own."""


class RunSpec(Model, kw_only=True):
    """One run of a DAG."""

    dag: Annotated[str, msgspec.Meta(min_length=1, max_length=253)]
    """The DAG's name or id."""
    logical_date: str | None = None
    """The date that the run is for. Default: when it was created."""
    conf: Object = {}
    """Values for `dag_run.conf`, which also override params."""
    run_id: Annotated[str, msgspec.Meta(min_length=1, max_length=limits.ID_LENGTH)] | None = None
    """The Airflow run id. Default: made from the type and date."""
    type: RunType = "manual"
    """What made the run. Default: manual."""
    data_interval: Interval | None = None
    asset_updates: list[AssetUpdate] = []
    """The updates that started the run."""
    backfill_limit: Annotated[int, msgspec.Meta(ge=1)] | None = None
    """For a backfill run: start it only while fewer backfill runs of the DAG than this are under way."""
    cancel: bool = False
    """Stop the run and fail it."""
    actions: Annotated[list[Action], msgspec.Meta(max_length=1000)] = []
    """Clears and marks. Append to the list; each is carried out once."""


class TaskStatus(Model, kw_only=True):
    """Where one task stands."""

    state: TaskState
    """Its state; for a mapped task, a summary."""
    reason: str | None = None
    """Why it failed or waits."""
    mapped: list[TaskState] | None = None
    """For a mapped task: the state of each index."""
    epoch: int = 0
    """How many actions had been carried out when it was last cleared or marked. Earlier attempts don't count."""
    epochs: dict[str, int] = {}
    """The same for single indexes."""


class RunStatus(Model, kw_only=True):
    """What the controller has seen and done."""

    state: RunState | None = None
    """The run's state."""
    message: str | None = None
    """Why it failed or waits."""
    conditions: list[Condition] = []
    """Complete is true once the run has ended; Succeeded and Failed say how."""
    dag: str | None = None
    """The DAG's name."""
    run_id: str | None = None
    """The Airflow run id."""
    logical_date: Moment | None = None
    """The logical date."""
    data_interval: Interval | None = None
    revision: str | None = None
    """The ConfigMap that holds the graph and code that the run is pinned to."""
    bundle: str | None = None
    """The digest of that revision's code bundle."""
    started: Moment | None = None
    """When it started."""
    ended: Moment | None = None
    """When it ended."""
    duration: str | None = None
    """How long it took."""
    progress: str | None = None
    """Finished task instances, out of all."""
    epoch: int = 0
    """How many of the spec's actions were carried out."""
    settled: bool = False
    """The run has ended, its callbacks have run and its pods are gone."""
    xcom_keys: list[str] = []
    """Digests of its XComs' tasks and keys. The newest run with each is kept for `include_prior_dates`."""
    tasks: dict[str, TaskStatus] = {}
    """The tasks that have left the state `none`, by id."""
