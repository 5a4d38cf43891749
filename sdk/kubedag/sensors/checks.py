"""Sensors that run a check in their pod."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .. import dates
from ..calling import determine_kwargs, finish
from ..context import Context
from ..enums import WeekDay
from ..exceptions import AirflowFailException
from ..processes import SubprocessHook
from ..providers.hooks import FSHook
from ..providers.triggers import file_exists
from .base import BaseSensorOperator


class PythonSensor(BaseSensorOperator):
    template_fields: Sequence[str] = ("templates_dict", "op_args", "op_kwargs")

    def __init__(
        self,
        *,
        python_callable: Callable[..., Any],
        op_args: Sequence[Any] | None = None,
        op_kwargs: Mapping[str, Any] | None = None,
        templates_dict: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.python_callable, self.templates_dict = python_callable, templates_dict
        self.op_args: Any = op_args or []
        self.op_kwargs: Any = op_kwargs or {}

    def poke(self, context: Context) -> Any:
        offered = Context(context) | {"templates_dict": self.templates_dict, **self.op_kwargs}
        kwargs = determine_kwargs(self.python_callable, self.op_args, offered)
        return finish(self.python_callable(*self.op_args, **kwargs), context)


class BashSensor(BaseSensorOperator):
    """Waits for a command to exit with 0. With `retry_exit_code`, any code but these two fails the task."""

    template_fields: Sequence[str] = ("bash_command", "env")

    def __init__(
        self,
        *,
        bash_command: str,
        env: dict[str, str] | None = None,
        output_encoding: str = "utf-8",
        retry_exit_code: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.bash_command, self.env = bash_command, env
        self.output_encoding, self.retry_exit_code = output_encoding, retry_exit_code

    def poke(self, context: Context) -> bool:
        code = SubprocessHook().run_command(["bash", "-c", self.bash_command], self.env, self.output_encoding).exit_code
        if self.retry_exit_code is not None and code not in (0, self.retry_exit_code):
            raise AirflowFailException(f"the command exited with code {code}")
        return code == 0


class FileSensor(BaseSensorOperator):
    """Waits for a file that matches a glob. When deferrable, it gives its pod up between pokes."""

    template_fields: Sequence[str] = ("filepath", "fs_conn_id")

    def __init__(
        self,
        *,
        filepath: str,
        fs_conn_id: str = "fs_default",
        recursive: bool = False,
        deferrable: bool = False,
        start_from_trigger: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.mode = "reschedule" if deferrable else self.mode
        self.filepath, self.fs_conn_id, self.recursive, self.deferrable = filepath, fs_conn_id, recursive, deferrable

    @property
    def path(self) -> str:
        return os.path.join(FSHook(self.fs_conn_id).get_path(), self.filepath)

    def poke(self, context: Context) -> bool:
        self.log.info("Looking for %s", path := self.path)
        return file_exists(path, self.recursive)


class DayOfWeekSensor(BaseSensorOperator):
    def __init__(
        self, *, week_day: Any, use_task_logical_date: bool = False, use_task_execution_day: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.week_day, self._days = week_day, WeekDay.validate_week_day(week_day)
        self.use_task_logical_date = use_task_logical_date or use_task_execution_day

    def poke(self, context: Context) -> bool:
        day = context["logical_date"] if self.use_task_logical_date else dates.utcnow()
        return day.isoweekday() in self._days
