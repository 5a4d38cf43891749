"""The DAGs at a path, whether in manifests or in Airflow files, ready to run here."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import click

from kubedag_core import names
from kubedag_core.dag import DagSpec
from kubedag_core.model import Invalid, Object, at, suggest
from kubedag_core.revision import with_files
from kubedag_core.validation import parse_dag
from kubedag_runner.code import lay_out_code
from kubedag_runner.secrets import SecretMap, StoredSettings

from .folder_store import FolderStore


class LocalDag(NamedTuple):
    name: str
    spec: DagSpec
    folder: Path  # the root of an Airflow project, or the folder of a manifest
    compiled: bool


class Project:
    def __init__(self, path: Path, scratch: Path, variables: Mapping[str, str], airflow: int | None) -> None:
        self.store = FolderStore(scratch)
        self.dags: dict[str, LocalDag] = {}
        self._path, self._scratch = path, scratch
        SecretMap(self.store, names.VARIABLES_SECRET).update(variables)
        for key in variables:  # the command line wins over the environment
            os.environ.pop(f"AIRFLOW_VAR_{key.upper()}", None)
        if path.suffix != ".py" and path.suffix.lower() == ".py":
            raise Invalid(f"{path}: Python imports only files that end in lower-case .py")
        if path.is_dir() or path.suffix != ".py":
            self._read_manifests()
        if path.suffix == ".py" or (path.is_dir() and any(path.rglob("*.py"))):
            self._compile(airflow)

    def _add(self, resource: Object, folder: Path, *, compiled: bool) -> None:
        name = resource["metadata"]["name"]
        with at(f"DAG {name}"):
            spec = parse_dag(resource)
            if spec.dag_id in self.dags or self.store.get("dags", name):
                raise Invalid("defined twice")
        self.dags[names.dag_id(resource)] = LocalDag(name, spec, folder, compiled)
        self.store.create("dags", {"metadata": {"name": name}, "spec": {"dagId": spec.dag_id}})

    def _read_manifests(self) -> None:
        from ..manifests import SUFFIXES, read_manifests

        files = [self._path]
        if self._path.is_dir():
            candidates = (each for each in sorted(self._path.iterdir()) if each.suffix in SUFFIXES)
            files = [each for each in candidates if b"apiVersion" in each.read_bytes()]
        for file in files:
            with at(str(file)):
                for resource in read_manifests(file):
                    if resource["kind"] == "DAG":
                        self._add(resource, file.resolve().parent, compiled=False)
                    elif resource["kind"] == "ConfigMap":
                        self.store.create("configmaps", resource | {"metadata": {"name": resource["metadata"]["name"]}})

    def _compile(self, airflow: int | None) -> None:
        from kubedag.compiler import compile_path

        with contextlib.redirect_stdout(sys.stderr):
            compiled = compile_path(self._path, airflow=airflow, settings=StoredSettings(self.store), bundle=False)
        errors = [f"{each.file}{f':{each.line}' if each.line else ''}: {each.message}" for each in compiled.errors]
        if errors and not compiled.dags:
            raise Invalid("\n".join(errors))
        for each in errors:
            click.echo(f"Import error: {each}", err=True)
        for resource in compiled.dags:
            self._add(resource, compiled.home, compiled=True)

    def find(self, text: str) -> LocalDag | None:
        return self.dags.get(text) or next((each for each in self.dags.values() if each.name == text), None)

    def choose(self, wanted: str | None, task: str | None = None) -> LocalDag:
        if wanted:
            if dag := self.find(wanted):
                return dag
            raise Invalid(f"{self._path} has no DAG {wanted!r}{suggest(wanted, self.dags)}")
        having = [dag for dag in self.dags.values() if any(each.id == task for each in dag.spec.tasks)]
        if len(choices := having or list(self.dags.values())) == 1:
            return choices[0]
        if not choices:
            raise Invalid(f"{self._path} holds no DAG")
        raise Invalid(f"{self._path} holds several DAGs; choose one with --dag: {', '.join(self.dags)}")

    def home(self, dag: LocalDag) -> Path:
        """The folder that the DAG's tasks find their code in. Airflow files are used where they lie."""
        if dag.compiled:
            return dag.folder
        home = Path(tempfile.mkdtemp(dir=self._scratch))
        sources = {each.config_map: self.store.get("configmaps", each.config_map) for each in dag.spec.files_from}
        try:
            dag.spec.files = with_files(dag.spec, sources).files
        except Invalid as error:
            raise Invalid(f"{error} in {self._path}; to run here, put it beside the DAG") from None
        lay_out_code(self.store, dag.spec, home)
        return home


@contextlib.contextmanager
def open_project(path: Path, variables: Mapping[str, str], airflow: int | None) -> Iterator[Project]:
    with tempfile.TemporaryDirectory(prefix="kubedag-", ignore_cleanup_errors=True) as scratch:
        yield Project(path, Path(scratch), variables, airflow)
