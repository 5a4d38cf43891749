"""The entry point. It knows the commands by name, so that help and completion import none of them."""

import importlib
from typing import TYPE_CHECKING, Any

import click

from kubedag_core import __version__

from .options import cluster_options

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Name: its module in `commands`, and its line of help.
COMMANDS = {
    "run": ("run", "Run a manifest or an Airflow file here, with no cluster"),
    "test": ("run", "Run one task here"),
    "schedule": ("schedule", "Show the runs that a new DAG would be due, and the next one"),
    "compile": ("deploy", "Print the manifests for an Airflow file or a dags folder"),
    "deploy": ("deploy", "Compile an Airflow file or a dags folder, and apply it"),
    "trigger": ("trigger", "Start a run"),
    "dags": ("lists", "List the DAGs"),
    "runs": ("lists", "List runs, newest first"),
    "show": ("show", "Show a run's tasks, their XComs, and why they wait"),
    "logs": ("logs", "Print or follow a task's log"),
    "clear": ("steering", "Run tasks again"),
    "mark": ("steering", "Set tasks to success, failed or skipped"),
    "cancel": ("steering", "Stop a run"),
    "backfill": ("backfill", "Run a DAG for a range of past dates"),
    "pause": ("steering", "Stop scheduling a DAG"),
    "unpause": ("steering", "Schedule a DAG again"),
    "assets": ("assets", "List asset updates, or post one"),
    "ui": ("ui", "Serve the web page"),
    "variables": ("variables", "Manage Variables"),
    "connections": ("connections", "Manage connections"),
    "providers": ("providers", "Install Airflow providers here, without Airflow"),
    "completion": ("completion", "Print the script for shell completion"),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:
                return None
            from kubedag_core.model import suggest

            ctx.fail(f"no such command {cmd_name!r}{suggest(cmd_name, COMMANDS)}")
        module = importlib.import_module(f"kubedag_cli.commands.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        commands = [CompletionItem(name, help=line) for name, (_, line) in COMMANDS.items()]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [each for each in commands if each.value.startswith(incomplete)] + options

    def invoke(self, ctx: click.Context) -> Any:
        from kubedag_core.api import ApiError
        from kubedag_core.model import Invalid

        try:
            return super().invoke(ctx)
        except (Invalid, ApiError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, prog_name="kubedag")
@cluster_options
def main() -> None:
    """Airflow's DAGs on Kubernetes, with no Airflow to operate."""
