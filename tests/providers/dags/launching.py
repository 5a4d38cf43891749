"""Tasks that launch pods of their own."""

from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.sdk import DAG, task

IMAGE = "localhost/kubedag-runner:dev"

with DAG("launching", default_args={"image": IMAGE, "startup_check_interval_seconds": 1}):
    KubernetesPodOperator(task_id="pod", cmds=["bash", "-c", "echo made on $DAY"], env_vars={"DAY": "{{ ds }}"})
    KubernetesPodOperator(task_id="fails", cmds=["false"])
    KubernetesPodOperator(task_id="deferred", cmds=["sleep", "3"], deferrable=True, poll_interval=0.5)

    @task.kubernetes(do_xcom_push=True)
    def double(number):
        return number * 2

    double(21)
