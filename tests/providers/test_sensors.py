from datetime import UTC, datetime, time, timedelta
from uuid import uuid4

import pytest

from kubedag import DAG
from kubedag.exceptions import AirflowException
from kubedag.operators.trigger import TriggerDagRunOperator
from kubedag.sensors.base import BaseSensorOperator, poke_mode_only
from kubedag.sensors.external import ExternalTaskSensor
from kubedag.sensors.times import DateTimeSensor, TimeDeltaSensor, TimeSensor
from kubedag_core.task import TaskSpec

SENSED = {
    "success": "wait write decorated glob folder rescheduled bash tuesday morning delta templated subclass",
    "skipped": "no_file gives_up never far",
    "failed": "late late_rescheduled broken silent bash_broken",
}


def test_each_sensor_ends_as_it_should(run_here, tmp_path):
    tasks, _ = run_here("sensing.py", "--date", "2024-03-05", FOLDER=str(tmp_path))
    expected = {name: state for state, names in SENSED.items() for name in names.split()}
    assert {name: task["state"] for name, task in tasks.items()} == expected
    results = {name: task["xcom"]["return_value"] for name, task in tasks.items() if task["xcom"]}
    assert results == {"decorated": "on 2024-03-05", "rescheduled": 1, "subclass": "went on"}
    assert tasks["late"]["try"] == 1
    assert "timed out" in tasks["silent"]["reason"]


def test_deferred_operators_resume(run_here):
    tasks, _ = run_here("deferring.py", "--date", "2024-03-05")
    cleaned = {"cleaned": True}
    assert {name: (task["state"], task["xcom"]) for name, task in tasks.items()} == {
        "twice": ("success", cleaned | {"return_value": ["one", "two"]}),
        "late": ("failed", cleaned),
        "stopped": ("failed", cleaned | {"killed": True}),
        "broken": ("failed", cleaned),
        "no_event": ("failed", cleaned),
        "skipped": ("skipped", cleaned | {"why": "nothing new"}),
        "by_controller": ("success", {}),
        "late_sensor": ("skipped", cleaned),
        "starts_deferred": ("success", cleaned | {"return_value": "2024-03-05"}),
    }
    assert tasks["late"]["reason"].startswith("TaskDeferralTimeout")
    assert "the service is down" in tasks["broken"]["reason"]


def test_a_subclass_goes_on_after_it_has_triggered_or_waited(run_here):
    tasks, _ = run_here("crossing.py", "--dag", "subclasses")
    assert tasks["each"]["xcom"] == {"return_value": "both", "trigger_run_id": "manual__2020-01-02T00:00:00+00:00"}
    assert tasks["counted"]["xcom"] == {"return_value": "seen"}


def test_back_off_doubles_up_to_its_limit():
    sensor = BaseSensorOperator(task_id="t", poke_interval=10, exponential_backoff=True, max_wait=100)
    for misses, most in enumerate([10, 20, 40, 80]):
        assert most / 2 <= sensor.pause_after(misses) <= most
    assert sensor.pause_after(10_000) == 100


class Curious(TimeDeltaSensor):
    def poke(self, context):
        return super().poke(context)


HOUR = timedelta(hours=1)
OTHER = {"external_dag_id": "other"}


@pytest.mark.parametrize(
    ("kind", "arguments", "order"),
    [
        (TimeSensor, {"target_time": time(6, 30), "soft_fail": True}, {"until": "06:30:00", "softFail": True}),
        (TimeDeltaSensor, {"delta": HOUR, "execution_timeout": 2 * HOUR}, {"delay": "1h", "timeout": "2h"}),
        (DateTimeSensor, {"target_time": datetime(2031, 5, 4)}, {"until": "2031-05-04T00:00:00+00:00"}),
        (ExternalTaskSensor, OTHER | {"execution_delta": -HOUR}, {"dag": "other", "delta": "-1h", "timeout": "7d"}),
        (ExternalTaskSensor, OTHER | {"external_task_ids": {"b", "a"}}, {"tasks": ["a", "b"]}),
        (TriggerDagRunOperator, {"trigger_dag_id": "other", "conf": {"n": [1, "x"]}}, {"conf": {"n": [1, "x"]}}),
        (TriggerDagRunOperator, {"trigger_dag_id": "other", "wait_for_completion": True}, {"wait": True}),
        (Curious, {"delta": HOUR}, None),
        (DateTimeSensor, {"target_time": "{{ ts }}"}, None),
        (DateTimeSensor, {"target_time": datetime.now(UTC)}, None),
        (ExternalTaskSensor, OTHER | {"execution_date_fn": lambda date: date}, None),
        (TriggerDagRunOperator, {"trigger_dag_id": "other", "conf": {"day": "{{ ds }}"}}, None),
        (TriggerDagRunOperator, {"trigger_dag_id": "other", "trigger_run_id": str(uuid4())}, None),
    ],
)
def test_a_fixed_wait_compiles_to_an_order_and_any_other_keeps_its_code(kind, arguments, order):
    spec = TaskSpec(id="t", object=kind.__name__)
    kind(task_id="t", dag=DAG("d"), **arguments).adjust_spec(spec)
    assert spec.runs_code == (order is None)
    assert order is None or order.items() <= (spec.wait or spec.trigger).to_dict().items()


@pytest.mark.parametrize(
    ("kind", "arguments", "cause"),
    [
        (BaseSensorOperator, {"mode": "defer"}, "poke or reschedule"),
        (BaseSensorOperator, {"poke_interval": -1}, "poke_interval"),
        (poke_mode_only(type("Stateful", (BaseSensorOperator,), {})), {"mode": "reschedule"}, "poke only"),
        (ExternalTaskSensor, OTHER | {"allowed_states": ["sucess"]}, "did you mean 'success'"),
        (ExternalTaskSensor, OTHER | {"allowed_states": ["skipped"]}, "no state of a run"),
        (ExternalTaskSensor, OTHER | {"failed_states": ["success"]}, "only one of"),
        (ExternalTaskSensor, OTHER | {"external_task_id": "a", "external_task_group_id": "g"}, "at most"),
    ],
)
def test_bad_arguments_are_refused(kind, arguments, cause):
    with pytest.raises((ValueError, AirflowException), match=cause):
        kind(task_id="t", **arguments)
