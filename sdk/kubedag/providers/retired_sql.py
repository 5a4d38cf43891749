"""The operators for single databases, which providers dropped in favour of SQLExecuteQueryOperator."""

from importlib import import_module
from typing import Any

SQLExecuteQueryOperator: Any = import_module("airflow.providers.common.sql.operators.sql").SQLExecuteQueryOperator


def _for_hook(kwargs: dict[str, Any], **params: Any) -> dict[str, Any]:
    given = {name: value for name, value in params.items() if value}
    return kwargs | {"hook_params": given | (kwargs.get("hook_params") or {})}


class _OfOneDatabase(SQLExecuteQueryOperator):  # type: ignore[misc]
    """The connection's argument has the database in its name, and wins over a `conn_id` in `default_args`."""

    def __init__(self, own_conn_id: str, **kwargs: Any) -> None:
        super().__init__(**{"conn_id": own_conn_id} | kwargs)


class PostgresOperator(_OfOneDatabase):
    def __init__(
        self,
        *,
        postgres_conn_id: str = "postgres_default",
        runtime_parameters: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        options = " ".join(f"-c {name}={value}" for name, value in (runtime_parameters or {}).items())
        super().__init__(postgres_conn_id, **_for_hook(kwargs, options=options))


class MySqlOperator(_OfOneDatabase):
    def __init__(self, *, mysql_conn_id: str = "mysql_default", database: str | None = None, **kwargs: Any) -> None:
        super().__init__(mysql_conn_id, **_for_hook(kwargs, schema=database))


class MsSqlOperator(_OfOneDatabase):
    def __init__(self, *, mssql_conn_id: str = "mssql_default", database: str | None = None, **kwargs: Any) -> None:
        super().__init__(mssql_conn_id, **_for_hook(kwargs, schema=database))


class SqliteOperator(_OfOneDatabase):
    def __init__(self, *, sqlite_conn_id: str = "sqlite_default", **kwargs: Any) -> None:
        super().__init__(sqlite_conn_id, **kwargs)


class RedshiftSQLOperator(_OfOneDatabase):
    def __init__(self, *, redshift_conn_id: str = "redshift_default", autocommit: bool = True, **kwargs: Any) -> None:
        super().__init__(redshift_conn_id, autocommit=autocommit, **kwargs)


class SnowflakeOperator(_OfOneDatabase):
    def __init__(
        self,
        *,
        snowflake_conn_id: str = "snowflake_default",
        warehouse: str | None = None,
        database: str | None = None,
        role: str | None = None,
        schema: str | None = None,
        authenticator: str | None = None,
        session_parameters: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        kwargs = _for_hook(kwargs, warehouse=warehouse, database=database, role=role, schema=schema)
        kwargs = _for_hook(kwargs, authenticator=authenticator, session_parameters=session_parameters)
        super().__init__(snowflake_conn_id, **kwargs)
