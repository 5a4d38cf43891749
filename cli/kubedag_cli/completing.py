"""Shell completion of the names in the cluster."""

import sys
from collections.abc import Callable, Iterable

import click

from kubedag_core import api
from kubedag_core.api import ApiError, Kind
from kubedag_core.model import Invalid

from .options import connect

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def _completer(words: Callable[[click.Context], Iterable[str]]) -> Completer:
    def complete(ctx: click.Context, parameter: click.Parameter, incomplete: str) -> list[str]:
        try:
            with ctx.scope(cleanup=False):
                return [word for word in words(ctx) if word.startswith(incomplete)]
        except (Invalid, ApiError):  # a prompt is no place for an error
            return []

    return complete


def _names(kind: Kind) -> list[str]:
    return [each["metadata"]["name"] for each in connect().list(kind, {}, accept=api.METADATA_ONLY)]


def _tasks(ctx: click.Context) -> list[str]:
    from .report import pinned_spec

    cluster = connect()
    return [task.id for task in pinned_spec(cluster, cluster.find_run(ctx.params["run"] or "")).tasks]


dag_names = _completer(lambda ctx: _names("dags"))
run_names = _completer(lambda ctx: _names("dagruns"))
task_ids = _completer(_tasks)


def for_kubectl() -> None:
    """The program kubectl_complete-dag, which kubectl calls with the words after `kubectl dag`."""
    from click.shell_completion import ShellComplete

    from .main import main

    *words, incomplete = sys.argv[1:] or [""]
    items = ShellComplete(main, {}, "kubedag", "").get_completions(words, incomplete)
    plain = [item.value for item in items if item.type == "plain"]
    print(*plain, ":4" if len(plain) == len(items) else ":0", sep="\n")  # 4 tells the shell to offer no file names
