"""Every stated limit. docs/limits.md explains them to users."""

KIB = 1024
MIB = 1024 * KIB

ID_LENGTH = 250
TASKS_PER_DAG = 5_000
MAPPED_WIDTH = 5_000
INSTANCES_PER_RUN = 20_000
NESTING = 64
VALUES = 500_000  # at one depth of a resource
CONF_BYTES = 256 * KIB
COPIED_CONF_BYTES = 2 * KIB  # a larger conf is not copied into each attempt's record
MANIFEST_BYTES = 32 * MIB
REVISION_BYTES = 900 * KIB  # compressed; one ConfigMap holds 1 MiB
BUNDLE_BYTES = 16 * MIB  # compressed
BUNDLE_PART_BYTES = 180 * KIB  # in base64 it must fit the 256 KiB annotation of client-side apply
XCOM_BYTES = 8 * MIB  # all the XComs of one attempt, as JSON
STORED_XCOM_BYTES = 512 * MIB  # the same, with an object store
LOG_HEAD_BYTES = 64 * KIB
LOG_TAIL_BYTES = 192 * KIB
MESSAGE_LENGTH = 500
SHORTEST_INTERVAL_SECONDS = 1
DUE_RUNS_LISTED = 10_000
ASSET_EXTRA_BYTES = 16 * KIB
LEDGER_RUNS = 5_000  # pruned runs of a DAG whose states are remembered
START_FAILURES = 5  # pods in a row that may be lost before the task's code ran
