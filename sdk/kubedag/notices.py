"""Callbacks: what a task or a run does to tell of how it ended."""

import logging
import sys
from typing import Any

from kubedag_core.task import Callback

from .context import Context
from .logs import cause, readable
from .nodes import as_list

log = logging.getLogger("airflow.task")


def call_back(owner: Any, event: Callback | str, context: Context) -> None:
    """Run the callbacks of a task or DAG. One that fails changes nothing else."""
    for callback in as_list(getattr(owner, f"on_{event}_callback", None)):
        try:
            callback(context)
        except (Exception, SystemExit) as error:
            log.error("The on_%s_callback failed", event)
            sys.stdout.write(readable(error))


def notify(event: Callback, context: Context) -> None:
    """Do what is owed for an event of the context's task."""
    task = context["task"]
    call_back(task, event, context)
    if task.email and getattr(task, f"email_on_{event}", False):
        from .providers.alerts import send_alert

        try:
            send_alert(event, context)
        except Exception as error:
            log.error("The mail about this %s was not sent: %s", event, cause(error))
