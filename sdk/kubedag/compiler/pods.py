"""`executor_config` and `resources` as a task's pod options."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kubedag_core.merging import merge
from kubedag_core.model import Object
from kubedag_core.task import TaskSpec

from ..nodes import Node

# The keys of Airflow 1's {"KubernetesExecutor": {...}}, and where each goes in a pod. 0 is the task's container.
_OLD_KEYS: dict[str, tuple[str | int, ...]] = {
    "image": (0, "image"),
    "image_pull_policy": (0, "imagePullPolicy"),
    "request_memory": (0, "resources", "requests", "memory"),
    "request_cpu": (0, "resources", "requests", "cpu"),
    "limit_memory": (0, "resources", "limits", "memory"),
    "limit_cpu": (0, "resources", "limits", "cpu"),
    "limit_gpu": (0, "resources", "limits", "nvidia.com/gpu"),
    "resources": (0, "resources"),
    "volume_mounts": (0, "volumeMounts"),
    "volumes": ("spec", "volumes"),
    "node_selectors": ("spec", "nodeSelector"),
    "affinity": ("spec", "affinity"),
    "tolerations": ("spec", "tolerations"),
    "service_account_name": ("spec", "serviceAccountName"),
    "annotations": ("metadata", "annotations"),
    "labels": ("metadata", "labels"),
}


def _as_json(value: Any) -> Any:
    """The Kubernetes client's models, as the API spells them."""
    if isinstance(value, dict):
        return {key: _as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(each) for each in value]
    if isinstance(value, str | int | float | None):
        return value
    from kubernetes.client import ApiClient

    return ApiClient().sanitize_for_serialization(value)


def _nested(path: tuple[str | int, ...], value: Any) -> Any:
    for step in reversed(path):
        value = {"spec": {"containers": [{"name": "base", **value}]}} if step == 0 else {step: value}
    return value


def add_pod_options(spec: TaskSpec, task: Node, notes: list[str]) -> None:
    if "resources" in task.given_options and isinstance(task.resources, Mapping):
        units = {"cpus": ("cpu", ""), "ram": ("memory", "Mi"), "disk": ("ephemeral-storage", "Mi")}
        asked = {name: f"{task.resources[key]}{unit}" for key, (name, unit) in units.items() if key in task.resources}
        spec.resources = {"requests": asked} if asked else None
        notes += [f"resources[{key!r}] is ignored; use a pod_override" for key in task.resources if key not in units]
    config = dict(task.executor_config)
    pod: Object = {}
    if file := config.pop("pod_template_file", None):
        notes.append(f"pod_template_file {Path(file).name} is ignored, since it starts Airflow; use a podTemplate")
    config |= config.pop("KubernetesExecutor", {})
    override = _as_json(config.pop("pod_override", None) or {})
    for key, value in config.items():
        if key in _OLD_KEYS:
            pod = merge(pod, _nested(_OLD_KEYS[key], _as_json(value)))
        else:
            notes.append(f"executor_config[{key!r}] is ignored; use a pod_override")
    # Airflow takes the first container for the task's, whatever its name.
    for container in (override.get("spec") or {}).get("containers", [])[:1]:
        container["name"] = "base"
    if (override.get("metadata") or {}).pop("namespace", None):
        notes.append("the namespace of a pod_override is ignored; tasks run in the DAG's namespace")
    spec.pod_template = merge(pod, override) or None
