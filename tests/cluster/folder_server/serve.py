"""Serves the repositories in ~/repos over git (9418), ssh (2222) and https (8443). Tests steer it on port 8080."""

import base64
import json
import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HOME, IP = Path.home(), os.environ["POD_IP"]
REPOS = HOME / "repos"
LOGIN = "Basic " + base64.b64encode(os.environ["LOGIN"].encode()).decode()
daemons = []


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


def commit(repo, files):
    """Write the files, remove those that are None, and commit."""
    root = REPOS / repo
    run("git", "init", "--initial-branch=main", root)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).unlink() if text is None else (root / name).write_text(text)
    git = ("git", "-C", root, "-c", "user.name=test", "-c", "user.email=test@example.com")
    run(*git, "add", "--all")
    run(*git, "commit", "--allow-empty", "--message=change")
    return run(*git, "rev-parse", "HEAD").decode().strip()


def daemon(up):
    while daemons:
        daemons[-1].terminate()
        daemons.pop().wait()
    if up:
        program = run("git", "--exec-path").decode().strip() + "/git-daemon"
        daemons.append(subprocess.Popen([program, "--export-all", "--reuseaddr", f"--base-path={REPOS}"]))


def keys():
    known_hosts = f"[{IP}]:2222 {(HOME / 'host.pub').read_text()}"
    return {"ca.crt": (HOME / "tls.crt").read_text(), "key": (HOME / "user").read_text(), "known_hosts": known_hosts}


class Handler(BaseHTTPRequestHandler):
    def body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def reply(self, code, body, headers=()):
        self.send_response(code)
        for name, value in (*headers, ("Content-Length", len(body))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Control(Handler):
    def do_POST(self):
        job = {"/commit": commit, "/daemon": daemon, "/keys": keys}[self.path]
        self.reply(200, json.dumps({"result": job(**json.loads(self.body()))}).encode())


class Https(Handler):
    def do_GET(self):
        body = self.body()
        if self.headers.get("Authorization") != LOGIN:
            self.reply(401, b"", [("WWW-Authenticate", 'Basic realm="git"')])
            return
        path, _, query = self.path.partition("?")
        request = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command}
        request |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "GIT_HTTP_EXPORT_ALL": "1"}
        request |= {"GIT_PROTOCOL": self.headers.get("Git-Protocol", ""), "GIT_PROJECT_ROOT": str(REPOS)}
        head, _, content = run("git", "http-backend", input=body, env=os.environ | request).partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.reply(int(headers.pop("Status", "200").split()[0]), content, headers.items())

    do_POST = do_GET


def main():
    REPOS.mkdir()
    for name in ("host", "user"):
        run("ssh-keygen", "-t", "ed25519", "-N", "", "-f", HOME / name)
    settings = f"Port 2222\nHostKey {HOME}/host\nAuthorizedKeysFile {HOME}/user.pub\nPidFile none\nStrictModes no\n"
    (HOME / "sshd_config").write_text(settings)
    subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", HOME / "sshd_config"])
    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=git -keyout tls.key"
    run("openssl", *certificate.split(), "-out", "tls.crt", "-addext", f"subjectAltName=IP:{IP}", cwd=HOME)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(HOME / "tls.crt", HOME / "tls.key")
    https = ThreadingHTTPServer(("", 8443), Https)
    https.socket = tls.wrap_socket(https.socket, server_side=True)
    threading.Thread(target=https.serve_forever).start()
    daemon(up=True)
    ThreadingHTTPServer(("", 8080), Control).serve_forever()


if __name__ == "__main__":
    main()
