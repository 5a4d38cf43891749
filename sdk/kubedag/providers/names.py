"""Where Airflow keeps the names of connections, sensors, mail and triggers, and what else providers import."""

from ..aliases import offer

_HOOK = offer("providers.hooks", "BaseHook")
_FILES = offer("providers.hooks", "FSHook")
_CONNECTION = offer("providers.connection", "Connection")
_CONF = offer("providers.configuration", "conf")
_MASKING = offer("providers.masking", "mask_secret redact") | offer(
    "variables", "should_hide_value_for_key=is_sensitive"
)
_NOTIFIER = offer("providers.notifier", "BaseNotifier")
_LINEAGE = offer("providers.lineage", "NoOpCollector get_hook_lineage_collector")
_STATS = offer("providers.lineage", "Stats")
_LOADING = offer("providers.host", "import_string qualname iter_namespace")
_TIMEOUT = offer("providers.host", "timeout")
_FOLDERS = offer("providers.host", "AIRFLOW_HOME DAGS_FOLDER PLUGINS_FOLDER")
_CONTEXT_VARIABLES = offer("context", "context_to_airflow_vars") | offer(
    "providers.host", "AIRFLOW_VAR_NAME_FORMAT_MAPPING=CONTEXT_VARIABLES DEFAULT_FORMAT_PREFIX=CONTEXT_PREFIX"
)
_STORAGE = offer("providers.storage", "ObjectStoragePath")
_YAML = {
    name: f"yaml:{name}" for name in ("safe_load", "safe_load_all", "safe_dump", "load", "FullLoader", "YAMLError")
}
_SENSOR = offer("sensors.base", "BaseSensorOperator PokeReturnValue poke_mode_only")
_BASH = offer("sensors.checks", "BashSensor")
_FILE = offer("sensors.checks", "FileSensor")
_PYTHON = offer("sensors.checks", "PythonSensor") | _SENSOR
_WEEKDAY = offer("sensors.checks", "DayOfWeekSensor")
_TIME = offer("sensors.times", "TimeSensor TimeSensorAsync=TimeSensor")
_DATE_TIME = offer("sensors.times", "DateTimeSensor DateTimeSensorAsync=DateTimeSensor")
_DELTA = offer("sensors.times", "TimeDeltaSensor TimeDeltaSensorAsync=TimeDeltaSensor WaitSensor")
_EXTERNAL = offer("sensors.external", "ExternalTaskSensor ExternalTaskMarker")
_TRIGGER = offer("operators.trigger", "TriggerDagRunOperator")
_EMAIL = offer("operators.email", "EmailOperator")

# Airflow 3 moved these from `airflow` to the standard provider.
_STANDARD = {
    "hooks.filesystem": _FILES,
    "operators.email": _EMAIL,
    "operators.trigger_dagrun": _TRIGGER,
    "sensors.bash": _BASH,
    "sensors.date_time": _DATE_TIME,
    "sensors.external_task": _EXTERNAL,
    "sensors.filesystem": _FILE,
    "sensors.python": _PYTHON,
    "sensors.time": _TIME,
    "sensors.time_delta": _DELTA,
    "sensors.weekday": _WEEKDAY,
    "utils.python_virtualenv": offer("providers.programs", "prepare_virtualenv write_python_script"),
    "operators.python": offer("providers.programs", "_SERIALIZERS=SERIALIZERS"),
    "triggers.file": offer("providers.triggers", "FileTrigger"),
    "triggers.temporal": offer("providers.triggers", "DateTimeTrigger TimeDeltaTrigger"),
}

