"""A task, as it stands in a DAG's spec."""

from typing import Annotated, Any, Literal

import msgspec

from . import limits
from .model import Count, Duration, Model, Moment, Object, Positive
from .waits import Trigger, Wait

Id = Annotated[str, msgspec.Meta(min_length=1, max_length=limits.ID_LENGTH)]
Env = dict[str, str | int | float | bool] | list[Object]
Callback = Literal["success", "failure", "retry", "skipped"]
TriggerRule = Literal[
    "all_success",
    "all_failed",
    "all_done",
    "all_done_min_one_success",
    "all_done_setup_success",
    "all_skipped",
    "one_success",
    "one_failed",
    "one_done",
    "none_failed",
    "none_failed_min_one_success",
    "none_skipped",
    "always",
]


class PodOptions(Model, kw_only=True):
    """What shapes a task's pod. The chart, the DAG and the task each add a layer, in that order."""

    image: str | None = None
    """The task's image. It must hold kubedag's runner: build it FROM the runner image."""
    env: Env | None = None
    """Environment variables: a map of names to values, or a list as in a container."""
    resources: Object | None = None
    """Requests and limits, as in a container."""
    pod_template: Object | None = None
    """A pod's metadata and spec, merged into the task's pod. The task's container is named `task`."""


class TaskOptions(PodOptions, kw_only=True):
    """Settings that a task can take from the DAG's defaults."""

    trigger_rule: TriggerRule | None = None
    """Which upstream states let the task run. Default: all_success."""
    retries: Count | None = None
    """How often to try again after a failure. Default: 0."""
    retry_delay: Duration | None = None
    """The pause before a retry, such as 30s. Default: 5m."""
    retry_backoff: Annotated[float, msgspec.Meta(ge=1, le=100)] | None = None
    """The factor by which the pause grows with each retry. Default: 1."""
    max_retry_delay: Duration | None = None
    """The longest pause that back-off may reach. Default: 24h."""
    timeout: Duration | None = None
    """How long one try may run. Default: no limit."""
    params: Object | None = None
    """Values for `params`, over those of the DAG."""
    pool: str | None = None
    """The pool, from the ConfigMap kubedag-pools, whose slots the task takes."""
    pool_slots: Positive | None = None
    """How many slots it takes. Default: 1."""
    priority_weight: int | None = None
    """Tasks with a higher weight get free slots first. Default: 1."""
    max_active: Positive | None = None
    """How many instances of the task may run at once, over all runs."""
    max_active_per_run: Positive | None = None
    """How many mapped instances of the task may run at once in one run."""
    depends_on_past: bool | None = None
    """Wait until this task succeeded or was skipped in the previous run."""
    wait_for_downstream: bool | None = None
    """As dependsOnPast, and also for the tasks directly after it in the previous run."""
    email: list[str] | None = None
    """Who gets mail when the task fails or retries."""
    email_on_failure: bool | None = None
    """Send mail when the task fails. Default: true."""
    email_on_retry: bool | None = None
    """Send mail when the task will be retried. Default: true."""


class Python(Model, kw_only=True):
    """Call a Python function. Its return value becomes the XCom `return_value`."""

    callable: str
    """The function, as module:name."""
    args: list[Any] = []
    """Positional arguments. Strings are templates."""
    kwargs: Object = {}
    """Keyword arguments. Strings are templates."""


class Bash(Model, kw_only=True):
    """Run Bash. Its last line of output becomes the XCom `return_value`."""

    command: str | None = None
    """The command; a template."""
    script: str | None = None
    """In place of a command: the name of one of the DAG's files, or the script's text; a template."""
    env: dict[str, str | int | float | bool] = {}
    """Variables added to the environment. Values are templates."""
    cwd: str | None = None
    """The working folder. Default: a temporary one, removed afterwards."""


class Operator(Model, kw_only=True):
    """Run an operator class, such as one from an Airflow provider."""

    class_: str = msgspec.field(name="class")
    """The class's import path."""
    args: Object = {}
    """Its constructor's arguments."""


class Expand(Model, kw_only=True):
    """Run one instance of the task for each item of its input. Written by `kubedag compile`."""

    size: Any
    """The number of instances: a number, {task, key} for an XCom's length, or {product|min|max|sum: [sizes]}."""
    group: str | None = None
    """The mapped task group. Within it, an instance waits only for upstream instances of its own index."""


class TaskSpec(TaskOptions, kw_only=True):
    """One task. With no action it is an empty task, which gets no pod."""

    id: Id
    """The task's id, unique in the DAG: letters, digits, dots, dashes and underscores."""
    depends_on: list[str] = []
    """The ids of the tasks directly before it."""
    start_date: Moment | None = None
    """Skip the task in runs with an earlier logical date, backfills apart."""
    end_date: Moment | None = None
    """Skip the task in runs with a later logical date, backfills apart."""
    python: Python | None = None
    bash: Bash | None = None
    operator: Operator | None = None
    wait: Wait | None = None
    trigger: Trigger | None = None
    object: str | None = None
    """Run the task object of this id in the DAG's source file; the value names its class."""
    outlets: list[str] = []
    """The URIs of the assets that the task updates when it succeeds."""
    expand: Expand | None = None
    role: Literal["setup", "teardown"] | None = None
    """A setup task must succeed before the tasks after it; a teardown runs even when they fail."""
    fails_run: bool = False
    """For a teardown: its failure fails the run."""
    callbacks: list[Callback] = []
    """The events for which the source file has callbacks."""
    group: str | None = None
    """The task group that the task is shown in."""
    labels: dict[str, str] = {}
    """Labels for the edges from upstream tasks, by their ids."""
    doc: str | None = None
    """What the task is for."""

    @property
    def runs_code(self) -> bool:
        """Whether the task needs a pod. A template is code: the controller never renders one."""
        if self.python or self.bash or self.operator or self.object:
            return True
        text = self.trigger.to_json() if self.trigger else self.wait.to_json() if self.wait else ""
        return "{{" in text or "{%" in text

    @property
    def needs_past(self) -> bool:
        return bool(self.depends_on_past or self.wait_for_downstream)

    def notifies(self, event: Callback) -> bool:
        """Whether a callback or an email is owed on this event."""
        mails = {"failure": self.email_on_failure, "retry": self.email_on_retry}.get(event, False)
        return event in self.callbacks or (bool(self.email) and mails is not False)
