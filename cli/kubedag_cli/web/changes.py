"""What the page does: the commands' own actions, given the text of a form."""

from typing import Annotated

import msgspec

from kubedag_core.model import Invalid, Object
from kubedag_core.run import Action

from .. import actions, backfills, listings
from ..cluster import Cluster


def _object(text: str, what: str) -> Object:
    try:
        return msgspec.json.decode(text, type=Object) if text.strip() else {}
    except (msgspec.DecodeError, RecursionError) as error:
        raise Invalid(f"{what} must be a JSON object: {error}") from None


def trigger(cluster: Cluster, *, dag: str, date: str = "", conf: str = "") -> Object:
    return listings.run_row(actions.trigger(cluster, dag, date=date, conf=_object(conf, "the conf")))


def suspend(cluster: Cluster, *, dag: str, paused: bool) -> Object:
    return listings.dag_row(actions.suspend(cluster, cluster.find_dag(dag), paused))


def backfill(
    cluster: Cluster,
    *,
    dag: str,
    first: str,
    last: str,
    rerun: backfills.Rerun = "none",
    limit: Annotated[int, msgspec.Meta(ge=1)] | None = None,
    conf: str = "",
    dry_run: bool = False,
) -> list[Object]:
    resource, given = cluster.find_dag(dag), _object(conf, "the conf")
    steps = backfills.plan(cluster, resource, first, last, rerun)
    if not dry_run:
        steps = backfills.start(cluster, resource, steps, limit=limit, conf=given)
    return [step.row() for step in steps]


def act(cluster: Cluster, *, run: str, action: Action, dry_run: bool = False) -> Object:
    resource = cluster.find_run(run)
    if dry_run:
        return {"tasks": actions.affected(cluster, resource, action), "done": False}
    receipt = actions.act(cluster, resource, action)
    return {"tasks": receipt.tasks, "done": receipt.done}


def cancel(cluster: Cluster, *, run: str) -> Object:
    return listings.run_row(actions.cancel(cluster, cluster.find_run(run)))


def post_asset(cluster: Cluster, *, uri: str, extra: str = "") -> Object:
    return listings.asset_row(actions.post_asset(cluster, uri, _object(extra, "the extra")))
