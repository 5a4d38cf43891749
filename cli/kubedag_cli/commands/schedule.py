"""`kubedag schedule`."""

from pathlib import Path

import click

from kubedag_core import limits
from kubedag_core.clock import parse_moment, parse_zone, utcnow
from kubedag_core.model import Invalid, at
from kubedag_core.schedule import Schedule, Tick

from ..local.project import open_project
from ..options import project_options, wants_json
from ..terminal import print_json, print_table


@click.command()
@project_options
@click.option("--now", metavar="TIME", help="The moment to look from. Default: now.")
def schedule(path: Path, dag: str | None, var: dict[str, str], airflow: int | None, now: str | None) -> None:
    """Show the runs that a new DAG would be due, and the next one."""
    with open_project(path, var, airflow) as project:
        spec = project.choose(dag).spec
    zone = parse_zone(spec.timezone)
    with at("--now"):
        moment = parse_moment(now, zone) if now else utcnow().replace(microsecond=0)
    due: list[Tick] = []
    following = None
    for tick in Schedule(spec, moment).upcoming(moment):
        if tick.run_after > moment:
            following = tick
            break
        if len(due) == limits.DUE_RUNS_LISTED:
            raise Invalid(f"more than {len(due)} runs would be due; move the start date or turn catchup off")
        due.append(tick)
    if wants_json():
        print_json({"runs": [each._asdict() for each in due], "next": following and following._asdict()})
    elif due or following:
        rows = [("due", each) for each in due] + ([("next", following)] if following else [])
        print_table(
            ("RUN", "LOGICAL DATE", "INTERVAL START", "INTERVAL END", "STARTS AT"),
            ([kind, *(each.astimezone(zone).isoformat(" ") for each in tick)] for kind, tick in rows),
        )
    else:
        click.echo("No run is due, and none is scheduled.")
