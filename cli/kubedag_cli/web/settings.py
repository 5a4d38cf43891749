"""Variables and connections. The page can set their values, but is never sent one."""

from urllib.parse import urlsplit

from kubedag.providers.connection import Connection
from kubedag_core import names
from kubedag_core.model import Object
from kubedag_runner.secrets import SecretMap

from ..cluster import Cluster


def variables(cluster: Cluster) -> list[Object]:
    return [{"key": key} for key in sorted(SecretMap(cluster, names.VARIABLES_SECRET).all())]


def connections(cluster: Cluster) -> list[Object]:
    stored = SecretMap(cluster, names.CONNECTIONS_SECRET).all()
    return [{"key": key} | _whereabouts(key, stored[key]) for key in sorted(stored)]


def _whereabouts(key: str, text: str) -> Object:
    """Only the type and the server, because a login or a path may be a token."""
    try:
        found = Connection.parse(key, text)
        host = found.host or ""
        return {
            "type": found.conn_type,
            "host": urlsplit(host if "//" in host else f"//{host}").hostname,
            "port": found.port,
        }
    except ValueError:
        return {"type": "(unreadable)", "host": None, "port": None}


def set_variable(cluster: Cluster, *, key: str, value: str | None) -> Object:
    """A value of None deletes it."""
    SecretMap(cluster, names.VARIABLES_SECRET).update({key: value})
    return {"key": key}


def set_connection(cluster: Cluster, *, key: str, value: str | None) -> Object:
    if value is not None:
        Connection.parse(key, value)
    SecretMap(cluster, names.CONNECTIONS_SECRET).update({key: value})
    return {"key": key}
