"""From Airflow files to DAG resources and the bundle that their tasks run from."""

import functools
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from kubedag_core import names
from kubedag_core.bundle_records import bundle_records, digest_of
from kubedag_core.dag import DagSpec, Source
from kubedag_core.model import Invalid, Object
from kubedag_core.validation import parse_dag

from .. import bundle as bundles
from ..assets import assets_among
from ..dags import DAG
from ..services import Settings
from .contents import bundle_contents
from .importing import Importer, ImportFailure, Loaded
from .layout import Layout
from .project_settings import DagSettings, read_settings
from .secrecy import Reader, keep_out
from .specs import dag_spec
from .workspaces import add_workspace

__all__ = ["Compiled", "DagSettings", "ImportFailure", "compile_path"]

_UNPACKED = "0" * 20  # the digest of code that runs where it lies


class Compiled:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.home = layout, layout.home
        self.dags: list[Object] = []
        self.errors: list[ImportFailure] = []
        self.notes: list[str] = []
        self.bundle = b""

    @functools.cached_property
    def config_maps(self) -> list[Object]:
        return bundle_records(self.bundle)


class _Notes(NamedTuple):
    """What several DAGs have in common is said once."""

    subjects: defaultdict[str, list[str]]

    def add(self, subject: str, texts: list[str]) -> None:
        for text in dict.fromkeys(texts):
            self.subjects[text].append(subject)

    def lines(self) -> list[str]:
        def listed(who: list[str]) -> str:
            return ", ".join(who[:3]) + (f" and {len(who) - 3} more" if who[3:] else "")

        return [f"{listed(who)}: {text}" for text, who in self.subjects.items()]


def compile_path(
    path: Path,
    *,
    airflow: int | None = None,
    settings: Settings,
    bundle: bool = True,
    overrides: DagSettings | None = None,
) -> Compiled:
    """Compile a file or a folder. A broken file becomes an entry in `errors`, and the others go on.

    Without `bundle`, nothing is packed and the DAGs can run only from `home`. `overrides` win over kubedag.yaml.
    """
    layout = Layout.around(path)
    compiled, notes, project = Compiled(layout), _Notes(defaultdict(list)), read_settings(layout)
    airflow = airflow or project.airflow
    reader = Reader(settings)
    specs: dict[str, DagSpec] = {}
    origins: dict[str, str] = {}
    asset_uris: dict[str, str] = {}
    with Importer(layout, airflow, reader) as importer:
        for loaded in importer:
            notes.add(loaded.file, loaded.notes)
            compiled.errors += [loaded.failure] if loaded.failure else []
            for dag in loaded.dags:
                said: list[str] = []
                try:
                    if dag.dag_id in specs:
                        raise Invalid(f"{origins[dag.dag_id]} has a DAG with this id already")
                    chosen = project.for_dag(dag.dag_id, overrides)
                    specs[dag.dag_id] = _checked_spec(dag, loaded, chosen, layout, reader, said, bundle)
                except Exception as error:
                    compiled.errors.append(ImportFailure(loaded.file, dag.line, f"DAG {dag.dag_id!r}: {error}"))
                    continue
                origins[dag.dag_id] = loaded.file
                notes.add(dag.dag_id, said)
                asset_uris |= {each.name: each.uri for task in dag.tasks for each in assets_among(task.outlets)}
    if bundle and specs:
        files, left_out = bundle_contents(layout, [layout.home / each for each in origins.values()], project.exclude)
        compiled.bundle = bundles.pack(files)
        notes.add("bundle", left_out)
    if layout.is_whole:
        notes.add("kubedag.yaml", [f"no DAG matches {each!r}" for each in project.unmatched(specs)])
    digest = digest_of(compiled.bundle)
    for _, spec in sorted(specs.items()):
        spec.assets = _by_uri(spec.assets, asset_uris)
        if spec.source and bundle:
            spec.source.bundle, spec.source.parts = digest, len(compiled.config_maps)
        compiled.dags.append(_resource(spec))
    compiled.notes = notes.lines()
    return compiled


def _checked_spec(
    dag: DAG, loaded: Loaded, chosen: DagSettings, layout: Layout, reader: Reader, notes: list[str], bundle: bool
) -> DagSpec:
    spec = dag_spec(dag, loaded, chosen, notes)
    spec.source = Source(bundle=_UNPACKED, file=layout.in_bundle(layout.home / loaded.file) if bundle else loaded.file)
    if chosen.workspace is None:
        add_workspace(spec, dag, layout, notes)
    if loaded.packages and not spec.image and not spec.pod_template:
        notes.append(
            f"needs {', '.join(loaded.packages)} in the tasks' image; name one with --image or in kubedag.yaml"
        )
    spec = keep_out(spec, dag, reader, notes)
    parse_dag(_resource(spec))
    return spec


def _resource(spec: DagSpec) -> Object:
    fields = spec.to_dict()
    fields["tasks"] = [{"id": task["id"], **task} for task in fields["tasks"]]
    return {
        "apiVersion": names.API_VERSION,
        "kind": "DAG",
        "metadata": {"name": names.resource(spec.dag_id or "")},
        "spec": {"dagId": spec.dag_id, "airflow": spec.airflow, **fields},
    }


def _by_uri(condition: Any, uris: dict[str, str]) -> Any:
    """A schedule may name an asset whose URI only the file that updates it knows."""
    if isinstance(condition, dict):
        return {word: _by_uri(parts, uris) for word, parts in condition.items()}
    return (
        [_by_uri(each, uris) for each in condition] if isinstance(condition, list) else uris.get(condition, condition)
    )
