"""Runs DAGs through Airflow's REST API, beside it in its pod: `drive.py REPEATS DAG...`. Prints seconds as JSON."""

import json
import sys
import time
from datetime import datetime
from urllib.request import Request, urlopen


def call(path: str, body: object = None, token: str = "") -> dict:
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(f"http://127.0.0.1:8080{path}", data, headers), timeout=120) as reply:
        return json.load(reply)


def log_in() -> str:
    for _ in range(300):
        try:
            if call("/api/v2/monitor/health")["scheduler"]["status"] == "healthy":
                return call("/auth/token")["access_token"]
        except OSError:
            pass
        time.sleep(1)
    sys.exit("Airflow did not start")


def seconds(dag: str, token: str) -> float:
    runs, began = f"/api/v2/dags/{dag}/dagRuns", time.time()
    run = call(runs, {"logical_date": None, "dag_run_id": f"run{time.time_ns()}"}, token)
    while not run["end_date"] and time.time() < began + 600:
        time.sleep(1)
        run = call(f"{runs}/{run['dag_run_id']}", token=token)
    assert run["state"] == "success", run
    time.sleep(3)  # its last pods go
    return datetime.fromisoformat(run["end_date"]).timestamp() - began


if __name__ == "__main__":
    access = log_in()
    print(json.dumps({dag: [seconds(dag, access) for _ in range(int(sys.argv[1]))] for dag in sys.argv[2:]}))
