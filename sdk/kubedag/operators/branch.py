"""Tasks that choose which of the tasks after them run."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta
from typing import Any

from kubedag_core.model import suggest

from .. import dates, runtime
from ..baseoperator import BaseOperator
from ..context import Context
from ..enums import WeekDay
from ..exceptions import AirflowException, DownstreamTasksSkipped
from ..logs import LoggingMixin
from ..nodes import Node


class SkipMixin(LoggingMixin):
    def skip(self, *args: Any, tasks: Iterable[Node] | None = None, **others: Any) -> None:
        """Skip tasks. Airflow 2 passes (dag_run, execution_date, tasks) and Airflow 3 (ti, tasks)."""
        ti = runtime.get_current_context()["ti"]
        given = args[min(len(args), 3) - 1] if tasks is None else tasks
        ids = sorted(task.task_id for task in given)
        if ids:
            self.log.info("Skipping %s", ", ".join(ids))
            ti.skipped.update(ids)
            if ti.task.dag.dialect.skipping_ends_task and ti.map_index < 0:
                raise DownstreamTasksSkipped(tasks=ids)

    def skip_all_except(self, ti: Any, branch_task_ids: Any) -> None:
        """Skip the tasks directly after this one, apart from the chosen ones and whatever follows those."""
        dag = ti.task.dag
        one = isinstance(branch_task_ids, str) or not isinstance(branch_task_ids, Iterable)
        followed: set[str] = set()
        for choice in [] if branch_task_ids is None else [branch_task_ids] if one else branch_task_ids:
            if not isinstance(choice, str):
                raise AirflowException(f"a branch must return a task id, a list of them or None, not {choice!r}")
            if not dag.has_task(choice) and not dag.has_task_group(choice):
                raise AirflowException(f"the branch chose {choice!r}, which is no task{suggest(choice, dag.task_ids)}")
            for task in [dag.get_task(choice)] if dag.has_task(choice) else dag.task_group_dict[choice].roots:
                followed |= {task.task_id, *task.get_flat_relative_ids(upstream=False)}
        self.skip(tasks=[task for task in ti.task.downstream_list if task.task_id not in followed])


class BranchMixIn(SkipMixin):
    def do_branch(self, context: Context, branches_to_execute: Any) -> Any:
        self.log.info("Following %s", branches_to_execute)
        self.skip_all_except(context["ti"], branches_to_execute)
        return branches_to_execute


class BaseBranchOperator(BaseOperator, BranchMixIn):
    def choose_branch(self, context: Context) -> Any:
        """The id of the task or group to follow, a list of them, or None."""
        raise NotImplementedError(f"{self.task_type} has no choose_branch method")

    def execute(self, context: Context) -> Any:
        return self.do_branch(context, self.choose_branch(context))


class LatestOnlyOperator(BaseBranchOperator):
    """Skips the tasks after it in a scheduled run that is not the latest."""

    def choose_branch(self, context: Context) -> Any:
        run = context["dag_run"]
        following = self.dag.timetable.step(run.facts.run_after, forward=True)
        if run.external_trigger or following is None or dates.utcnow() <= following:
            return sorted(self.downstream_task_ids)
        self.log.info("A later run was due at %s", following)
        return []


class _EitherOr(BaseBranchOperator):
    def __init__(
        self,
        *,
        follow_task_ids_if_true: Any,
        follow_task_ids_if_false: Any,
        use_task_logical_date: bool = False,
        use_task_execution_date: bool = False,
        use_task_execution_day: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.follow_task_ids_if_true, self.follow_task_ids_if_false = follow_task_ids_if_true, follow_task_ids_if_false
        self.use_task_logical_date = use_task_logical_date or use_task_execution_date or use_task_execution_day

    def holds(self, now: datetime) -> bool:
        raise NotImplementedError

    def choose_branch(self, context: Context) -> Any:
        now = context["dag_run"].facts.logical_date if self.use_task_logical_date else dates.utcnow()
        holds = self.holds(now.astimezone(self.dag.timezone))
        return self.follow_task_ids_if_true if holds else self.follow_task_ids_if_false


class BranchDayOfWeekOperator(_EitherOr):
    def __init__(self, *, week_day: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.week_day = week_day
        self._days = WeekDay.validate_week_day(week_day)

    def holds(self, now: datetime) -> bool:
        return now.isoweekday() in self._days


class BranchDateTimeOperator(_EitherOr):
    def __init__(self, *, target_lower: datetime | time | None, target_upper: datetime | time | None, **kwargs: Any):
        super().__init__(**kwargs)
        if target_lower is None and target_upper is None:
            raise AirflowException("BranchDateTimeOperator needs target_lower, target_upper or both")
        self.target_lower, self.target_upper = target_lower, target_upper

    def holds(self, now: datetime) -> bool:
        lower, upper = (
            dates.moment(datetime.combine(now.date(), each) if isinstance(each, time) else each, "target", now.tzinfo)
            for each in (self.target_lower, self.target_upper)
        )
        if lower and upper and upper < lower and isinstance(self.target_upper, time):
            upper += timedelta(days=1)
        return (lower or now) <= now <= (upper or now)
