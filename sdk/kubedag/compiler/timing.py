"""A DAG's schedule and dates, as the fields of its spec."""

import ast
import functools
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from kubedag_core import clock
from kubedag_core.dag import DagSpec, Timetable

from .. import dates
from ..assets import AssetAll
from ..dags import DAG
from ..timetables import zone_name

_CLOCKS = r"\b(now|utcnow|today|yesterday|tomorrow|days_ago)\("
_EARLIEST, _LATEST = datetime(1900, 1, 2, tzinfo=UTC), datetime(8999, 1, 1, tzinfo=UTC)


def add_timing(spec: DagSpec, dag: DAG, sources: Sequence[str], notes: list[str]) -> None:
    table = dag.timetable
    if hasattr(table, "next_dagrun_info"):
        notes.append(
            f"{type(table).__name__} is code, which the controller never runs: the DAG runs only when triggered"
        )
        return
    if table.assets:
        spec.assets = [
            each.compiled() for each in (table.assets.objects if isinstance(table.assets, AssetAll) else [table.assets])
        ]
        if any(asset.watchers for asset in table.assets.members()):
            notes.append("asset watchers do not run; post the asset's updates with kubectl or the CLI")
    spec.timezone, spec.catchup = (
        zone_name(table.zone or dag.timezone),
        None if dag.catchup is None else bool(dag.catchup),
    )
    starts = [each for task in dag.tasks if (each := _date(task.start_date))]
    ends = [each for task in dag.tasks if (each := _date(task.end_date))]
    start = dates.moment(dag.start_date, "start_date") or min(starts, default=None)
    end = max(ends) if ends and len(ends) == len(dag.tasks) else dates.moment(dag.end_date, "end_date")
    for task, compiled in zip(dag.tasks, spec.tasks, strict=True):
        compiled.start_date = _own("start_date", _date(task.start_date), start, tuple(sources))
        compiled.end_date = _own("end_date", _date(task.end_date), end, tuple(sources))
    if start:
        moves = _moves("start_date", start, tuple(sources))
        spec.start_date = _relative(start, spec.timezone) if moves else _fixed(start)
    if end and _moves("end_date", end, tuple(sources)):
        notes.append("its end_date moves with each import, so it is left out")
    elif end and start and end < start:
        notes.append("its end_date is before its start_date, so it is never scheduled")
        return
    elif end:
        spec.end_date = _fixed(end)
    spec.schedule, spec.timetable = table.schedule, None if table.table == Timetable() else table.table
    if not spec.schedule and not spec.timetable:
        return
    if spec.airflow == 2 and dag.catchup is None and spec.schedule != "@once":
        notes.append("catchup is not set: ticks are made up from now on; for earlier ones, use `kubedag backfill`")
    if not dag.schedule_given:
        notes.append("names no schedule, which to Airflow 2 means daily")


def _date(value: object) -> datetime | None:
    """An operator may keep something else under the name of a date, such as a template."""
    return value if isinstance(value, datetime) and value.tzinfo else None


def _own(field: str, moment: datetime | None, shared: datetime | None, sources: tuple[str, ...]) -> datetime | None:
    """A task's date, if it is not the DAG's and is the same at each import."""
    if moment is None or moment == shared or _moves(field, moment, sources):
        return None
    return datetime.fromisoformat(_fixed(moment))


def _fixed(moment: datetime) -> str:
    return datetime.isoformat(min(max(moment, _EARLIEST), _LATEST))


def _relative(moment: datetime, zone: str) -> str:
    """A date that was computed from the clock, as an offset that is the same at each import."""
    now = clock.utcnow().astimezone(clock.parse_zone(zone))
    if moment.microsecond or moment.second:
        base, offset = "now", timedelta(minutes=round((moment.timestamp() - now.timestamp()) / 60))
    else:
        wall = datetime.fromtimestamp(moment.timestamp(), now.tzinfo)
        base, offset = "today", wall - now.replace(hour=0, minute=0, second=0, microsecond=0)
    return base + ("+" * (offset > timedelta()) + clock.format_duration(offset) if offset else "")


@functools.lru_cache(maxsize=16)
def _moves(field: str, moment: datetime, sources: tuple[str, ...]) -> bool:
    """Whether a date came from the clock: some value of this field does, and the date is not spelled out."""
    if not any(re.search(_CLOCKS, source) for source in sources):
        return False
    spelled = rf"{moment.year}\D{{1,9}}0?{moment.month}\D{{1,7}}0?{moment.day}\b"
    if not moment.microsecond and any(re.search(rf"[(=:] *['\"]?{spelled}", source) for source in sources):
        return False
    return bool(moment.microsecond) or _reads_clock(field, sources)


@functools.lru_cache(maxsize=4)
def _reads_clock(field: str, sources: tuple[str, ...]) -> bool:
    """Follow the names in whatever is given or assigned to `field`, and look for a call of the clock."""
    values: dict[str, list[ast.AST]] = {}
    for node in (node for source in sources for node in ast.walk(ast.parse(source.lstrip("\ufeff")))):
        for name, value in _bindings(node):
            values.setdefault(name, []).append(value)
    pending, seen = [field], {field}
    while pending:
        for value in values.get(pending.pop(), ()):
            text = ast.unparse(value)
            if re.search(_CLOCKS, text):
                return True
            fresh = set(re.findall(r"\w+", text)) - seen
            seen |= fresh
            pending += fresh
    return False


def _bindings(node: ast.AST) -> list[tuple[str, ast.AST]]:
    match node:
        case ast.keyword(arg="start_date" | "end_date" as name):
            return [(name, node.value)]
        case ast.Dict():
            pairs = zip(node.keys, node.values, strict=True)
            return [
                (key.value, value)
                for key, value in pairs
                if isinstance(key, ast.Constant) and key.value in ("start_date", "end_date")
            ]
        case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
            return [(name, value) for name in re.findall(r"\w+", ast.unparse(target))[-1:]]
        case ast.FunctionDef():
            return [(node.name, each.value) for each in ast.walk(node) if isinstance(each, ast.Return) and each.value]
    return []
