"""The CPU that a provider task spends before its work begins, under kubedag and under Airflow.

    python -m benchmarks.providers

Each side starts Python, imports its task runner and loads a DAG file with one operator. That is all that kubedag does
before a task; an Airflow pod also starts a supervisor, so its figure is a lower bound.
"""

import os
import resource
import statistics
import subprocess
from pathlib import Path

from hack.provider_environments import HOME, pair

REPEATS = 5
PROVIDERS = ["amazon", "cncf-kubernetes", "github", "http", "microsoft-azure", "postgres", "slack", "smtp"]
OPERATORS = {
    "common.sql.operators.sql.SQLExecuteQueryOperator": "sql='select 1'",
    "smtp.operators.smtp.EmailOperator": "to='a@example.com'",
    "http.operators.http.HttpOperator": "",
    "slack.operators.slack.SlackAPIPostOperator": "",
    "github.operators.github.GithubOperator": "github_method='get_user'",
    "amazon.aws.sensors.s3.S3KeySensor": "bucket_key='s3://a/b'",
    "microsoft.azure.operators.data_factory.AzureDataFactoryRunPipelineOperator": (
        "pipeline_name='p', resource_group_name='g', factory_name='f'"
    ),
    "cncf.kubernetes.operators.pod.KubernetesPodOperator": "image='i'",
}
AIRFLOW = "import airflow.sdk.execution_time.task_runner"
KUBEDAG = "import kubedag_runner.__main__, kubedag_runner.attempt, kubedag.aliases; kubedag.aliases.install()"
DAG = """
from airflow.sdk import DAG
from airflow.providers.{module} import {name}
with DAG("d"):
    {name}(task_id="t", {arguments})
"""


def cpu_seconds(python: Path, code: str) -> float:
    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([python, "-c", code], check=True, env={**os.environ, "AIRFLOW_HOME": str(HOME / "home")})
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    once()  # writes the bytecode
    return statistics.median(once() for _ in range(REPEATS))


def main() -> None:
    airflow, kubedag = pair("benchmark", PROVIDERS)
    print("| Operator | kubedag | Airflow | Share |\n|---|---|---|---|")
    for path, arguments in OPERATORS.items():
        module, _, name = path.rpartition(".")
        file = DAG.format(module=module, name=name, arguments=arguments)
        ours, theirs = cpu_seconds(kubedag, KUBEDAG + file), cpu_seconds(airflow, AIRFLOW + file)
        print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.0%} |", flush=True)


if __name__ == "__main__":
    main()
