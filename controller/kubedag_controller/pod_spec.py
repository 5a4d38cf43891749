"""The pod of an attempt."""

from kubedag_core import api, names
from kubedag_core.attempt import Assignment, attempt_labels
from kubedag_core.dag import DagSpec
from kubedag_core.merging import merge, pod_template
from kubedag_core.model import Invalid, Object
from kubedag_core.task import PodOptions

from .pod_state import memory_limit
from .settings import Settings


def layered_pod(settings: Settings, namespace: str, *layers: PodOptions | None) -> Object:
    """A pod that passes the `restricted` Pod Security level, under the chart's layer and then these."""
    container = {
        "name": names.TASK_CONTAINER,
        "env": settings.task_env,
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    ours = {
        "serviceAccountName": settings.task_account,
        "enableServiceLinks": False,
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [container],
    }
    given = pod_template(PodOptions(pod_template={"spec": ours}), settings.task, *layers)
    spec = given["spec"]
    spec["serviceAccountName"] = spec.pop("serviceAccount", spec["serviceAccountName"])
    if (namespace, spec["serviceAccountName"]) == (settings.home, settings.account):
        raise Invalid(f"a task may not use the controller's service account {settings.account}")
    metadata = {key: value for key, value in (given.get("metadata") or {}).items() if key in ("labels", "annotations")}
    spec |= {"restartPolicy": "Never", "automountServiceAccountToken": True}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def task_pod(settings: Settings, namespace: str, dag: DagSpec, task: PodOptions | None, order: Assignment) -> Object:
    pod: Object = layered_pod(settings, namespace, dag, dag.defaults, task)
    claims = [(each.claim, each.path, each.sub_path, each.read_only) for each in dag.mounts]
    if dag.workspace:
        claims.append((names.workspace(order.run.name, order.run.uid), dag.workspace.path, None, False))
    volume = {claim: f"kubedag-{names.digest(claim)}" for claim, *_ in claims}
    limit = memory_limit(pod)
    container = {
        "name": names.TASK_CONTAINER,
        "command": ["python", "-P", "-m", "kubedag_runner"],
        "args": [order.name],
        "env": [{"name": "KUBEDAG_MEMORY_LIMIT", "value": limit}] if limit else [],
        "volumeMounts": [
            {"name": volume[claim], "mountPath": path, "subPath": folder, "readOnly": read_only}
            for claim, path, folder, read_only in claims
        ],
    }
    metadata = {
        "name": order.name,
        "labels": attempt_labels(order) | {names.WATCH_LABEL: "true"},
        "annotations": {"kubectl.kubernetes.io/default-container": names.TASK_CONTAINER},
        "ownerReferences": api.owner("DAGRun", {"name": order.run.name, "uid": order.run.uid}),
    }
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": claim}} for claim, name in volume.items()]
    pod |= merge(pod, {"metadata": metadata, "spec": {"containers": [container], "volumes": volumes}})
    if dag.workspace and dag.workspace.access_mode == "ReadWriteOnce":
        _keep_together(pod, order.run.uid)
    return pod


def _keep_together(pod: Object, run_uid: str) -> None:
    """One node at a time can mount the volume. The scheduler lets the first pod go anywhere, as it matches itself."""
    field = "requiredDuringSchedulingIgnoredDuringExecution"
    term = {"labelSelector": {"matchLabels": {names.RUN_UID_LABEL: run_uid}}, "topologyKey": "kubernetes.io/hostname"}
    given = ((pod["spec"].get("affinity") or {}).get("podAffinity") or {}).get(field) or []
    pod["spec"] = merge(pod["spec"], {"affinity": {"podAffinity": {field: [*given, term]}}})


def workspace_claim(dag: DagSpec, run: Object) -> Object | None:
    if not (workspace := dag.workspace):
        return None
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {
            "name": names.workspace(run["name"], run["uid"]),
            "labels": {names.RUN_LABEL: names.label(run["name"])},
            "ownerReferences": api.owner("DAGRun", run),
        },
        "spec": {
            "accessModes": [workspace.access_mode],
            "storageClassName": workspace.storage_class,
            "resources": {"requests": {"storage": workspace.size}},
        },
    }
