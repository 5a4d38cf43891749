"""The class that every operator derives from."""

import copy
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NoReturn, Self

from .exceptions import TaskDeferralError, TaskDeferralTimeout, TaskDeferred
from .nodes import Node
from .options import OperatorMeta
from .xcom import RETURN_KEY

if TYPE_CHECKING:
    from .context import Context
    from .mapping import Partial

TRIGGER_TIMEOUT = "Trigger timeout"  # providers compare with this text


class BaseOperator(Node, metaclass=OperatorMeta):
    """One kind of work. A subclass implements `execute`; `Options` lists the arguments that all of them take."""

    template_fields_renderers: Mapping[str, str] = {}
    operator_extra_links: Collection[Any] = ()
    shallow_copy_attrs: Sequence[str] = ()
    ui_color = "#fff"
    ui_fgcolor = "#000"
    start_from_trigger = False
    start_trigger_args: Any = None
    _pre_execute_hook: Callable[..., Any] | None = None
    _post_execute_hook: Callable[..., Any] | None = None

    def __init__(self, task_id: str, **options: Any) -> None:
        if isinstance(self.template_fields, str):
            self.template_fields = [self.template_fields]
        self._place(task_id, options, self.__dict__["_inherited"])

    @classmethod
    def partial(cls, **arguments: Any) -> "Partial":
        """The arguments that all instances of a mapped task share. Call `expand` on the result."""
        from .mapping import Partial

        return Partial(cls, arguments)

    def pre_execute(self, context: "Context") -> None:
        """Called just before `execute`."""

    def execute(self, context: "Context") -> Any:
        raise NotImplementedError(f"{self.task_type} has no execute method")

    def post_execute(self, context: "Context", result: Any = None) -> None:
        """Called just after `execute`, with what it returned."""

    def on_kill(self) -> None:
        """Called when the task is stopped or runs out of time, to end the work that it started elsewhere."""

    def defer(
        self,
        *,
        trigger: Any,
        method_name: str,
        kwargs: dict[str, Any] | None = None,
        timeout: timedelta | float | None = None,
    ) -> NoReturn:
        raise TaskDeferred(trigger=trigger, method_name=method_name, kwargs=kwargs, timeout=timeout)

    def resume_execution(self, next_method: str, next_kwargs: dict[str, Any] | None, context: "Context") -> Any:
        """Go on after a trigger. `__fail__` stands for one that failed or came too late."""
        if next_method == "__fail__":
            error = (next_kwargs or {}).get("error")
            raise (TaskDeferralTimeout if error == TRIGGER_TIMEOUT else TaskDeferralError)(error)
        return getattr(self, next_method)(context, **next_kwargs or {})

    @staticmethod
    def xcom_push(context: Mapping[str, Any], key: str, value: Any, execution_date: Any = None) -> None:
        context["ti"].xcom_push(key=key, value=value)

    @staticmethod
    def xcom_pull(
        context: Mapping[str, Any],
        task_ids: Any = None,
        dag_id: str | None = None,
        key: str = RETURN_KEY,
        include_prior_dates: bool = False,
    ) -> Any:
        return context["ti"].xcom_pull(task_ids, dag_id, key, include_prior_dates)

    def prepare_for_execution(self) -> Self:
        return copy.copy(self)


class BaseOperatorLink:
    """A button in Airflow's web page. Operators declare them; kubedag shows none."""

    operators: Sequence[type[BaseOperator]] = ()

    @property
    def xcom_key(self) -> str:
        return f"_link_{type(self).__name__}"
