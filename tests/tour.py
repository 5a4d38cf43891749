"""What tour.yaml must give, wherever it runs."""

from pathlib import Path

PATH = Path(__file__).with_suffix(".yaml")
VARIABLES = {"region": "north-west", "plan": '{"n": 3}', "api_token": "s3cr3t-t0ken"}
ARGUMENTS = ["--date", "2024-03-05", "--conf", '{"size": 2, "text": "{{ 6 * 7 }}"}', "-o", "json"]
CONF = {"size": 2, "text": "{{ 6 * 7 }}"}
RETURNS = {
    "push": ["north-west", "3"],
    "pull": [True, 1_400_000],
    "context": ["2024-03-05", "The_Tour", 2024, {"colour": "red", **CONF}, CONF],
    "async": "awaited",
    "config_map": "from a ConfigMap",
    "config-map": "image",
    "bash": "task 7 20240305 /",
    "script": "script on 2024-03-05",
    "flaky": 2,
}
FAILURES = {
    "broken": "ValueError: no access with *** in ***",
    "crash": "exited with code 3",
    "too_large": "over the limit of 8,388,608",
    "slow": "imeout",
}
OTHERS = {"skips": "skipped", "after_skip": "skipped", "after_failure": "upstream_failed"}


def check(run, log):
    tasks = run["tasks"]
    states = dict.fromkeys([*RETURNS, "start", "on_failure", "timer"], "success") | dict.fromkeys(FAILURES, "failed")
    assert {name: task["state"] for name, task in tasks.items()} == states | OTHERS
    assert {name: tasks[name]["xcom"]["return_value"] for name in RETURNS} == RETURNS
    for name, reason in FAILURES.items():
        assert reason in tasks[name]["reason"]
    assert tasks["crash"]["xcom"] == {"before": True}
    assert run["state"] == "failed"
    assert "the token is ***" in log and VARIABLES["api_token"] not in log
    assert 'steps.py", line' in log and "kubedag_runner" not in log
    assert "Returned value was: awaited" in log