# The paths of Airflow 1.10 and 2, the provider module that took each over, and its names as `Old=New`.
_MOVED = {
    "hooks.dbapi hooks.dbapi_hook": "common.sql.hooks.sql DbApiHook",
    "hooks.docker_hook": "docker.hooks.docker DockerHook",
    "hooks.hive_hooks": "apache.hive.hooks.hive HiveCliHook HiveMetastoreHook HiveServer2Hook",
    "hooks.http_hook": "http.hooks.http HttpHook",
    "hooks.jdbc_hook": "jdbc.hooks.jdbc JdbcHook",
    "hooks.mssql_hook": "microsoft.mssql.hooks.mssql MsSqlHook",
    "hooks.mysql_hook": "mysql.hooks.mysql MySqlHook",
    "hooks.oracle_hook": "oracle.hooks.oracle OracleHook",
    "hooks.postgres_hook": "postgres.hooks.postgres PostgresHook",
    "hooks.presto_hook": "presto.hooks.presto PrestoHook",
    "hooks.S3_hook": "amazon.aws.hooks.s3 S3Hook",
    "hooks.slack_hook": "slack.hooks.slack SlackHook",
    "hooks.sqlite_hook": "sqlite.hooks.sqlite SqliteHook",
    "operators.check_operator": "common.sql.operators.sql CheckOperator=SQLCheckOperator "
    "ValueCheckOperator=SQLValueCheckOperator IntervalCheckOperator=SQLIntervalCheckOperator",
    "operators.docker_operator": "docker.operators.docker DockerOperator",
    "operators.generic_transfer": "common.sql.operators.generic_transfer GenericTransfer",
    "operators.hive_operator": "apache.hive.operators.hive HiveOperator",
    "operators.http_operator": "http.operators.http SimpleHttpOperator",
    "operators.mssql_operator": "microsoft.mssql.operators.mssql MsSqlOperator",
    "operators.mysql_operator": "mysql.operators.mysql MySqlOperator",
    "operators.papermill_operator": "papermill.operators.papermill PapermillOperator",
    "operators.postgres_operator": "postgres.operators.postgres PostgresOperator",
    "operators.redshift_to_s3_operator": "amazon.aws.transfers.redshift_to_s3 "
    "RedshiftToS3Transfer=RedshiftToS3Operator",
    "operators.s3_file_transform_operator": "amazon.aws.operators.s3 S3FileTransformOperator",
    "operators.s3_to_redshift_operator": "amazon.aws.transfers.s3_to_redshift "
    "S3ToRedshiftTransfer=S3ToRedshiftOperator",
    "operators.slack_operator": "slack.operators.slack SlackAPIOperator SlackAPIPostOperator",
    "operators.sql": "common.sql.operators.sql BaseSQLOperator BranchSQLOperator SQLCheckOperator "
    "SQLColumnCheckOperator SQLIntervalCheckOperator SQLTableCheckOperator SQLThresholdCheckOperator "
    "SQLValueCheckOperator",
    "operators.sqlite_operator": "sqlite.operators.sqlite SqliteOperator",
    "sensors.hive_partition_sensor": "apache.hive.sensors.hive_partition HivePartitionSensor",
    "sensors.http_sensor": "http.sensors.http HttpSensor",
    "sensors.s3_key_sensor": "amazon.aws.sensors.s3 S3KeySensor",
    "sensors.sql sensors.sql_sensor": "common.sql.sensors.sql SqlSensor",
    "kubernetes.secret contrib.kubernetes.secret": "cncf.kubernetes.secret Secret",
    "contrib.hooks.aws_hook": "amazon.aws.hooks.base_aws AwsHook=AwsBaseHook",
    "contrib.hooks.bigquery_hook": "google.cloud.hooks.bigquery BigQueryHook",
    "contrib.hooks.ftp_hook": "ftp.hooks.ftp FTPHook FTPSHook",
    "contrib.hooks.gcs_hook": "google.cloud.hooks.gcs GoogleCloudStorageHook=GCSHook",
    "contrib.hooks.mongo_hook": "mongo.hooks.mongo MongoHook",
    "contrib.hooks.redis_hook": "redis.hooks.redis RedisHook",
    "contrib.hooks.sftp_hook": "sftp.hooks.sftp SFTPHook",
    "contrib.hooks.slack_webhook_hook": "slack.hooks.slack_webhook SlackWebhookHook",
    "contrib.hooks.snowflake_hook": "snowflake.hooks.snowflake SnowflakeHook",
    "contrib.hooks.ssh_hook": "ssh.hooks.ssh SSHHook",
    "contrib.hooks.wasb_hook": "microsoft.azure.hooks.wasb WasbHook",
    "contrib.operators.bigquery_check_operator": "google.cloud.operators.bigquery BigQueryCheckOperator "
    "BigQueryIntervalCheckOperator BigQueryValueCheckOperator",
    "contrib.operators.databricks_operator": "databricks.operators.databricks DatabricksRunNowOperator "
    "DatabricksSubmitRunOperator",
    "contrib.operators.gcs_to_bq": "google.cloud.transfers.gcs_to_bigquery "
    "GoogleCloudStorageToBigQueryOperator=GCSToBigQueryOperator",
    "contrib.operators.kubernetes_pod_operator": "cncf.kubernetes.operators.pod KubernetesPodOperator",
    "contrib.operators.sftp_operator": "sftp.operators.sftp SFTPOperator SFTPOperation",
    "contrib.operators.slack_webhook_operator": "slack.operators.slack_webhook SlackWebhookOperator",
    "contrib.operators.snowflake_operator": "snowflake.operators.snowflake SnowflakeOperator",
    "contrib.operators.spark_submit_operator": "apache.spark.operators.spark_submit SparkSubmitOperator",
    "contrib.operators.ssh_operator": "ssh.operators.ssh SSHOperator",
    "contrib.sensors.sftp_sensor": "sftp.sensors.sftp SFTPSensor",
}


