"""The controller's picture of each resource. Nothing here is lost with the process: it is read again."""

import asyncio
import heapq
import itertools
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TypeVar

import msgspec

from kubedag_core import names
from kubedag_core.attempt import Assignment, Attempt
from kubedag_core.clock import parse_moment
from kubedag_core.dag import DagSpec, DagStatus
from kubedag_core.engine import Engine
from kubedag_core.graph import Graph
from kubedag_core.ledger import Ledger
from kubedag_core.model import Invalid, Model, Object
from kubedag_core.run import AssetEventStatus, AssetUpdate, RunSpec, RunStatus
from kubedag_core.schedule import Schedule
from kubedag_core.states import FINISHED
from kubedag_core.validation import check_update, parse_dag, parse_run

M = TypeVar("M", bound=Model)


def _status(resource: Object, kind: type[M]) -> M:
    return msgspec.convert(resource.get("status") or {}, kind)


class Resource:
    def __init__(self, resource: Object) -> None:
        metadata = resource["metadata"]
        self.name: str = metadata["name"]
        self.uid: str = metadata["uid"]
        self.created = parse_moment(metadata["creationTimestamp"])
        self.generation = 0
        self.problem: str | None = None  # why its spec is refused

    @property
    def metadata(self) -> Object:
        return {"name": self.name, "uid": self.uid}

    def update(self, resource: Object) -> None:
        metadata = resource["metadata"]
        self.version = int(metadata["resourceVersion"])
        self.deleting = "deletionTimestamp" in metadata
        self.notes: dict[str, str] = {
            key: value for key, value in metadata.get("annotations", {}).items() if key.startswith(names.GROUP)
        }
        if metadata["generation"] != self.generation:
            self.generation, self.problem = metadata["generation"], None
            try:
                self.read_spec(resource)
            except Invalid as error:
                self.problem = str(error)
            except Exception as error:  # whatever a spec does to our parser, it stops with that one resource
                self.problem = f"the spec cannot be read: {error!r}"

    def read_spec(self, resource: Object) -> None:
        raise NotImplementedError


class Dag(Resource):
    def __init__(self, resource: Object) -> None:
        super().__init__(resource)
        self.lock = asyncio.Lock()  # over its revisions and its ledger
        self.durations: dict[str, timedelta] = {}  # of each task's last try
        self.ledger: Ledger | None = None
        self.archive_read = False

    def update(self, resource: Object) -> None:
        super().update(resource)
        self.status = _status(resource, DagStatus)
        self.folder: str | None = resource["metadata"].get("labels", {}).get(names.FOLDER_LABEL)

    def read_spec(self, resource: Object) -> None:
        self.dag_id = names.dag_id(resource)
        self.bundle: str | None = resource["spec"].get("source", {}).get("bundle")
        self.spec: DagSpec | None = None
        self.schedule: Schedule | None = None
        self.revision: Revision | None = None
        spec = parse_dag(resource)
        self.spec, self.schedule = spec, Schedule(spec, self.created)


@dataclass
class Revision:
    name: str
    graph: Graph


@dataclass(slots=True)
class Record:
    """An attempt that the controller still has something to do for."""

    attempt: Attempt
    version: int
    engine_version: int = 0  # the version that the engine has been told of
    warned: bool = False
    retry_at: datetime | None = None  # when to ask again for its pod
    refusals: int = 0
    reported: bool = False  # its outcome has been announced
    deleted_pod: bool = False
    sealed: bool = False  # it has left the watch


