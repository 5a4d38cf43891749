"""Where Airflow 1.10, 2 and 3 keep the names that DAG files import. Those for providers are in `providers.names`."""

from .. import exceptions
from . import offer

_DAG = offer("dags", "DAG dag")
_DECORATORS = offer("decorators", "task task_group setup teardown") | offer("dags", "dag")
_CHAINS = offer("edges", "chain chain_linear cross_downstream")
_OPERATOR = offer("baseoperator", "BaseOperator BaseOperatorLink")
_PARAMS = offer("params", "Param ParamsDict DagParam")
_VARIABLE = offer("variables", "Variable")
_XCOM_ARG = offer("xcomarg", "XComArg")
_XCOM_KEY = offer("xcom", "XCOM_RETURN_KEY=RETURN_KEY")
_CONTEXT = offer("context", "Context")
_CURRENT = offer("runtime", "get_current_context")
_PARSING = offer("runtime", "get_parsing_context")
_INSTANCE = offer("instance", "TaskInstance TaskInstanceKey")
_RUN = offer("instance", "DagRun")
_GROUP = offer("groups", "TaskGroup MappedTaskGroup=TaskGroup")
_LABEL = offer("edges", "Label EdgeModifier=Label")
_MAPPED = offer("mapping", "MappedOperator OperatorPartial=Partial")
_STATES = offer("enums", "State TaskInstanceState DagRunState")
_RULES = offer("enums", "TriggerRule WeightRule")
_NOTSET = offer("enums", "NOTSET ArgNotSet")
_SKIPPING = offer("operators.branch", "SkipMixin")
_BRANCH = offer("operators.branch", "BaseBranchOperator BranchMixIn")
_EMPTY = offer("operators.empty", "EmptyOperator DummyOperator")
_BASH = offer("operators.bash", "BashOperator")
_PYTHON = {
    **offer("operators.python", "PythonOperator BranchPythonOperator ShortCircuitOperator"),
    **offer("operators.virtualenv", "PythonVirtualenvOperator BranchPythonVirtualenvOperator is_venv_installed"),
    **offer("operators.virtualenv", "ExternalPythonOperator BranchExternalPythonOperator"),
    **offer("decorators", "task"),
    **_CURRENT,
    **_SKIPPING,
    **_CONTEXT,
}
_LATEST = offer("operators.branch", "LatestOnlyOperator")
_SUBDAG = offer("operators.subdag", "SubDagOperator")
_SUBPROCESS = offer("processes", "SubprocessHook SubprocessResult")
_ASSETS = offer("assets", "Asset AssetAlias AssetAll AssetAny AssetWatcher Metadata")
_DATASETS = offer("assets", "Dataset DatasetAlias=AssetAlias DatasetAll=AssetAll DatasetAny=AssetAny")
_TRIGGERS = offer("timetables", "CronTriggerTimetable DeltaTriggerTimetable MultipleCronTriggerTimetable")
_INTERVALS = offer("timetables", "CronDataIntervalTimetable DeltaDataIntervalTimetable")
_EVENTS = offer("timetables", "EventsTimetable")
_OR_TIME = offer("timetables", "AssetOrTimeSchedule DatasetOrTimeSchedule=AssetOrTimeSchedule")
_TIMEZONE = offer(
    "dates",
    "utc utcnow utc_epoch is_localized is_naive make_aware make_naive coerce_datetime convert_to_utc parse "
    "parse_timezone from_timestamp datetime=aware_datetime",
)
_MACROS = offer(
    "macros",
    "datetime timedelta dateutil json time uuid yaml random ds_add ds_format ds_format_locale datetime_diff_for_humans",
)
_EXCEPTIONS = offer("exceptions", " ".join(name for name in vars(exceptions) if name[0].isupper() and name != "Any"))
_DECORATOR_BASE = offer(
    "decorators",
    "DecoratedOperator TaskDecorator task_decorator_factory get_unique_task_id _TaskDecorator=TaskDecorator",
)
_SESSION = offer("database", "provide_session create_session=Session NEW_SESSION")
_CALLING = offer("calling", "determine_kwargs make_kwargs_callable") | offer("context", "context_to_airflow_vars")
_PARTITIONED = offer(
    "timetables",
    "CronPartitionTimetable=Partitioned PartitionedAssetTimetable=Partitioned PartitionedAtRuntime=Partitioned",
)
_DEADLINES = offer("unsupported", "DeadlineAlert DeadlineReference AsyncCallback SyncCallback")
_INERT = offer(
    "unsupported",
    "AssetAccessControl ExceptionRetryPolicy RetryAction RetryDecision RetryPolicy RetryRule AllowedKeyMapper "
    "ChainMapper FanOutMapper FixedKeyMapper IdentityMapper PartitionMapper ProductMapper RollupMapper MinimumCount "
    "WaitForAll SegmentWindow Window "
    + " ".join(f"{span}Window StartOf{span}Mapper" for span in ("Hour", "Day", "Week", "Month", "Quarter", "Year")),
)
_ASKING = " ".join(f"{name}Operator=HumanInTheLoop" for name in ("HITL", "HITLEntry", "HITLBranch", "Approval"))
_TABLES = {
    "dag": "DagModel DagTag",
    "dagbag": "DagBag",
    "errors": "ImportError ParseImportError",
    "log": "Log",
    "pool": "Pool",
    "renderedtifields": "RenderedTaskInstanceFields",
    "serialized_dag": "SerializedDagModel",
    "slamiss": "SlaMiss",
    "taskfail": "TaskFail",
    "taskreschedule": "TaskReschedule",
    "trigger": "Trigger",
    "xcom": "XCom BaseXCom XComModel",
    "dataset": "DatasetModel DatasetEvent",
    "asset": "AssetModel AssetEvent",
}

