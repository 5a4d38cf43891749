"""One task instance of a run: its attempts, and what each left behind."""

import msgspec

from kubedag_core import names
from kubedag_core.attempt import RENDERED_KEY, Attempt, read_attempt
from kubedag_core.history import is_real
from kubedag_core.model import Invalid, Object, suggest
from kubedag_runner.runs import instance_records, records_of, run_status

from .cluster import Cluster
from .report import Reasons, engine_of, pinned_spec, xcoms_in

_BRANCHES_READ = 5


def attempt_row(attempt: Attempt) -> Object:
    given, claim, outcome = attempt.assignment, attempt.claim, attempt.outcome
    return {
        "try": given.try_number,
        "state": outcome.state if outcome else "running" if claim else "queued",
        "pod": given.name if claim or not outcome or outcome.state == "lost" else None,
        "created": given.created,
        "started": claim and claim.started,
        "ended": outcome.ended if outcome and outcome.state != "deferred" else None,
        "reason": (outcome and outcome.reason) or None,
    }


class TaskInstance:
    """As it was when this was made. `key` is a task's id, or `id[3]` for one instance of a mapped task."""

    def __init__(self, cluster: Cluster, run: Object, key: str) -> None:
        self.cluster, self.run, self.key = cluster, run, key
        self._task, self._index = names.split_instance(key)
        self._spec, self._status = pinned_spec(cluster, run), run_status(run)
        self._all = self._read_records()
        # The attempts that were real, oldest first. They are numbered from 1 in this order, across clears.
        self.records = [each for each in self._all if is_real(read_attempt(each))]
        self._check_name()

    def _read_records(self) -> list[Object]:
        metadata = self.run["metadata"]
        return list(instance_records(self.cluster, metadata["name"], metadata["uid"], self._task, self._index))

    def _check_name(self) -> None:
        ids, saved = [task.id for task in self._spec.tasks], self._status.tasks.get(self._task)
        width = len(saved.mapped or ()) if saved else 0
        if self.records:
            return
        if self._task not in ids:
            raise Invalid(f"the run has no task {self._task!r}{suggest(self._task, ids)}")
        if width and not 0 <= self._index < width:
            raise Invalid(f"{self._task} is mapped: choose from '{self._task}[0]' to '{self._task}[{width - 1}]'")
        if self._index >= 0 and not width:
            raise Invalid(f"{self._task} has no mapped instances in this run")

    def record(self, attempt: int | None = None) -> Object | None:
        """The record of an attempt; by default of the latest, if there is any."""
        if attempt is not None and not 1 <= attempt <= len(self.records):
            raise Invalid(f"{self.key} has no attempt {attempt}: it has had {len(self.records)}")
        return self.records[(attempt or 0) - 1] if self.records else None

    def standing(self) -> tuple[str, str | None]:
        """Its state, and the reason for that."""
        records, saved = list(self._all), self._status.tasks.get(self._task)
        if saved and saved.state == "skipped":  # only a branch's own record tells what it chose
            before = next((task.depends_on for task in self._spec.tasks if task.id == self._task), [])
            for other in before[:_BRANCHES_READ]:
                records += records_of(self.cluster, self.run["metadata"]["uid"], other)
        engine = engine_of(self.run, self._spec, records)
        instance = engine.board.find(self._task, self._index)
        if instance is None:
            return "none", "it is not part of the run as it stands now"
        return instance.state, Reasons(engine, self._status).of(instance)

    def describe(self, attempt: int | None = None) -> Object:
        """Everything but the log. The XComs and arguments are those of one attempt."""
        record, (state, reason) = self.record(attempt), self.standing()
        try:
            rendered = msgspec.json.decode(record["data"].get(RENDERED_KEY, "{}"), type=Object) if record else {}
        except msgspec.DecodeError:  # a task can write to its own record
            rendered = {}
        return {
            "run": self.run["metadata"]["name"],
            "task": self.key,
            "state": state,
            "reason": reason,
            "attempts": [{"attempt": n} | attempt_row(read_attempt(each)) for n, each in enumerate(self.records, 1)],
            "xcom": xcoms_in(self.cluster, record) if record else {},
            "rendered": rendered,
        }
