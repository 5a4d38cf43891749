"""Tasks that call a Python function."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ..baseoperator import BaseOperator
from ..calling import determine_kwargs, finish
from ..context import Context
from ..exceptions import AirflowException
from .branch import BranchMixIn, SkipMixin

_LOGGED_LENGTH = 2000


class PythonOperator(BaseOperator):
    template_fields: Sequence[str] = ("templates_dict", "op_args", "op_kwargs")

    def __init__(
        self,
        *,
        python_callable: Callable[..., Any],
        op_args: Collection[Any] | None = None,
        op_kwargs: Mapping[str, Any] | None = None,
        templates_dict: dict[str, Any] | None = None,
        templates_exts: Sequence[str] | None = None,
        show_return_value_in_logs: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not callable(python_callable):
            raise AirflowException(f"python_callable of {self.task_id!r} must be a function, not {python_callable!r}")
        self.python_callable = python_callable
        self.op_args: Any = op_args or ()
        self.op_kwargs: Any = op_kwargs or {}
        self.templates_dict = templates_dict
        self.template_ext = templates_exts or self.template_ext
        self.show_return_value_in_logs = show_return_value_in_logs

    def execute(self, context: Context) -> Any:
        context.update({"templates_dict": self.templates_dict, **self.op_kwargs})
        self.op_kwargs = self.determine_kwargs(context)
        result = finish(self.execute_callable(), context)
        if self.show_return_value_in_logs:
            shown = context["ti"].services.conceal(str(result))
            self.log.info(
                "Done. Returned value was: %s", shown[:_LOGGED_LENGTH] + "..." * (len(shown) > _LOGGED_LENGTH)
            )
        return result

    def determine_kwargs(self, context: Mapping[str, Any]) -> Mapping[str, Any]:
        return determine_kwargs(self.python_callable, self.op_args, context)

    def execute_callable(self) -> Any:
        return self.python_callable(*self.op_args, **self.op_kwargs)


class BranchPythonOperator(PythonOperator, BranchMixIn):
    """Follows the tasks whose ids the function returns."""

    def execute(self, context: Context) -> Any:
        return self.do_branch(context, super().execute(context))


class ShortCircuitOperator(PythonOperator, SkipMixin):
    """Skips what follows unless the function returns something true."""

    def __init__(self, *, ignore_downstream_trigger_rules: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.ignore_downstream_trigger_rules = ignore_downstream_trigger_rules

    def execute(self, context: Context) -> Any:
        condition = super().execute(context)
        if not condition:
            after = self.get_flat_relatives() if self.ignore_downstream_trigger_rules else self.downstream_list
            self.skip(tasks=[task for task in after if not task.is_teardown])
        return condition
