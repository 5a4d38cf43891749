"""Where the log lines of tasks go."""

import logging
import sys
import time
import traceback
from pathlib import Path
from typing import Any

_OURS = (str(Path(__file__).parent) + "/", "<frozen importlib")
_RUNNER = "/kubedag_runner/"


class _Log:
    """A logger named after the class, on instances and on the class itself."""

    def __get__(self, instance: object, owner: type) -> logging.Logger:
        own: logging.Logger | None = getattr(instance, "_log", None)
        return own or logging.getLogger(f"airflow.task.{owner.__name__}")


class LoggingMixin:
    log = _Log()

    def __init__(self, context: Any = None) -> None:
        """Subclasses pass Airflow's logging context, which a pod's one output stream has no use for."""

    @classmethod
    def logger(cls) -> logging.Logger:
        return cls.log


def log_to_stdout() -> None:
    formatter = logging.Formatter("[%(asctime)s] %(levelname)s - %(message)s", "%Y-%m-%dT%H:%M:%SZ")
    formatter.converter = time.gmtime
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(formatter)
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)


def user_frames(frames: traceback.StackSummary) -> list[traceback.FrameSummary]:
    return [frame for frame in frames if not frame.filename.startswith(_OURS) and _RUNNER not in frame.filename]


def readable(error: BaseException) -> str:
    """A traceback without kubedag's own frames."""
    report = traceback.TracebackException.from_exception(error)
    pending = [report]
    for each in pending:
        each.stack[:] = user_frames(each.stack)
        pending += [cause for cause in (each.__cause__, each.__context__, *(each.exceptions or ())) if cause]
    return "".join(report.format())


def cause(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, ModuleNotFoundError) and error.name:
        from .providers.missing import advice

        return text + advice(error.name)
    if isinstance(error, ImportError) and (error.name or "").startswith("airflow"):
        return text.replace(" (unknown location)", "; kubedag does not have this part of Airflow")
    return text
