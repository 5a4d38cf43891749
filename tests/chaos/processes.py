"""Reaches the processes of the test cluster, which run on this machine."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

from tests.cluster.conftest import ROOT


def signal_controller(pod, number):
    """Signal the controller of one of our own pods, from outside its container."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            ours = f"HOSTNAME={pod}\0".encode() in (process / "environ").read_bytes()
            if ours and b"kubedag_controller" in (process / "cmdline").read_bytes():
                os.kill(int(process.name), number)
                return True
    return False


def on_node(*command):
    """Run a command on the test node's network."""
    lab = os.environ["KUBEDAG_CLUSTER"] == "lab"
    start = [ROOT / "hack/lab", "exec"] if lab else ["docker", "exec", "kubedag-control-plane"]
    return subprocess.run([*start, *command], check=True, capture_output=True, text=True).stdout


def bounce(component, seconds):
    if os.environ["KUBEDAG_CLUSTER"] == "lab":
        subprocess.run([ROOT / "hack/lab", "bounce", component, str(seconds)], check=True)
        return
    manifest = f"/etc/kubernetes/manifests/{component}.yaml"
    stop, start = f"mv {manifest} /tmp/held.yaml", f"mv /tmp/held.yaml {manifest}"
    if component == "kubelet":
        stop, start = "systemctl stop kubelet", "systemctl start kubelet"
    for command, pause in ((stop, seconds), (start, 0)):
        subprocess.run(["docker", "exec", "kubedag-control-plane", "sh", "-c", command], check=True)
        time.sleep(pause)
