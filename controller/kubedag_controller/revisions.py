"""Makes and removes the ConfigMaps that runs are pinned to."""

from kubedag_core import api, names
from kubedag_core.graph import Graph
from kubedag_core.model import Invalid
from kubedag_core.revision import revision_record, with_files

from .known import Dag, Revision
from .pod_spec import layered_pod
from .space import Space


async def current_revision(space: Space, dag: Dag) -> Revision:
    """The revision of the DAG as it is now. Raises Invalid, with the reason, if the DAG is not ready."""
    async with dag.lock:
        while True:
            generation = dag.generation
            revision = await _revise(space, dag)
            if generation == dag.generation:
                dag.revision = revision
                return revision


async def _revise(space: Space, dag: Dag) -> Revision:
    spec, client = dag.spec, space.client
    if dag.problem or not spec:
        raise Invalid(dag.problem)
    if (holder := space.holder_of(dag.dag_id)) and holder is not dag:
        raise Invalid(f"the id {dag.dag_id!r} belongs to the DAG {holder.name}")
    if dag.revision and not spec.files_from:
        return dag.revision
    for task in [None, *(each for each in spec.tasks if each.pod_template)]:
        layered_pod(space.settings, space.name, spec, spec.defaults, task)
    if (source := spec.source) and source.bundle not in space.bundles:
        if not await client.get("configmaps", last := names.bundle_part(source.bundle, source.parts - 1)):
            raise Invalid(f"the ConfigMap {last}, which holds its code, does not exist; deploy it again")
        space.bundles.add(source.bundle)
    spec = with_files(
        spec, {each.config_map: await client.get("configmaps", each.config_map) for each in spec.files_from}
    )
    name = revision_record(dag.name, dag.uid, spec)["metadata"]["name"]
    return dag.revision if dag.revision and dag.revision.name == name else Revision(name, Graph(spec))


async def store_revision(space: Space, dag: Dag, revision: Revision) -> None:
    """Only once a run needs it, so that an edit to many DAGs costs few writes."""
    async with dag.lock:
        known = space.stored_revisions[names.label(dag.name)]
        if revision.name not in known:
            record = revision_record(dag.name, dag.uid, revision.graph.spec)
            record["metadata"]["ownerReferences"] = api.owner("DAG", dag.metadata)
            known[revision.name] = (await space.client.ensure("configmaps", record))["metadata"]["uid"]


async def list_revisions(space: Space, *, first: bool = False) -> set[str]:
    """Learn which are stored, and forget those that someone has deleted. Returns the bundles that they name."""
    bundles = set()
    missing = {(label, name, uid) for label, known in space.stored_revisions.items() for name, uid in known.items()}
    async for each in space.client.list("configmaps", {names.ROLE_LABEL: "revision"}, brief=True, cached=True):
        metadata = each["metadata"]
        label = metadata["labels"].get(names.DAG_LABEL, "")
        bundles.add(metadata["labels"].get(names.BUNDLE_LABEL, ""))
        missing.discard((label, metadata["name"], metadata["uid"]))
        if first:  # later, the list may name one that we have just deleted
            space.stored_revisions[label][metadata["name"]] = metadata["uid"]
    for label, name, _ in missing:
        space.stored_revisions[label].pop(name, None)
    return bundles


async def prune_revisions(space: Space, dag: Dag) -> None:
    async with dag.lock:
        runs = space.runs_of(dag)
        if dag.revision is None or any(run.running and not run.status.revision or run.has_news for run in runs):
            return  # a run is being pinned right now
        stored = space.stored_revisions[names.label(dag.name)]
        for name in stored.keys() - {dag.revision.name, *(run.status.revision for run in runs)}:
            await space.client.delete("configmaps", name, stored.pop(name))
