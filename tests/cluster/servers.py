"""The pod of tests/providers/servers, and what it saw."""

import email
import email.policy
import json

from tests.cluster.namespace import eventually

POSTGRES_PASSWORD = "pg-Secret-4711"
GITHUB_TOKEN = "ghp-Secret-0815"
POD = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "servers"},
    "spec": {
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 0,
        "securityContext": {"sysctls": [{"name": "net.ipv4.ip_unprivileged_port_start", "value": "443"}]},
        "containers": [{"name": "servers", "image": "localhost/kubedag-test-servers:dev"}],
    },
}


class Servers:
    def __init__(self, space):
        self.space = space
        eventually(lambda: not space.get("pods", "servers"))
        space.create("pods", POD)
        self.ip = eventually(lambda: space.status("servers", "pods").get("podIP"))
        self.authority = eventually(lambda: self.seen("ready"))[0]["authority"]
        self.web = f"http://{self.ip}:8080"
        self.postgres = f"postgres://shop:{POSTGRES_PASSWORD}@{self.ip}:5432/postgres"
        self.smtp = f"smtp://{self.ip}:2525?disable_tls=true&disable_ssl=true&from_email=dags@example.com"

    def seen(self, kind):
        lines = self.space.kubectl("logs", "servers", check=False).stdout.splitlines()
        return [record for line in lines if line.startswith('{"kind"') and (record := json.loads(line))["kind"] == kind]

    def mails(self):
        """By subject."""
        found = [email.message_from_string(each["text"], policy=email.policy.default) for each in self.seen("mail")]
        return {mail["Subject"].strip(): mail for mail in found}
