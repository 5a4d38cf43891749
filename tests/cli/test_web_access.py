"""Who gets through to the cluster, and as whom. A small server stands for the API and notes what it is asked."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import urllib3

from tests.browser import serving


class Api(BaseHTTPRequestHandler):
    """It has the API group, and no resources in it."""

    def do_GET(self):
        self.server.bearers.append(self.headers["Authorization"])
        known = self.server.installed or "kubedag.io" not in self.path
        self.send_response(200 if known else 404)
        self.end_headers()
        self.wfile.write(b'{"items": [], "metadata": {}}' if known else b"404 page not found")

    def log_message(self, *_):
        pass


def write_kubeconfig(path, port):
    config = {
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{port}"}}],
        "users": [{"name": "u", "user": {"token": "owner"}}],
    }
    path.write_text(json.dumps(config))
    return path


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        server.bearers, server.installed = [], True
        server.kubeconfig = write_kubeconfig(tmp_path_factory.mktemp("kube") / "config", server.server_port)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def ask(api):
    with serving("--kubeconfig", api.kubeconfig) as (link, _):
        site, token = link.split("?token=")

        def request(path, method="GET", body=None, **headers):
            api.bearers.clear()
            given = {key: value for key, value in ({"Authorization": f"Bearer {token}"} | headers).items() if value}
            return urllib3.request(method, site + path, body=body, headers=given)

        yield request


def test_the_links_token_acts_as_the_kubeconfigs_user(api, ask):
    assert ask("api/default/dags").json()["dags"] == []
    assert set(api.bearers) == {"Bearer owner"}


@pytest.mark.parametrize(("path", "method"), [("session", "GET"), ("default/dags", "GET"), ("default/cancel", "POST")])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer owner"}, 401),
        ({"Authorization": "Bearer é"}, 401),
        ({"Host": "example.test"}, 403),
        ({"Host": "localhost.example.test:8080"}, 403),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_requests_never_reach_the_cluster(api, ask, path, method, headers, status):
    assert ask(f"api/{path}", method, **headers).status == status
    assert not api.bearers


def test_the_pages_own_files_need_no_token_and_may_load_nothing_else(ask):
    reply = ask("", Authorization=None)
    assert reply.status == 200 and "default-src 'self'" in reply.headers["Content-Security-Policy"]
    assert ask("static/app.js", Authorization=None).status == 200
    assert ask("", Host="example.test").status == 403


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("act", "{", "truncated"),
        ("act", '{"run": "r", "action": {"do": "explode"}}', "$.action.do"),
        ("suspend", '{"dag": "d"}', "missing required field `paused`"),
        ("backfill", '{"dag": "d", "first": "a", "last": "b", "limit": 0}', "$.limit"),
        ("set_connection", '{"key": "k", "value": "{"}', "'k'"),
        ("graph?dag=d&revision=..", None, "not the name of a revision"),
        ("log?run=r&task=t&attempt=x", None, "$.attempt"),
    ],
)
def test_a_bad_request_is_told_its_cause(ask, path, body, cause):
    reply = ask(f"api/default/{path}", "POST" if body else "GET", body)
    assert reply.status == 400 and cause in reply.json()["error"]


def test_a_shared_page_passes_on_the_visitors_token_and_never_its_own(api):
    with serving("--kubeconfig", api.kubeconfig, "--shared", "--host", "dags.example.test") as (site, _):
        api.bearers.clear()
        assert urllib3.request("GET", f"{site}api/default/dags").status == 401
        headers = {
            "Authorization": "Bearer visitor",
            "Host": "dags.example.test",
            "Origin": "https://dags.example.test",
        }
        assert urllib3.request("GET", f"{site}api/default/dags", headers=headers).status == 200
        assert set(api.bearers) == {"Bearer visitor"}


def test_own_credentials_are_served_on_loopback_only(api, cli):
    assert "need --shared" in cli("ui", "--address", "127.0.0.2", code=2).stderr
    taken = cli("ui", "--kubeconfig", api.kubeconfig, "--port", api.server_port, code=1)
    assert f"cannot listen on port {api.server_port}" in taken.stderr


def test_a_cluster_without_kubedag_is_named_as_the_cause(api, cli, monkeypatch):
    monkeypatch.setattr(api, "installed", False)
    for command in ("ui", "runs"):
        assert "kubedag is not installed" in cli(command, "--kubeconfig", api.kubeconfig, code=1).stderr
