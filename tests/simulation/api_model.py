"""A model of one namespace of the API server: versions, conflicts, patches, owners and a log of changes."""

import copy
import json
from urllib.parse import parse_qsl, urlsplit

from kubedag_cli.local.folder_store import merge_patch
from kubedag_core.api import ApiError


def matches(resource, labels):
    return all(resource["metadata"].get("labels", {}).get(key) == value for key, value in labels.items())


class ApiModel:
    def __init__(self, now):
        self.objects = {}
        self.listeners = []  # called with the kind, the object before and the object after
        self.pod_quota = None
        self._now, self._version = now, 0

    def get(self, kind, name):
        return self.objects.get((kind, name))

    def list(self, kind, labels):
        return [each for (of, _), each in self.objects.items() if of == kind and matches(each, labels)]

    def create(self, kind, resource):
        resource = copy.deepcopy(resource)
        metadata = resource["metadata"]
        if kind == "pods" and self.pod_quota is not None:
            alive = [
                p for p in self.list("pods", {}) if p.get("status", {}).get("phase") not in ("Succeeded", "Failed")
            ]
            if len(alive) >= self.pod_quota:
                raise ApiError(403, 'pods "x" is forbidden: exceeded quota', "Forbidden")
        if self.get(kind, metadata["name"]):
            raise ApiError(409, "exists", "AlreadyExists")
        created = f"{self._now():%Y-%m-%dT%H:%M:%SZ}"
        metadata |= {"uid": f"uid-{self._version}", "generation": 1, "namespace": "sim", "creationTimestamp": created}
        return self._store(kind, None, resource)

    def patch(self, kind, name, changes):
        before = self._existing(kind, name)
        if isinstance(changes, list):
            after = copy.deepcopy(before)
            for step in changes:
                *parents, field = step["path"].split("/")[1:]
                (after[parents[0]] if parents else after)[field] = step["value"]
        else:
            after = merge_patch(copy.deepcopy(before), changes)
        if any(after["metadata"][key] != before["metadata"][key] for key in ("resourceVersion", "uid")):
            raise ApiError(409, "the object has been modified", "Conflict")
        after["metadata"]["generation"] += after.get("spec") != before.get("spec")
        return before if after == before else self._store(kind, before, after)

    def delete(self, kind, name, preconditions=None):
        before = self._existing(kind, name)
        if any(before["metadata"][key] != value for key, value in (preconditions or {}).items()):
            raise ApiError(409, "precondition failed", "Conflict")
        if kind == "pods" and before.get("status", {}).get("phase") == "Running":  # the node removes it
            return self.patch(kind, name, {"metadata": {"deletionTimestamp": f"{self._now():%Y-%m-%dT%H:%M:%SZ}"}})
        return self.remove(kind, name)

    def remove(self, kind, name):
        before = self.objects.pop((kind, name))
        for listener in self.listeners:
            listener(kind, before, None)
        for key, each in list(self.objects.items()) if kind != "pods" else ():
            owners = [owner["uid"] for owner in each["metadata"].get("ownerReferences", ())]
            if before["metadata"]["uid"] in owners and key in self.objects:
                self.delete(*key)
        return before

    def _existing(self, kind, name):
        if not (found := self.get(kind, name)):
            raise ApiError(404, "not found", "NotFound")
        return found

    def _store(self, kind, before, after):
        self._version += 1
        after["metadata"]["resourceVersion"] = str(self._version)
        self.objects[kind, after["metadata"]["name"]] = after
        for listener in self.listeners:
            listener(kind, before, after)
        return after

    def request(self, method, path, body):
        url = urlsplit(path)
        kind, name, part = [*url.path.split("/namespaces/sim/")[1].split("/"), "", ""][:3]
        given = json.loads(body) if body else None
        if kind == "events" or part == "log":
            return b"{}"
        if method == "GET" and not name:
            selector = dict(parse_qsl(url.query)).get("labelSelector", "")
            labels = dict(
                (each[1:], None) if each[0] == "!" else each.split("=") for each in selector.split(",") if each
            )
            reply = {"metadata": {}, "items": self.list(kind, labels)}
        elif method == "GET":
            reply = self._existing(kind, name)
        elif method == "POST":
            reply = self.create(kind, given)
        elif method == "PATCH":
            reply = self.patch(kind, name, given)
        else:
            reply = self.delete(kind, name, given["preconditions"])
        return json.dumps(reply).encode()
