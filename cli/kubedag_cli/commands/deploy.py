"""`kubedag compile` and `kubedag deploy`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from kubedag.compiler import Compiled, DagSettings, compile_path
from kubedag_core import limits, names
from kubedag_core.api import ApiError
from kubedag_core.dag import Mount, Workspace
from kubedag_core.model import Invalid
from kubedag_runner.secrets import StoredSettings

from ..options import Command, cluster_options, connect, source_options, wants_json
from ..terminal import print_json, print_table, printable

_ANNOTATION_BYTES = 256 * limits.KIB


class _Settings:
    """Variables from the command line, and else from the cluster, which is asked only if a file reads one."""

    def __init__(self, given: dict[str, str], stored: Callable[[], StoredSettings] | None, *, optional: bool) -> None:
        self._given, self._open, self._optional = given, stored, optional
        self._stored: StoredSettings | None = None
        for key in given:
            os.environ.pop(f"AIRFLOW_VAR_{key.upper()}", None)

    def _read(self, read: Callable[[StoredSettings], str | None]) -> str | None:
        try:
            self._stored = self._stored or (self._open() if self._open else None)
            return read(self._stored) if self._stored else None
        except (Invalid, ApiError) as error:
            if not self._optional:
                raise
            click.echo(f"Note: Variables come from --var and the environment alone: {error}", err=True)
            self._open = self._stored = None
            return None

    def variable(self, key: str) -> str | None:
        return self._given[key] if key in self._given else self._read(lambda stored: stored.variable(key))

    def connection(self, conn_id: str) -> str | None:
        return self._read(lambda stored: stored.connection(conn_id))

    def set_variable(self, key: str, value: str | None) -> None:
        raise Invalid("compiling stores no Variables")

    def hide(self, value: str, *, in_log: bool) -> None:
        """The compiler keeps its own list of what must not reach a manifest."""


def _mounts(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[Mount]:
    if not all(":/" in text[1:] for text in texts):
        raise click.BadParameter("write it as CLAIM:/path")
    return [Mount(claim=claim, path=path) for claim, _, path in (text.partition(":") for text in texts)]


def _compile_options(command: Command) -> Command:
    for add in (
        click.option("--mount", "mounts", metavar="CLAIM:PATH", multiple=True, callback=_mounts, help="Mount a claim."),
        click.option("--workspace", metavar="PATH", help="Give each run a volume at this path; `none` for no volume."),
        click.option("--image", metavar="IMAGE", help="The image of all tasks. Default: the chart's."),
    ):
        command = add(command)
    return source_options(cluster_options(command))


def _compiled(
    path: Path, settings: _Settings, airflow: int | None, image: str | None, workspace: str | None, mounts: list[Mount]
) -> Compiled:
    volume = None if workspace is None else workspace != "none" and Workspace(path=workspace)
    overrides = DagSettings(image=image, workspace=volume, mounts=mounts)
    compiled = compile_path(path, airflow=airflow, settings=settings, overrides=overrides)
    if not compiled.dags and not compiled.errors:
        raise Invalid(f"{path} holds no DAG")
    return compiled


def _finish(compiled: Compiled, *, failed: bool = False) -> None:
    for note in compiled.notes:
        click.echo(printable(f"Note: {note}"), err=True)
    for error in compiled.errors:
        click.echo(printable(f"Import error: {error}"), err=True)
    sys.exit(1 if compiled.errors or failed else 0)


@click.command("compile")
@_compile_options
@click.option("--offline", is_flag=True, help="Never ask the cluster for a Variable.")
def compile(path: Path, var: dict[str, str], offline: bool, **options: Any) -> None:
    """Print the manifests for an Airflow file or a dags folder. Exits with 1 if a file could not be imported."""
    import msgspec
    import yaml

    settings = _Settings(var, None if offline else lambda: StoredSettings(connect()), optional=True)
    compiled = _compiled(path, settings, **options)
    listed = {"apiVersion": "v1", "kind": "List", "items": [*compiled.config_maps, *compiled.dags]}
    if wants_json():
        print_json(listed)
    else:
        click.echo(yaml.dump(listed, Dumper=yaml.CSafeDumper, sort_keys=False, width=120), nl=False)
    for dag in compiled.dags:
        if len(msgspec.json.encode(dag)) > _ANNOTATION_BYTES - limits.KIB:
            compiled.notes.append(f"{names.dag_id(dag)}: too large for `kubectl apply` without --server-side")
    _finish(compiled)


@click.command()
@_compile_options
@click.option("--prune", is_flag=True, help="Delete the project's DAGs that PATH no longer makes, with their runs.")
@click.option("--project", metavar="NAME", help="What --prune knows these DAGs by. Default: the project folder's name.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
def deploy(path: Path, var: dict[str, str], prune: bool, project: str | None, dry_run: bool, **options: Any) -> None:
    """Compile an Airflow file or a dags folder, and apply it. A broken file is reported, and the others deploy."""
    from ..deployment import carry_out, plan

    cluster = connect()
    compiled = _compiled(path, _Settings(var, lambda: StoredSettings(cluster), optional=False), **options)
    changes = plan(cluster, compiled, names.label(project or compiled.home.name), prune=prune)
    if not dry_run:
        changes = carry_out(cluster, compiled, changes)
    if var:
        compiled.notes.append("--var held only while compiling; tasks read the cluster's Variables")
    if wants_json():
        dags = [{field: getattr(each, field) for field in ("dag", "airflow", "action", "detail")} for each in changes]
        print_json({"dags": dags, "notes": compiled.notes, "errors": [each._asdict() for each in compiled.errors]})
    elif changes:
        print_table(("DAG", "AIRFLOW", "WOULD BE" if dry_run else "RESULT", "DETAIL"), [each[:4] for each in changes])
    _finish(compiled, failed=any(each.action == "refused" for each in changes))
