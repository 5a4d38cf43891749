"""An attempt's record and pod, from their making to their removal.

The record is written before the pod is made, and its outcome before the pod is removed. Our outcomes are guarded by
the record's version, so one that the runner wrote first always wins.
"""

from datetime import datetime, timedelta

from kubedag_core import api, limits, names
from kubedag_core.api import ApiError
from kubedag_core.attempt import LOG_KEY, Assignment, Outcome, new_record
from kubedag_core.clock import parse_duration, utcnow
from kubedag_core.deferral import first_outcome
from kubedag_core.engine import Engine
from kubedag_core.history import will_retry
from kubedag_core.logs import KeptLog
from kubedag_core.model import Invalid, Object
from kubedag_core.revision import pack

from . import asset_events, metrics
from .known import Activity, Record, Run
from .pod_spec import task_pod
from .pod_state import Pod
from .space import Space

_NODE_SILENCE = timedelta(seconds=30)  # past a pod's grace period
_TIMEOUT_BACKSTOP = timedelta(seconds=60)  # the runner enforces a timeout; this is for one that cannot
_CROWDED_FOR = timedelta(seconds=20)
_WARNINGS_PER_RUN = 30
# A full quota, a new namespace that is not set up yet, or an API server that has only just started.
_PASSING_REFUSALS = (
    "exceeded quota",
    "status unknown for quota",
    "error looking up service account",
    "not yet ready",
    "cannot create resource",
)


def _never_began(order: Assignment, reason: str, *, final: bool) -> Outcome:
    return Outcome(state="withdrawn" if order.standby else "lost", ended=utcnow(), reason=reason, final=final)


