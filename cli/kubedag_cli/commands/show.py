"""`kubedag show`."""

import click

from ..options import cluster_options, connect
from ..report import report
from ..terminal import print_report


@click.command()
@click.argument("run")
@cluster_options
def show(run: str) -> None:
    """Show a run's tasks, their XComs, and why they wait. A DAG's name stands for its newest run."""
    cluster = connect()
    print_report(report(cluster, cluster.find_run(run)))
