"""`kubedag run` and `kubedag test`."""

from pathlib import Path

import click
import msgspec

from kubedag_core import names
from kubedag_core.clock import utcnow
from kubedag_core.dag import DagSpec
from kubedag_core.model import Invalid, Object, suggest
from kubedag_core.task import Expand
from kubedag_core.validation import parse_run

from ..local.loop import Loop
from ..local.project import Project, open_project
from ..local.run import LocalRun
from ..options import conf_option, date_option, project_options
from ..terminal import Progress, finish_with


@click.command()
@project_options
@date_option
@conf_option
def run(path: Path, dag: str | None, var: dict[str, str], airflow: int | None, date: str | None, conf: Object) -> None:
    """Run a manifest or an Airflow file here, with no cluster. Exits with 1 if the run fails."""
    with open_project(path, var, airflow) as project:
        chosen = project.choose(dag)
        spec = parse_run({"spec": {"dag": chosen.name, "logicalDate": date, "conf": conf}})
        finish_with(_finish(project, LocalRun(project, chosen, spec)))


@click.command()
@project_options
@click.argument("task")
@date_option
@conf_option
def test(
    path: Path, task: str, dag: str | None, var: dict[str, str], airflow: int | None, date: str | None, conf: Object
) -> None:
    """Run one task here, once, whatever it depends on. Name an instance of a mapped task as TASK[3]."""
    name, index = names.split_instance(task)
    with open_project(path, var, airflow) as project:
        chosen = project.choose(dag, name)
        spec = parse_run({"spec": {"dag": chosen.name, "logicalDate": date, "conf": conf}})
        local = LocalRun(project, chosen, spec, _alone(chosen.spec, name, index))
        board = local.engine.board
        board.settle()
        for other in board.instances()[:-1]:
            board.set(other, "skipped")
        result = _finish(project, local)
        finish_with(result | {"tasks": dict([result["tasks"].popitem()])})


def _alone(spec: DagSpec, name: str, index: int) -> DagSpec:
    """A graph of one task, whose last instance is the wanted one."""
    tasks = {each.id: each for each in spec.tasks}
    if name not in tasks:
        raise Invalid(f"the DAG {spec.dag_id} has no task {name!r}{suggest(name, tasks)}")
    expand = tasks[name].expand and Expand(size=max(index, 0) + 1)
    task = msgspec.structs.replace(tasks[name], depends_on=[], retries=0, expand=expand, role=None)
    return msgspec.structs.replace(spec, tasks=[task], callbacks=[])


def _finish(project: Project, local: LocalRun) -> Object:
    with Progress() as progress:
        Loop(project, local, progress).finish()
    return local.report(utcnow())
