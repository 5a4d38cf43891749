"""What the installed providers say about themselves. Reading it costs some 50 ms, so nothing does until it must."""

from functools import cache, cached_property
from typing import Any, NamedTuple

from kubedag_core.model import Object

from .. import aliases
from .host import import_string


class ProviderInfo(NamedTuple):
    version: str
    data: Object


class DialectInfo(NamedTuple):
    name: str
    dialect_class_name: str
    provider_name: str


class HookInfo(NamedTuple):
    hook_class_name: str
    package_name: str
    connection_type: str

    @property
    def connection_id_attribute_name(self) -> str:
        return str(import_string(self.hook_class_name).conn_name_attr)


@cache
def installed() -> dict[str, ProviderInfo]:
    """The providers by distribution name. The standard provider is kubedag's own, so a real one is left out."""
    from importlib import metadata

    if points := metadata.entry_points(group="apache_airflow_provider"):
        aliases.install()  # a provider's package asks for Airflow's version
    return {
        point.dist.name: ProviderInfo(point.dist.version, point.load()())
        for point in points
        if point.dist and not point.module.startswith("airflow.providers.standard.")
    }


def declared(section: str) -> list[tuple[str, Any]]:
    """The entries of one section over all providers, each with its provider's name."""
    return [(name, entry) for name, provider in installed().items() for entry in provider.data.get(section, ())]


def task_decorator(name: str) -> Any | None:
    """What a provider offers as `@task.<name>`."""
    paths = (entry["class-name"] for _, entry in declared("task-decorators") if entry["name"] == name)
    return next(map(import_string, paths), None)


class ProvidersManager:
    @property
    def providers(self) -> dict[str, ProviderInfo]:
        return installed()

    @cached_property
    def hooks(self) -> dict[str, HookInfo]:
        """By connection type."""
        listed = (
            HookInfo(entry["hook-class-name"], name, entry["connection-type"])
            for name, entry in declared("connection-types")
        )
        own = HookInfo("kubedag.providers.hooks.FSHook", "kubedag", "fs")
        return {hook.connection_type: hook for hook in (own, *listed)}

    @cached_property
    def dialects(self) -> dict[str, DialectInfo]:
        return {
            entry["dialect-type"]: DialectInfo(entry["dialect-type"], entry["dialect-class-name"], name)
            for name, entry in declared("dialects")
        }

    @property
    def queue_class_names(self) -> list[str]:
        return sorted(entry for _, entry in declared("queues"))

    def initialize_providers_queues(self) -> None:
        installed()
