"""Where the machine's CPU goes. The test cluster's processes all run on it."""

import contextlib
import os
import re
import time
from collections import Counter
from pathlib import Path

from tests.cluster.namespace import eventually

_PARTS = {
    "API server and etcd": "bin/kube-apiserver|^etcd",
    "scheduler and controller manager": "bin/kube-(scheduler|controller-manager)",
    "kubelet": "bin/kubelet",
    "kubedag's controller": "\0kubedag_controller",
}
_REST = "containerd, runc, CNI and the pods"


def cpu_seconds() -> Counter[str]:
    """Since the machine started."""
    ticks: Counter[str] = Counter()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            command = (process / "cmdline").read_text()
            if part := next((name for name, pattern in _PARTS.items() if re.search(pattern, command)), None):
                ticks[part] += sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:13]))
    user, nice, system, _, _, interrupts, soft, *_ = map(int, Path("/proc/stat").read_text().split()[1:9])
    ticks[_REST] = user + nice + system + interrupts + soft - ticks.total()
    return Counter({name: count / os.sysconf("SC_CLK_TCK") for name, count in ticks.items()})


def await_quiet(seconds: int = 300) -> None:
    """Until the node has tidied up after whatever came before."""

    def is_quiet() -> bool:
        before = cpu_seconds().total()
        time.sleep(1)
        return cpu_seconds().total() - before < 0.4

    eventually(is_quiet, seconds, pause=0)
