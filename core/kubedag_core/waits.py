"""What the controller waits for or starts on a task's behalf, with no pod."""

from .model import Duration, Model, Object


class Wait(Model, kw_only=True):
    """Wait, with no pod, for a time or for another DAG. Give one of until, delay and dag."""

    until: str | None = None
    """A moment, or a time of day such as "06:30" on the day that the run's data interval ends."""
    delay: Duration | None = None
    """A time after the end of the run's data interval."""
    dag: str | None = None
    """The id of a DAG whose run of the same logical date to wait for."""
    tasks: list[str] = []
    """Wait for these tasks of that run, not for the whole run."""
    group: str | None = None
    """Wait for the tasks of this group of that run."""
    delta: Duration | None = None
    """Look at the run whose logical date is this much earlier."""
    dates: list[str] = []
    """Look at the runs with these logical dates."""
    allowed_states: list[str] = []
    """The states that end the wait in success. Default: success."""
    failed_states: list[str] = []
    """The states that fail this task."""
    skipped_states: list[str] = []
    """The states that skip this task."""
    check_existence: bool = False
    """Fail at once if the DAG or its tasks don't exist."""
    timeout: Duration | None = None
    """Fail after waiting this long. Default: 7d for a DAG, none for a time."""
    soft_fail: bool = False
    """Skip the task where it would fail."""


class Trigger(Model, kw_only=True):
    """Start a run of another DAG. A retry never starts a second one."""

    dag: str
    """The DAG's id."""
    conf: Object = {}
    """The run's conf."""
    logical_date: str | None = None
    """The run's logical date. Default: now."""
    run_id: str | None = None
    """The run's id. Default: made from the logical date."""
    reset: bool = False
    """If a run with this id or logical date exists, clear it and run it again."""
    skip_if_exists: bool = False
    """If such a run exists, skip this task. Otherwise it fails."""
    wait: bool = False
    """Wait for the run to end."""
    allowed_states: list[str] = []
    """The run states that end the wait in success. Default: success."""
    failed_states: list[str] | None = None
    """The run states that fail this task. Default: failed."""
    fail_if_suspended: bool = False
    """Fail if the DAG is suspended."""
