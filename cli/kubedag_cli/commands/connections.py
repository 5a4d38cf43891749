"""`kubedag connections`."""

import json
import re
from typing import BinaryIO

import click
import yaml

from kubedag.providers.connection import Connection
from kubedag.providers.masking import redact
from kubedag_core import names
from kubedag_core.model import Invalid, at
from kubedag_runner.secrets import SecretMap

from ..options import cluster_options, connect, wants_json
from ..terminal import print_json
from .variables import entry, print_changes, print_keys, value_or_input

_NOUN = "connection"
_ENV_LINE = re.compile(r"(?:export +)?([^\s=:{]+)=(.*)")


@click.group()
@cluster_options
def connections() -> None:
    """Manage connections. They live in the Secret kubedag-connections."""


def _stored() -> SecretMap:
    return SecretMap(connect(), names.CONNECTIONS_SECRET)


@connections.command("set")
@click.argument("conn_id")
@click.argument("value")
@cluster_options
def set_(conn_id: str, value: str) -> None:
    """Set a connection, as a URI or as JSON. A VALUE of - is read from standard input."""
    value = value_or_input(value)
    Connection.parse(conn_id, value)
    _stored().update({conn_id: value})
    print_changes("set", [conn_id], _NOUN)


@connections.command()
@click.argument("conn_id")
@click.option("--reveal", is_flag=True, help="Show the password and the secrets in the extra.")
@cluster_options
def get(conn_id: str, reveal: bool) -> None:
    """Print a connection, with its secrets masked."""
    value = entry(_stored(), conn_id, _NOUN)
    value = value if reveal else masked(conn_id, value)
    print_json({"key": conn_id, "value": value}) if wants_json() else click.echo(value)


@connections.command("list")
@cluster_options
def list_() -> None:
    """List the ids."""
    print_keys(_stored())


@connections.command()
@click.argument("conn_id")
@cluster_options
def delete(conn_id: str) -> None:
    """Delete a connection."""
    entry(stored := _stored(), conn_id, _NOUN)
    stored.update({conn_id: None})
    print_changes("deleted", [conn_id], _NOUN)


@connections.command("import")
@click.argument("file", type=click.File("rb"))
@cluster_options
def import_(file: BinaryIO) -> None:
    """Set the connections in a JSON, YAML or env file, such as one from `airflow connections export`."""
    with at(file.name):
        values = parse_connections(file.read())
    _stored().update(values)
    print_changes("set", sorted(values), _NOUN)


def masked(conn_id: str, text: str) -> str:
    """The connection in the form that it was given in."""
    found = Connection.parse(conn_id, text)
    extra = found.extra and (json.dumps(redact(found.extra_dejson)) if found.extra.startswith("{") else "***")
    found.password, found.extra = found.password and "***", extra
    if not found.password and "***" not in (extra or ""):
        return text
    return found.as_json() if text.lstrip().startswith("{") else found.get_uri().replace("%2A" * 3, "***")


def parse_connections(content: bytes) -> dict[str, str]:
    """Each id with its URI or JSON. One bad entry refuses them all."""
    try:
        given = _entries(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Invalid("not UTF-8 text") from None
    values = {}
    for conn_id, value in given.items():
        if not isinstance(value, str | dict):
            raise Invalid(f"the connection {conn_id!r} must be a URI or an object of fields")
        found = Connection.parse(str(conn_id), value)
        values[str(conn_id)] = value if isinstance(value, str) else found.as_json()
    return values


def _entries(text: str) -> dict[object, object]:
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    if lines and _ENV_LINE.fullmatch(lines[0]):
        return dict(map(_env_entry, lines))
    try:
        given = json.loads(text) if text.lstrip().startswith("{") else yaml.safe_load(text)
    except json.JSONDecodeError as error:
        raise Invalid(f"not JSON: {error}") from None
    except (yaml.YAMLError, RecursionError) as error:  # its message would quote the line, password and all
        mark = getattr(error, "problem_mark", None)
        raise Invalid("not JSON, YAML or lines of ID=URI" + (f"; see line {mark.line + 1}" if mark else "")) from None
    if not isinstance(given, dict):
        raise Invalid("expected connection ids, each with a URI or an object of fields")
    return given


def _env_entry(line: str) -> tuple[str, str]:
    if not (match := _ENV_LINE.fullmatch(line)):
        raise Invalid("each line of an env file must read ID=URI or ID=JSON")
    name, value = match.groups()
    conn_id = name.removeprefix("AIRFLOW_CONN_").lower() if name.startswith("AIRFLOW_CONN_") else name
    return conn_id, value[1:-1] if value[:1] in "'\"" and value[:1] == value[-1:] else value
