"""The import hook that answers `airflow.*` with kubedag's own objects, from a table of names.

Provider packages that the table does not name load from their real wheels.
"""

import functools
import importlib
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_PROVIDERS = "airflow.providers"
_COMPAT = f"{_PROVIDERS}.common.compat"


def offer(module: str, names: str) -> dict[str, str]:
    """Table entries for a module of ours. `Alias=Real` offers an object under another name, and `name=` the module."""
    pairs = (each.partition("=") for each in names.split())
    return {name: f"kubedag.{module}:{real if renamed else name}" for name, renamed, real in pairs}


@functools.cache
def table() -> Mapping[str, Mapping[str, str]]:
    """Each `airflow` module that we answer for, with its names and the `module:attribute` that each stands for."""
    from ..providers.names import NAMES as FOR_PROVIDERS
    from .names import NAMES

    merged: dict[str, dict[str, str]] = {}
    for module, names in (*NAMES.items(), *FOR_PROVIDERS.items()):
        merged.setdefault(module, {}).update(names)
        while (module := module.rpartition(".")[0]) and module not in merged:
            merged[module] = {}
    return merged


@functools.cache
def _compat() -> Mapping[str, Mapping[str, str]]:
    """Airflow always comes with the common.compat provider. Where its wheel is not installed, this much is ours."""
    names = {**table()["airflow.sdk"], **table()["airflow.exceptions"], "timezone": "airflow.sdk.timezone:"}
    return {_COMPAT: {}, f"{_COMPAT}.sdk": names}


def resolve(target: str) -> Any:
    module, _, path = target.partition(":")
    return functools.reduce(getattr, filter(None, path.split(".")), importlib.import_module(module))


class _ProviderFolders:
    """The search path of `airflow.providers`, which follows `sys.path` as a namespace package's does."""

    def __iter__(self) -> Iterator[str]:
        return filter(os.path.isdir, (os.path.join(each, "airflow", "providers") for each in sys.path))


class _Alias(ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        """Importing the module `decorators.task_group` must not replace the function of that name."""
        if not isinstance(value, _Alias) or name not in table().get(self.__name__, ()):
            super().__setattr__(name, value)

    def __getattr__(self, name: str) -> Any:
        names = (table() if self.__name__ in table() else _compat())[self.__name__]
        if name == "__all__":
            return [each for each in names if not each.startswith("_")]
        if name in names:
            return vars(self).setdefault(name, resolve(names[name]))
        if f"{self.__name__}.{name}" in table():
            return importlib.import_module(f"{self.__name__}.{name}")
        from .names import EVERYWHERE

        if name in EVERYWHERE and self.__name__.count(".") > 1 and not self.__name__.startswith("airflow.sdk"):
            return resolve(EVERYWHERE[name])
        raise AttributeError(f"kubedag's {self.__name__} has no {name!r}")


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "airflow":
            return None
        if name not in table() and not (
            name.startswith(_COMPAT) and name in _compat() and not PathFinder.find_spec(name, path)
        ):
            from ..providers import wheels

            return wheels.find_spec(name, path)
        return ModuleSpec(name, self, origin="kubedag", is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Alias(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == "airflow" and (real := PathFinder.find_spec("airflow")) and real.origin:
            unused = f"Airflow is installed in {os.path.dirname(real.origin)} and is not used"
            print(f"kubedag: {unused}; only its provider packages are", file=sys.stderr)
        if module.__name__ == _PROVIDERS:
            module.__path__ = _ProviderFolders()  # type: ignore[assignment]


def refuse_real_airflow() -> None:
    """Airflow's operators would never join kubedag's DAGs, and nothing would say why."""
    if file := getattr(sys.modules.get("airflow"), "__file__", None):
        raise ImportError(f"the real Airflow is loaded in this process, from {file}; kubedag cannot be mixed with it")


def install() -> None:
    """Answer `airflow.*` in this process, even where Airflow is installed."""
    refuse_real_airflow()
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())
