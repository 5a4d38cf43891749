"""Tasks whose function runs under another interpreter: an existing one, or that of a new virtual environment."""

import ast
import contextlib
import importlib
import inspect
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from kubedag_core import names

from ..exceptions import AirflowException, AirflowSkipException
from ..nodes import as_list
from ..processes import SubprocessHook, exit_codes
from .python import BranchPythonOperator, PythonOperator

# The arguments and the result cross between two processes of one task, in a private folder. They are never stored.
_SCRIPT = """\
from __future__ import annotations
import asyncio as _asyncio, inspect as _inspect, sys as _sys, {serializer} as _serializer
virtualenv_string_args = {string_args!r}
{source}
with open(_sys.argv[1], "rb") as _file:
    _args, _kwargs = _serializer.load(_file)
_result = {name}(*_args, **_kwargs)
_result = _asyncio.run(_result) if _inspect.iscoroutine(_result) else _result
with open(_sys.argv[2], "wb") as _file:
    _serializer.dump(_result, _file)
"""


def is_venv_installed() -> bool:
    return True


def bare_source(function: Callable[..., Any]) -> str:
    """A function's source without the decorators that make it a task."""
    lines, _ = inspect.getsourcelines(function)
    # Wrapped in a block, not dedented: the lines of a multi-line string may start further left.
    indented = lines[0][0].isspace()
    top: Any = ast.parse("if True:\n" * indented + "".join(lines)).body[0]
    definition = top.body[0] if indented else top
    ours = ("task", "setup", "teardown")
    kept = [each for each in definition.decorator_list if ast.unparse(each).split("(")[0].split(".")[0] not in ours]
    definition.decorator_list = kept
    return ast.unparse(definition) + "\n"


