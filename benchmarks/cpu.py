"""Where the machine's CPU goes. The test cluster's processes all run on it."""

import contextlib
import os
import re
from collections import Counter
from pathlib import Path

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
