"""Output for people. Users' text is never read as markup, and never reaches the terminal as control codes."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

import click

from kubedag_core.clock import brief, utcnow
from kubedag_core.model import Object
from kubedag_core.states import FINISHED

from .options import wants_json

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.live import Live

COLOURS = {
    "success": "green",
    "failed": "red",
    "upstream_failed": "yellow",
    "skipped": "magenta",
    "running": "cyan",
    "deferred": "blue",
    "up_for_retry": "yellow",
    "up_for_reschedule": "blue",
}


def print_json(data: Any) -> None:
    click.echo(json.dumps(data, indent=2, default=datetime.isoformat))


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", re.sub(r"\x1b\[[0-9;]*m", "", text))


def _console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, wrap: bool = True) -> "RenderableType":
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        table.add_column(header, overflow="fold" if wrap else "ellipsis", no_wrap=not wrap and header != headers[-1])
    for row in rows:
        cells = [_cell(each) for each in row]
        table.add_row(*(Text(each, COLOURS.get(each, ""), no_wrap=not wrap) for each in cells))
    return table


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds").replace("+00:00", "Z")
    return "" if value is None else " ".join(printable(str(value)).splitlines())


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if sys.stdout.isatty():
        _console().print(_table(headers, rows))
        return
    lines = [list(headers), *([_cell(each) for each in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


def print_rows(rows: list[Object], columns: dict[str, str], nothing: Callable[[], str]) -> None:
    """A list as JSON, or as a table of some keys by their headers. `nothing` words the note for an empty one."""
    if wants_json():
        print_json(rows)
    elif rows:
        print_table(list(columns), ([row[key] for key in columns.values()] for row in rows))
    if not rows:
        click.echo(printable(nothing()), err=True)


def _row(key: str, task: Object) -> list[object]:
    took = None
    if task.get("started"):
        end = datetime.fromisoformat(task["ended"]) if task.get("ended") else utcnow()
        took = brief(end - datetime.fromisoformat(task["started"]))
    xcom = task.get("xcom") or {}
    values = json.dumps(xcom["return_value"] if [*xcom] == ["return_value"] else xcom, ensure_ascii=False)
    detail = task.get("reason") or (values[:100] + "..." * (len(values) > 100) if xcom else "")
    return [f"{key} {task.get('label') or ''}".strip(), task["state"], task.get("try") or None, took, detail]


_HEADERS = ("TASK", "STATE", "TRY", "TIME", "RESULT OR REASON")


def finish_with(run: Object) -> None:
    """Print a run that has ended, and exit as it did."""
    print_report(run)
    sys.exit(0 if run["state"] == "success" else 1)


def print_task(task: Object) -> None:
    """One task instance, with every attempt."""
    if wants_json():
        print_json(task)
        return
    click.echo(printable(f"{task['task']}: {task['state']}" + (f" ({task['reason']})" if task["reason"] else "")))
    columns = {name.upper(): name for name in ("attempt", "try", "state", "started", "ended", "pod", "reason")}
    if task["attempts"]:
        click.echo()
        print_table(list(columns), ([each[key] for key in columns.values()] for each in task["attempts"]))
    xcoms = {key: json.dumps(value, ensure_ascii=False) for key, value in task["xcom"].items()}
    for header, values in (("XCOM", xcoms), ("ARGUMENT", task["rendered"])):
        if values:
            click.echo()
            print_table((header, "VALUE"), values.items())


def print_report(run: Object) -> None:
    if wants_json():
        print_json(run)
        return
    if run["tasks"]:
        print_table(_HEADERS, (_row(key, task) for key, task in run["tasks"].items()))
    took = f" after {run['duration']}" if run["duration"] else ""
    why = f": {printable(run['message'])}" if run["message"] else ""
    click.echo(f"\nRun {run['name']}: {click.style(run['state'], COLOURS.get(run['state']))}{took}{why}")


class Progress:
    """A run as it goes, on standard error: a live table on a terminal, and a line for each change elsewhere."""

    def __init__(self) -> None:
        self._live: Live | None = None
        self._seen: dict[str, tuple[str, str | None]] = {}

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rich.live import Live

            # No refresh thread: a local run forks.
            self._live = Live(
                console=_console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def say(self, text: str) -> None:
        if self._live:
            self._live.console.print(printable(text), soft_wrap=True)
        else:
            click.echo(printable(text), err=True)

    def update(self, tasks: dict[str, Object]) -> None:
        if self._live:
            room = max(self._live.console.height - 3, 3)
            busy_first = sorted(tasks, key=lambda key: (tasks[key]["state"] in FINISHED, tasks[key]["state"] == "none"))
            shown = set(busy_first[:room])
            rows = (_row(key, task) for key, task in tasks.items() if key in shown)
            self._live.update(_table(_HEADERS, rows, wrap=False), refresh=True)
            return
        for key, task in tasks.items():
            now = task["state"], task.get("reason")
            if self._seen.get(key) != now and (task["state"] not in ("none", "scheduled") or key in self._seen):
                self._seen[key] = now
                self.say(f"{key}: {task['state']}" + (f" ({now[1]})" if now[1] else ""))
