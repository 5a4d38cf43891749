"""Mends the imports of real provider wheels: what their newer releases dropped, and what is not installed at all."""

from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from .missing import PROVIDERS, UMBRELLAS

_SQL = "kubedag.providers.retired_sql"
RETIRED = {
    "postgres.operators.postgres": {"PostgresOperator": _SQL},
    "mysql.operators.mysql": {"MySqlOperator": _SQL},
    "microsoft.mssql.operators.mssql": {"MsSqlOperator": _SQL},
    "sqlite.operators.sqlite": {"SqliteOperator": _SQL},
    "snowflake.operators.snowflake": {"SnowflakeOperator": _SQL},
    "amazon.aws.operators.redshift_sql": {"RedshiftSQLOperator": _SQL},
    "http.operators.http": {"SimpleHttpOperator": "airflow.providers.http.operators.http:HttpOperator"},
    "cncf.kubernetes.operators.kubernetes_pod": {"KubernetesPodOperator": f"{PROVIDERS}cncf.kubernetes.operators.pod"},
    # Not retired, but Airflow 3 comes with this provider, so nobody lists it.
    "smtp.operators.smtp": {"EmailOperator": "kubedag.operators.email"},
}
_PARENTS = {*UMBRELLAS, "smtp", *(name.rpartition(".")[0] for name in RETIRED)}


def _offer_retired(module: ModuleType) -> None:
    """A module's `__getattr__` is asked only for what it lacks, so a release that has the name keeps its own."""
    names = RETIRED[module.__name__.removeprefix(PROVIDERS)]

    def find(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        home, _, successor = names[name].partition(":")
        return getattr(import_module(home), successor or name)

    vars(module).setdefault("__getattr__", find)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)
        _offer_retired(module)


def find_spec(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    inner = name.removeprefix(PROVIDERS)
    if inner in RETIRED:
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(name, spec.origin or "")
        return spec
    if inner in _PARENTS and not PathFinder.find_spec(name, path):
        # An empty umbrella lets the import get as far as the provider, whose name the error then holds.
        return ModuleSpec(name, None, is_package=True)
    return None
