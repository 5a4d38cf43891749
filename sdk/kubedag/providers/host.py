"""What providers ask of the process that they run in."""

import contextlib
import functools
import os
import signal
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NoReturn

from ..exceptions import AirflowTaskTimeout

VERSION = "3.3.2"  # the Airflow that providers are told they run under
STANDARD_VERSION = "1.23.0"
CONTEXT_VARIABLES = {
    f"AIRFLOW_CONTEXT_{name.upper()}": {
        "default": f"airflow.ctx.{name}",
        "env_var_format": f"AIRFLOW_CTX_{name.upper()}",
    }
    for name in (
        "dag_id",
        "task_id",
        "logical_date",
        "execution_date",
        "try_number",
        "dag_run_id",
        "dag_owner",
        "dag_email",
    )
}
CONTEXT_PREFIX = "airflow.ctx."


def __getattr__(name: str) -> str:
    """These follow AIRFLOW_HOME, which is set when a project is entered."""
    folders = {"AIRFLOW_HOME": "", "DAGS_FOLDER": "dags", "PLUGINS_FOLDER": "plugins"}
    if name not in folders:
        raise AttributeError(name)
    return os.path.normpath(os.path.join(os.environ.get("AIRFLOW_HOME", "."), folders[name]))


def pod_mutation_hook(pod: Any) -> None:
    """In Airflow, an installation's place to change the pods that operators launch."""


@contextlib.contextmanager
def patch_environ(new_env_variables: Mapping[str, str]) -> Iterator[None]:
    earlier = {name: os.environ[name] for name in new_env_variables if name in os.environ}
    os.environ.update(new_env_variables)
    try:
        yield
    finally:
        for name in new_env_variables:
            os.environ.pop(name, None)
        os.environ.update(earlier)


@contextlib.contextmanager
def timeout(seconds: float = 1, error_message: str = "Timeout") -> Iterator[None]:
    """A time limit inside the task's own, which goes on counting."""

    def expire(*signalled: object) -> NoReturn:
        raise AirflowTaskTimeout(error_message)

    started = time.monotonic()
    handler = signal.signal(signal.SIGALRM, expire)
    outer, _ = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if outer:
            signal.setitimer(signal.ITIMER_REAL, max(outer - (time.monotonic() - started), 0.001))


def getuser() -> str:
    """A pod's user often has a number and no name."""
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "kubedag"


def qualname(value: Any) -> str:
    named = value if hasattr(value, "__qualname__") else type(value)
    return f"{named.__module__}.{named.__qualname__}"


def iter_namespace(package: Any) -> Iterator[Any]:
    import pkgutil

    return pkgutil.iter_modules(package.__path__, f"{package.__name__}.")


def import_string(dotted_path: str) -> Any:
    from importlib import import_module

    module, _, name = dotted_path.rpartition(".")
    try:
        return getattr(import_module(module), name)
    except (AttributeError, ValueError) as error:
        raise ImportError(f"cannot import {dotted_path!r}: {error}") from error


def add_deprecated_classes(module_imports: Mapping[str, Mapping[str, str]], package: str, **wording: Any) -> None:
    """Make the old modules of a provider's package lead to the new places of their classes."""
    import sys
    from types import ModuleType

    def moved(places: Mapping[str, str], name: str) -> Any:
        if name.startswith("__") or not (name in places or "*" in places):
            raise AttributeError(name)
        return import_string(places.get(name) or f"{places['*']}.{name}")

    for old, places in module_imports.items():
        name = old if old == package else f"{package}.{old}"
        vars(sys.modules.setdefault(name, ModuleType(name)))["__getattr__"] = functools.partial(moved, places)


def is_async_callable(function: Callable[..., Any]) -> bool:
    import inspect

    return inspect.iscoroutinefunction(inspect.unwrap(function))
