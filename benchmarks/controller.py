"""What the controller says about itself."""

from collections import Counter

from prometheus_client.parser import text_string_to_metric_families

from kubedag_core import api
from tests.cluster.namespace import Namespace, eventually


def controller_pod(space: Namespace) -> dict:
    def running() -> list[dict]:
        pods = space.list("pods", {"app.kubernetes.io/component": "controller"})
        alive = [each for each in pods if "deletionTimestamp" not in each["metadata"]]
        return [each for each in alive if any(c["ready"] for c in each["status"].get("containerStatuses", ()))]

    return eventually(running)[0]


def figures(space: Namespace) -> Counter[str]:
    """Its metrics, summed over labels. `writes` counts the requests that change anything but its Lease."""
    path = api.path("pods", space.name) + f"/{controller_pod(space)['metadata']['name']}:8080/proxy/metrics"
    totals: Counter[str] = Counter()
    for family in text_string_to_metric_families(space.send("GET", path, None, {}).decode()):
        for name, labels, value, *_ in family.samples:
            totals[name] += value
            if name == "kubedag_api_requests_total" and labels["method"] != "GET" and labels["kind"] != "leases":
                totals["writes"] += value
    return totals
