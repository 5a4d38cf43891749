"""One run on this machine: its engine, its records and its status."""

import os
import sys
from datetime import datetime

from kubedag_core import names
from kubedag_core.api import ApiError
from kubedag_core.attempt import Answer, Assignment, Attempt, Claim, Outcome, Question, new_record, read_attempt
from kubedag_core.board import Instance
from kubedag_core.clock import utcnow
from kubedag_core.dag import DagSpec
from kubedag_core.deferral import first_outcome
from kubedag_core.engine import Engine
from kubedag_core.explain import explain
from kubedag_core.facts import dated, run_facts, summarized
from kubedag_core.graph import Graph
from kubedag_core.merging import pod_template
from kubedag_core.model import Object
from kubedag_core.run import RunSpec, RunStatus
from kubedag_core.schedule import Schedule
from kubedag_runner.attempt import run_attempt

from ..report import report
from .processes import Processes
from .project import LocalDag, Project


class LocalRun:
    def __init__(self, project: Project, dag: LocalDag, spec: RunSpec, plan: DagSpec | None = None) -> None:
        """`plan` is the graph to follow, where that is only a part of the DAG."""
        now = utcnow()
        self.dag, self._store, self._home = dag, project.store, project.home(dag)
        self.schedule = Schedule(dag.spec, now)
        self.name = names.other_run(dag.name, "local", now)
        status = RunStatus(dag=dag.name, state="running", started=now)
        self.status = dated(status, spec, self.schedule, now.replace(microsecond=0))
        metadata = {"name": self.name, "labels": {names.DAG_LABEL: names.label(dag.name)}}
        resource = {"metadata": metadata, "spec": spec.to_dict(), "status": self.status.to_dict()}
        uid = self._store.create("dagruns", resource)["metadata"]["uid"]
        self.engine = Engine(Graph(plan or dag.spec), run_facts(self.name, uid, spec, self.status, dag.spec), "")

    def has_room(self, instance: Instance) -> bool:
        busy = [each.assignment.task for each in self.engine.live.values() if not each.outcome]
        own_limit = min(filter(None, (instance.task.max_active, instance.task.max_active_per_run)), default=sys.maxsize)
        return len(busy) < (self.dag.spec.max_active_tasks or sys.maxsize) and busy.count(instance.task.id) < own_limit

    def start(self, assignment: Assignment, processes: Processes, title: str) -> None:
        task = self.engine.graph.tasks.get(assignment.task)
        outcome = first_outcome(task, assignment.created) if task and not assignment.notice else None
        record = self._store.create("configmaps", new_record(assignment, outcome))
        claim = None if outcome else Claim(holder="", started=assignment.created)
        self.engine.observe(Attempt(assignment=assignment, claim=claim, outcome=outcome))
        if outcome:
            return

        def work() -> None:
            containers = pod_template(self.dag.spec, self.dag.spec.defaults, task)["spec"]["containers"]
            env = next(each.get("env", []) for each in containers if each["name"] == names.TASK_CONTAINER)
            os.environ.update({each["name"]: str(each["value"]) for each in env if "value" in each})
            if not self.dag.compiled:  # what lies beside a manifest stands for what the image holds
                sys.path += [str(self.dag.folder), os.getcwd()]
            run_attempt(self._store, record, self.dag.spec, self._home)

        processes.start(assignment.name, title, work)

    def end(self, name: str, outcome: Outcome, *, replace: bool = False) -> None:
        """Take in an attempt's outcome, giving it this one if it has none or with `replace`."""
        record = self._store.get("configmaps", name)
        if record is None:
            raise ApiError(404, f"the record of {name} was removed while the run was under way")
        if replace or "outcome" not in record["data"]:
            record = self._store.patch("configmaps", name, {"data": {"outcome": outcome.to_json()}})
        self.engine.observe(read_attempt(record))

    def orders(self) -> list[tuple[Attempt, Question]]:
        """The waits and triggers of the attempts under way."""
        records = (self._store.get("configmaps", name) for name, each in self.engine.live.items() if not each.outcome)
        running = (read_attempt(each) for each in records if each and "question" in each["data"])
        asking = [each for each in running if not each.outcome]
        handed_over = [each for each in self.engine.live.values() if each.outcome]
        return [(each, each.order) for each in asking + handed_over if each.order]

    def answer(self, name: str, answer: Answer | None) -> None:
        if answer:
            self._store.patch("configmaps", name, {"data": {"answer": answer.to_json()}})

    def progress(self) -> dict[str, Object]:
        tasks = {}
        for each in self.engine.board.instances():
            try_number, *span = each.span()
            started, ended = (moment and moment.isoformat() for moment in span)
            state = {"state": each.state, "reason": explain(self.engine, each)}
            tasks[each.key] = state | {"try": try_number, "started": started, "ended": ended}
        return tasks

    def report(self, now: datetime) -> Object:
        status = summarized(self.status, self.engine, now)
        run = self._store.patch("dagruns", self.name, {"status": status.to_dict()})
        return report(self._store, run, self.engine.graph.spec)
