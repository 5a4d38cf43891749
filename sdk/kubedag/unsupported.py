"""Parts of Airflow that kubedag lacks. A file that names one still loads, and compiling says what will not happen."""

import functools
from typing import Any, NoReturn

from . import scope
from .baseoperator import BaseOperator
from .exceptions import AirflowException

_FORM = (
    *("options", "body", "defaults", "multiple", "notifiers", "assigned_users", "response_timeout"),
    *("options_mapping", "ignore_downstream_trigger_rules", "fail_on_reject"),
)


class _InertMeta(type):
    def __getattr__(cls, name: str) -> Any:
        if not name[0].isupper():
            raise AttributeError(name)
        return _inert(name)  # a constant, such as RetryAction.FAIL


class Inert(metaclass=_InertMeta):
    """A value for an argument that compiling reports as ignored: a deadline, a retry policy, a partition mapper."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        vars(self).update(kwargs)

    def __call__(self, *args: Any, **kwargs: Any) -> "Inert":
        return self


class HumanInTheLoop(BaseOperator):
    def __init__(self, *, subject: str, **kwargs: Any) -> None:
        super().__init__(**{name: value for name, value in kwargs.items() if name not in _FORM})
        self.subject = subject
        scope.note("a task that asks a person fails; answer it with `kubedag mark`, and clear the tasks after it")

    def execute(self, context: Any) -> NoReturn:
        raise AirflowException(f"kubedag cannot ask anyone {self.subject!r}; answer with `kubedag mark`")


@functools.cache
def _inert(name: str) -> type:
    return _InertMeta(name, (Inert,), {})


def __getattr__(name: str) -> type:
    """The table of Airflow's names says which of these exist."""
    if name.startswith("__"):
        raise AttributeError(name)
    return _inert(name)
