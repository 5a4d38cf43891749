"""`kubedag logs`."""

import codecs
import sys
import time

import click

from kubedag_core.attempt import read_attempt
from kubedag_core.model import Invalid, Object
from kubedag_core.states import FINISHED

from .. import task_logs
from ..cluster import Cluster
from ..completing import run_names, task_ids
from ..instances import TaskInstance
from ..options import attempt_option, cluster_options, connect, wants_json
from ..terminal import print_json, printable


@click.command()
@click.argument("run", shell_complete=run_names)
@click.argument("task", required=False, shell_complete=task_ids)
@attempt_option
@click.option("-f", "--follow", is_flag=True, help="Wait for the task to start, and print until the attempt ends.")
@cluster_options
def logs(run: str, task: str | None, attempt: int | None, follow: bool) -> None:
    """Print the log of TASK, or of 'TASK[3]' for a mapped instance. A DAG's name stands for its newest run.

    With no TASK, print the logs of the callbacks that ran in pods of their own: the DAG's, and those of lost tasks.
    """
    cluster = connect()
    found = cluster.find_run(run)
    if task is None:
        _print_callbacks(cluster, found)
        return
    instance = _begun(cluster, found, task) if follow and not attempt else TaskInstance(cluster, found, task)
    record = instance.record(attempt)
    chunks = (task_logs.follow if follow else task_logs.read)(cluster, record) if record else iter(())
    texts, number = codecs.iterdecode(chunks, "utf-8", "replace"), attempt or len(instance.records)
    if wants_json():
        print_json({"run": found["metadata"]["name"], "task": task, "attempt": number, "log": "".join(texts)})
        return
    if len(instance.records) > 1:
        click.echo(f"Attempt {number} of {len(instance.records)}", err=True)
    empty = True
    for text in texts:
        click.echo(printable(text) if sys.stdout.isatty() else text, nl=False, color=True)
        empty = False
    if empty:
        state, reason = instance.standing()
        click.echo(printable(f"No log. The state of {task} is {state}" + (f": {reason}" if reason else "")), err=True)


def _print_callbacks(cluster: Cluster, run: Object) -> None:
    found = {title: text.decode(errors="replace") for title, text in task_logs.of_callbacks(cluster, run)}
    if not found:
        raise Invalid(f"name a task; no callback of the run {run['metadata']['name']} had a pod of its own")
    if wants_json():
        print_json({"run": run["metadata"]["name"], "callbacks": found})
    else:
        click.echo(printable("".join(f"--- {title}\n{text}" for title, text in found.items())), nl=False)


def _begun(cluster: Cluster, run: Object, task: str) -> TaskInstance:
    """The instance, once it has an attempt under way or will get no more."""
    said = None
    while True:
        status = run.get("status", {})
        reason = status.get("message") or "the run is queued"
        if status.get("started") or status.get("ended"):
            instance = TaskInstance(cluster, run, task)
            record, (state, reason) = instance.record(), instance.standing()
            if state in FINISHED or state == "deferred" or status.get("ended"):
                return instance
            if record and (latest := read_attempt(record)).claim and not latest.outcome:
                return instance
        if reason and reason != said:
            click.echo(printable(f"{task}: {(said := reason)}"), err=True)
        time.sleep(0.5)
        run = cluster.find_run(run["metadata"]["name"])
