"""`kubedag providers`."""

import importlib.util
import shutil
import subprocess
import sys
import tempfile

import click

from kubedag.providers import placeholder, registry
from kubedag_core.model import Invalid

from ..options import output_option, wants_json
from ..terminal import print_json


@click.group()
def providers() -> None:
    """Manage the Airflow providers that `run`, `test` and `deploy` use on this machine."""


def _installer() -> list[str]:
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--python", sys.executable]
    raise Invalid(f"found neither pip nor uv; add pip with `{sys.executable} -m ensurepip`")


@providers.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, required=True, type=click.UNPROCESSED)
def install(arguments: tuple[str, ...]) -> None:
    """Install packages beside kubedag, without Airflow. ARGUMENTS are pip's, such as -r requirements.txt."""
    command = _installer()
    placeholder.install()
    with tempfile.NamedTemporaryFile("w", prefix="kubedag-", suffix=".txt") as pins:
        print(placeholder.constraints(), file=pins, flush=True)
        if subprocess.run([*command, "--constraint", pins.name, *arguments]).returncode:
            raise Invalid("the install failed. If the requirements pin apache-airflow itself, remove that line")


@providers.command("list")
@output_option
def list_() -> None:
    """List the installed providers."""
    versions = {name: provider.version for name, provider in sorted(registry.installed().items())}
    if wants_json():
        print_json(versions)
    else:
        click.echo("".join(f"{name}=={version}\n" for name, version in versions.items()), nl=False)
