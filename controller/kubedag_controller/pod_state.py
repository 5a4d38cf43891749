"""What the controller needs to know about a pod."""

from datetime import datetime
from typing import NamedTuple

from kubedag_core import names
from kubedag_core.model import Object

_HOPELESS = ("InvalidImageName", "ErrImageNeverPull")


class Pod(NamedTuple):
    uid: str
    run_uid: str
    deleted: datetime | None  # when its grace period ends
    placed: datetime | None  # when it got a node
    trouble: str | None  # why it has not started
    hopeless: bool  # that trouble will not pass
    ended: str | None  # how the task's container ended
    lingers: bool  # a sidecar outlives the task's container


def read_pod(pod: Object) -> Pod:
    metadata, status = pod["metadata"], pod.get("status", {})
    conditions = {each["type"]: each for each in status.get("conditions", ())}
    containers = [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]
    own: Object = next((each["state"] for each in containers if each["name"] == names.TASK_CONTAINER), {})
    scheduled = conditions.get("PodScheduled", {})
    trouble, hopeless = None, False
    if scheduled.get("status") == "False":
        trouble = f"no node can take its pod: {scheduled.get('message') or scheduled.get('reason')}"
    for each in containers:
        waiting = each["state"].get("waiting", {})
        if waiting.get("reason") not in (None, "ContainerCreating", "PodInitializing"):
            image = f" ({each['image']})" if "Image" in waiting["reason"] else ""
            trouble, hopeless = (
                f"{waiting['reason']}{image}: {waiting.get('message', '')}",
                waiting["reason"] in _HOPELESS,
            )
    over = status.get("phase") in ("Succeeded", "Failed")
    disruption = status if status.get("reason") else conditions.get("DisruptionTarget", {})
    deleted = metadata.get("deletionTimestamp")
    return Pod(
        uid=metadata["uid"],
        run_uid=metadata.get("labels", {}).get(names.RUN_UID_LABEL, ""),
        deleted=deleted and datetime.fromisoformat(deleted),
        placed=datetime.fromisoformat(scheduled["lastTransitionTime"]) if scheduled.get("status") == "True" else None,
        trouble=trouble,
        hopeless=hopeless,
        ended=_how_it_ended(pod, own.get("terminated", {}), disruption) if over or "terminated" in own else None,
        lingers="terminated" in own and len(pod["spec"]["containers"]) > 1 and not over,
    )


def memory_limit(pod: Object) -> str | None:
    container = next(each for each in pod["spec"]["containers"] if each["name"] == names.TASK_CONTAINER)
    limit = (container.get("resources", {}).get("limits") or {}).get("memory")
    return str(limit) if limit else None


def _how_it_ended(pod: Object, terminated: Object, disruption: Object) -> str:
    if terminated.get("reason") == "OOMKilled":
        limit = memory_limit(pod)
        return (
            f"it passed its memory limit of {limit} (OOMKilled)" if limit else "the node ran out of memory (OOMKilled)"
        )
    if disruption:
        return f"{disruption.get('reason')}: {disruption.get('message', '')}"
    if pod["metadata"].get("deletionTimestamp"):
        return "it was deleted"
    if not terminated:
        return "an init container failed"
    return f"exit code {terminated.get('exitCode')}" + (f": {terminated['message']}" if "message" in terminated else "")
