"""How the layers of settings (chart, DAG, defaults, task) combine."""

from typing import Any

import msgspec

from . import names
from .dag import DagSpec
from .model import Object
from .task import Env, PodOptions, TaskOptions, TaskSpec

_MERGED_BY = {
    "containers": "name",
    "initContainers": "name",
    "env": "name",
    "volumes": "name",
    "imagePullSecrets": "name",
    "volumeMounts": "mountPath",
}
_REPLACED_WHOLE = {"env", "volumes"}  # a value and a valueFrom, or two kinds of volume, cannot share an entry


def merge(base: Any, over: Any, field: str = "") -> Any:
    """Maps merge by key and the well-known lists of a pod by name. Anything else is replaced."""
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: merge(base.get(key), value, key) for key, value in over.items()}
    if isinstance(base, list) and isinstance(over, list):
        if field in ("envFrom", "tolerations"):
            return base + [item for item in over if item not in base]
        if key := _MERGED_BY.get(field):
            items = {item.get(key): item for item in base}
            for item in over:
                items[item.get(key)] = item if field in _REPLACED_WHOLE else merge(items.get(item.get(key)), item)
            return list(items.values())
    return over


def env_text(value: str | int | float | bool) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def env_list(env: Env) -> list[Object]:
    return env if isinstance(env, list) else [{"name": name, "value": env_text(value)} for name, value in env.items()]


def pod_layer(options: PodOptions) -> Object:
    """One layer as a pod template. Its image, env and resources win over its own podTemplate."""
    template = merge({"spec": {"containers": []}}, options.pod_template or {})
    containers = template["spec"]["containers"]
    # An unnamed container, or Airflow's `base`, means the task's.
    template["spec"]["containers"] = [
        each | {"name": names.TASK_CONTAINER} if each.get("name", "base") == "base" else each for each in containers
    ]
    given = {"image": options.image, "env": env_list(options.env or []), "resources": options.resources}
    container = {"name": names.TASK_CONTAINER} | {key: value for key, value in given.items() if value}
    merged: Object = merge(template, {"spec": {"containers": [container]}})
    return merged


def pod_template(*layers: PodOptions | None) -> Object:
    template: Object = {}
    for layer in layers:
        template = merge(template, pod_layer(layer)) if layer else template
    return template


def with_defaults(spec: DagSpec) -> DagSpec:
    """Give each task the defaults that it lacks. Pod options stay in `defaults`, as a layer of their own."""
    if not spec.defaults:
        return spec
    fields = set(TaskOptions.__struct_fields__) - set(PodOptions.__struct_fields__)
    given = {name: value for name in fields if (value := getattr(spec.defaults, name)) is not None}

    def completed(task: TaskSpec) -> TaskSpec:
        own = {name: getattr(task, name) for name in given}
        values = {name: given[name] if value is None else merge(given[name], value) for name, value in own.items()}
        return msgspec.structs.replace(task, **values)

    return msgspec.structs.replace(spec, tasks=[completed(task) for task in spec.tasks])
