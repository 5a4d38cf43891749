"""`kubedag variables`."""

import json
import sys
from typing import BinaryIO

import click

from kubedag_core import names
from kubedag_core.model import Invalid, at, suggest
from kubedag_runner.secrets import SecretMap

from ..options import cluster_options, connect, wants_json
from ..terminal import print_json, printable


@click.group()
@cluster_options
def variables() -> None:
    """Manage Variables. They live in the Secret kubedag-variables."""


def _stored() -> SecretMap:
    return SecretMap(connect(), names.VARIABLES_SECRET)


def entry(stored: SecretMap, key: str, noun: str = "Variable") -> str:
    if key not in (values := stored.all()):
        raise Invalid(f"no {noun} {key!r}{suggest(key, values)}")
    return values[key]


def print_changes(verb: str, keys: list[str], noun: str = "Variable") -> None:
    if wants_json():
        print_json({verb: keys})
    else:
        click.echo(f"{verb.capitalize()} {printable(keys[0]) if len(keys) == 1 else f'{len(keys)} {noun}s'}")


def print_keys(stored: SecretMap) -> None:
    keys = sorted(stored.all())
    if wants_json():
        print_json(keys)
    elif keys:
        click.echo(printable("\n".join(keys)))


def value_or_input(value: str) -> str:
    return sys.stdin.read().removesuffix("\n") if value == "-" else value


@variables.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
@cluster_options
def set_(key: str, value: str) -> None:
    """Set a Variable. A VALUE of - is read from standard input."""
    _stored().update({key: value_or_input(value)})
    print_changes("set", [key])


@variables.command()
@click.argument("key")
@cluster_options
def get(key: str) -> None:
    """Print a Variable's value."""
    value = entry(_stored(), key)
    print_json({"key": key, "value": value}) if wants_json() else click.echo(value)


@variables.command("list")
@cluster_options
def list_() -> None:
    """List the keys, without the values."""
    print_keys(_stored())


@variables.command()
@click.argument("key")
@cluster_options
def delete(key: str) -> None:
    """Delete a Variable."""
    stored = _stored()
    entry(stored, key)
    stored.update({key: None})
    print_changes("deleted", [key])


@variables.command("import")
@click.argument("file", type=click.File("rb"))
@cluster_options
def import_(file: BinaryIO) -> None:
    """Set the Variables in a JSON file, such as one from `airflow variables export`."""
    with at(file.name):
        values = parse_variables(file.read())
    _stored().update(values)
    print_changes("set", sorted(values))


@variables.command()
@cluster_options
def export() -> None:
    """Print every Variable with its value, as JSON that `import` reads."""
    print_json(_stored().all())


def parse_variables(content: bytes) -> dict[str, str]:
    try:
        given = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"not JSON: {error}") from None
    if not isinstance(given, dict):
        raise Invalid("expected a JSON object of keys and values")
    values = {}
    for key, value in given.items():
        if isinstance(value, dict) and value.keys() == {"value", "description"}:  # how Airflow exports a described one
            value = value["value"]
        values[key] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return values
