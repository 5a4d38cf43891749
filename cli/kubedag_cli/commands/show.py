"""`kubedag show`."""

import click

from ..completing import run_names, task_ids
from ..instances import TaskInstance
from ..options import attempt_option, cluster_options, connect
from ..report import report
from ..terminal import print_report, print_task


@click.command()
@click.argument("run", shell_complete=run_names)
@click.argument("task", required=False, shell_complete=task_ids)
@attempt_option
@cluster_options
def show(run: str, task: str | None, attempt: int | None) -> None:
    """Show a run's tasks, their XComs, and why they wait. A DAG's name stands for its newest run.

    With TASK, list all its attempts, and the XComs and rendered arguments of one.
    """
    if attempt and not task:
        raise click.UsageError("--attempt needs a TASK")
    cluster = connect()
    if task:
        print_task(TaskInstance(cluster, cluster.find_run(run), task).describe(attempt))
    else:
        print_report(report(cluster, cluster.find_run(run)))
