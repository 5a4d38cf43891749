"""kubedag.yaml: what Airflow files cannot say about themselves, such as their image."""

import fnmatch
from collections.abc import Collection
from typing import Literal

import msgspec

from kubedag_core.dag import Mount, Workspace
from kubedag_core.merging import merge
from kubedag_core.model import Count, Invalid, Object, at
from kubedag_core.shapes import convert
from kubedag_core.task import PodOptions, TaskOptions

from .layout import Layout

FILE = "kubedag.yaml"


class DagSettings(PodOptions, kw_only=True):
    """Fields of a DAG's spec. `workspace: false` also stops the compiler from adding one."""

    workspace: Workspace | bool | None = None
    mounts: list[Mount] = []
    defaults: TaskOptions | None = None
    history_limit: Count | None = None
    start_ahead: bool | None = None


class ProjectSettings(DagSettings, kw_only=True):
    airflow: Literal[2, 3] | None = None
    exclude: list[str] = []
    """Files to keep out of the bundle, as in .gitignore."""
    dags: dict[str, DagSettings] = {}
    """Settings for the DAGs whose ids match a pattern, over those for all."""

    def for_dag(self, dag_id: str, overrides: DagSettings | None) -> DagSettings:
        matching = [each for pattern, each in self.dags.items() if fnmatch.fnmatchcase(dag_id, pattern)]
        merged: Object = {}
        for layer in filter(None, (self, *matching, overrides)):
            own = DagSettings(**{name: getattr(layer, name) for name in DagSettings.__struct_fields__}).to_dict()
            mounts = {each["path"]: each for each in (*merged.get("mounts", ()), *own.get("mounts", ()))}
            merged = merge(merged, own) | {"mounts": list(mounts.values())}
        return msgspec.convert(merged, DagSettings)

    def unmatched(self, dag_ids: Collection[str]) -> list[str]:
        return [pattern for pattern in self.dags if not fnmatch.filter(dag_ids, pattern)]


def read_settings(layout: Layout) -> ProjectSettings:
    file = next((folder / FILE for folder in (layout.dags, layout.home) if (folder / FILE).is_file()), None)
    if file is None:
        return ProjectSettings()
    import yaml

    with at(str(file)):
        try:
            given = yaml.safe_load(file.read_bytes()) or {}
        except yaml.YAMLError as error:
            raise Invalid(" ".join(str(error).split())) from None
        settings = convert(given, ProjectSettings, "settings")
        if any(each.workspace is True for each in (settings, *settings.dags.values())):
            raise Invalid("workspace needs a path, such as {path: /tmp}")
        return settings
