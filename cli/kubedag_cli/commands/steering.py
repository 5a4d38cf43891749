"""`kubedag clear`, `mark`, `cancel`, `pause` and `unpause`."""

from typing import Literal

import click

from kubedag_core.run import Action

from .. import actions
from ..completing import dag_names, run_names, task_ids
from ..following import follow
from ..options import cluster_options, connect, wait_option, wants_json
from ..report import report
from ..terminal import finish_with, print_json, printable

_NAMED = 10
_downstream = click.option("-d", "--downstream", is_flag=True, help="Include every task after them.")
_dry_run = click.option("--dry-run", is_flag=True, help="Only list the tasks.")


@click.command()
@click.argument("run", shell_complete=run_names)
@click.argument("tasks", nargs=-1, shell_complete=task_ids)
@_downstream
@click.option("--failed", is_flag=True, help="Only the failed and upstream_failed ones. Needs no TASKS.")
@click.option("--all", "everything", is_flag=True, help="Every task of the run.")
@click.option("--latest", is_flag=True, help="Go on with the DAG's current graph and code, not the run's own.")
@_dry_run
@wait_option
@cluster_options
def clear(
    run: str,
    tasks: tuple[str, ...],
    downstream: bool,
    failed: bool,
    everything: bool,
    latest: bool,
    dry_run: bool,
    wait: bool,
) -> None:
    """Run TASKS of RUN again. Their earlier attempts stay. Write 'TASK[3]' for one mapped instance."""
    if (everything and tasks) or not (tasks or failed or everything):
        raise click.UsageError("name the tasks, or give --failed or --all")
    action = Action(do="clear", tasks=list(tasks), downstream=downstream, only_failed=failed, latest=latest)
    _act(run, action, dry_run=dry_run, wait=wait)


@click.command()
@click.argument("run", shell_complete=run_names)
@click.argument("tasks", nargs=-1, required=True, shell_complete=task_ids)
@click.argument("state", type=click.Choice(["success", "failed", "skipped"]))
@_downstream
@_dry_run
@wait_option
@cluster_options
def mark(
    run: str,
    tasks: tuple[str, ...],
    state: Literal["success", "failed", "skipped"],
    downstream: bool,
    dry_run: bool,
    wait: bool,
) -> None:
    """Give TASKS of RUN a state. Those that are running are stopped, and the run goes on from there."""
    _act(run, Action(do=state, tasks=list(tasks), downstream=downstream), dry_run=dry_run, wait=wait)


def _act(run_name: str, action: Action, *, dry_run: bool, wait: bool) -> None:
    cluster = connect()
    run = cluster.find_run(run_name)
    name = run["metadata"]["name"]
    if dry_run:
        tasks, done = actions.affected(cluster, run, action), False
    else:
        run, tasks, done = actions.act(cluster, run, action)
    if wait and not dry_run:
        finish_with(report(cluster, follow(cluster, run)))
    elif wants_json():
        print_json({"run": name, "do": action.do, "tasks": tasks, "done": done})
    elif dry_run:
        click.echo(printable("\n".join(tasks)))
    else:
        which = ", ".join(tasks[:_NAMED]) + (f" and {len(tasks) - _NAMED} more" if tasks[_NAMED:] else "")
        what = f"Cleared {which}" if action.do == "clear" else f"Marked {which} as {action.do}"
        pending = "" if done else ". That is recorded, but the controller has not carried it out yet; is it running?"
        click.echo(printable(f"{what} in {name}{pending}"))


@click.command()
@click.argument("run", shell_complete=run_names)
@cluster_options
def cancel(run: str) -> None:
    """Stop RUN and fail it. Tasks under way fail and the others are skipped; teardown tasks still run."""
    cluster = connect()
    name = actions.cancel(cluster, cluster.find_run(run))["metadata"]["name"]
    print_json({"cancelled": name}) if wants_json() else click.echo(f"Cancelled {name}")


@click.command()
@click.argument("dags", nargs=-1, required=True, shell_complete=dag_names)
@cluster_options
def pause(dags: tuple[str, ...]) -> None:
    """Start no scheduled runs of DAGS. Runs under way, manual runs and backfills go on."""
    _suspend(dags, True, "paused")


@click.command()
@click.argument("dags", nargs=-1, required=True, shell_complete=dag_names)
@cluster_options
def unpause(dags: tuple[str, ...]) -> None:
    """Schedule DAGS again."""
    _suspend(dags, False, "unpaused")


def _suspend(given: tuple[str, ...], suspended: bool, verb: str) -> None:
    cluster = connect()
    dags = [cluster.find_dag(each) for each in given]  # all of them first, so that a wrong name changes nothing
    changed = [actions.suspend(cluster, dag, suspended)["metadata"]["name"] for dag in dags]
    print_json({verb: changed}) if wants_json() else click.echo(f"{verb.capitalize()} {', '.join(given)}")
