"""Importing a project's DAG files in turn, so that none sees what another did and none stops the rest."""

import contextlib
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn, Self

from .. import loading, logs, runtime, scope
from ..dags import DAG
from ..exceptions import AirflowTaskTimeout
from .contents import imported_names
from .layout import Layout
from .secrecy import Reader

_TIMEOUT_SETTING = "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT"
_NOT_THE_PROJECTS = (os.path.dirname(os.__file__), os.path.dirname(loading.__file__))
# What the runner image holds beside the standard library.
_IN_IMAGE = {
    *("airflow", "croniter", "dateutil", "jinja2", "jsonschema", "kubedag", "markupsafe", "msgspec", "pendulum"),
    *("requests", "typing_extensions", "urllib3", "yaml"),
}


class ImportFailure(NamedTuple):
    file: str  # relative to the project's home
    line: int | None
    message: str

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.message}"


class Loaded(NamedTuple):
    file: str
    dags: list[DAG]
    sources: list[str]  # the text of the file, and of the project's modules that it imported
    packages: list[str]  # what it imports that the runner image lacks
    notes: list[str]
    failure: ImportFailure | None = None


class Importer:
    def __init__(self, layout: Layout, airflow: int | None, reader: Reader) -> None:
        self.layout, self.airflow, self.reader = layout, airflow, reader
        self._exits = contextlib.ExitStack()

    def __enter__(self) -> Self:
        for each in (_process_restored(), _output_on_stderr(), runtime.using(self.reader)):
            self._exits.enter_context(each)
        loading.enter_project(self.layout.home, self.layout.dags)
        return self

    def __exit__(self, *error: object) -> None:
        self._exits.close()

    def __iter__(self) -> Iterator[Loaded]:
        files = self.layout.dag_files(self.airflow)
        own = set(map(str, files))
        for path in files:
            known = set(sys.modules)
            self.reader.forget()
            try:
                with _process_restored():
                    yield self._load(path, known, own - {str(path)})
            finally:
                for name in self._project_modules(known):
                    del sys.modules[name]

    def _project_modules(self, known: set[str]) -> dict[str, str]:
        """The project's own modules that were imported since `known`, each with its file or folder."""
        found = {}
        for name in sorted(sys.modules.keys() - known):
            fields = getattr(sys.modules[name], "__dict__", {})
            with contextlib.suppress(KeyError, TypeError):  # a namespace package whose parent is gone
                place = str(fields.get("__file__") or next(iter(fields.get("__path__", ())), ""))
                if self._in_project(place) and not name.startswith("kubedag"):
                    found[name] = place
        return found

    def _in_project(self, file: str) -> bool:
        installed = "-packages/" in file or file.startswith(_NOT_THE_PROJECTS)
        return file.startswith(os.path.join(self.layout.home, "")) and not installed

    def _load(self, path: Path, known: set[str], loaded_apart: set[str]) -> Loaded:
        file, opened = path.relative_to(self.layout.home).as_posix(), scope.Scope(airflow=self.airflow)
        try:
            with _time_limit():
                dags = loading.load_file(self.layout.home, file, opened)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return Loaded(file, [], [], [], [], self._failure(file, error))
        modules = self._project_modules(known)
        places = dict.fromkeys([str(path), *modules.values()])
        sources = [Path(each).read_text(errors="replace") for each in places if each.endswith(".py")]
        self.reader.disregard(sources)
        wanted = {name for source in sources for name in imported_names(source) if name in sys.modules}
        packages = {_package(name) for name in wanted - modules.keys()} - _IN_IMAGE - sys.stdlib_module_names
        # A DAG that came with the import of another DAG file is that file's.
        dags = [each for each in dags if each.made_in not in loaded_apart]
        return Loaded(file, dags, sources, sorted(packages), opened.notes)

    def _failure(self, file: str, error: BaseException) -> ImportFailure:
        path = str(self.layout.home / file)
        places = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
        message = logs.cause(error)
        if isinstance(error, SyntaxError):
            places.append((str(error.filename), error.lineno))
            message = f"{type(error).__name__}: {error.msg}"
        places = [place for place in places if self._in_project(place[0])]
        if places and places[-1][0] != path:
            message += f" (in {os.path.relpath(places[-1][0], self.layout.home)}:{places[-1][1]})"
        line = next((number for name, number in reversed(places) if name == path), None)
        return ImportFailure(file, line, self.reader.conceal(message))


def _package(module: str) -> str:
    if module in ("kubernetes.client", "kubernetes.client.models"):
        return "kubedag"  # which stands in for the models
    parts = module.split(".")
    from_wheel = parts[:2] == ["airflow", "providers"] and getattr(sys.modules[module], "__file__", None)
    return f"the {parts[2]} provider" if from_wheel else parts[0]


@contextlib.contextmanager
def _process_restored() -> Iterator[None]:
    path, environment, folder = list(sys.path), dict(os.environ), os.getcwd()
    try:
        yield
    finally:
        sys.path[:] = path
        os.chdir(folder)
        if os.environ != environment:
            os.environ.clear()
            os.environ.update(environment)


@contextlib.contextmanager
def _output_on_stderr() -> Iterator[None]:
    """Keep what a file or its child processes print out of the manifests."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    seconds = float(os.environ.get(_TIMEOUT_SETTING, 60))

    def expire(*signalled: object) -> NoReturn:
        raise AirflowTaskTimeout(f"the import took longer than {seconds:g} s; {_TIMEOUT_SETTING} sets the limit")

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