class _IsolatedOperator(PythonOperator):
    def __init__(
        self,
        *,
        string_args: Iterable[str] | None = None,
        serializer: str | None = None,
        use_dill: bool = False,
        skip_on_exit_code: int | Sequence[int] | None = None,
        env_vars: dict[str, str] | None = None,
        inherit_env: bool = True,
        expect_airflow: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not inspect.isfunction(self.python_callable) or self.python_callable.__name__ == "<lambda>":
            raise ValueError(f"{self.task_type} needs a function made with def, because it runs its source")
        self.string_args, self.serializer = list(string_args or ()), serializer or ("dill" if use_dill else "pickle")
        self.skip_on_exit_code = exit_codes(skip_on_exit_code)
        self.env_vars, self.inherit_env = env_vars, inherit_env

    def interpreter(self, scratch: Path) -> str:
        raise NotImplementedError

    def has_pendulum(self) -> bool:
        raise NotImplementedError

    def determine_kwargs(self, context: Mapping[str, Any]) -> Mapping[str, Any]:
        """Of the context, only plain values can leave the process."""
        sent = {}
        for name, value in super().determine_kwargs(context).items():
            if name in self.op_kwargs or isinstance(value, str | int | None) or name in ("params", "templates_dict"):
                sent[name] = value
            elif isinstance(value, datetime):
                sent[name] = value if self.has_pendulum() else datetime.fromisoformat(value.isoformat())
        return sent

    def execute_callable(self) -> Any:
        serializer = pickle if self.serializer == "pickle" else importlib.import_module(self.serializer)
        with tempfile.TemporaryDirectory(prefix="task") as folder:
            script, given, result = (Path(folder, name) for name in ("task.py", "arguments", "result"))
            parts = {"source": bare_source(self.python_callable), "name": self.python_callable.__name__}
            script.write_text(_SCRIPT.format(serializer=self.serializer, string_args=self.string_args, **parts))
            given.write_bytes(serializer.dumps((list(self.op_args), dict(self.op_kwargs)), protocol=4))
            env = {**(os.environ if self.inherit_env else {}), **(self.env_vars or {})}
            command = [self.interpreter(Path(folder)), "-u", *map(str, (script, given, result))]
            code, last_line = SubprocessHook().run_command(command, env, cwd=os.getcwd())
            if code in self.skip_on_exit_code:
                raise AirflowSkipException(f"the function exited with code {code}")
            if code:
                raise AirflowException(f"the function exited with code {code}: {last_line}")
            return serializer.loads(result.read_bytes()) if result.exists() else None


class ExternalPythonOperator(_IsolatedOperator):
    template_fields = (*PythonOperator.template_fields, "python")

    def __init__(self, *, python: str, expect_pendulum: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.python, self.expect_pendulum = python, expect_pendulum

    def has_pendulum(self) -> bool:
        return self.expect_pendulum or self.python == sys.executable

    def interpreter(self, scratch: Path) -> str:
        if not shutil.which(self.python):
            raise AirflowException(f"there is no interpreter {self.python!r} in the task's image")
        return self.python


class PythonVirtualenvOperator(_IsolatedOperator):
    template_fields = (*PythonOperator.template_fields, "requirements", "index_urls", "venv_cache_path")
    template_ext: Sequence[str] = (".txt",)

    def __init__(
        self,
        *,
        requirements: Iterable[str] | str | None = None,
        python_version: Any = None,
        system_site_packages: bool = True,
        pip_install_options: Sequence[str] | None = None,
        index_urls: Sequence[str] | str | None = None,
        venv_cache_path: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.requirements, self.index_urls = as_list(requirements), index_urls
        self.python_version, self.system_site_packages = python_version, system_site_packages
        self.pip_install_options, self.venv_cache_path = pip_install_options, venv_cache_path

    def has_pendulum(self) -> bool:
        return self.system_site_packages and not self.python_version

    def interpreter(self, scratch: Path) -> str:
        recipe = (self.requirements, self.python_version, self.system_site_packages, self.pip_install_options)
        home = Path(self.venv_cache_path or scratch, f"venv-{names.digest(*recipe, self.index_urls)}")
        with _locked(home):
            if not (home / "complete").exists():
                self._build(home)
                (home / "complete").touch()
        return str(home / "bin" / "python")

    def _build(self, home: Path) -> None:
        base = shutil.which(f"python{self.python_version}") if self.python_version else sys.executable
        if not base:
            raise AirflowException(f"there is no python{self.python_version} in the task's image")
        wanted = [*self.requirements, *([] if self.serializer == "pickle" else [self.serializer])]
        shared = ["--system-site-packages"] if self.system_site_packages else []
        _step("make the virtual environment", base, "-m", "venv", "--clear", "--without-pip", *shared, str(home))
        if self.has_pendulum():
            # --system-site-packages reaches the base interpreter's packages, not those of the one that runs here.
            ours = [each for each in sys.path if each.endswith("-packages")]
            next(home.glob("lib/*/site-packages")).joinpath("task.pth").write_text("\n".join(ours))
        if wanted:
            (home / "requirements.txt").write_text("\n".join(wanted))
            python = str(home / "bin" / "python")
            _step("add pip", python, "-m", "ensurepip")
            options = [*(self.pip_install_options or ()), *self._index_options(), "-r", str(home / "requirements.txt")]
            _step("install the requirements", python, "-m", "pip", "install", "--disable-pip-version-check", *options)

    def _index_options(self) -> list[str]:
        if self.index_urls is None:
            return []
        urls = as_list(self.index_urls)
        return [f"--{'extra-' * bool(place)}index-url={url}" for place, url in enumerate(urls)] or ["--no-index"]


def _step(what: str, *command: str) -> None:
    code, last_line = SubprocessHook().run_command(command)
    if code:
        raise AirflowException(f"could not {what}: {last_line}")


@contextlib.contextmanager
def _locked(home: Path) -> Iterator[None]:
    """Tasks that share a cache folder build each environment once."""
    import fcntl

    home.parent.mkdir(parents=True, exist_ok=True)
    with home.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


class BranchPythonVirtualenvOperator(BranchPythonOperator, PythonVirtualenvOperator):
    template_fields = PythonVirtualenvOperator.template_fields


class BranchExternalPythonOperator(BranchPythonOperator, ExternalPythonOperator):
    template_fields = ExternalPythonOperator.template_fields