# Airflow 3 moved these from `airflow` to the standard provider.
_STANDARD = {
    "operators.bash": _BASH,
    "operators.branch": _BRANCH,
    "operators.datetime": offer("operators.branch", "BranchDateTimeOperator"),
    "operators.empty": _EMPTY,
    "operators.latest_only": _LATEST,
    "operators.python": _PYTHON,
    "operators.smooth": offer("operators.empty", "SmoothOperator=EmptyOperator"),
    "operators.weekday": offer("operators.branch", "BranchDayOfWeekOperator") | offer("enums", "WeekDay"),
    "hooks.subprocess": _SUBPROCESS,
    "utils.weekday": offer("enums", "WeekDay"),
    "decorators.python": offer("decorators", "python_task=task _PythonDecoratedOperator"),
}

NAMES: dict[str, dict[str, str]] = {
    **{
        f"{home}.{name}": names
        for name, names in _STANDARD.items()
        for home in ("airflow", "airflow.providers.standard")
    },
    **{f"airflow.models.{name}": offer("database", tables) for name, tables in _TABLES.items()},
    "airflow": offer("dags", "DAG") | offer("exceptions", "AirflowException") | _XCOM_ARG | _DATASETS | _ASSETS,
    "airflow.api.client.local_client": offer("database", "Client"),
    "airflow.api.common.delete_dag": offer("database", "delete_dag"),
    "airflow.api.common.mark_tasks": offer(
        "database", "set_state set_dag_run_state_to_failed set_dag_run_state_to_success"
    ),
    "airflow.api.common.trigger_dag": offer("database", "trigger_dag"),
    "airflow.api.common.experimental.trigger_dag": offer("database", "trigger_dag"),
    "airflow.contrib.utils.weekday": offer("enums", "WeekDay"),
    "airflow.dag_processing.dagbag": offer("database", "DagBag"),
    "airflow.datasets": _DATASETS,
    "airflow.datasets.metadata": offer("assets", "Metadata"),
    "airflow.decorators": _DECORATORS,
    "airflow.decorators.base": _DECORATOR_BASE,
    "airflow.decorators.setup_teardown": offer("brackets", "context_wrapper=Brackets"),
    "airflow.decorators.task_group": _DECORATORS,
    "airflow.exceptions": _EXCEPTIONS,
    "airflow.jobs": offer("database", "BaseJob"),
    "airflow.jobs.base_job": offer("database", "BaseJob"),
    "airflow.jobs.job": offer("database", "Job"),
    "airflow.lineage": offer("unsupported", "AUTO"),
    "airflow.lineage.entities": offer("unsupported", "File Table Column Tag User"),
    "airflow.macros": _MACROS,
    "airflow.models": {
        **offer("database", " ".join(_TABLES.values())),
        **offer("dags", "DAG"),
        **offer("nodes", "Operator=Node"),
        **_OPERATOR | _VARIABLE | _PARAMS | _INSTANCE | _RUN | _SKIPPING | _MAPPED,
    },
    "airflow.models.abstractoperator": offer("nodes", "AbstractOperator=Node"),
    "airflow.models.baseoperator": _OPERATOR | _CHAINS | _CONTEXT,
    "airflow.models.baseoperatorlink": _OPERATOR,
    "airflow.models.dag": _DAG | _RUN | offer("database", _TABLES["dag"]),
    "airflow.models.dagparam": _PARAMS,
    "airflow.models.dagrun": _RUN,
    "airflow.models.mappedoperator": _MAPPED,
    "airflow.models.operator": offer("nodes", "Operator=Node"),
    "airflow.models.param": _PARAMS,
    "airflow.models.skipmixin": _SKIPPING,
    "airflow.models.taskinstance": _INSTANCE | _CONTEXT | offer("database", "clear_task_instances"),
    "airflow.models.taskinstancekey": _INSTANCE,
    "airflow.models.taskmixin": offer("edges", "DependencyMixin TaskMixin=DependencyMixin DAGNode=DependencyMixin"),
    "airflow.models.variable": _VARIABLE,
    "airflow.models.xcom": _XCOM_KEY | offer("database", _TABLES["xcom"]),
    "airflow.models.xcom_arg": _XCOM_ARG | offer("xcomarg", "PlainXComArg"),
    "airflow.operators": _BASH | _PYTHON | _EMPTY | _SUBDAG | offer("baseoperator", "BaseOperator"),
    "airflow.operators.bash_operator": _BASH,
    "airflow.operators.branch_operator": _BRANCH,
    "airflow.operators.dummy": _EMPTY,
    "airflow.operators.dummy_operator": _EMPTY,
    "airflow.operators.latest_only_operator": _LATEST,
    "airflow.operators.python_operator": _PYTHON,
    "airflow.operators.subdag": _SUBDAG,
    "airflow.operators.subdag_operator": _SUBDAG,
    "airflow.plugins_manager": offer("plugins", "AirflowPlugin"),
    "airflow.providers.standard.operators.hitl": offer("unsupported", _ASKING),
    "airflow.providers.standard.triggers.file": offer("unsupported", "FileDeleteTrigger DirectoryFileDeleteTrigger"),
    "airflow.providers.standard.utils.skipmixin": _SKIPPING,
    "airflow.sdk": {
        **_DAG | _DECORATORS | _CHAINS | _OPERATOR | _PARAMS | _VARIABLE | _XCOM_ARG | _CONTEXT | _CURRENT | _PARSING,
        **_INSTANCE | _GROUP | _LABEL | _STATES | _RULES | _SKIPPING | _BRANCH,
        **_ASSETS | _TRIGGERS | _INTERVALS | _EVENTS | _OR_TIME,
        **offer("asset_decorator", "asset"),
        **offer("templates", "literal"),
        **_PARTITIONED | _DEADLINES | _INERT,
    },
    "airflow.sdk.bases.branch": _BRANCH,
    "airflow.sdk.bases.decorator": _DECORATOR_BASE | _CALLING,
    "airflow.sdk.bases.operator": _OPERATOR | _CHAINS,
    "airflow.sdk.bases.operatorlink": _OPERATOR,
    "airflow.sdk.bases.skipmixin": _SKIPPING,
    "airflow.sdk.definitions.asset": _ASSETS | _DATASETS,
    "airflow.sdk.definitions.asset.decorators": offer("asset_decorator", "asset"),
    "airflow.sdk.definitions.asset.metadata": offer("assets", "Metadata"),
    "airflow.sdk.definitions.context": _CONTEXT | _CURRENT | _PARSING | offer("context", "context_merge"),
    "airflow.sdk.definitions.dag": _DAG,
    "airflow.sdk.definitions.deadline": _DEADLINES,
    "airflow.sdk.definitions.decorators": _DECORATORS,
    "airflow.sdk.definitions.edges": _LABEL,
    "airflow.sdk.definitions.mappedoperator": _MAPPED,
    "airflow.sdk.definitions.param": _PARAMS,
    "airflow.sdk.definitions.taskgroup": _GROUP,
    "airflow.sdk.definitions.template": offer("templates", "literal"),
    "airflow.sdk.definitions.variable": _VARIABLE,
    "airflow.sdk.definitions.xcom_arg": _XCOM_ARG,
    "airflow.sdk.definitions._internal.types": _NOTSET,
    "airflow.sdk.exceptions": _EXCEPTIONS,
    "airflow.sdk.execution_time.macros": _MACROS,
    "airflow.sdk.execution_time.task_runner": offer("instance", "RuntimeTaskInstance=TaskInstance"),
    "airflow.sdk.macros": _MACROS,
    "airflow.sdk.plugins_manager": offer("plugins", "AirflowPlugin"),
    "airflow.sdk.state": _STATES,
    "airflow.sdk.timezone": _TIMEZONE,
    "airflow.sdk.types": offer("instance", "RuntimeTaskInstanceProtocol=TaskInstance DagRunProtocol=DagRun"),
    "airflow.settings": offer("database", "Session engine") | offer("dates", "TIMEZONE=utc"),
    "airflow.timetables.assets": _OR_TIME,
    "airflow.timetables.base": offer("timetables", "Timetable DataInterval DagRunInfo TimeRestriction"),
    "airflow.timetables.datasets": _OR_TIME,
    "airflow.timetables.events": _EVENTS,
    "airflow.timetables.interval": _INTERVALS,
    "airflow.timetables.simple": offer("timetables", "NullTimetable OnceTimetable ContinuousTimetable"),
    "airflow.timetables.trigger": _TRIGGERS | _PARTITIONED,
    "airflow.utils": offer("options", "apply_defaults"),
    "airflow.utils.context": _CONTEXT | offer("context", "context_merge"),
    "airflow.utils.dag_cycle_tester": offer("dags", "check_cycle=DAG.topological_sort"),
    "airflow.utils.dag_parsing_context": _PARSING,
    "airflow.utils.dates": offer("dates", "days_ago") | offer("macros", "datetime timedelta"),
    "airflow.utils.db": _SESSION,
    "airflow.utils.decorators": offer("options", "apply_defaults"),
    "airflow.utils.edgemodifier": _LABEL,
    "airflow.utils.file": {"TemporaryDirectory": "tempfile:TemporaryDirectory"},
    "airflow.utils.helpers": _CHAINS | offer("nodes", "validate_key"),
    "airflow.utils.log.logging_mixin": offer("logs", "LoggingMixin"),
    "airflow.utils.operator_helpers": _CALLING,
    "airflow.utils.session": _SESSION,
    "airflow.utils.state": _STATES,
    "airflow.utils.task_group": _GROUP,
    "airflow.utils.template": offer("templates", "literal"),
    "airflow.utils.timezone": _TIMEZONE,
    "airflow.utils.trigger_rule": _RULES,
    "airflow.utils.types": offer("enums", "DagRunType DagRunTriggeredByType") | _NOTSET,
    "airflow.utils.weight_rule": _RULES,
    "airflow.utils.xcom": _XCOM_KEY,
    "airflow.task.priority_strategy": offer("unsupported", "PriorityWeightStrategy"),
    "airflow.task.trigger_rule": _RULES,
    "airflow.task.weight_rule": _RULES,
}

# Airflow's modules import these for their own use, so files get them from wherever an editor first found them.
EVERYWHERE = {
    **offer("exceptions", "AirflowException AirflowSkipException AirflowFailException"),
    **offer("macros", "datetime timedelta"),
    **offer("dags", "DAG"),
    **_OPERATOR | _VARIABLE | _CONTEXT | _INSTANCE | _RUN | _STATES | _RULES | _GROUP | _XCOM_ARG | _XCOM_KEY | _PARAMS,
    "timezone": "airflow.utils.timezone:",
}