class Attempts:
    def __init__(self, space: Space, run: Run, activity: Activity, engine: Engine) -> None:
        self._space, self._client, self._run, self._activity, self._engine = space, space.client, run, activity, engine

    async def launch(self, order: Assignment) -> None:
        """Record an attempt and make its pod, or tell the pod that stands by to go."""
        name = order.name
        if record := self._activity.records.get(name):
            # The guard fails if the pod was given up meanwhile, and then the run is read again.
            metadata = {"resourceVersion": str(record.version)} | api.UNTRACKED
            changes = {"metadata": metadata, "data": {"assignment": order.to_json()}}
            if record.attempt.assignment.standby and not record.attempt.outcome:
                self._space.observe("configmaps", await self._client.patch("configmaps", name, changes))
            return
        outcome = None if order.notice else first_outcome(self._engine.graph.tasks[order.task], order.created)
        resource = new_record(order, outcome)
        resource["metadata"]["ownerReferences"] = api.owner("DAGRun", self._run.metadata)
        self._space.observe("configmaps", await self._client.ensure("configmaps", resource))
        if (record := self._activity.records.get(name)) and not (record.attempt.outcome or record.attempt.claim):
            await self._make_pod(name, record)

    async def end(self, name: str, outcome: Outcome, *, log: bytes = b"", data: dict[str, str] | None = None) -> None:
        outcome.reason = outcome.reason[: limits.MESSAGE_LENGTH]
        changes: Object = {"data": {"outcome": outcome.to_json(), **(data or {})}}
        if log:
            (kept := KeptLog()).add(log + f"kubedag: {outcome.reason}\n".encode())
            changes["binaryData"] = {LOG_KEY: pack(kept.content())}
        await self.write(name, changes)

    async def write(self, name: str, changes: Object) -> None:
        """If the record has moved on since the engine saw it, it is read instead and the next step decides again."""
        if not (record := self._activity.records.get(name)):
            return
        guard = {"metadata": {"resourceVersion": str(record.engine_version or record.version)}}
        try:
            self._space.observe("configmaps", await self._client.patch("configmaps", name, changes | guard))
        except ApiError as error:
            if error.code != 409:
                raise
            await self._space.refresh("configmaps", name)
            self._activity.to_check[name] = None
            self._space.wake_run(self._run)

    async def check(self, name: str) -> None:
        """Do what a record and its pod call for, and note when to look again."""
        record = self._activity.records.get(name)
        if not record or record.engine_version != record.version:
            return
        outcome = record.attempt.outcome
        again = await (self._wind_up(name, record, outcome) if outcome else self._tend(name, record))
        if again:
            self._activity.look_at(name, again)

    # Until there is an outcome

    async def _tend(self, name: str, record: Record) -> datetime | None:
        attempt, pod, now = record.attempt, self._space.pods.get(name), utcnow()
        if pod is None and not attempt.claim:
            return await self._make_pod(name, record)
        if pod is None:
            await self._space.refresh("pods", name)
            if name not in self._space.pods:
                await self._lose(name, record, "it was deleted", None)
            return None
        if pod.ended or (pod.deleted and now > pod.deleted + _NODE_SILENCE):
            await self._lose(name, record, pod.ended or "its node stopped answering", pod)
            return None
        if pod.deleted:
            return pod.deleted + _NODE_SILENCE
        return await (
            self._limit_time(name, record, attempt.claim.started) if attempt.claim else self._await(name, pod)
        )

    async def _make_pod(self, name: str, record: Record) -> datetime | None:
        order, graph, now = record.attempt.assignment, self._engine.graph, utcnow()
        if record.retry_at and now < record.retry_at:
            return record.retry_at
        try:
            pod = task_pod(self._space.settings, self._space.name, graph.spec, graph.tasks.get(order.task), order)
            self._space.observe("pods", await self._client.ensure("pods", pod, fieldValidation="Strict"))
            self._engine.note(order, None)
            return None
        except Invalid as error:
            refusal, passing = str(error), False
        except ApiError as error:
            if error.passing or error.code == 401:
                raise
            refusal = str(error).partition("is forbidden: ")[2] or str(error)
            passing = error.code == 409 or (error.code == 403 and any(each in refusal for each in _PASSING_REFUSALS))
        if passing:
            self._crowd()
        if order.standby or not passing:
            await self.end(name, _never_began(order, f"its pod was refused: {refusal}", final=True))
            return None
        self._wait_with(record, f"its pod must wait: {refusal}")
        record.refusals += 1
        # With many waiting, each asks less often, so that together they make a few requests a second.
        longest = max(8.0, len(self._engine.live) / 4)
        record.retry_at = now + timedelta(seconds=min(0.25 * 2 ** min(record.refusals, 12), longest))
        return record.retry_at

    async def _await(self, name: str, pod: Pod) -> datetime | None:
        record, limit = self._activity.records[name], self._space.settings.startup_deadline
        deadline = pod.placed and pod.placed + parse_duration(limit)
        if pod.trouble and not pod.placed:
            self._crowd()
        if record.attempt.assignment.standby:
            return None
        if pod.hopeless or (deadline and utcnow() >= deadline):
            why = pod.trouble or "see `kubectl get events` for what it waited for, such as a volume"
            reason = f"its pod cannot start: {why}" if pod.hopeless else f"its pod did not start within {limit}: {why}"
            # With no cause in sight, the node or the API server may have been down meanwhile: try one more pod.
            order = record.attempt.assignment
            earlier = self._engine.board.history(order.task, order.index).attempts.get(order.number - 1)
            lost_before = bool(earlier and earlier.outcome and earlier.outcome.state == "lost")
            await self.end(name, _never_began(order, reason, final=bool(pod.trouble) or lost_before))
            return None
        self._wait_with(record, pod.trouble)
        return deadline

    async def _limit_time(self, name: str, record: Record, started: datetime) -> datetime | None:
        task = self._engine.graph.tasks.get(record.attempt.assignment.task)
        if not task or not task.timeout:
            return None
        deadline = started + parse_duration(task.timeout) + _TIMEOUT_BACKSTOP
        if utcnow() < deadline:
            return deadline
        reason = f"it ran past its timeout of {task.timeout}, and its pod did not answer"
        await self.end(name, Outcome(state="failed", ended=utcnow(), reason=reason, stopped=True))
        return None

    async def _lose(self, name: str, record: Record, how: str, pod: Pod | None) -> None:
        attempt = record.attempt
        log = await self._client.pod_log(name, names.TASK_CONTAINER) if pod and pod.ended else b""
        if attempt.claim:
            outcome = Outcome(state="failed", ended=utcnow(), reason=f"its pod ended with no result: {how}")
        else:
            how += "".join(f": {line}" for line in log.decode(errors="replace").splitlines()[-1:])
            lacking = "No module named kubedag_runner" in how or "executable file not found" in how
            hint = "the image has no kubedag runner; build it FROM the runner image: " if lacking else ""
            reason = f"its pod ended before the task began: {hint}{how}"
            outcome = _never_began(attempt.assignment, reason, final=lacking)
        await self.end(name, outcome, log=log)

    def _wait_with(self, record: Record, reason: str | None) -> None:
        order = record.attempt.assignment
        if reason and not record.warned:
            record.warned = True
            self._warn("TaskWaiting", f"{names.instance(order.task, order.index)}: {reason}")
        self._engine.note(order, reason)

    def _crowd(self) -> None:
        """A task lacks room or quota, so pods that stand by or have finished give way."""
        was = self._space.crowded
        self._space.crowded_until = utcnow() + _CROWDED_FOR
        for run in self._space.active.values() if not was else ():
            if run.activity:
                run.activity.to_check |= dict.fromkeys(run.activity.records)
                self._space.wake_run(run)

    # Once there is one

    async def _wind_up(self, name: str, record: Record, outcome: Outcome) -> datetime | None:
        waits = outcome.state == "deferred"
        if not waits and not record.reported and not record.sealed:
            await self._announce(record, outcome)
            record.reported = True
        stopping = name in self._activity.stopping
        if stopping and name not in self._space.pods and not record.deleted_pod:
            await self._space.refresh("pods", name)  # news of it may be late
        pod = self._space.pods.get(name)
        if pod and not pod.deleted and not record.deleted_pod:
            kept = outcome.state in ("success", "failed", "skipped") and not outcome.stopped
            until = outcome.ended + parse_duration(self._space.settings.pod_retention)
            if kept and not pod.lingers and not (self._space.crowded and pod.ended) and utcnow() < until:
                return until
            await self._client.delete("pods", name, pod.uid)
            record.deleted_pod = True
        if stopping:
            if pod and not pod.ended and utcnow() < (silent_at := (pod.deleted or utcnow()) + _NODE_SILENCE):
                return silent_at
            del self._activity.stopping[name]
            self._space.wake_run(self._run)
        if not waits:
            if not record.sealed:  # out of the watch, so that history costs the controller no memory
                unwatched = {"metadata": {"labels": {names.WATCH_LABEL: None}}}
                sealed = await self._client.patch("configmaps", name, unwatched)
                self._activity.versions[name] = int(sealed["metadata"]["resourceVersion"])
            self._activity.records.pop(name, None)
        return None

    async def _announce(self, record: Record, outcome: Outcome) -> None:
        attempt, order = record.attempt, record.attempt.assignment
        if order.notice or order.standby:
            return
        if outcome.state == "success":
            await asset_events.post(self._space, self._engine.graph.tasks.get(order.task), order, outcome)
        metrics.ATTEMPTS_ENDED.labels(self._space.name, outcome.state).inc()
        if attempt.claim and outcome.state == "success" and (dag := self._space.dag_of(self._run)):
            dag.durations[order.task] = outcome.ended - attempt.claim.started
        if outcome.state in ("failed", "lost"):
            reason = "PodLost" if outcome.state == "lost" and not outcome.final else "TaskFailed"
            reason = "TaskRetrying" if will_retry(attempt, outcome) else reason
            self._warn(reason, f"{names.instance(order.task, order.index)}, try {order.try_number}: {outcome.reason}")

    def _warn(self, reason: str, message: str) -> None:
        self._activity.warnings += 1
        if self._activity.warnings <= _WARNINGS_PER_RUN:
            self._space.events.post("DAGRun", self._run.metadata, reason, message, warning=True)
