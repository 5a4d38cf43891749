"""One namespace of a cluster, reached with the user's own kubeconfig."""

import copy
import os
from datetime import timedelta
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import urllib3
import yaml

from kubedag_core import api, names
from kubedag_core.api import ApiError, Kind
from kubedag_core.model import Invalid, Object, suggest
from kubedag_runner.store import ApiStore

CONTROLLER_DELAY = timedelta(seconds=30)  # a DAG with no status after this long has no controller
_TIMEOUT = urllib3.Timeout(connect=5, read=60)
_TASK_ACCOUNT = "kubedag-task"


class Cluster(ApiStore):
    def __init__(self, configuration: Any, namespace: str) -> None:
        """`configuration` is the official client's, which brings certificates, proxies and credential plugins."""
        from kubernetes.client.rest import RESTClientObject

        self.configuration, self.namespace = configuration, namespace
        self._token: str | None = None
        self._pool: urllib3.PoolManager = RESTClientObject(configuration).pool_manager

    @classmethod
    def from_kubeconfig(cls, file: str | None, context: str | None, namespace: str | None) -> "Cluster":
        from kubernetes.client import Configuration
        from kubernetes.config import ConfigException, load_incluster_config
        from kubernetes.config.kube_config import KubeConfigLoader, KubeConfigMerger

        configuration = Configuration()
        paths = file or os.environ.get("KUBECONFIG") or "~/.kube/config"
        try:
            merged = KubeConfigMerger(paths).config
            if merged is None and "KUBERNETES_SERVICE_HOST" in os.environ:
                load_incluster_config(configuration)
                return cls(configuration, namespace or Path(api.ACCOUNT_FOLDER, "namespace").read_text())
            if merged is None:
                raise Invalid(f"no cluster is set up: there is no kubeconfig at {paths}. `kubedag run` needs none")
            loader = KubeConfigLoader(merged, active_context=context, config_base_path=None)
            loader.load_and_set(configuration)
        except (ConfigException, yaml.YAMLError) as error:
            raise Invalid(f"cannot use the kubeconfig at {paths}: {error}") from None
        return cls(configuration, namespace or loader.current_context["context"].get("namespace") or "default")

    def without_credentials(self) -> "Cluster":
        """The same server, trusted in the same way, but with neither our token nor our client certificate."""
        bare = type(self.configuration)()
        for setting in ("host", "ssl_ca_cert", "verify_ssl", "tls_server_name", "proxy"):
            setattr(bare, setting, getattr(self.configuration, setting))
        return Cluster(bare, self.namespace)

    def at(self, namespace: str, token: str | None = None) -> Self:
        """Another namespace over the same connections; with a token, as its bearer."""
        other = copy.copy(self)
        other.namespace, other._token = namespace, token or self._token
        return other

    def open(
        self, method: str, path: str, body: bytes | None = None, headers: dict[str, str] | None = None, **options: Any
    ) -> urllib3.BaseHTTPResponse:
        """A successful reply. With `preload_content=False` it can be read as a stream."""
        host = self.configuration.host
        credentials = {each["key"]: each["value"] for each in self.configuration.auth_settings().values()}
        if self._token:
            credentials = {"authorization": f"Bearer {self._token}"}
        options = {"timeout": _TIMEOUT, "retries": urllib3.Retry(1, redirect=False), **options}
        try:
            reply = self._pool.request(method, host + path, body=body, headers=credentials | (headers or {}), **options)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", error)
            raise ApiError(0, f"cannot reach the cluster at {host}: {cause.__cause__ or cause}") from None
        if reply.status < 300:
            return reply
        refusal = ApiError.from_reply(reply.status, reply.data)
        if refusal.code == 404 and not refusal.reason and names.GROUP in path:
            raise ApiError(404, f"kubedag is not installed in the cluster at {host}; install its Helm chart first")
        if refusal.code == 401:
            raise ApiError(401, f"the cluster at {host} does not accept your credentials; they may have expired")
        raise refusal

    def send(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        return self.open(method, path, body, headers).data

    def delete(self, kind: Kind, name: str) -> None:
        self.call("DELETE", api.path(kind, self.namespace, name))

    def unserved(self) -> str:
        """The end of a message about something missing, if the chart has left no trace in the namespace."""
        try:
            self.open("GET", f"/api/v1/namespaces/{quote(self.namespace, safe='')}/serviceaccounts/{_TASK_ACCOUNT}")
        except ApiError as error:
            if error.code == 404:
                return (
                    "; kubedag does not serve this namespace: choose one with -n, or add it to the chart's `namespaces`"
                )
        return ""

    def find_dag(self, text: str) -> Object:
        """A DAG by its name or its Airflow id."""
        if dag := self.get("dags", names.resource(text)):
            return dag
        dags = list(self.list("dags", {}))
        known = {names.dag_id(each): each for each in dags} | {each["metadata"]["name"]: each for each in dags}
        if text not in known:
            raise Invalid(f"no DAG {text!r} in the namespace {self.namespace}{suggest(text, known) or self.unserved()}")
        return known[text]

    def find_run(self, text: str) -> Object:
        """A run by its name or its Airflow run id. A DAG's name or id stands for its newest run."""
        if text and names.label(text) == text and (run := self.get("dagruns", text)):
            return run
        of_dag = list(self.list("dagruns", {names.DAG_LABEL: names.resource(text)}))  # spares reading all history
        runs = sorted(of_dag or self.list("dagruns", {}), key=lambda each: each["metadata"]["creationTimestamp"])
        by_id = [each for each in runs if text in (each["metadata"]["name"], each.get("status", {}).get("runId"))]
        if by_id[1:]:
            raise Invalid(f"several runs have this id; use a name: {', '.join(r['metadata']['name'] for r in by_id)}")
        by_dag = [
            each
            for each in runs
            if {each["spec"]["dag"], each.get("status", {}).get("dag")} & {text, names.resource(text)}
        ]
        if not by_id + by_dag:
            known = [name for each in runs for name in (each["metadata"]["name"], each["spec"]["dag"])]
            hint = suggest(text, known) or self.unserved()
            if self.get("dags", names.resource(text)):
                raise Invalid(f"the DAG {text} has no runs yet; start one with `kubedag trigger`")
            raise Invalid(f"no run {text!r} in the namespace {self.namespace}{hint}")
        return (by_id or by_dag)[-1]
