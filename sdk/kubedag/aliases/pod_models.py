"""Stands in for the Kubernetes client's models where an image lacks the client.

A DAG file builds its `pod_override` from them. The pod that imports the file has been made from that already, so the
values only need somewhere to go, and the runner image is spared a package several times its own size.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any

_MODULES = ("kubernetes", "kubernetes.client", "kubernetes.client.models")


class _Models(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("V1"):
            return SimpleNamespace
        if f"{self.__name__}.{name}" in _MODULES:
            return __import__(f"{self.__name__}.{name}", fromlist=["*"])
        raise AttributeError(f"{self.__name__}.{name} needs the package kubernetes in the task's image")


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _MODULES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Models(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """Its names are made when they are asked for."""


def install() -> None:
    """Last in line, so that the real client wins."""
    sys.meta_path.append(_Finder())
