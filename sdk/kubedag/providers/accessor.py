"""`conn` in a task's context. Every task gets one, so it imports nothing until it is used."""

from typing import Any


class ConnectionAccessor:
    def __getattr__(self, conn_id: str) -> Any:
        if conn_id.startswith("__"):
            raise AttributeError(conn_id)
        from .connection import Connection

        return Connection.get(conn_id)

    def get(self, conn_id: str, default_conn: Any = None) -> Any:
        from .connection import Connection

        return Connection.find(conn_id) or default_conn
