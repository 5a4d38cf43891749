"""`kubedag completion`."""

import click
from click.shell_completion import shell_complete


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands, DAGs, runs and tasks.

    \b
    bash, zsh:  eval "$(kubedag completion bash)"
    fish:       kubedag completion fish | source
    """
    shell_complete(ctx.find_root().command, {}, "kubedag", "_KUBEDAG_COMPLETE", f"{shell}_source")
