"""The SDK's `Services`, in the process that runs user code."""

import _thread
import itertools
import os
import time
from collections.abc import Iterable, Mapping

import msgspec

from kubedag.services import InstanceFacts, Pushed
from kubedag_core import limits, names
from kubedag_core.attempt import Answer, Assignment, Question, read_answer, read_attempt
from kubedag_core.dag import DagSpec
from kubedag_core.model import Object
from kubedag_core.run import AssetUpdate, RunStatus
from kubedag_core.waits import Trigger, Wait

from .code import needed
from .runs import current_records, instance_records, records_of, replay, run_status
from .secrets import StoredSettings
from .store import Store
from .xcom_records import check_size, read_xcoms

_RENDERED_BYTES = 32 * limits.KIB


class TaskServices(StoredSettings):
    """What must outlive a crash (XComs, secrets to mask) goes straight to the supervisor, as lines of JSON."""

    def __init__(self, store: Store, spec: DagSpec, assignment: Assignment, channel: int) -> None:
        super().__init__(store)
        self._store, self._spec, self._assignment = store, spec, assignment
        self._channel = os.fdopen(channel, "wb")
        self._lock = _thread.RLock()
        self._sizes: dict[str, int] = {}
        self._masked: set[str] = set()
        self._questions = itertools.count()

    def tell(self, *message: object) -> None:
        with self._lock:
            self._channel.write(msgspec.json.encode(message) + b"\n")
            self._channel.flush()

    def hide(self, value: str, *, in_log: bool) -> None:
        super().hide(value, in_log=in_log)
        if in_log and value not in self._masked:
            self._masked.add(value)
            self.tell("hide", value.encode(errors="replace").decode())

    def push(self, key: str, text: str) -> None:
        size = len(key) + len(text.encode())
        check_size(sum(self._sizes.values()) - self._sizes.get(key, 0) + size)
        self._sizes[key] = size
        self.tell("xcom", key, text)

    def show_rendered(self, fields: Mapping[str, str]) -> None:
        share = _RENDERED_BYTES // 4 // max(len(fields), 1)
        concealed = {key: self.conceal(text).encode(errors="replace").decode() for key, text in fields.items()}
        self.tell("rendered", {key: text[:share] + "..." * (len(text) > share) for key, text in concealed.items()})

    def ask(self, *, wait: Wait | None = None, trigger: Trigger | None = None) -> Answer:
        name, question = self._assignment.name, Question(number=next(self._questions), wait=wait, trigger=trigger)
        record, pause = self._store.patch("configmaps", name, {"data": {"question": question.to_json()}}), 0.05
        while not (answer := read_answer(record)) or answer.number != question.number:
            time.sleep(pause := min(pause * 1.5, 5))
            record = needed(self._store, name, "this attempt")
        return answer

    def pull(self, task: str | None, map_index: int | None = None) -> list[Pushed]:
        run, cleared = self._assignment.run, self._assignment.epoch
        status = run_status(self._store.get("dagruns", run.name) if cleared else None)
        if map_index is None and not any(each.id == task and each.expand for each in self._spec.tasks):
            map_index = None if task is None else -1
        if task is None or map_index is None:
            found = self._current(records_of(self._store, run.uid, task), status)
            return [each for each in found if map_index in (None, each.map_index)]
        records = []
        for record in instance_records(self._store, run.name, run.uid, task, map_index):
            records.append(record)
            if not cleared and (outcome := read_attempt(record).outcome) and outcome.state == "success":
                break  # it is the last
        return self._current(records, status)

    def pull_elsewhere(self, dag_id: str, task: str | None, *, run_id: str | None, prior: bool) -> list[Pushed]:
        own = self._assignment.run
        dag = own.dag if dag_id == own.dag_id else self._name_of(dag_id)
        listed = self._store.list("dagruns", {names.DAG_LABEL: names.label(dag)}) if dag else ()
        runs = [(run_status(each), each["metadata"]["uid"]) for each in listed]
        chosen = [
            (status.logical_date, status, uid)
            for status, uid in runs
            if status.logical_date
            if (status.logical_date <= own.logical_date if prior else status.run_id == (run_id or own.run_id))
        ]
        chosen.sort(key=lambda each: each[0], reverse=True)
        return [each for _, status, uid in chosen for each in self._current(records_of(self._store, uid, task), status)]

    def _name_of(self, dag_id: str) -> str | None:
        likely = filter(None, [self._store.get("dags", names.resource(dag_id))])
        dags = itertools.chain(likely, self._store.list("dags", {}))
        return next((each["metadata"]["name"] for each in dags if names.dag_id(each) == dag_id), None)

    def _current(self, records: Iterable[Object], status: RunStatus) -> list[Pushed]:
        return [
            Pushed(each.assignment.task, each.assignment.index, each.outcome.ended, read_xcoms(self._store, record))
            for each, record in current_records(records, status)
            if each.outcome
        ]

    def asset_updates(self, uri: str) -> list[AssetUpdate]:
        events = (each for each in self._store.list("assetevents", {}) if each["spec"]["uri"] == uri)
        specs = ({"time": each["metadata"]["creationTimestamp"]} | each["spec"] for each in events)
        return sorted((msgspec.convert(spec, AssetUpdate) for spec in specs), key=lambda update: update.time or 0)

    def instances(self) -> list[InstanceFacts]:
        run = self._assignment.run
        status = run_status(self._store.get("dagruns", run.name))
        engine = replay(self._spec, run, status, map(read_attempt, records_of(self._store, run.uid)))
        return [InstanceFacts(each.task.id, each.index, each.state, *each.span()) for each in engine.board.instances()]
