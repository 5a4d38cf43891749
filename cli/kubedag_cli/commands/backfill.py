"""`kubedag backfill`."""

import sys
import time
from collections import Counter
from typing import get_args

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from kubedag_core.api import ApiError
from kubedag_core.model import Invalid, Object

from .. import backfills
from ..cluster import Cluster
from ..completing import dag_names
from ..following import OUTAGE_SECONDS
from ..options import cluster_options, conf_option, connect, wants_json
from ..terminal import print_json, print_table


@click.command()
@click.argument("dag", shell_complete=dag_names)
@click.option("--from", "first", metavar="DATE", required=True, help="The first logical date, in the DAG's time zone.")
@click.option("--to", "last", metavar="DATE", required=True, help="The last one. A day with no time counts in full.")
@click.option(
    "--max-active",
    type=click.IntRange(1),
    metavar="N",
    help="How many run at once. Default: one less than the DAG's maxActiveRuns.",
)
@click.option(
    "--rerun",
    type=click.Choice(get_args(backfills.Rerun)),
    default="none",
    help="Which of the dates that have run get a new run. Default: none.",
)
@conf_option
@click.option("--dry-run", is_flag=True, help="Only list the dates.")
@click.option("--wait/--no-wait", default=True, help="Show progress, and exit with 1 if a run fails. Default: wait.")
@cluster_options
def backfill(
    dag: str,
    first: str,
    last: str,
    max_active: int | None,
    rerun: backfills.Rerun,
    conf: Object,
    dry_run: bool,
    wait: bool,
) -> None:
    """Run DAG for each date of its schedule in a range, oldest first. It goes on in the cluster if you leave."""
    cluster = connect()
    resource = cluster.find_dag(dag)
    steps = backfills.plan(cluster, resource, first, last, rerun)
    if not dry_run:
        steps = backfills.start(cluster, resource, steps, limit=max_active, conf=conf)
    states = {step.name: "queued" for step in steps if step.do != "skip" and not dry_run}
    if wait and states:
        states = _follow(cluster, resource, states)
    rows = [step.row() | {"state": states.get(step.name)} for step in steps]
    if wants_json():
        print_json({"dag": resource["metadata"]["name"], "runs": rows})
    else:
        keys = ("logicalDate", "do", "earlier", "name", "state")
        print_table(("LOGICAL DATE", "DO", "EARLIER RUN", "RUN", "STATE"), ([row[k] for k in keys] for row in rows))
    if rerun == "none" and (skipped := sum(step.do == "skip" for step in steps)):
        click.echo(f"{skipped} date(s) have a run already; see --rerun", err=True)
    if wait and set(states.values()) - {"success"}:
        sys.exit(1)


def _follow(cluster: Cluster, dag: Object, states: dict[str, str]) -> dict[str, str]:
    said, heard = "", time.monotonic()
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=Console(stderr=True), disable=not sys.stderr.isatty()) as progress:
        bar = progress.add_task("", total=len(states))
        while True:
            try:
                states, heard = backfills.progress(cluster, dag, states), time.monotonic()
            except ApiError as error:
                if not error.passing or time.monotonic() - heard > OUTAGE_SECONDS:
                    raise Invalid(f"lost sight of the backfill, which goes on: {error}") from None
            counts = Counter(states.values())
            ended = len(states) - counts["queued"] - counts["running"]
            summary = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
            progress.update(bar, completed=ended, description=summary)
            if summary != said and not sys.stderr.isatty():
                click.echo(f"{ended}/{len(states)}: {(said := summary)}", err=True)
            if ended == len(states):
                return states
            time.sleep(max(0.5, len(states) / 1000))
