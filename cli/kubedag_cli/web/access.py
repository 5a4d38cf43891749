"""Who may use the page, and as whom."""

import re
import secrets
from collections.abc import Iterable, Mapping

from kubedag_core.api import ApiError

from ..cluster import Cluster

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


class Access:
    """On your own machine, the link's token stands for your kubeconfig. Shared, the server has no rights at all."""

    def __init__(self, cluster: Cluster, *, shared: bool, hosts: Iterable[str] = ()) -> None:
        self.shared, self.token = shared, secrets.token_urlsafe(24)
        self._cluster = cluster.without_credentials() if shared else cluster
        self._hosts = {*_LOOPBACK, *(each.lower() for each in hosts)}

    def check_site(self, headers: Mapping[str, str]) -> None:
        """Refuse a request from another site's page, and one for another site's name that resolves to us."""
        host = headers.get("Host", "").lower()
        if re.sub(r":\d+$", "", host) not in self._hosts:
            raise ApiError(403, "this page is not served under that host name")
        if headers.get("Origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            raise ApiError(403, "requests from other sites are refused")

    def cluster_for(self, headers: Mapping[str, str], namespace: str) -> Cluster:
        bearer = re.fullmatch(r"Bearer ([!-~]+)", headers.get("Authorization", ""))
        if bearer and self.shared:
            return self._cluster.at(namespace, bearer[1])
        if bearer and secrets.compare_digest(bearer[1], self.token):
            return self._cluster.at(namespace)
        raise ApiError(
            401, "sign in with a Kubernetes token" if self.shared else "open the link that `kubedag ui` printed"
        )
