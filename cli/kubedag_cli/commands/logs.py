"""`kubedag logs`."""

import codecs
import sys
import time

import click

from kubedag_core.attempt import read_attempt
from kubedag_core.model import Object
from kubedag_core.states import FINISHED

from .. import task_logs
from ..cluster import Cluster
from ..completing import run_names, task_ids
from ..instances import TaskInstance
from ..options import attempt_option, cluster_options, connect, wants_json
from ..terminal import print_json, printable


@click.command()
@click.argument("run", shell_complete=run_names)
@click.argument("task", shell_complete=task_ids)
@attempt_option
@click.option("-f", "--follow", is_flag=True, help="Wait for the task to start, and print until the attempt ends.")
@cluster_options
def logs(run: str, task: str, attempt: int | None, follow: bool) -> None:
    """Print the log of TASK, or of 'TASK[3]' for a mapped instance. A DAG's name stands for its newest run."""
    cluster = connect()
    found = cluster.find_run(run)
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
