"""Keeps a DAG's history bounded. Owner references remove what belongs to each deleted run."""

from datetime import timedelta

from kubedag_core import names
from kubedag_core.clock import parse_moment, utcnow

from . import asset_events, past
from .known import Dag, Run
from .revisions import prune_revisions
from .space import Space

_SPARED_FOR_XCOMS = 10
_NEW_BUNDLE = timedelta(seconds=60)


def surplus(runs: list[Run], limit: int) -> list[Run]:
    """The runs that ended longest ago, but for a few that hold the newest value of an XCom."""
    ended = sorted((run for run in runs if run.over), key=lambda run: run.status.ended or run.created, reverse=True)
    beyond, spared, seen = set(ended[limit:]), 0, set[str]()
    for run in sorted(ended, key=lambda each: each.logical_date, reverse=True):
        if run in beyond and limit and spared < _SPARED_FOR_XCOMS and not seen.issuperset(run.status.xcom_keys):
            beyond.remove(run)
            spared += 1
        seen.update(run.status.xcom_keys)
    return [run for run in ended if run in beyond and run.status.settled]


async def prune(space: Space, dag: Dag) -> None:
    """Only for a DAG whose archive has been read."""
    if dag.spec and dag.status.pruned:
        doomed = [
            run for run in surplus(space.runs_of(dag), dag.spec.history_limit) if asset_events.noted(space, dag, run)
        ]
        versions = [run.version for run in doomed]
        if doomed:
            await past.remember(space, dag, doomed)
        for run, version in zip(doomed, versions, strict=True):
            await space.client.delete("dagruns", run.name, run.uid, version)  # not if someone has just cleared it
            space.forget("dagruns", run.name, run.uid)
    await prune_revisions(space, dag)


async def sweep_bundles(space: Space, pinned: set[str], unused: set[str]) -> set[str]:
    """Remove the bundles that nothing used at the last sweep either, and return those that are unused now.

    A deploy stores its bundle before its DAGs, so one sweep alone proves nothing. Storing it again resets the count.
    """

    def in_use() -> set[str]:
        named = [*(dag.bundle for dag in space.dags.values()), *(run.status.bundle for run in space.active.values())]
        return pinned | {each[:20] for each in named if each}

    found = space.client.list("configmaps", {names.ROLE_LABEL: "bundle"}, brief=True, cached=True)
    stored, used, now_unused = [each["metadata"] async for each in found], in_use(), set()
    for metadata in stored:
        if (prefix := metadata["labels"].get(names.BUNDLE_LABEL, "")) in used:
            continue
        mark = f"{metadata['uid']}/{metadata['resourceVersion']}"
        now_unused.add(mark)
        if mark in unused and utcnow() > parse_moment(metadata["creationTimestamp"]) + _NEW_BUNDLE:
            space.bundles = {each for each in space.bundles if not each.startswith(prefix)}
            await space.client.delete("configmaps", metadata["name"], metadata["uid"])
            used = in_use()
    return now_unused
