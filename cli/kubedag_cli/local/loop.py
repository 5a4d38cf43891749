"""Drives a local run, and the runs that its tasks trigger, to their end."""

import signal
import time
from datetime import datetime

from kubedag.execution import preload
from kubedag_core import names
from kubedag_core.attempt import Attempt, Outcome, Question
from kubedag_core.clock import utcnow
from kubedag_core.deferral import (
    Pending,
    answer,
    judge_trigger,
    judge_wait,
    target_dates,
    triggered_run,
    watched_states,
    within_timeout,
)
from kubedag_core.facts import summarized
from kubedag_core.model import Invalid
from kubedag_core.waits import Trigger, Wait

from ..terminal import Progress
from .processes import Processes
from .project import Project
from .run import LocalRun

PARALLELISM = 32
_MOST_RUNS = 100  # a DAG that triggers itself would never end
_FRAME_SECONDS = 0.1


class Loop:
    def __init__(self, project: Project, first: LocalRun, progress: Progress) -> None:
        self._project, self._progress, self._runs = project, progress, [first]
        self._processes = Processes(progress.say)
        self._triggered: dict[tuple[str, str, int, int], LocalRun] = {}
        self._waiting: set[str] = set()  # attempts that have asked about a wait, and so will not end another's
        self._interrupted = False

    def finish(self) -> None:
        preload()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._interrupt)
        drawn = 0.0
        while True:
            changes = self._changes()
            for run in self._runs:
                self._step(run, utcnow())
            done = not self._processes.running and all(run.engine.result() for run in self._runs)
            if done or time.monotonic() - drawn > _FRAME_SECONDS:
                self._progress.update(self._runs[0].progress())
                drawn = time.monotonic()
            if done:
                return
            for name in self._processes.wait(_FRAME_SECONDS if changes == self._changes() else 0):
                died = Outcome(state="failed", ended=utcnow(), reason="the task's process ended with no result")
                for run in self._runs:
                    if name in run.engine.live:
                        run.end(name, died)

    def _changes(self) -> int:
        return sum(run.engine.board.changes for run in self._runs)

    def _interrupt(self, *_: object) -> None:
        self._interrupted = True

    def _step(self, run: LocalRun, now: datetime) -> None:
        engine = run.engine
        if self._interrupted:
            engine.stop("the run was interrupted", spare_teardowns=False)
        engine.advance(now)
        for attempt, reason in engine.unwanted():
            self._processes.stop(attempt.assignment.name)
            run.end(attempt.assignment.name, Outcome.stop(attempt, reason, now), replace=bool(attempt.outcome))
        for attempt, question in run.orders():
            verdict, run_id = self._judge(run, attempt, question, now)
            if not attempt.outcome:
                run.answer(attempt.assignment.name, answer(question, verdict, run_id))
                continue
            verdict = within_timeout(verdict, engine.graph.tasks[attempt.assignment.task], attempt, now)
            if isinstance(verdict, Outcome):
                run.end(attempt.assignment.name, attempt.finished_by(verdict), replace=True)
            else:
                engine.note(attempt.assignment, verdict.reason)
        engine.settle()
        engine.conclude(now)
        prefix = "" if run is self._runs[0] else f"{run.dag.spec.dag_id}/"
        for order in list(engine.owed.values()):
            run.start(order, self._processes, prefix + (names.instance(order.task, order.index) or "callback"))
        for instance in engine.board.ready:
            if len(self._processes.running) >= PARALLELISM:
                break
            if run.has_room(instance):
                run.start(engine.assign(instance, now), self._processes, prefix + instance.key)

    def _judge(
        self, run: LocalRun, attempt: Attempt, order: Question, now: datetime
    ) -> tuple[Outcome | Pending, str | None]:
        """The verdict, and the id of the run that was started."""
        try:
            if trigger := order.trigger:
                other = self._trigger(run, attempt, trigger, order.number)
                return judge_trigger(trigger, other.name, other.engine.result() or "running", now), other.status.run_id
            wait = order.wait or Wait()
            self._waiting.add(attempt.assignment.name)
            verdict = judge_wait(attempt, wait, run.schedule.zone, now, lambda date: self._states(wait, date))
            if wait.dag and isinstance(verdict, Pending) and not self._may_come(run, wait):
                raise Invalid(f"it {verdict.reason}, which a local run cannot see; deploy both DAGs to a cluster")
            return verdict, None
        except Invalid as error:
            return Outcome(state="failed", ended=now, reason=str(error), final=True), None

    def _may_come(self, run: LocalRun, wait: Wait) -> bool:
        """Whether anything here could still end a wait for another DAG."""
        dates = target_dates(wait, run.engine.facts)
        others = [each for each in self._runs if each.dag.spec.dag_id == wait.dag and not each.engine.result()]
        working = bool(self._processes.running.keys() - self._waiting)
        busy = working or any(each.engine.board.ready or each.engine.board.timed for each in self._runs)
        return busy or any(each.status.logical_date in dates for each in others)

    def _states(self, wait: Wait, date: datetime) -> list[str] | None:
        for run in self._runs:
            if (run.dag.spec.dag_id, run.status.logical_date) == (wait.dag, date):
                return watched_states(wait, run.dag.spec, summarized(run.status, run.engine, utcnow()))
        return None

    def _trigger(self, run: LocalRun, attempt: Attempt, trigger: Trigger, number: int) -> LocalRun:
        key = run.name, attempt.assignment.task, attempt.assignment.index, number
        if key not in self._triggered:
            dag = self._project.find(trigger.dag)
            if dag is None:
                raise Invalid(f"the DAG {trigger.dag!r} is not at this path; give `kubedag run` the folder, with --dag")
            if len(self._runs) >= _MOST_RUNS:
                raise Invalid(f"a local run may trigger at most {_MOST_RUNS} others")
            self._triggered[key] = LocalRun(self._project, dag, triggered_run(trigger))
            self._runs.append(self._triggered[key])
        return self._triggered[key]