def _in_provider(entry: str) -> dict[str, str]:
    module, *names = entry.split()
    return {name.partition("=")[0]: f"airflow.providers.{module}:{name.rpartition('=')[2]}" for name in names}


NAMES: dict[str, dict[str, str]] = {
    **{
        f"{home}.{name}": names
        for name, names in _STANDARD.items()
        for home in ("airflow", "airflow.providers.standard")
    },
    **{f"airflow.{old}": _in_provider(entry) for paths, entry in _MOVED.items() for old in paths.split()},
    "airflow": offer("providers.host", "__version__=VERSION"),
    "airflow.api_fastapi.auth.managers.models.resource_details": offer("database", "AssetDetails AssetAliasDetails"),
    "airflow.compat.functools": {"cache": "functools:cache", "cached_property": "functools:cached_property"},
    "airflow.configuration": _CONF | _FOLDERS | offer("providers.configuration", "get=conf.get"),
    "airflow.contrib.hooks.fs_hook": _FILES,
    "airflow.contrib.sensors.bash_sensor": _BASH,
    "airflow.contrib.sensors.file_sensor": _FILE,
    "airflow.contrib.sensors.python_sensor": _PYTHON,
    "airflow.contrib.sensors.weekday_sensor": _WEEKDAY,
    "airflow.hooks.base": _HOOK,
    "airflow.hooks.base_hook": _HOOK,
    "airflow.io.path": _STORAGE,
    "airflow.lineage.hook": _LINEAGE,
    "airflow.models": _CONNECTION,
    "airflow.models.asset": offer("database", "expand_alias_to_assets"),
    "airflow.models.connection": _CONNECTION,
    "airflow.models.xcom": {"MAX_XCOM_SIZE": "kubedag_core.limits:XCOM_BYTES"},
    "airflow.notifications.basenotifier": _NOTIFIER,
    "airflow.operators": _EMAIL | _TRIGGER,
    "airflow.operators.dagrun_operator": _TRIGGER,
    "airflow.operators.email_operator": _EMAIL,
    "airflow.operators.sensors": _SENSOR | _EXTERNAL | _TIME | _DELTA,
    "airflow.providers.standard": offer("providers.host", "__version__=STANDARD_VERSION"),
    "airflow.providers.standard.exceptions": offer(
        "sensors.external",
        "AirflowExternalTaskSensorException DuplicateStateError ExternalDagFailedError ExternalTaskFailedError "
        "ExternalTaskGroupFailedError",
    ),
    "airflow.providers_manager": offer("providers.registry", "ProvidersManager"),
    "airflow.sdk": _HOOK | _CONNECTION | _NOTIFIER | _SENSOR | _CONF | _STORAGE,
    "airflow.sdk.bases.decorator": offer("providers.host", "is_async_callable"),
    "airflow.sdk.bases.hook": _HOOK,
    "airflow.sdk.bases.notifier": _NOTIFIER,
    "airflow.sdk.bases.operator": offer("providers.deferral", "BaseAsyncOperator"),
    "airflow.sdk.bases.sensor": _SENSOR,
    "airflow.sdk.configuration": _CONF,
    "airflow.sdk.definitions._internal.types": offer("enums", "SET_DURING_EXECUTION=NOTSET"),
    "airflow.sdk.definitions.connection": _CONNECTION,
    "airflow.sdk.execution_time.context": _CONTEXT_VARIABLES,
    "airflow.sdk.execution_time.secrets_masker": _MASKING,
    "airflow.sdk.execution_time.timeout": _TIMEOUT,
    "airflow.sdk.io": _STORAGE,
    "airflow.sdk.lineage": _LINEAGE,
    "airflow.sdk.log": _MASKING,
    "airflow.sdk.module_loading": _LOADING,
    "airflow.sdk.providers_manager_runtime": offer(
        "providers.registry", "ProvidersManagerTaskRuntime=ProvidersManager"
    ),
    "airflow.security.kerberos": offer("providers.programs", "get_kerberos_principal renew_from_kt"),
    "airflow.security.utils": offer("providers.programs", "get_components replace_hostname_pattern"),
    "airflow.sensors": _SENSOR,
    "airflow.sensors.base": _SENSOR,
    "airflow.sensors.base_sensor_operator": _SENSOR,
    "airflow.sensors.date_time_sensor": _DATE_TIME,
    "airflow.sensors.external_task_sensor": _EXTERNAL,
    "airflow.sensors.time_delta_sensor": _DELTA,
    "airflow.sensors.time_sensor": _TIME,
    "airflow.settings": _CONF | _FOLDERS | offer("providers.host", "pod_mutation_hook") | {"json": "json:"},
    "airflow.stats": _STATS,
    "airflow.triggers.base": offer(
        "providers.triggers",
        "BaseTrigger BaseEventTrigger TriggerEvent StartTriggerArgs BaseTaskEndEvent TaskSuccessEvent TaskFailedEvent "
        "TaskSkippedEvent",
    ),
    "airflow.typing_compat": {
        name: f"typing:{name}"
        for name in ("Literal", "ParamSpec", "Protocol", "Self", "TypedDict", "TypeGuard", "runtime_checkable")
    },
    "airflow.utils.deprecation_tools": offer("providers.host", "add_deprecated_classes"),
    "airflow.utils.email": offer(
        "providers.mail", "send_email send_email_smtp send_mime_email build_mime_message get_email_address_list"
    ),
    "airflow.utils.hashlib_wrapper": {"md5": "hashlib:md5"},
    "airflow.utils.helpers": offer(
        "providers.containers",
        "as_flattened_list at_most_one chunks convert_camel_to_snake exactly_one is_container merge_dicts prune_dict",
    ),
    "airflow.utils.json": offer("providers.containers", "AirflowJsonEncoder WebEncoder=AirflowJsonEncoder"),
    "airflow.utils.net": {"get_hostname": "socket:getfqdn", "getfqdn": "socket:getfqdn"},
    "airflow.utils.log.secrets_masker": _MASKING,
    "airflow.utils.module_loading": _LOADING,
    "airflow.utils.operator_helpers": _CONTEXT_VARIABLES,
    "airflow.utils.platform": offer("providers.host", "getuser"),
    "airflow.utils.process_utils": offer("providers.host", "patch_environ")
    | offer("providers.programs", "execute_in_subprocess"),
    "airflow.utils.strings": offer("providers.containers", "get_random_string to_boolean"),
    "airflow.utils.timeout": _TIMEOUT,
    "airflow.utils.yaml": _YAML | {"dump": "yaml:safe_dump"},
    "airflow.version": offer("providers.host", "version=VERSION"),
}
