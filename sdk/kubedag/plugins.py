"""Airflow plugins. Their macros work; what they add to Airflow's own servers has nowhere to go."""

import contextlib
import importlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any


class AirflowPlugin:
    name: str | None = None
    macros: Sequence[Callable[..., Any]] = ()


def find_plugin(name: str) -> type[AirflowPlugin] | None:
    """Import the modules of `plugins/` that define a plugin, and return the one of this name."""
    folder = Path(os.environ.get("AIRFLOW_HOME", "."), "plugins")
    for file in sorted(folder.rglob("*.py")):
        if b"AirflowPlugin" in file.read_bytes():
            # A plugin for the web server needs packages that tasks lack. It must not hide the others.
            with contextlib.suppress(ImportError):
                importlib.import_module(
                    ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
                )
    return next((plugin for plugin in AirflowPlugin.__subclasses__() if plugin.name == name), None)


def plugin_macros(name: str) -> SimpleNamespace | None:
    plugin = find_plugin(name)
    return SimpleNamespace(**{macro.__name__: macro for macro in plugin.macros}) if plugin else None
