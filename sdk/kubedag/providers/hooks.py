"""The base of all hooks, and the one for files."""

from typing import Any

from kubedag_core.model import Object

from ..logs import LoggingMixin
from .connection import Connection


class BaseHook(LoggingMixin):
    """A way to reach an outside system, set up by a connection."""

    def __init__(self, logger_name: str | None = None, source: Any = None) -> None:
        super().__init__()

    @classmethod
    def get_connection(cls, conn_id: str) -> Connection:
        return Connection.get(conn_id)

    @classmethod
    async def aget_connection(cls, conn_id: str) -> Connection:
        return cls.get_connection(conn_id)

    @classmethod
    def get_connections(cls, conn_id: str) -> list[Connection]:
        return [cls.get_connection(conn_id)]

    @classmethod
    def get_hook(cls, conn_id: str, hook_params: Object | None = None) -> Any:
        return cls.get_connection(conn_id).get_hook(hook_params=hook_params)

    @classmethod
    async def aget_hook(cls, conn_id: str, hook_params: Object | None = None) -> Any:
        return cls.get_hook(conn_id, hook_params)

    def get_conn(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no get_conn method")


class FSHook(BaseHook):
    """A folder, given as `path` in a connection's extra."""

    conn_name_attr = "fs_conn_id"
    default_conn_name = "fs_default"
    conn_type = "fs"

    def __init__(self, fs_conn_id: str = default_conn_name, conn_id: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.conn = self.get_connection(conn_id or fs_conn_id)
        self.basepath: str = self.conn.extra_dejson.get("path", "")

    def get_path(self) -> str:
        return self.basepath
