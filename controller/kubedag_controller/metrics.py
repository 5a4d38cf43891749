"""Prometheus metrics."""

from prometheus_client import Counter, Gauge, Histogram

_DELAYS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

RUNS_ENDED = Counter("kubedag_runs_ended", "Runs that ended.", ["namespace", "dag", "state"])
ATTEMPTS_ENDED = Counter("kubedag_attempts_ended", "Attempts that ended.", ["namespace", "state"])
RUNS = Gauge("kubedag_runs", "Runs that have not ended.", ["namespace", "state"])
TASKS = Gauge("kubedag_tasks", "Task instances of the runs under way.", ["namespace", "state"])
DAGS = Gauge("kubedag_dags", "DAGs.", ["namespace", "ready"])
QUEUE_DELAY = Histogram("kubedag_run_queue_delay_seconds", "From a run's creation to its start.", buckets=_DELAYS)
START_DELAY = Histogram("kubedag_task_start_delay_seconds", "From a task's slot to its code.", buckets=_DELAYS)
API_REQUESTS = Counter("kubedag_api_requests", "Requests, apart from watches.", ["method", "kind"])
API_BYTES = Counter("kubedag_api_sent_bytes", "Bytes in the bodies of requests.")
API_ERRORS = Counter("kubedag_api_errors", "Requests that were refused; code 0 got no answer.", ["code"])
RECONCILE_ERRORS = Counter("kubedag_reconcile_errors", "Steps that failed and will be tried again.")
LEADER = Gauge("kubedag_leader", "1 on the replica that holds the Lease.")
