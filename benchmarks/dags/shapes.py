"""The work that kubedag and Airflow are both given. Each task returns when its code began and ended."""

import time

from airflow.sdk import DAG, chain, task


@task
def step(seconds=0, item=None):
    began = time.time()
    time.sleep(seconds)
    return [began, time.time()]


with DAG("chain"):
    chain(*(step() for _ in range(10)))

with DAG("fan", max_active_tasks=32):
    for _ in range(30):
        step()

with DAG("slow-chain"):
    chain(*(step(2) for _ in range(5)))

with DAG("mapped", max_active_tasks=200):
    step.expand(item=list(range(200)))
