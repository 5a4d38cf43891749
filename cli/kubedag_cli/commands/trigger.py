"""`kubedag trigger`."""

import click

from kubedag_core.model import Object

from .. import actions
from ..completing import dag_names
from ..following import follow
from ..options import cluster_options, conf_option, connect, date_option, wait_option, wants_json
from ..report import report
from ..terminal import finish_with, print_json


@click.command()
@click.argument("dag", shell_complete=dag_names)
@date_option
@conf_option
@click.option("--run-id", metavar="ID", help="The Airflow run id.")
@wait_option
@cluster_options
def trigger(dag: str, date: str | None, conf: Object, run_id: str | None, wait: bool) -> None:
    """Start a run of DAG, given by its name or its Airflow id."""
    cluster = connect()
    run = actions.trigger(cluster, dag, date=date, conf=conf, run_id=run_id)
    if wait:
        finish_with(report(cluster, follow(cluster, run)))
    elif wants_json():
        print_json(report(cluster, run))
    else:
        click.echo(run["metadata"]["name"])
