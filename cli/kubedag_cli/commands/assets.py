"""`kubedag assets`."""

import json

import click

from kubedag_core.model import Object

from .. import actions, listings
from ..options import cluster_options, connect, json_object, wants_json
from ..terminal import print_json, print_rows, printable


@click.group(invoke_without_command=True)
@click.option("--uri", metavar="URI", help="Only the updates of this asset.")
@cluster_options
@click.pass_context
def assets(ctx: click.Context, uri: str | None) -> None:
    """List the updates of assets, newest first, with the runs that they started."""
    if ctx.invoked_subcommand:
        return
    cluster = connect()
    rows = [row for row in listings.asset_rows(cluster) if uri in (None, row["uri"])]
    for row in () if wants_json() else rows:
        row |= {"extra": json.dumps(row["extra"]) if row["extra"] else None, "runs": ", ".join(row["runs"])}
    columns = {"ASSET": "uri", "TIME": "time", "DAG": "dag", "TASK": "task", "STARTED": "runs", "EXTRA": "extra"}
    print_rows(rows, columns, lambda: f"No updates found in the namespace {cluster.namespace}{cluster.unserved()}")


@assets.command()
@click.argument("uri")
@click.option("--extra", metavar="JSON", callback=json_object, help="Facts about the update, as a JSON object.")
@cluster_options
def post(uri: str, extra: Object) -> None:
    """Say that an asset was updated, which starts the DAGs that wait for it."""
    event = listings.asset_row(actions.post_asset(connect(), uri, extra))
    print_json(event) if wants_json() else click.echo(printable(f"Posted an update of {uri}"))
