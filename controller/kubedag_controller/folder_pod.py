"""The pod of a DAGFolder. It lives as long as the folder's spec, so looking for changes costs no write."""

import msgspec

from kubedag_core import __version__, api, names
from kubedag_core.api import ApiError, Kind
from kubedag_core.folder import FolderSpec
from kubedag_core.folder_report import GIT_CONTAINER, SECRET_PATH, SOURCE_PATH, SPEC_KEY
from kubedag_core.merging import merge
from kubedag_core.model import Invalid, Object

from .folder_known import Folder
from .pod_spec import layered_pod
from .settings import Settings
from .space import Space

_PROGRAM = {
    "command": ["python", "-P", "-m", "kubedag_runner.folder"],
    "terminationMessagePolicy": "FallbackToLogsOnError",
}


def pod_and_record(settings: Settings, namespace: str, folder: Folder, spec: FolderSpec) -> tuple[Object, Object]:
    pod = layered_pod(settings, namespace, spec, spec.sync_pod)
    order = msgspec.structs.replace(spec, prune=False).to_json()
    identity = names.digest(folder.uid, __version__, order, msgspec.json.encode(pod))
    name = f"{names.resource(folder.name, 48)}-sync-{identity}"
    metadata = {
        "name": name,
        "labels": {names.FOLDER_LABEL: folder.label, names.ROLE_LABEL: "sync", names.WATCH_LABEL: "true"},
        "ownerReferences": api.owner("DAGFolder", folder.metadata),
    }
    source = {"name": "kubedag-source", "mountPath": SOURCE_PATH}
    compiler: Object = {"name": names.TASK_CONTAINER, **_PROGRAM, "args": ["compile", name]}
    ours: Object = {
        # Whatever account the tasks use: that one may be allowed to create pods.
        "serviceAccountName": settings.task_account,
        "restartPolicy": "Always",
        "shareProcessNamespace": False,
        "containers": [compiler],
    }
    if spec.git or spec.volume:
        compiler["volumeMounts"] = [source | {"readOnly": True}]
        ours["volumes"] = [(spec.volume or {"emptyDir": {}}) | {"name": source["name"]}]
    if spec.git:
        scratch = {"name": "kubedag-git", "mountPath": "/tmp"}
        git = {"name": GIT_CONTAINER, **_PROGRAM, "args": ["fetch", name], "volumeMounts": [source, scratch]}
        ours["volumes"].append({"name": scratch["name"], "emptyDir": {}})
        if spec.git.secret:  # optional, so that the container starts and can say that it is missing
            git = merge(git, {"volumeMounts": [{"name": "kubedag-secret", "mountPath": SECRET_PATH, "readOnly": True}]})
            secret = {"secretName": spec.git.secret, "optional": True}
            ours["volumes"].append({"name": "kubedag-secret", "secret": secret})
        ours["containers"].append(git)
        pod["spec"]["containers"] = merge([_git_defaults(settings, namespace)], pod["spec"]["containers"], "containers")
    pod = merge(pod, {"metadata": metadata, "spec": ours})
    pod["spec"].pop("activeDeadlineSeconds", None)
    pod = merge(pod, {"metadata": {"annotations": {"kubectl.kubernetes.io/default-container": names.TASK_CONTAINER}}})
    return pod, {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {SPEC_KEY: order}}


def _git_defaults(settings: Settings, namespace: str) -> Object:
    """The chart's task container, so that the credentials never meet the folder's own image."""
    containers = layered_pod(settings, namespace)["spec"]["containers"]
    chart = next(each for each in containers if each["name"] == names.TASK_CONTAINER)
    kept = ("image", "imagePullPolicy", "env", "resources", "securityContext")
    return {key: chart[key] for key in kept if key in chart} | {"name": GIT_CONTAINER}


async def remove_others(space: Space, folder: Folder, name: str) -> None:
    """Remove the pods and records of the folder's earlier specs."""
    if folder.pod_name == name:
        return
    kinds: tuple[Kind, ...] = ("pods", "configmaps")
    for kind in kinds:
        async for each in space.client.list(
            kind, {names.FOLDER_LABEL: folder.label, names.ROLE_LABEL: "sync"}, brief=True
        ):
            if each["metadata"]["name"] != name:
                await space.client.delete(kind, each["metadata"]["name"], each["metadata"]["uid"])
    folder.pod_name = name


async def restart(space: Space, name: str) -> None:
    """A new pod reports everything again."""
    if (pod := space.pods.get(name)) and not pod.deleted:
        await space.client.delete("pods", name, pod.uid)


async def keep_running(space: Space, folder: Folder, spec: FolderSpec) -> Object:
    """See to it that the folder has its pod, and return the pod's record. Raises Invalid if the pod is in trouble."""
    pod, blank = pod_and_record(space.settings, space.name, folder, spec)
    name = pod["metadata"]["name"]
    await remove_others(space, folder, name)
    try:
        if not (record := await space.client.get("configmaps", name)):
            await restart(space, name)
            record = await space.client.ensure("configmaps", blank)
        if name not in space.pods:
            space.observe("pods", await space.client.ensure("pods", pod))
    except ApiError as error:
        if error.passing or error.code in (401, 409):
            raise
        raise Invalid(f"its pod was refused: {error}") from None
    state = space.pods.get(name)
    if (
        state
        and not state.deleted
        and (state.trouble or state.ended)
        and (live := await space.client.get("pods", name))
    ):
        if live["status"].get("phase") in ("Succeeded", "Failed"):  # evicted: the node will not start it again
            await restart(space, name)
        raise Invalid(f"the pod {name} does not run: {_last_crash(live) or state.trouble or state.ended}")
    return record


def _last_crash(pod: Object) -> str | None:
    for each in pod["status"].get("containerStatuses", ()):
        ended = each["state"].get("terminated") or each.get("lastState", {}).get("terminated")
        if ended and "running" not in each["state"]:
            last_line = "".join(ended.get("message", "").strip().splitlines()[-1:])
            return f"its container {each['name']} ended ({ended.get('reason')}) {last_line}".strip()
    return None
