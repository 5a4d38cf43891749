"""Subclasses of the standard operators, their rarer arguments, and the branch operators for dates."""

from datetime import datetime, time, timedelta

from airflow import DAG, XComArg
from airflow.exceptions import AirflowException
from airflow.models import BaseOperator, SkipMixin
from airflow.models.param import Param
from airflow.operators.bash import BashOperator
from airflow.operators.branch import BaseBranchOperator
from airflow.operators.datetime import BranchDateTimeOperator
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator, ShortCircuitOperator
from airflow.operators.weekday import BranchDayOfWeekOperator


class Greeting(BashOperator):
    template_fields = ("who", *BashOperator.template_fields)

    def __init__(self, who, **kwargs):
        super().__init__(bash_command=f"echo hello {who}", **kwargs)
        self.who = who

    def execute(self, context):
        return [self.who, super().execute(context)]


class Choice(BaseBranchOperator):
    def choose_branch(self, context):
        return {"kept"}


class Skipper(BaseOperator, SkipMixin):
    def execute(self, context):
        self.skip(context["dag_run"], context["execution_date"], self.downstream_list)
        return "went on"


class Late(BaseOperator):
    def execute(self, context):
        return self.render_template("{{ params.size }} on {{ ds }}", context)

    def post_execute(self, context, result=None):
        raise AirflowException("too late")


def either(kind, name, **options):
    yes, no = EmptyOperator(task_id=f"{name}_yes"), EmptyOperator(task_id=f"{name}_no")
    ids = {"follow_task_ids_if_true": yes.task_id, "follow_task_ids_if_false": no.task_id}
    kind(task_id=name, use_task_logical_date=True, **ids, **options) >> [yes, no]


with DAG(
    "a2_operator_corners",
    start_date=datetime(2024, 1, 1),
    schedule=timedelta(hours=6),
    params={"size": Param(1, type="integer"), "deep": {"a": 1}},
    default_args={"params": {"origin": "defaults"}},
    jinja_environment_kwargs={"keep_trailing_newline": True},
):
    greeting = Greeting(task_id="greeting", who="{{ ds }}")
    Choice(task_id="choice") >> [EmptyOperator(task_id="kept"), EmptyOperator(task_id="dropped")]
    Skipper(task_id="skipper") >> EmptyOperator(task_id="after_skipper")
    Late(task_id="late")
    either(BranchDayOfWeekOperator, "tuesday", week_day={"Tuesday"})
    either(BranchDateTimeOperator, "night", target_lower=time(22), target_upper=time(2))
    BashOperator(task_id="codes", bash_command="exit 4", skip_on_exit_code=[4, 5])
    BashOperator(task_id="stderr", bash_command="echo out; echo '  err  ' >&2")
    BashOperator(task_id="blank_end", bash_command="echo text; echo")
    ShortCircuitOperator(task_id="alone", python_callable=list)
    later = PythonOperator(task_id="later", python_callable=lambda *values: list(values))
    later.op_args = [XComArg(greeting), "{{ data_interval_start }}\n"]
    PythonOperator(
        task_id="merged_params",
        python_callable=lambda params, **others: [dict(params), others["extra"]],
        params={"deep": {"b": 2}, "origin": "task"},
        op_kwargs={"extra": 1},
    )
