"""The DAGFolder resource."""

import re
from datetime import timedelta
from pathlib import PurePosixPath
from typing import Literal

from . import limits
from .clock import parse_duration
from .dag import Mount, Workspace
from .model import Condition, Count, Duration, Invalid, Model, Object, at
from .shapes import convert
from .task import PodOptions, TaskOptions
from .validation import check_options, check_pod_options

PROTOCOLS = ("https", "http", "ssh", "git")
_HOST = r"(\w[-.\w]*|\[[0-9a-fA-F:.]+\])"
_USER = r"(\w[-.\w]*@)?"
# No part may start with a dash, which git or ssh would take for an option. `NAME::` would start a helper program.
_URL = rf"((https?|git)://|ssh://{_USER}){_HOST}(:\d+)?/[!-~]+|{_USER}{_HOST}:(?![-:]|//)[!-~]+"


class Git(Model, kw_only=True):
    """A git repository."""

    url: str
    """An https, http, ssh or git URL, or user@host:path. It may not hold credentials."""
    ref: str = "HEAD"
    """A branch, a tag or a whole commit hash. Default: the remote's default branch."""
    secret: str | None = None
    """A Secret with `username` and `password`, or `ssh-privatekey` and `known_hosts`; `ca.crt` for a private CA."""


class FolderSpec(PodOptions, kw_only=True):
    """A folder of Airflow files, whose DAGs are kept in step with it. The pod options go to all its DAGs."""

    git: Git | None = None
    volume: Object | None = None
    """In place of git: a volume as in a pod, without its name, such as {persistentVolumeClaim: {claimName: dags}}."""
    path: str = "."
    """The folder within the repository or volume. With neither, an absolute path in the image."""
    interval: Duration = "30s"
    """How often to look for changed files, Variables and connections. Default: 30s."""
    recompile_interval: Duration = "5m"
    """How often to compile though none of those changed, for files that read other things. Default: 5m."""
    prune: bool = False
    """Delete a DAG, with its runs, once its file is gone. Default: keep it, without its schedule."""
    suspend: bool = False
    """Stop syncing. The DAGs go on running."""
    airflow: Literal[2, 3] | None = None
    """The Airflow version that the files are written for. Default: told from each file."""
    defaults: TaskOptions | None = None
    workspace: Workspace | None = None
    mounts: list[Mount] = []
    """Existing claims that every task sees."""
    history_limit: Count | None = None
    """How many finished runs each DAG keeps. Default: 25."""
    sync_pod: PodOptions | None = None
    """One more layer for the pod that fetches and compiles the folder, and for no task."""


class FileError(Model, kw_only=True):
    """Why a file, or one of its DAGs, was not deployed."""

    file: str
    """The file's path in the repository or project."""
    line: Count | None = None
    """The line, if the cause has one."""
    message: str
    """The cause."""

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.message}"


class FolderStatus(Model, kw_only=True):
    """What the controller has seen and done."""

    observed_generation: int = 0
    """The generation of the spec that this status is about."""
    conditions: list[Condition] = []
    """Ready is true when every file was imported and every DAG is in step."""
    commit: str | None = None
    """The commit that was synced last."""
    dag_count: int | None = None
    """How many DAGs are in step with their files."""
    error_count: int | None = None
    """How many import errors there are."""
    import_errors: list[FileError] = []
    """The first 100 of them. The last good version of each DAG keeps running."""
    retired: list[str] = []
    """The names of the first 100 DAGs that no file makes any more. They keep their runs, and have no schedule."""
    notes: list[str] = []
    """What the compiler wants its user to know."""


def parse_folder(resource: Object) -> FolderSpec:
    spec = convert(resource.get("spec") or {}, FolderSpec, "spec")
    if spec.git and spec.volume:
        raise Invalid("spec: give git or volume, not both")
    if spec.git:
        _check_git(spec.git)
    path, mounted = PurePosixPath(spec.path), bool(spec.git or spec.volume)
    if mounted and (path.is_absolute() or ".." in path.parts):
        raise Invalid(f"spec.path: {spec.path!r} must be a relative path, without '..'")
    if not mounted and not (path.is_absolute() and path.name):
        raise Invalid("spec: give git, a volume, or the absolute path of a folder in the image")
    for field, value in (("interval", spec.interval), ("recompileInterval", spec.recompile_interval)):
        with at(f"spec.{field}"):
            if parse_duration(value) < timedelta(seconds=limits.SHORTEST_INTERVAL_SECONDS):
                raise Invalid(f"{value!r} is shorter than the limit of {limits.SHORTEST_INTERVAL_SECONDS}s")
    for place, layer in (("spec", spec), ("spec.syncPod", spec.sync_pod or PodOptions())):
        with at(place):
            check_pod_options(layer)
    with at("spec.defaults"):
        check_options(spec.defaults or TaskOptions())
    return spec


def _check_git(git: Git) -> None:
    """No message repeats the URL, which may hold a password."""
    if re.match(r"https?://[^/]*@|\w+://[^/@]*:[^/]*@", git.url):
        raise Invalid("spec.git.url: it holds credentials; put them in a Secret, and name that in spec.git.secret")
    if not re.fullmatch(_URL, git.url, re.ASCII):
        raise Invalid("spec.git.url: write it like https://host/repo.git, ssh://git@host/repo.git or git@host:repo.git")
    if not re.fullmatch(r"\w[-+@./\w]*", git.ref) or ".." in git.ref:
        raise Invalid(f"spec.git.ref: {git.ref!r} is not a branch, a tag or a commit")
