"""Options that many commands share. As in kubectl, they may stand before or after the command."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from .cluster import Cluster

Command = TypeVar("Command", bound=Callable[..., Any])


def _shared(*flags: str, **settings: Any) -> Callable[[Command], Command]:
    def remember(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
        if value:
            ctx.meta[f"kubedag.{option.name}"] = value

    return click.option(*flags, expose_value=False, callback=remember, **settings)


def _given(name: str) -> str | None:
    return click.get_current_context().meta.get(f"kubedag.{name}")


def output_option(command: Command) -> Command:
    """`-o`, read with `wants_json`."""
    return _shared("-o", "--output", type=click.Choice(["text", "json"]), help="With json, print JSON alone.")(command)


def cluster_options(command: Command) -> Command:
    """`-n`, `--context` and `--kubeconfig`, read by `connect`; and `-o`."""
    command = output_option(command)
    command = _shared("--kubeconfig", metavar="FILE", help="Default: $KUBECONFIG or ~/.kube/config.")(command)
    command = _shared("--context", metavar="NAME", help="The kubeconfig context. Default: the current one.")(command)
    return _shared("-n", "--namespace", metavar="NAME", help="Default: the context's namespace.")(command)


def wants_json() -> bool:
    return _given("output") == "json"


def connect() -> "Cluster":
    from .cluster import Cluster

    return Cluster.from_kubeconfig(_given("kubeconfig"), _given("context"), _given("namespace"))


def json_object(ctx: click.Context, option: click.Parameter, text: str | None) -> dict[str, Any]:
    import msgspec

    try:
        return msgspec.json.decode(text, type=dict[str, Any]) if text else {}
    except (msgspec.DecodeError, RecursionError) as error:
        raise click.BadParameter(f"""{error}. Give a JSON object, such as '{{"day": 3}}'""") from None


def _pairs(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    if not all(text.partition("=")[0] and "=" in text for text in texts):
        raise click.BadParameter("write it as KEY=VALUE")
    return dict(text.split("=", 1) for text in texts)


def source_options(command: Command) -> Command:
    """PATH, and how to read the DAGs there."""
    for add in (
        click.option("--airflow", type=click.IntRange(2, 3), help="Read Airflow files as this version's."),
        click.option("--var", metavar="KEY=VALUE", multiple=True, callback=_pairs, help="Set a Variable."),
        click.argument("path", type=click.Path(exists=True, path_type=Path)),
    ):
        command = add(command)
    return command


def project_options(command: Command) -> Command:
    """The same, for a command that takes one of those DAGs."""
    command = click.option("--dag", metavar="ID", help="Which DAG, if PATH holds several.")(command)
    return output_option(source_options(command))


date_option = click.option("--date", metavar="DATE", help="The logical date, such as 2027-01-31. Default: now.")
conf_option = click.option("--conf", metavar="JSON", callback=json_object, help="The run's conf, as a JSON object.")
attempt_option = click.option(
    "-a", "--attempt", type=click.IntRange(1), metavar="N", help="Which attempt, from 1. Default: the latest."
)
wait_option = click.option("--wait", is_flag=True, help="Follow the run to its end. Exits with 1 if it fails.")
