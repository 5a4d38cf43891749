"""Which DAGFolders are refused, and what pod the others get."""

from pathlib import Path

import pytest
import yaml

from kubedag_controller.folder_known import Folder
from kubedag_controller.folder_pod import pod_and_record
from kubedag_controller.settings import Settings
from kubedag_core.folder import parse_folder
from kubedag_core.model import Invalid
from kubedag_core.task import PodOptions

GIT = {"url": "https://example.com/dags.git"}


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/team/dags.git",
        "http://example.com:3000/dags",
        "git://192.0.2.1/dags",
        "ssh://git@[2001:db8::1]:2222/~/dags",
        "git@example.com:team/dags.git",
        "example.com:/srv/dags",
    ],
)
def test_usual_urls_are_taken(url):
    assert parse_folder({"spec": {"git": {"url": url}}}).git.url == url


@pytest.mark.parametrize(
    "url",
    [
        "--upload-pack=touch:x",
        "ext::sh",
        "file:///etc",
        "/etc",
        "ftp://example.com/dags",
        "ssh://-oProxyCommand=x/dags",
        "ssh://git@-oProxyCommand/dags",
        "git@example.com:-dags",
        "https://example.com/dags\nx",
        "",
    ],
)
def test_what_git_would_take_for_an_option_a_program_or_a_local_path_is_refused(url):
    with pytest.raises(Invalid, match="spec.git.url: write it like"):
        parse_folder({"spec": {"git": {"url": url}}})


@pytest.mark.parametrize(
    "url", ["https://me:hunter2@example.com/d", "https://hunter2@example.com/d", "ssh://me:hunter2@example.com/d"]
)
def test_credentials_in_a_url_are_refused_and_not_repeated(url):
    with pytest.raises(Invalid, match="put them in a Secret") as refusal:
        parse_folder({"spec": {"git": {"url": url}}})
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({}, "give git, a volume, or the absolute path"),
        ({"path": "/"}, "give git, a volume, or the absolute path"),
        ({"git": GIT, "volume": {"emptyDir": {}}}, "not both"),
        ({"git": GIT, "path": "../dags"}, "spec.path"),
        ({"git": GIT, "path": "/dags"}, "spec.path"),
        ({"git": GIT | {"ref": "--all"}}, "spec.git.ref"),
        ({"git": GIT | {"ref": "main:other"}}, "spec.git.ref"),
        ({"git": GIT, "interval": "10ms"}, "spec.interval: '10ms' is shorter"),
        ({"git": GIT, "recompileInterval": "often"}, "spec.recompileInterval: 'often' is not a duration"),
        ({"git": GIT, "defaults": {"retryDelay": "soon"}}, "spec.defaults: retryDelay"),
        ({"git": GIT, "syncPod": {"resources": {"memory": "1Gi"}}}, "spec.syncPod: unknown field"),
    ],
)
def test_a_bad_spec_names_its_field(spec, message):
    with pytest.raises(Invalid, match=message):
        parse_folder({"spec": spec})


def test_the_example_is_valid():
    example = yaml.safe_load((Path(__file__).parents[2] / "examples/manifests/folder.yaml").read_text())
    assert parse_folder(example).git.ref == "main"


def pod_of(**spec):
    metadata = {"name": "f", "uid": "u", "creationTimestamp": "2027-01-01T00:00:00Z"}
    settings = Settings(namespaces=["ns"], home="ns", account="controller", task=PodOptions(image="runner"))
    return pod_and_record(settings, "ns", Folder({"metadata": metadata}), parse_folder({"spec": spec}))[0]


def test_only_the_git_container_has_the_secret_and_it_runs_the_chart_s_image():
    proxy = {"name": "git", "env": [{"name": "https_proxy", "value": "http://example.com"}]}
    layer = {"podTemplate": {"spec": {"containers": [proxy], "shareProcessNamespace": True}}}
    spec = pod_of(git=GIT | {"secret": "login"}, image="mine", syncPod=layer)["spec"]
    containers = {each["name"]: each for each in spec["containers"]}
    assert {name: each["image"] for name, each in containers.items()} == {"git": "runner", "task": "mine"}
    assert [(each["name"], each["readOnly"]) for each in containers["task"]["volumeMounts"]] == [
        ("kubedag-source", True)
    ]
    assert "kubedag-secret" in [each["name"] for each in containers["git"]["volumeMounts"]]
    assert containers["git"]["env"] == proxy["env"] and spec["shareProcessNamespace"] is False


def test_a_pod_is_replaced_when_what_it_does_changes():
    plain, pruning, other = (
        pod_of(git=GIT, **more)["metadata"]["name"] for more in ({}, {"prune": True}, {"path": "x"})
    )
    assert plain == pruning != other
