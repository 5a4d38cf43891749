"""The git container. It alone has the credentials, and it runs nothing from the repository."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

from kubedag_core.folder import PROTOCOLS, Git
from kubedag_core.model import Invalid

from ..masking import Masker
from .checkout import Checkout, announce, latest

_LIST_SECONDS = 60
_FETCH_SECONDS = 600
_KEPT_TREES = 3  # the other container may still be compiling an earlier one
_HELPER = '!f() { printf "username=%s\\npassword=%s\\n" "$KUBEDAG_GIT_USER" "$KUBEDAG_GIT_PASSWORD"; }; f'
_KEYS = ("username", "password", "ssh-privatekey", "known_hosts", "ca.crt")


class Fetcher:
    def __init__(self, git: Git, secret: Path, volume: Path) -> None:
        self._git, self._secret, self._volume = git, secret, volume
        self._listed: str | None = None  # what the remote said of the ref before the last fetch
        self._good = Checkout()

    def poll(self) -> None:
        before = latest(self._volume)
        try:
            with tempfile.TemporaryDirectory() as private:
                now = self._look(_Session(self._git, self._secret, Path(private)))
        except (Invalid, OSError) as error:
            now = Checkout(problem=str(error))
            if before and before.problem and _gist(before.problem) == _gist(str(error)):
                return
        if now != before:
            announce(self._volume, now)
            print(now.problem or f"checked out {now.commit}", flush=True)
            self._remove_old_trees()

    def _look(self, session: "_Session") -> Checkout:
        url, ref = self._git.url, self._git.ref
        listed = session.run("ls-remote", "--", url, ref, seconds=_LIST_SECONDS)
        if listed != self._listed:
            session.run("init", "--quiet", "--bare", "--template=")
            session.run("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", url, ref)
            commit = session.run("rev-parse", "--verify", "FETCH_HEAD^{commit}").strip()
            if commit != self._good.commit:
                self._good = Checkout(tree=self._write_tree(session, commit), commit=commit)
            self._listed = listed
        return self._good

    def _write_tree(self, session: "_Session", commit: str) -> str:
        tree = self._volume / f"tree-{time.time_ns()}"
        tree.mkdir()
        try:
            session.run(f"--work-tree={tree}", "read-tree", "--reset", "-u", commit)
        except Invalid:
            shutil.rmtree(tree)
            raise
        return tree.name

    def _remove_old_trees(self) -> None:
        for tree in sorted(self._volume.glob("tree-*"))[:-_KEPT_TREES]:
            if tree.name != self._good.tree:
                # Renamed first, so that whoever finds a tree still there after reading it has read all of it.
                shutil.rmtree(tree.rename(tree.with_name(f"old-{tree.name}")))


def _gist(problem: str) -> str:
    """One failure, told again with other timings or addresses, is no news."""
    return re.sub(r"\d+", "", problem)


class _Session:
    """Git with an empty repository and the Secret as it is now, so that rotated credentials are picked up."""

    def __init__(self, git: Git, secret: Path, private: Path) -> None:
        self._git, self._private, self._masker = git, private, Masker()
        given = {key: (secret / key).read_text(errors="replace").strip() for key in _KEYS if (secret / key).is_file()}
        if git.secret and not given:
            raise Invalid(f"the Secret {git.secret} does not exist, or has none of the keys {', '.join(_KEYS)}")
        if "ssh-privatekey" in given and "known_hosts" not in given:
            raise Invalid(f"the Secret {git.secret} needs the key known_hosts, with the output of `ssh-keyscan HOST`")
        for key in ("password", "ssh-privatekey"):
            self._masker.add(given.get(key, ""))
        for key in given.keys() - {"username", "password"}:  # ssh wants a private file that ends in a newline
            (private / key).touch(0o600)
            (private / key).write_text(given[key] + "\n")
        ssh = ["ssh", "-oBatchMode=yes", "-oStrictHostKeyChecking=yes", "-oIdentitiesOnly=yes", "-oConnectTimeout=20"]
        ssh += [f"-oUserKnownHostsFile={private}/known_hosts", f"-oIdentityFile={private}/ssh-privatekey"]
        self._environment = os.environ | {
            "GIT_DIR": str(private / "repository"),
            "GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_SSH_COMMAND": shlex.join(ssh),
            "LC_ALL": "C",
        }
        self._options = ["-c", "gc.auto=0", "-c", "maintenance.auto=false"]
        if "ca.crt" in given:
            self._environment["GIT_SSL_CAINFO"] = str(private / "ca.crt")
        if "password" in given and git.url.startswith(("https://", "http://")):
            url = urlsplit(git.url)  # for this host alone, wherever it may redirect to
            self._options += ["-c", f"credential.{url.scheme}://{url.netloc}.helper={_HELPER}"]
            self._environment["KUBEDAG_GIT_USER"] = given.get("username") or "git"
            self._environment["KUBEDAG_GIT_PASSWORD"] = given["password"]

    def run(self, *arguments: str, seconds: float = _FETCH_SECONDS) -> str:
        with subprocess.Popen(
            ["git", *self._options, *arguments],
            env=self._environment,
            cwd=self._private,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                output, errors = process.communicate(timeout=seconds)
            except subprocess.TimeoutExpired:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise Invalid(f"{self._git.url} did not answer within {seconds:g} s") from None
        if process.returncode:
            raise Invalid(f"cannot fetch {self._git.ref} from {self._git.url}: {self._cause(errors)}")
        return output.decode(errors="replace")

    def _cause(self, errors: bytes) -> str:
        text = (self._masker.feed(errors) + self._masker.flush()).decode(errors="replace")
        text = text.partition("fatal: Could not read from remote repository")[0] or text
        if "terminal prompts disabled" in text:
            return "it asks for credentials; name a Secret with username and password in spec.git.secret"
        if "Host key verification failed" in text:
            return "the host's key is not under known_hosts in the Secret that spec.git.secret names"
        return " ".join(text.replace("fatal: ", "").replace(f"{self._private}/", "").split())
