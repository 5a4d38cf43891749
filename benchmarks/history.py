"""Copies a DAG with its runs straight into etcd. Through the API, 25,000 runs would take the test cluster an hour."""

import json
import re
import subprocess
import uuid
from base64 import b64decode, b64encode
from pathlib import Path

LAB = Path(__file__).parents[1] / "hack/lab"
ORIGINAL = "scale-0000"
_PREFIXES = [f"/registry/kubedag.io/{kind}/default/scale-" for kind in ("dags", "dagruns")]


def _etcd(call: str, body: dict) -> dict:
    command = [LAB, "exec", "curl", "-fsS", "--data-binary", "@-", f"http://127.0.0.1:2379/v3/kv/{call}"]
    return json.loads(
        subprocess.run(command, input=json.dumps(body).encode(), stdout=subprocess.PIPE, check=True).stdout
    )


def _encoded(text: str) -> str:
    return b64encode(text.encode()).decode()


def _range(prefix: str) -> dict[str, str]:
    return {"key": _encoded(prefix), "range_end": _encoded(f"{prefix}~")}


def copy_original(count: int) -> None:
    found = [each for prefix in _PREFIXES for each in _etcd("range", _range(prefix))["kvs"]]
    original = json.dumps([{part: b64decode(each[part]).decode() for part in ("key", "value")} for each in found])
    for number in range(1, count):
        name = f"scale-{number:04}"
        text = re.sub(
            r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
            lambda uid, name=name: str(uuid.uuid5(uuid.UUID(uid[0]), name)),
            original.replace(ORIGINAL, name),
        )
        puts = [{"request_put": {part: _encoded(each[part]) for part in each}} for each in json.loads(text)]
        _etcd("txn", {"success": puts})


def remove_all() -> None:
    for prefix in reversed(_PREFIXES):
        _etcd("deleterange", _range(prefix))
