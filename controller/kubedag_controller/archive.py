"""A DAG's finished runs. They are labelled as such, so that after a restart work goes on before they are read."""

from kubedag_core import api, names

from . import asset_events
from .known import Dag, Run
from .space import Space


async def read(space: Space, dag: Dag) -> None:
    """Bring one DAG's archive into the picture, without waiting for the watch to get to it."""
    missing = {run.name for run in space.runs_of(dag) if run.archived}
    async for run in space.client.list("dagruns", {names.DAG_LABEL: names.label(dag.name)}, cached=True):
        missing.discard(run["metadata"]["name"])
        space.observe("dagruns", run)
    for name in sorted(missing):
        await space.refresh("dagruns", name)
    dag.archive_read = True


async def put_away(space: Space, dag: Dag, runs: list[Run]) -> None:
    """For runs that the DAG's saved status and its pruning have taken into account."""
    for run in runs:
        if run.over and run.status.settled and space.runs.get(run.name) is run and asset_events.noted(space, dag, run):
            labels = {names.DAG_LABEL: names.label(dag.name), names.ARCHIVED_LABEL: "true"}
            metadata = {"resourceVersion": str(run.version), "labels": labels}
            ours = run.spec.type in ("scheduled", "asset_triggered")  # others may be under server-side apply
            try:
                changes = {"metadata": metadata | (api.UNTRACKED if ours else {})}
                space.observe("dagruns", await space.client.patch("dagruns", run.name, changes))
            except api.ApiError as error:
                if error.code not in (404, 409):
                    raise
                await space.refresh("dagruns", run.name)


async def take_out(space: Space, run: Run) -> None:
    changes = {"metadata": {"uid": run.uid, "labels": {names.ARCHIVED_LABEL: None}}}
    space.observe("dagruns", await space.client.patch("dagruns", run.name, changes))