@dataclass
class Activity:
    """What is held for a run from its start until it has settled."""

    engine: Engine | None = None
    held: Engine | None = None  # while the run is read again: its last engine, whose attempts keep their slots
    records: dict[str, Record] = field(default_factory=dict)
    versions: dict[str, int] = field(default_factory=dict)  # of every record seen, so that late news is ignored
    to_check: dict[str, None] = field(default_factory=dict)  # records whose pod or content changed
    timers: list[tuple[datetime, str]] = field(default_factory=list)  # a heap of records to check later
    granted: list[Assignment] = field(default_factory=list)  # have a slot, and no record yet
    stopping: dict[str, tuple[str, int]] = field(default_factory=dict)  # pods that were told to stop, to instances
    saved_changes: int = -1
    saved_at: datetime | None = None
    next_save: datetime | None = None
    warnings: int = 0
    begun: bool = False  # some task's code has started

    def take_in(self, engine: Engine, now: datetime) -> None:
        """Tell the engine of every record that has changed."""
        while self.timers and self.timers[0][0] <= now:
            self.to_check[heapq.heappop(self.timers)[1]] = None
        for name in self.to_check:
            if (record := self.records.get(name)) and record.engine_version != record.version:
                record.engine_version = record.version
                attempt = record.attempt
                attempt.assignment.run = engine.facts  # one copy of the conf is enough
                # A pod that stood by may have been given its slot, which its record does not say yet.
                released = name in engine.live and not engine.live[name].assignment.standby
                if attempt.outcome or not (attempt.assignment.standby and released):
                    engine.observe(attempt)

    def look_at(self, name: str, moment: datetime) -> None:
        heapq.heappush(self.timers, (moment, name))

    def due_checks(self, engine: Engine, now: datetime, most: int) -> list[str]:
        self.take_in(engine, now)
        due = list(itertools.islice(self.to_check, most))
        for name in due:
            del self.to_check[name]
        return due


class Run(Resource):
    def __init__(self, resource: Object) -> None:
        super().__init__(resource)
        self.activity: Activity | None = None
        self.admitted = False

    def update(self, resource: Object) -> None:
        super().update(resource)
        self.status = _status(resource, RunStatus)
        self.admitted = self.admitted and not self.over
        self.archived = names.ARCHIVED_LABEL in resource["metadata"].get("labels", {})
        self.owners: list[Object] = resource["metadata"].get("ownerReferences", [])
        self.owner: str | None = next((each["uid"] for each in self.owners if each["kind"] == "DAG"), None)

    def read_spec(self, resource: Object) -> None:
        self.spec = RunSpec(dag=resource["spec"]["dag"])
        self.spec = parse_run(resource)

    def reread(self) -> None:
        """Drop what is held, so that the next step builds it again from the API server."""
        if old := self.activity:
            self.activity = Activity(warnings=old.warnings, held=old.engine or old.held)

    @property
    def logical_date(self) -> datetime:
        given = self.spec.logical_date
        return self.status.logical_date or (parse_moment(given) if given else self.created)

    @property
    def has_news(self) -> bool:
        return len(self.spec.actions) > self.status.epoch and self.status.started is not None

    @property
    def running(self) -> bool:
        """Whether it counts towards maxActiveRuns: also from the moment it gets its turn until that is saved."""
        return self.status.state == "running" or self.admitted

    @property
    def needs_turn(self) -> bool:
        """It has not started, or it has ended and an action may let tasks run again."""
        if self.running or self.over:
            return False
        cleared = any(each.do == "clear" for each in self.spec.actions[self.status.epoch :])
        blocked = any("upstream_failed" in (task.mapped or [task.state]) for task in self.status.tasks.values())
        return cleared or blocked or not self.status.started

    @property
    def turned_away(self) -> bool:
        """It was refused before it had a place in line, so it says nothing about its date or about the DAG."""
        return self.over and not self.status.logical_date and not self.spec.cancel

    @property
    def over(self) -> bool:
        return self.status.state in FINISHED and not self.has_news


class AssetEvent(Resource):
    def update(self, resource: Object) -> None:
        super().update(resource)
        self.status = _status(resource, AssetEventStatus)

    def read_spec(self, resource: Object) -> None:
        given = msgspec.convert(resource["spec"], AssetUpdate)
        self.spec = msgspec.structs.replace(given, time=given.time or self.created, event=self.uid)
        try:
            check_update(given)
        except Invalid as error:  # the update still counts, and its tasks can read why it came bare
            self.spec.extra = {"error": str(error)}
