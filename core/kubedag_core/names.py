"""Names and labels of the objects that kubedag makes. All are deterministic, so making one twice is a conflict."""

import hashlib
import re
from datetime import UTC, datetime
from typing import Any

GROUP = "kubedag.io"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"

DAG_LABEL = f"{GROUP}/dag"
RUN_LABEL = f"{GROUP}/run"
RUN_UID_LABEL = f"{GROUP}/run-uid"
TASK_LABEL = f"{GROUP}/task"
ROLE_LABEL = f"{GROUP}/role"  # attempt, xcom, revision, bundle, ledger, sync or report
FOLDER_LABEL = f"{GROUP}/folder"  # the DAGFolder that may write a DAG
BUNDLE_LABEL = f"{GROUP}/bundle"
ARCHIVED_LABEL = f"{GROUP}/archived"  # on a run that the controller has nothing more to do for
WATCH_LABEL = f"{GROUP}/watch"  # the controller sees only the pods and ConfigMaps that have it

CURSOR_NOTE = f"{GROUP}/cursor"  # on a DAG: a copy of status.cursor
FILE_NOTE = f"{GROUP}/file"  # on a folder's DAG: the file that makes it
CODE_NOTE = f"{GROUP}/code"  # on a folder's DAG: a digest of the code that it can reach
OWNER_NOTE = f"{GROUP}/dag-uid"  # on a run: the DAG that it was made for, which a restored DAG is not
TRIGGER_NOTE = f"{GROUP}/triggered-by"  # on a run: a digest of the task instance that started it

VARIABLES_SECRET = "kubedag-variables"
CONNECTIONS_SECRET = "kubedag-connections"
POOLS_CONFIG_MAP = "kubedag-pools"
TASK_CONTAINER = "task"
BUNDLE_KEY = "bundle"


def digest(*parts: object, length: int = 8) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:length]


def _slug(text: str, length: int) -> str:
    return re.sub("[^a-z0-9]+", "-", text.lower()).strip("-")[:length].rstrip("-") or "x"


def resource(text: str, length: int = 63) -> str:
    """`text` if it is a valid name. Otherwise a valid one, with a hash so that `a_b` and `a-b` stay apart."""
    return text if text == _slug(text, length) else f"{_slug(text, length - 7)}-{digest(text, length=6)}"


def label(text: str) -> str:
    return text if re.fullmatch("([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?", text) else resource(text)


def dag_id(dag: dict[str, Any]) -> str:
    """The Airflow id of a DAG resource."""
    return str((dag.get("spec") or {}).get("dagId") or dag["metadata"]["name"])


def scheduled_run(dag: str, tick: datetime) -> str:
    return f"{resource(dag, 47)}-{tick.astimezone(UTC):%Y%m%d-%H%M%S}"


def other_run(dag: str, kind: str, *identity: object) -> str:
    return f"{resource(dag, 44)}-{kind}-{digest(dag, *identity)}"


def attempt(run: str, run_uid: str, task: str, index: int, number: int, notice: bool = False) -> str:
    """The name of an attempt's record and pod. The uid keeps a run apart from a deleted one of the same name."""
    tail = f"{'' if index < 0 else f'-{index}'}-{digest(run_uid, task, index, notice)}-{number}"
    step = _slug(f"notify-{task}" if notice else task, 22)
    return f"{_slug(run, 62 - len(step) - len(tail))}-{step}{tail}"


def xcom_part(attempt_name: str, part: int) -> str:
    return f"{attempt_name}.{part}"


def revision(dag: str, dag_uid: str, content: str) -> str:
    return f"{resource(dag, 46)}-rev-{digest(dag_uid, content, length=12)}"


def ledger(dag: str, dag_uid: str) -> str:
    return f"{resource(dag, 46)}-ledger-{digest(dag_uid)}"


def bundle_part(bundle: str, part: int) -> str:
    return f"kubedag-bundle-{bundle[:20]}-{part}"


def workspace(run: str, run_uid: str) -> str:
    return f"{_slug(run, 44)}-workspace-{digest(run_uid)}"


def instance(task: str, index: int) -> str:
    return task if index < 0 else f"{task}[{index}]"


def split_instance(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"(.+)\[(\d{1,9})\]", text)
    return (match[1], int(match[2])) if match else (text, -1)
