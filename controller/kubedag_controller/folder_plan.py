"""What must be written to bring a namespace's DAGs in step with a folder. No I/O."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import msgspec

from kubedag_core import names
from kubedag_core.folder import FileError

from .folder_known import Checked, Wanted
from .known import Dag

_EARLIER_PARTS = 128  # how many ConfigMaps of earlier bundles a folder's DAGs may keep in use


@dataclass
class Plan:
    write: list[str] = field(default_factory=list)  # names of DAGs
    retire: list[str] = field(default_factory=list)  # still have a schedule, and must lose it
    delete: list[str] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)
    errors: list[FileError] = field(default_factory=list)
    in_step: int = 0
    uses_bundle: bool = False  # some DAG runs from the latest bundle, or is about to


def make_plan(
    label: str, checked: Checked, dags: Mapping[str, Dag], holder_of: Callable[[str], Dag | None], *, prune: bool
) -> Plan:
    plan = Plan(errors=list(checked.errors))
    broken = {each.file for each in checked.errors}
    behind: dict[str, tuple[str, int]] = {}  # in step, though on an earlier bundle
    for name, wanted in checked.dags.items():
        live = dags.get(name)
        rivals = (_rival(label, name, wanted, each, broken) for each in (live, holder_of(wanted.fields["dagId"])))
        if problem := next(filter(None, rivals), None) or checked.refused.get(name, ("",))[0]:
            plan.errors.append(FileError(file=wanted.file, message=f"DAG {wanted.spec.dag_id!r}: {problem}"))
        elif not (live and _matches(live, wanted, checked)):
            plan.write.append(name)
        elif live.spec and (source := live.spec.source) and source != wanted.spec.source:
            behind[name] = source.bundle, source.parts
        else:
            plan.in_step += 1
    moving = _over_budget(behind)
    plan.write += moving
    plan.uses_bundle = bool(plan.write or plan.in_step)
    plan.in_step += len(behind) - len(moving)
    if not checked.dags:
        return plan  # an empty checkout is far more often an accident than a wish
    present, words = set(checked.content.files), set(checked.content.broken_words)
    for name, dag in sorted(dags.items()):
        file = dag.notes.get(names.FILE_NOTE)
        if dag.folder != label or name in checked.dags or dag.deleting:
            continue
        if file in broken or (file not in present and dag.dag_id in words):
            continue
        plan.retired.append(name)
        if name in checked.refused:
            plan.errors.append(FileError(file=file or "", message=f"DAG {dag.dag_id!r}: {checked.refused[name][0]}"))
        elif dag.spec and (dag.spec.schedule or dag.spec.timetable or dag.spec.assets):
            plan.retire.append(name)
        elif prune and file and file not in present and not checked.errors:
            plan.delete.append(name)
    return plan


def _rival(label: str, name: str, wanted: Wanted, dag: Dag | None, broken: set[str]) -> str | None:
    """Why this DAG, which has the wanted name or id, is in the way."""
    if dag is None:
        return None
    if dag.folder != label or dag.name != name:
        owner = f"the DAGFolder {dag.folder}" if dag.folder else "no DAGFolder"
        return f"the DAG {dag.name}, which belongs to {owner}, has this id or name already"
    if dag.dag_id != wanted.spec.dag_id and dag.dag_id != dag.name:
        return f"the DAG {dag.name} has this name already, with the id {dag.dag_id!r}"
    # Of two files with one id, the compiler takes the first and reports the other, which may be the rightful one.
    if (file := dag.notes.get(names.FILE_NOTE)) != wanted.file and file in broken:
        return f"{file} had this id first, and keeps it for as long as that file has an error"
    return None


def _matches(live: Dag, wanted: Wanted, checked: Checked) -> bool:
    """An earlier bundle will do, as long as the code that the DAG can reach is the same in it."""
    if not wanted.notes(live.bundle).items() <= live.notes.items():
        return False
    if checked.written.get(live.name) == (live.uid, live.generation):
        return True  # even if an admission webhook has changed what we wrote
    if not (live.spec and live.spec.source and (source := wanted.spec.source)):
        return False
    if live.spec.source.file == source.file and all(each.status == "True" for each in live.status.conditions):
        source = live.spec.source
    return msgspec.structs.replace(live.spec, suspend=None) == msgspec.structs.replace(wanted.spec, source=source)


def _over_budget(behind: dict[str, tuple[str, int]]) -> list[str]:
    """The DAGs that must move on to the latest bundle. The bundles that the most DAGs use are kept."""
    room, kept = _EARLIER_PARTS, set()
    for bundle, _ in Counter(behind.values()).most_common():
        if (room := room - bundle[1]) >= 0:
            kept.add(bundle)
    return [name for name, bundle in behind.items() if bundle not in kept]
