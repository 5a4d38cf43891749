"""`kubedag dags` and `kubedag runs`."""

from typing import get_args

import click

from kubedag_core.states import RunState

from .. import listings
from ..completing import dag_names
from ..options import cluster_options, connect
from ..terminal import print_rows, printable


@click.command()
@click.option("--tag", metavar="TAG", help="Only those with this tag.")
@cluster_options
def dags(tag: str | None) -> None:
    """List the DAGs. Files that did not load are named on standard error."""
    cluster = connect()
    rows = [row for row in listings.dag_rows(cluster) if not tag or tag in row["tags"]]
    columns = {"DAG": "id", "SCHEDULE": "schedule", "NEXT RUN": "nextRun", "RUNNING": "activeRuns"}
    columns |= {"LAST RUN": "lastState", "TASKS": "tasks", "PROBLEM": "problem"}
    print_rows(rows, columns, lambda: f"No DAGs found in the namespace {cluster.namespace}{cluster.unserved()}")
    for error in listings.import_errors(cluster):
        click.echo(printable(f"Import error in {error['place']}: {error['message']}"), err=True)


@click.command()
@click.argument("dag", required=False, shell_complete=dag_names)
@click.option("--state", type=click.Choice(get_args(RunState)), help="Only those in this state.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@cluster_options
def runs(dag: str | None, state: str | None, limit: int | None) -> None:
    """List the runs of DAG, or of all DAGs, newest first."""
    cluster = connect()
    found = listings.runs_of(cluster, cluster.find_dag(dag) if dag else None, cached=bool(dag))
    rows = [row for row in map(listings.run_row, found) if state in (None, row["state"])][:limit]
    columns = {"RUN": "name", "STATE": "state", "TYPE": "type", "LOGICAL DATE": "logicalDate"}
    columns |= {"TASKS": "progress", "TIME": "duration", "MESSAGE": "message"}
    print_rows(rows, columns, lambda: f"No runs found in the namespace {cluster.namespace}{cluster.unserved()}")
