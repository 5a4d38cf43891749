"""One task for each real provider operator. The test sets the connections."""

from airflow.hooks.postgres_hook import PostgresHook
from airflow.providers.amazon.aws.hooks.redshift_cluster import RedshiftHook
from airflow.providers.amazon.aws.hooks.s3 import S3Hook
from airflow.providers.amazon.aws.sensors.redshift_cluster import RedshiftClusterSensor
from airflow.providers.amazon.aws.sensors.s3 import S3KeySensor
from airflow.providers.amazon.aws.transfers.s3_to_redshift import S3ToRedshiftOperator
from airflow.providers.github.operators.github import GithubOperator
from airflow.providers.http.operators.http import HttpOperator, SimpleHttpOperator
from airflow.providers.http.sensors.http import HttpSensor
from airflow.providers.microsoft.azure.operators.data_factory import AzureDataFactoryRunPipelineOperator
from airflow.providers.postgres.operators.postgres import PostgresOperator
from airflow.providers.slack.notifications.slack_webhook import send_slack_webhook_notification
from airflow.providers.slack.operators.slack import SlackAPIPostOperator
from airflow.providers.slack.operators.slack_webhook import SlackWebhookOperator
from airflow.sdk import DAG, task

with DAG("operators"):

    @task
    def upload(ds=None):
        hook = S3Hook()
        hook.create_bucket("lake")
        for name in ("a", "b"):
            hook.load_string(name, f"{ds}/{name}.csv", "lake")
        RedshiftHook().create_cluster("warehouse", "dc2.large", "admin", "Passw0rd!", {"ClusterType": "single-node"})
        return hook.list_keys("lake")

    lake = {"bucket_name": "lake", "poke_interval": 0.2}
    uploaded = upload()
    uploaded >> [
        S3KeySensor(task_id="one_key", bucket_key="{{ ds }}/a.csv", **lake),
        S3KeySensor(task_id="several_keys", bucket_key=["{{ ds }}/a.csv", "{{ ds }}/b.csv"], **lake),
        S3KeySensor(task_id="missing_key", bucket_key=["{{ ds }}/a.csv", "c.csv"], timeout=1, soft_fail=True, **lake),
        RedshiftClusterSensor(task_id="cluster", cluster_identifier="warehouse"),
        S3ToRedshiftOperator(
            task_id="copy",
            s3_bucket="lake",
            s3_key="{{ ds }}/a.csv",
            schema="public",
            table="sales",
            copy_options=["csv"],
            redshift_data_api_kwargs={
                "cluster_identifier": "warehouse",
                "database": "dev",
                "wait_for_completion": False,
            },
        ),
    ]

    class Arrives(S3KeySensor):
        """The keys come only once the sensor has deferred, so that it is the trigger that finds them."""

        def defer(self, **deferral):
            for key in self.bucket_key if isinstance(self.bucket_key, list) else [self.bucket_key]:
                self.hook.load_string("late", key, "lake")
            super().defer(**deferral)

    for name, keys in {"deferred_key": "late.csv", "deferred_keys": ["late-1.csv", "late-2.csv"]}.items():
        uploaded >> Arrives(task_id=name, bucket_key=keys, deferrable=True, **lake)

    @task
    def old_hook():
        hook = PostgresHook(postgres_conn_id="shop")
        print("connecting to", hook.get_uri())
        return hook.get_first("select current_user")[0]

    old_hook()
    PostgresOperator(task_id="retired", postgres_conn_id="shop", sql="select '{{ conn.shop.schema }}'")
    GithubOperator(
        task_id="github",
        github_method="get_repo",
        github_method_args={"full_name_or_id": "acme/dags"},
        result_processor=lambda repo: [tag.name for tag in repo.get_tags()],
    )
    AzureDataFactoryRunPipelineOperator(
        task_id="factory",
        pipeline_name="nightly",
        resource_group_name="group",
        factory_name="factory",
        parameters={"day": "{{ ds }}"},
        check_interval=1,
    )
    post = {"endpoint": "echo", "data": '{"day": "{{ ds }}"}', "headers": {"Content-Type": "application/json"}}
    HttpOperator(task_id="http", response_filter=lambda response: response.json(), **post)
    SimpleHttpOperator(task_id="http_deferred", deferrable=True, response_filter=lambda got: got.json(), **post)
    HttpSensor(task_id="http_sensor", endpoint="late/page", poke_interval=0.2)
    SlackAPIPostOperator(task_id="slack", channel="#data", text="posted {{ ds }}")
    SlackWebhookOperator(
        task_id="slack_hook",
        slack_webhook_conn_id="slack_hook",
        message="hooked {{ ds }}",
        on_success_callback=send_slack_webhook_notification(
            slack_webhook_conn_id="slack_hook", text="{{ ti.task_id }} ran"
        ),
    )
