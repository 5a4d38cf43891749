"""Sensors of every kind. FOLDER is one that all tasks see."""

import os
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowFailException
from airflow.sensors.base import BaseSensorOperator, PokeReturnValue
from airflow.sensors.bash import BashSensor
from airflow.sensors.date_time import DateTimeSensor
from airflow.sensors.filesystem import FileSensor
from airflow.sensors.python import PythonSensor
from airflow.sensors.time_delta import TimeDeltaSensor, WaitSensor
from airflow.sensors.time_sensor import TimeSensor
from airflow.sensors.weekday import DayOfWeekSensor

FOLDER = os.environ.get("FOLDER", "/tmp")
BRIEF = {"poke_interval": 0.05, "timeout": 0.2}


class ThirdProcess(BaseSensorOperator):
    def poke(self, context):
        return PokeReturnValue(context["task_reschedule_count"] == 2, context["ti"].try_number)


class GoesOnAfterwards(WaitSensor):
    def execute(self, context):
        super().execute(context)
        return "went on"


def raises(error):
    raise error


with DAG("sensing", schedule=None, default_args={"poke_interval": 0.1, "retry_delay": timedelta()}):

    @task
    def write():
        Path(FOLDER, "inbox").mkdir(exist_ok=True)
        Path(FOLDER, "inbox", "a.csv").touch()

    @task.sensor(mode="reschedule")
    def decorated(word, ds=None) -> PokeReturnValue:
        return PokeReturnValue(True, f"{word} {ds}")

    WaitSensor(task_id="wait", time_to_wait=timedelta(seconds=1)) >> write()
    decorated("on")
    FileSensor(task_id="glob", filepath=f"{FOLDER}/*/*.csv", timeout=120)
    FileSensor(task_id="folder", filepath=f"{FOLDER}/inbox", deferrable=True, poke_interval=0.5, timeout=120)
    FileSensor(task_id="no_file", filepath=f"{FOLDER}/never", soft_fail=True, **BRIEF)
    ThirdProcess(task_id="rescheduled", mode="reschedule")
    PythonSensor(task_id="late", python_callable=lambda: False, retries=2, **BRIEF)
    PythonSensor(task_id="late_rescheduled", python_callable=lambda: False, mode="reschedule", **BRIEF)
    PythonSensor(task_id="broken", python_callable=raises, op_args=[OSError("down")], soft_fail=True)
    PythonSensor(task_id="gives_up", python_callable=raises, op_args=[AirflowFailException("no")], soft_fail=True)
    PythonSensor(task_id="silent", python_callable=raises, op_args=[OSError("down")], silent_fail=True, **BRIEF)
    PythonSensor(task_id="never", python_callable=raises, op_args=[OSError("down")], never_fail=True)
    BashSensor(task_id="bash", bash_command="test {{ ds }} = 2024-03-05")
    BashSensor(task_id="bash_broken", bash_command="exit 2", retry_exit_code=1)
    DayOfWeekSensor(task_id="tuesday", week_day="Tuesday", use_task_logical_date=True)
    TimeSensor(task_id="morning", target_time=time(6, 30))
    TimeDeltaSensor(task_id="delta", delta=timedelta(hours=1))
    DateTimeSensor(task_id="far", target_time=datetime(2999, 1, 1, tzinfo=UTC), soft_fail=True, timeout=1)
    DateTimeSensor(task_id="templated", target_time="{{ ti.start_date + macros.timedelta(seconds=2) }}")
    GoesOnAfterwards(task_id="subclass", time_to_wait=timedelta(seconds=0.5))
