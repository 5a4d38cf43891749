"""One served namespace: what is known of it, and whom each piece of news wakes."""

import asyncio
from collections import OrderedDict, defaultdict
from datetime import datetime
from typing import TypeVar

from kubedag_core import assets, names
from kubedag_core.api import Kind, Labels
from kubedag_core.attempt import read_attempt
from kubedag_core.clock import utcnow
from kubedag_core.model import Object
from kubedag_core.slots import Slots

from . import metrics
from .client import Client
from .events import Events
from .folder_known import Folder
from .known import AssetEvent, Dag, Record, Resource, Run
from .pod_state import Pod, read_pod
from .settings import Settings
from .work import Key, WorkQueue

R = TypeVar("R", bound=Resource)
# The kinds that are watched, and the labels that narrow each watch.
WATCHED: dict[Kind, Labels] = {
    "dags": {},
    "dagruns": {names.ARCHIVED_LABEL: None},
    "assetevents": {},
    "dagfolders": {},
    "pods": {names.WATCH_LABEL: "true"},
    "configmaps": {names.WATCH_LABEL: "true"},
}
_TOMBSTONES = 20_000


class Space:
    def __init__(self, client: Client, settings: Settings) -> None:
        self.client, self.settings, self.name = client, settings, client.namespace
        self.queue, self.events, self.slots = WorkQueue(self.name), Events(client), Slots(settings.max_task_pods)
        self.dags: dict[str, Dag] = {}
        self.runs: dict[str, Run] = {}
        self.asset_events: dict[str, AssetEvent] = {}
        self.folders: dict[str, Folder] = {}
        self.pods: dict[str, Pod] = {}
        self.active: dict[str, Run] = {}  # by uid: the runs that have an Activity
        self.waiters: dict[str, set[Key]] = defaultdict(set)  # who waits for news of a DAG, by its name or id
        self.seen: dict[Kind, dict[str, tuple[str, int]]] = defaultdict(dict)  # name to uid and version
        self.bundles: set[str] = set()  # digests that are known to be stored
        self.stored_revisions: dict[str, dict[str, str]] = defaultdict(dict)  # DAG label to name to uid
        self.caught_up = asyncio.Event()  # what was found at the start has been worked through
        self.pools_read: datetime | None = None
        self.crowded_until: datetime | None = None  # no pod stands by until then
        self._gone: OrderedDict[str, None] = OrderedDict()
        self._by_id: dict[str, dict[str, Dag]] = defaultdict(dict)
        self._runs_by_target: dict[str, dict[str, Run]] = defaultdict(dict)
        self._listeners: dict[str, set[str]] = defaultdict(set)  # asset URI to DAG names

    # Looking up

    def find_dag(self, text: str) -> Dag | None:
        """By name, or else by Airflow id."""
        return self.dags.get(text) or self.holder_of(text)

    def holder_of(self, dag_id: str) -> Dag | None:
        return min(self._by_id.get(dag_id, {}).values(), key=lambda dag: (dag.created, dag.name), default=None)

    def dag_of(self, run: Run) -> Dag | None:
        dag = self.find_dag(run.status.dag or run.spec.dag)
        return dag if dag and run.owner in (None, dag.uid) else None  # else it goes with a deleted namesake

    def runs_of(self, dag: Dag) -> list[Run]:
        found = self._runs_by_target.get(dag.name, {}) | self._runs_by_target.get(dag.dag_id, {})
        return [run for run in found.values() if not run.deleting and self.dag_of(run) is dag]

    def listeners(self, uri: str) -> list[Dag]:
        return [self.dags[name] for name in self._listeners.get(uri, ())]

    @property
    def crowded(self) -> bool:
        return self.crowded_until is not None and utcnow() < self.crowded_until

    def wake_run(self, run: Run) -> None:
        self.queue.wake(("dagruns", run.name))

    def wake_dag(self, dag: Dag) -> None:
        self.queue.wake(("dags", dag.name))

    def _wake_folders(self, pod_name: str | None = None) -> None:
        """All of them, or the one whose pod and record have this name."""
        for folder in self.folders.values():
            if pod_name in (None, folder.pod_name):
                self.queue.wake(("dagfolders", folder.name))

    # News, from watches and from the replies to our own writes, in any order

    def observe(self, kind: Kind, resource: Object) -> None:
        metadata = resource["metadata"]
        name, uid, version = metadata["name"], metadata["uid"], int(metadata["resourceVersion"])
        if kind == "configmaps":
            self._wake_folders(name)
            self._observe_record(resource, version)
            return
        known_uid, known_version = self.seen[kind].get(name, (uid, 0))
        if version <= known_version or uid in self._gone:
            return
        if known_uid != uid:
            self.forget(kind, name, known_uid)
        self.seen[kind][name] = uid, version
        if kind == "pods":
            self._set_pod(name, read_pod(resource))
        elif kind == "dagfolders":
            self.queue.wake((kind, self._updated(self.folders, Folder, resource).name))
        elif kind == "assetevents":
            for dag in self.listeners(self._updated(self.asset_events, AssetEvent, resource).spec.uri):
                self.wake_dag(dag)
        elif kind == "dags":
            generation = self.dags[name].generation if name in self.dags else 0
            if metadata["generation"] == generation:
                self.wake_dag(self._updated(self.dags, Dag, resource))
            else:
                self._index_dag(name, present=False)
                self._updated(self.dags, Dag, resource)
                self._index_dag(name, present=True)
        elif kind == "dagruns":
            self._index_run(name, present=False)
            self._updated(self.runs, Run, resource)
            self._index_run(name, present=True)

    def forget(self, kind: Kind, name: str, uid: str) -> None:
        if kind == "configmaps":
            return  # a record also leaves the watch when we take its label off
        self._gone[uid] = None
        if len(self._gone) > _TOMBSTONES:
            self._gone.popitem(last=False)
        if self.seen[kind].get(name, ("", 0))[0] != uid:
            return
        del self.seen[kind][name]
        if kind == "pods":
            self._set_pod(name, None)
        elif kind == "dagfolders":
            del self.folders[name]
        elif kind == "assetevents":
            del self.asset_events[name]
        elif kind == "dags":
            self._index_dag(name, present=False)
            del self.dags[name]
            self.stored_revisions.pop(names.label(name), None)
        elif kind == "dagruns":
            self._index_run(name, present=False)
            self.deactivate(self.runs.pop(name))

    async def left_watch(self, run: Object) -> None:
        """A run was deleted, or has moved into or out of the archive."""
        name, version = run["metadata"]["name"], int(run["metadata"]["resourceVersion"])
        if name in self.runs and self.runs[name].version < version:
            await self.refresh("dagruns", name)

    async def refresh(self, kind: Kind, name: str) -> None:
        """Read one object live."""
        known = self.seen[kind].get(name)
        if resource := await self.client.get(kind, name):
            self.observe(kind, resource)
        elif known:
            self.forget(kind, name, known[0])
        elif kind == "configmaps":
            for run in self.active.values():
                if run.activity and name in run.activity.records:  # someone deleted a record that was in use
                    run.reread()
                    self.wake_run(run)

    def deactivate(self, run: Run) -> None:
        run.activity = None
        if self.active.pop(run.uid, None):
            self.queue.wake(("slots", ""))

    @staticmethod
    def _updated(known: dict[str, R], kind: type[R], resource: Object) -> R:
        name = resource["metadata"]["name"]
        entry = known.get(name) or kind(resource)
        entry.update(resource)
        known[name] = entry
        return entry

    def _index_dag(self, name: str, *, present: bool) -> None:
        if not (dag := self.dags.get(name)):
            return
        _list_under(self._by_id, dag.dag_id, name, dag if present else None)
        self._wake_folders()
        for uri in assets.uris(dag.spec.assets) if dag.spec else ():
            (self._listeners[uri].add if present else self._listeners[uri].discard)(name)
        for each in self._by_id.get(dag.dag_id, {}).values():
            self.wake_dag(each)
        for run in self.runs_of(dag) if present else ():
            if not run.over:
                self.wake_run(run)
        self._tell_waiters(dag)

    def _index_run(self, name: str, *, present: bool) -> None:
        if not (run := self.runs.get(name)):
            return
        _list_under(self._runs_by_target, run.status.dag or run.spec.dag, name, run if present else None)
        if not (run.status.settled and run.over):
            self.wake_run(run)
        if dag := self.dag_of(run):
            self.wake_dag(dag)
            self._tell_waiters(dag)

    def _tell_waiters(self, dag: Dag) -> None:
        for key in sorted(self.waiters.pop(dag.name, set()) | self.waiters.pop(dag.dag_id, set())):
            self.queue.wake(key)

    def _set_pod(self, name: str, pod: Pod | None) -> None:
        before = self.pods.pop(name, None)
        if pod:
            self.pods[name] = pod
        self._wake_folders(name)
        either = pod or before
        if pod != before and either and (run := self.active.get(either.run_uid)) and run.activity:
            run.activity.to_check[name] = None
            self.wake_run(run)

    def _observe_record(self, resource: Object, version: int) -> None:
        name, labels = resource["metadata"]["name"], resource["metadata"].get("labels", {})
        run = self.active.get(labels.get(names.RUN_UID_LABEL, ""))
        if not run or not (activity := run.activity) or version <= activity.versions.get(name, 0):
            return  # a run reads its records when it becomes active
        activity.versions[name] = version
        attempt = read_attempt(resource)
        record = activity.records.setdefault(name, Record(attempt, version))
        if attempt.claim and not record.attempt.claim:
            metrics.START_DELAY.observe((utcnow() - attempt.assignment.created).total_seconds())
        record.attempt, record.version = attempt, version
        record.sealed = names.WATCH_LABEL not in labels
        if attempt.claim and attempt.outcome and attempt.outcome.stopped and not record.sealed:
            # Its code may still be running, and the instance must not run twice at once.
            activity.stopping[name] = attempt.assignment.task, attempt.assignment.index
        activity.to_check[name] = None
        self.wake_run(run)


def _list_under(index: dict[str, dict[str, R]], key: str, name: str, entry: R | None) -> None:
    if entry:
        index[key][name] = entry
        return
    index[key].pop(name, None)
    if not index[key]:
        del index[key]
