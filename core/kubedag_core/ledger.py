"""The ledger: what is remembered of a DAG's pruned runs, in one ConfigMap."""

from datetime import datetime

import msgspec

from .model import Model, Object
from .revision import unpack
from .run import RunStatus

LEDGER_KEY = "runs.json.gz"


class PrunedRun(Model, kw_only=True):
    name: str
    trigger: str | None = None
    status: RunStatus  # its tasks are only those that did not succeed


class Ledger(Model, kw_only=True):
    runs: list[PrunedRun] = []
    forgotten_until: datetime | None = None  # the latest logical date that no longer fits


def read_ledger(record: Object | None) -> Ledger:
    return msgspec.json.decode(unpack(record["binaryData"][LEDGER_KEY]), type=Ledger) if record else Ledger()
