"""Start every test server, and print each request and mail that arrives as one line of JSON."""

import io
import json
import logging
import ssl
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from flask import Flask, abort, request
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

POSTGRES_PASSWORD = "pg-Secret-4711"
GITHUB_TOKEN = "ghp-Secret-0815"
AZURE_HOSTS = ("login.microsoftonline.com", "management.azure.com")
FACTORY = "/subscriptions/<_s>/resourceGroups/<_g>/providers/Microsoft.DataFactory/factories/<_f>"

web = Flask(__name__)
visits = Counter()


def record(**facts):
    sys.stdout.write(json.dumps(facts) + "\n")


def recorded(app):
    def handle(environ, respond):
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        if body:
            environ["wsgi.input"] = io.BytesIO(body)
        record(
            kind="request",
            path=environ["PATH_INFO"],
            action=environ.get("HTTP_X_AMZ_TARGET"),
            authorization=environ.get("HTTP_AUTHORIZATION"),
            body=body.decode(errors="replace"),
        )
        return app(environ, respond)

    return handle


def first_visit():
    visits[request.path] += 1
    return visits[request.path] == 1


@web.get("/rates.csv")
def rates():
    return "currency,rate\n usd ,1.08\nGBP,0.85\nJPY,\nGBP,0.85\n", {"Content-Type": "text/csv"}


@web.post("/echo")
def echo():
    return {"got": request.get_json()}


@web.get("/late/<_name>")
def late(_name):
    return abort(404) if first_visit() else {"ready": True}


@web.get("/github/repos/<owner>/<name>")
def repository(owner, name):
    if request.headers.get("Authorization") != f"token {GITHUB_TOKEN}":
        return {"message": "Bad credentials"}, 401
    return {"id": 1, "name": name, "full_name": f"{owner}/{name}", "url": request.base_url}


@web.get("/github/repos/<_owner>/<_name>/tags")
def tags(_owner, _name):
    return [{"name": name, "commit": {"sha": "0" * 40, "url": request.base_url}} for name in ("v2.0", "v1.0")]


@web.post("/slack/api/chat.postMessage")
def slack_message():
    return {"ok": True, "channel": "C1", "ts": "1.0"}


@web.post("/slack/hook/<_token>")
def slack_webhook(_token):
    return "ok"


@web.get("/<tenant>/v2.0/.well-known/openid-configuration")
def azure_discovery(tenant):
    base = f"{request.host_url}{tenant}"
    return {
        "issuer": f"{base}/v2.0",
        "authorization_endpoint": f"{base}/oauth2/v2.0/authorize",
        "token_endpoint": f"{base}/oauth2/v2.0/token",
    }


@web.post("/<_tenant>/oauth2/v2.0/token")
def azure_token(_tenant):
    return {"token_type": "Bearer", "expires_in": 3600, "access_token": "azure-access"}


@web.post(f"{FACTORY}/pipelines/<pipeline>/createRun")
def azure_start(pipeline, **_):
    return {"runId": f"run-of-{pipeline}"}


@web.get(f"{FACTORY}/pipelineruns/<run>")
def azure_status(run, **_):
    return {"runId": run, "status": "InProgress" if first_visit() else "Succeeded"}


class Mailbox:
    async def handle_DATA(self, server, session, envelope):
        record(kind="mail", sender=envelope.mail_from, to=envelope.rcpt_tos, text=envelope.content.decode())
        return "250 OK"


def serve(port, app, tls=None):
    threading.Thread(target=make_server("0.0.0.0", port, recorded(app), True, ssl_context=tls).serve_forever).start()


def start_postgres():
    Path("password").write_text(POSTGRES_PASSWORD)
    create = ["initdb", "--no-sync", "-D", "data", "-U", "shop", "--pwfile", "password", "-A", "scram-sha-256"]
    subprocess.run(create, check=True, stdout=subprocess.DEVNULL)
    Path("data/pg_hba.conf").write_text("host all all all scram-sha-256\n")
    server = subprocess.Popen(["postgres", "-D", "data", "-h", "*", "-k", "", "-F"], stderr=subprocess.PIPE, text=True)
    next(line for line in server.stderr if "ready to accept connections" in line)
    return server


def main():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    postgres = start_postgres()
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*AZURE_HOSTS).configure_cert(tls)
    serve(8080, web)
    serve(443, web, tls)
    serve(5000, DomainDispatcherApplication(create_backend_app))
    Controller(Mailbox(), hostname="0.0.0.0", port=2525, server_hostname="mail").start()
    record(kind="ready", authority=authority.cert_pem.bytes().decode())
    sys.stderr.writelines(postgres.stderr)


main()
