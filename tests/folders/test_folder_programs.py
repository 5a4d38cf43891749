"""The two programs of a folder's pod, on a local folder and a local git daemon."""

import json
import socket
import socketserver
import subprocess
import threading

import pytest

from kubedag_core.api import ApiError
from kubedag_core.folder import FolderSpec, Git
from kubedag_core.folder_report import PART_KEY, join_content, read_report
from kubedag_core.merging import merge
from kubedag_runner.folder.checkout import latest
from kubedag_runner.folder.fetching import Fetcher
from kubedag_runner.folder.syncing import Syncer
from kubedag_runner.secrets import SecretMap

DAG = "from airflow.sdk import DAG, Variable\n{top}\ndag = DAG({id!r})\n"


class Memory:
    """A Store that counts its writes."""

    def __init__(self):
        self.objects, self.writes = {"pod": {"metadata": {"name": "pod", "uid": "u"}}}, 0

    def get(self, kind, name):
        return self.objects.get(name)

    def create(self, kind, resource):
        self.objects[resource["metadata"]["name"]] = resource

    def patch(self, kind, name, changes):
        self.writes += 1
        if name not in self.objects:
            raise ApiError(404, "not found")
        self.objects[name] = merge(self.objects[name], changes)

    def report(self):
        return read_report(self.objects["pod"])

    def content(self):
        report = self.report()
        return join_content(report, [self.objects[f"pod.{n}"]["binaryData"][PART_KEY] for n in range(report.parts)])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Writes files, and syncs once."""
    monkeypatch.setenv("HOME", str(tmp_path))
    store, dags = Memory(), tmp_path / "volume/dags"
    dags.mkdir(parents=True)
    spec = FolderSpec(volume={"emptyDir": {}}, interval=0, image="mine")
    syncer = Syncer(store, store.objects["pod"], spec, dags.parent)

    def sync(**tops):
        for name, top in tops.items():
            (dags / f"{name}.py").write_text(DAG.format(top=top, id=name))
        syncer.poll()
        return store

    sync.dags = dags
    return sync


def test_a_file_that_ends_python_is_an_import_error_and_the_others_deploy(folder):
    content = folder(a="import os; os._exit(3)", b="", c="import os; os.kill(os.getpid(), 9)", d="1 / 0").content()
    assert [(each.file, each.spec["image"]) for each in content.dags] == [("dags/b.py", "mine")]
    a, c, d = content.errors
    assert a.file == "dags/a.py" and a.message.endswith("dags/a.py ends Python when it is imported: exit code 3")
    assert c.file == "dags/c.py" and "killed" in c.message
    assert (d.file, d.line) == ("dags/d.py", 2) and "ZeroDivisionError" in d.message


def test_it_compiles_only_when_a_file_or_a_variable_changed_and_reports_only_news(folder, tmp_path):
    counter = tmp_path / "imports"
    top = f"open({str(counter)!r}, 'a').write('.'); other = DAG('named_' + Variable.get('x', default='0'))"
    store = folder(a=top, b="raise ValueError(object())")
    writes = store.writes
    folder()
    assert (counter.read_text(), store.writes) == (".", writes)
    (folder.dags / "a.py").touch()
    folder()
    assert (counter.read_text(), store.writes) == ("..", writes)
    SecretMap(store, "kubedag-variables").update({"x": "1"})
    assert [each.spec["dagId"] for each in folder().content().dags] == ["a", "named_1"]


def test_a_secret_that_a_file_reads_reaches_neither_the_report_nor_the_log(folder, capfd):
    SecretMap(folder(), "kubedag-variables").update({"api_token": "hunter2"})
    [error] = folder(a="print(token := Variable.get('api_token')); raise ValueError(token)").content().errors
    assert "***" in error.message and "hunter2" not in json.dumps([error.message, *capfd.readouterr()])


def test_a_file_finds_the_project_where_tasks_have_it(folder):
    (folder.dags / "id.txt").write_text("from_file")
    content = folder(a="import pathlib; other = DAG((pathlib.Path.home() / 'dags/id.txt').read_text())").content()
    assert [each.spec["dagId"] for each in content.dags] == ["a", "from_file"]


def test_an_edit_changes_the_code_of_the_dags_that_can_reach_it(folder):
    def changed_by(name, text):
        before = {each.spec["dagId"]: each.code for each in folder().content().dags}
        with (folder.dags / name).open("a") as file:
            file.write(text)
        return {each.spec["dagId"] for each in folder().content().dags if before.get(each.spec["dagId"]) != each.code}

    folder(low="", middle="def f(): import low", high="def f(): import middle", alone="", roaming="import importlib")
    assert changed_by("alone.py", "# edit") == {"alone", "roaming"}
    assert changed_by("low.py", "# edit") == {"low", "middle", "high", "roaming"}
    assert changed_by("fresh.py", DAG.format(top="", id="fresh")) == {"fresh", "roaming"}
    assert changed_by("fresh.py", "1 / 0") == {"roaming"}
    assert changed_by("run.sh", "python alone.py") == {"low", "middle", "high", "alone", "roaming"}
    assert changed_by("alone.py", "# edit") == {"low", "middle", "high", "alone", "roaming"}


def test_broken_settings_fail_the_folder_as_a_whole(folder):
    (folder.dags / "kubedag.yaml").write_text("imag: x")
    problem = folder(a="").report().problem
    assert problem.reason == "CompileFailed" and problem.message.startswith("dags/kubedag.yaml: unknown field")


class Remote:
    def __init__(self, root):
        self.root, self.volume, self.secret = root / "repo", root / "volume", root / "secret"
        for each in (self.root, self.volume, self.secret):
            each.mkdir()
        self.git("init", "--initial-branch=main")

        def serve(connection, *_):
            command = ["git", "daemon", "--inetd", "--export-all", f"--base-path={root}", "--log-destination=none"]
            subprocess.run(command, stdin=connection, stdout=connection, check=False)

        self.server = socketserver.TCPServer(("127.0.0.1", 0), serve)
        self.url = f"git://127.0.0.1:{self.server.server_address[1]}/repo"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, text):
        (self.root / "file").write_text(text)
        self.git("add", "file")
        self.git("commit", "--message=change")
        return self.git("rev-parse", "HEAD")

    def fetcher(self, **git):
        fetcher = Fetcher(Git(**{"url": self.url} | git), self.secret, self.volume)
        return lambda: fetcher.poll() or latest(self.volume)


@pytest.fixture
def remote(tmp_path):
    remote = Remote(tmp_path)
    with remote.server:
        yield remote
        remote.server.shutdown()


def test_a_branch_is_followed_through_a_forced_push_and_old_trees_go(remote):
    poll = remote.fetcher(ref="main")
    assert "couldn't find remote ref main" in poll().problem
    commits = []
    for text in "12345":
        commits.append(remote.commit(text))
        assert poll().commit == commits[-1]
    assert poll() == poll()
    remote.git("reset", "--hard", commits[0])
    assert [each.read_text() for each in (remote.volume / poll().tree).iterdir()] == ["1"]
    assert len(list(remote.volume.glob("*tree-*"))) == 3


def test_a_tag_or_a_commit_stays_where_it_is(remote):
    first = remote.commit("1")
    remote.git("tag", "--annotate", "--message=release", "v1")
    remote.commit("2")
    assert [remote.fetcher(ref=ref)().commit for ref in ("v1", first)] == [first, first]


def test_an_outage_is_told_once(remote, capsys):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        poll = remote.fetcher(url=f"http://127.0.0.1:{deaf.getsockname()[1]}/repo")
        assert "unable to access" in poll().problem and poll() == poll()
    assert len(capsys.readouterr().out.splitlines()) == 1


def test_an_unusable_secret_is_named(remote):
    poll = remote.fetcher(secret="login")
    assert "the Secret login does not exist" in poll().problem
    (remote.secret / "ssh-privatekey").write_text("key")
    assert "needs the key known_hosts" in poll().problem


def test_a_password_that_the_server_repeats_is_masked(remote):
    (remote.secret / "password").write_text("hunter2")
    problem = remote.fetcher(url=f"{remote.url}/hunter2", secret="login")().problem
    assert problem.endswith("not exported: /repo/***")
