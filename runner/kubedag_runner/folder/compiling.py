"""Compiles a folder in a child process, so that nothing a DAG file does outlasts one compilation."""

import contextlib
import multiprocessing
import os
import re
import signal
import sys
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple

from kubedag.compiler import Compiled, DagSettings, compile_path
from kubedag.compiler.layout import SIDE_FOLDERS, Layout, walk
from kubedag_core.folder import FileError, FolderSpec
from kubedag_core.folder_report import SOURCE_PATH, CompiledDag, Content
from kubedag_core.model import Invalid

from .reach import code_digests

_SILENCE_SECONDS = 600  # for a file that the compiler's own time limit cannot interrupt
_MOST_CRASHES = 10


class Snapshot(NamedTuple):
    """The SDK's `Settings`, as they were when a compilation began."""

    variables: dict[str, str]
    connections: dict[str, str]

    def variable(self, key: str) -> str | None:
        return self.variables.get(key)

    def connection(self, conn_id: str) -> str | None:
        return self.connections.get(conn_id)

    def set_variable(self, key: str, value: str | None) -> None:
        raise Invalid("compiling stores no Variables")

    def hide(self, value: str, *, in_log: bool) -> None:
        """The compiler conceals these itself, and what the files print is dropped."""


class _Job(NamedTuple):
    layout: Layout
    root: Path
    spec: FolderSpec
    settings: Snapshot
    crashed: dict[str, str]  # files that must not be run again, and how each ended the process


def compile_folder(layout: Layout, root: Path, spec: FolderSpec, settings: Snapshot) -> Content:
    """Files are named from `root`. One that takes Python down with it is an import error like any other."""
    job, context = _Job(layout, root, spec, settings, {}), multiprocessing.get_context("fork")
    while True:
        ours, theirs = context.Pipe(duplex=False)
        child = context.Process(target=_work, args=(job, theirs))
        child.start()
        theirs.close()
        running, hung = None, False
        try:
            while not (hung := not wait([ours, child.sentinel], _SILENCE_SECONDS)):
                match ours.recv() if ours.poll() else None:
                    case Content() as content:
                        return content
                    case Invalid() as error:
                        raise error
                    case str(file):
                        running = file
                    case _:
                        break
        except EOFError:
            child.join(1)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid or 0, signal.SIGKILL)
            child.join()
            ours.close()
        how = f"it hung for {_SILENCE_SECONDS} s" if hung else _ending(child.exitcode or 0)
        if running is None or running in job.crashed or len(job.crashed) >= _MOST_CRASHES:
            raise Invalid(f"the compiler ended early: {how}")
        job.crashed[running] = how


def _ending(code: int) -> str:
    if code == -signal.SIGKILL:
        return "killed, probably for lack of memory"
    return signal.strsignal(-code) or f"signal {-code}" if code < 0 else f"exit code {code}"


def _work(job: _Job, pipe: Connection) -> None:
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.stdout = sys.stderr = nowhere = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")  # a file may print a secret
    for stream in (1, 2):
        os.dup2(nowhere.fileno(), stream)
    sys.dont_write_bytecode = True
    inside, pid = f"{job.layout.home}/", os.getpid()

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec" and (file := getattr(arguments[0], "co_filename", "")).startswith(inside):
            if file in job.crashed:
                raise ImportError(f"{file} ends Python when it is imported: {job.crashed[file]}")
            if os.getpid() == pid:
                pipe.send(file)

    sys.addaudithook(on_event)
    shared = set(DagSettings.__struct_fields__) & set(FolderSpec.__struct_fields__)
    overrides = DagSettings(**{name: getattr(job.spec, name) for name in shared})
    try:
        compiled = compile_path(job.layout.path, airflow=job.spec.airflow, settings=job.settings, overrides=overrides)
        pipe.send(_content(compiled, job.root, job.root if job.spec.git else job.layout.dags))
    except Exception as error:
        pipe.send(Invalid(_shown(str(error) if isinstance(error, Invalid) else repr(error), job.root)))


def _shown(text: str, root: Path) -> str:
    """Without what differs from one compilation to the next, and as valid UTF-8."""
    text = re.sub(r" at 0x[0-9a-f]+", "", text.replace(f"{root}/", ""))
    return text.encode(errors="replace").decode()


def _content(compiled: Compiled, root: Path, searched: Path) -> Content:
    layout = compiled.layout
    broken = [file for each in compiled.errors if (file := layout.home / each.file).is_file()]
    dag_files = [*(dag["spec"]["source"]["file"] for dag in compiled.dags), *map(layout.in_bundle, broken)]
    digests = code_digests(compiled.bundle, dag_files) if compiled.dags else {}
    dags = []
    for dag in compiled.dags:
        top, _, rest = (name := dag["spec"]["source"]["file"]).partition("/")
        file = layout.dags / rest if top == "dags" else layout.home / name
        dags.append(CompiledDag(file=_shown(str(file), root), code=digests[name], spec=dag["spec"]))
    errors = [
        FileError(file=_shown(str(layout.home / each.file), root), line=each.line, message=_shown(each.message, root))
        for each in compiled.errors
    ]
    words = {word for file in broken for word in re.findall(r"[\w.-]+", file.read_text(errors="replace"))}
    return Content(
        dags=dags,
        bundle=compiled.bundle,
        errors=errors,
        notes=[_shown(note, root) for note in compiled.notes],
        files=[_shown(str(file), root) for file in walk(searched) if file.suffix == ".py"],
        broken_words=sorted(words),
    )


def show_at(home: Path, layout: Layout) -> None:
    """Link the project to where tasks have it, for files that open /opt/airflow/dags/... as they are imported."""
    for name, target in {"dags": layout.dags, **{name: layout.home / name for name in SIDE_FOLDERS}}.items():
        link = home / name
        with contextlib.suppress(OSError):  # the image has that folder itself, or is read-only
            if link.is_symlink() and link.readlink().is_relative_to(SOURCE_PATH):
                link.unlink()
            if target.is_dir():
                link.symlink_to(target)
