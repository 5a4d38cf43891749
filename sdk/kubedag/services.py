"""What a running task may ask of the world. The runner provides it, from a cluster or from a local folder."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple, Protocol

from kubedag_core.attempt import Answer
from kubedag_core.run import AssetUpdate
from kubedag_core.states import TaskState
from kubedag_core.waits import Trigger, Wait


class Pushed(NamedTuple):
    """The XComs of one task instance, from its latest try."""

    task: str
    map_index: int
    ended: datetime
    values: Mapping[str, str]  # key to JSON text


class InstanceFacts(NamedTuple):
    task: str
    map_index: int
    state: TaskState
    try_number: int
    started: datetime | None
    ended: datetime | None


class Settings(Protocol):
    """Stored Variables and connections. `AIRFLOW_VAR_*` and `AIRFLOW_CONN_*` are looked at before these."""

    def variable(self, key: str) -> str | None: ...

    def set_variable(self, key: str, value: str | None) -> None:
        """Store a Variable, or delete it with None."""

    def connection(self, conn_id: str) -> str | None:
        """A connection as URI or JSON."""

    def hide(self, value: str, *, in_log: bool) -> None:
        """Keep a value out of statuses, events and rendered fields, and with `in_log` out of the task's log too."""


class Services(Settings, Protocol):
    def push(self, key: str, text: str) -> None:
        """Keep an XCom of this attempt. Raises `Invalid` when the attempt's XComs outgrow their limit."""

    def pull(self, task: str | None, map_index: int | None = None) -> list[Pushed]:
        """The XComs of this run's finished instances, by task and index. None stands for any task or index."""

    def pull_elsewhere(self, dag_id: str, task: str | None, *, run_id: str | None, prior: bool) -> list[Pushed]:
        """The same from other runs of a DAG, latest logical date first.

        With `prior`, from all its runs up to this run's logical date. Otherwise from the run with `run_id`.
        """

    def asset_updates(self, uri: str) -> list[AssetUpdate]:
        """The updates of an asset that are still kept, oldest first."""

    def instances(self) -> list[InstanceFacts]:
        """Where every task instance of this run stands now."""

    def ask(self, *, wait: Wait | None = None, trigger: Trigger | None = None) -> Answer:
        """Have the controller judge a wait as things stand, or start a run."""

    def show_rendered(self, fields: Mapping[str, str]) -> None:
        """Keep the task's rendered template fields, for people to look at."""

    def conceal(self, text: str) -> str:
        """The text without any hidden value: for what kubedag itself logs, such as a rendered command."""
