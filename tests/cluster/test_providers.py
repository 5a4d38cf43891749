"""Real provider wheels in task pods. `make provider-images` builds what these need."""

import json
import shutil
import subprocess

import pytest

from hack.provider_environments import ROOT, environment, light
from tests.cluster.namespace import eventually
from tests.cluster.servers import GITHUB_TOKEN, POSTGRES_PASSWORD, Servers

IMAGE = "localhost/kubedag-test-providers:dev"
DAY = "2027-01-03"
LONG = 600  # seconds; each pod imports a cloud SDK


@pytest.fixture
def servers(space):
    return Servers(space)


@pytest.fixture(scope="session")
def laptop(tmp_path_factory):
    """A kubedag that has the providers, as deploying a file that imports them needs."""
    folder = tmp_path_factory.mktemp("laptop")
    light(folder, "-r", ROOT / "tests" / "providers" / "requirements.txt")
    return environment(folder, "--no-deps", "apache-airflow-providers-microsoft-azure").with_name("kubedag")


@pytest.fixture
def deploy(space, laptop, tmp_path):
    def deploy(source, **settings):
        """Deploy a folder as it is, or the test DAG of this name with these settings."""
        if isinstance(source, str):
            shutil.copy(ROOT / "tests" / "providers" / "dags" / f"{source}.py", tmp_path)
            (tmp_path / "kubedag.yaml").write_text(json.dumps(settings))
        subprocess.run([laptop, "-n", space.name, "deploy", tmp_path if settings else source], check=True)

    return deploy


def connect(space, **connections):
    space.cli("connections", "import", "-", input=json.dumps(connections))


def states(run):
    return {name: task["state"] for name, task in run["tasks"].items()}


def results(run):
    return {name: task["xcom"].get("return_value") for name, task in run["tasks"].items()}


def test_the_example_queries_postgres_from_an_image_without_airflow(space, servers, deploy):
    deploy(ROOT / "examples" / "providers")
    unconnected = space.run("orders")
    assert "kubedag connections set shop" in unconnected["tasks"]["create"]["reason"]

    space.cli("connections", "set", "shop", "-", input=servers.postgres + "\n")
    run = space.run("orders", logicalDate=DAY)
    assert results(run)["total"] == [{"__type__": "tuple", "value": [1550]}]

    command = "ls -d $(python -c 'import airflow; print(*airflow.__path__)')/*/ | xargs -n1 basename"
    space.dag("inside", [{"id": "look", "bash": {"command": f"{command} | xargs"}}], image=IMAGE)
    assert results(space.run("inside")) == {"look": "providers"}


def test_connections_are_managed_without_showing_secrets(space):
    connect(space, a="postgres://me:hunter2@db/shop", b={"conn_type": "http", "host": "h"})
    assert space.cli("connections", "list", "-o", "json").json() == ["a", "b"]
    assert space.cli("connections", "get", "a").stdout == "postgres://me:***@db/shop\n"
    assert "hunter2" in space.cli("connections", "get", "a", "--reveal").stdout
    assert "cannot be read" in space.cli("connections", "set", "c", "nonsense", code=1).stderr
    space.cli("connections", "delete", "a")
    assert "no connection 'a'" in space.cli("connections", "get", "a", code=1).stderr


def test_each_operator_does_its_work(space, servers, deploy):
    moto = {"endpoint_url": f"http://{servers.ip}:5000", "region_name": "us-east-1"}
    aws = {"conn_type": "aws", "login": "dummy-id", "password": "dummy-key", "extra": moto}
    azure = {"tenantId": "tenant", "subscriptionId": "subscription"}
    connect(
        space,
        shop=servers.postgres,
        aws_default=aws,
        redshift_default=aws,
        http_default={"conn_type": "http", "host": servers.web},
        github_default={"conn_type": "github", "host": f"{servers.web}/github", "password": GITHUB_TOKEN},
        slack_api_default={"password": "xoxb-dummy", "extra": {"base_url": f"{servers.web}/slack/api/"}},
        slack_hook={"conn_type": "slackwebhook", "password": f"{servers.web}/slack/hook/dummy"},
        azure_data_factory_default={"login": "client", "password": "dummy-secret", "extra": azure},
    )
    space.create("configmaps", {"metadata": {"name": "authority"}, "data": {"ca.pem": servers.authority}})
    pod = {
        # Azure's SDK has these names built in. In these pods they lead to the stand-in.
        "hostAliases": [{"ip": servers.ip, "hostnames": ["login.microsoftonline.com", "management.azure.com"]}],
        "volumes": [{"name": "authority", "configMap": {"name": "authority"}}],
        "containers": [{"name": "task", "volumeMounts": [{"name": "authority", "mountPath": "/authority"}]}],
    }
    env = {"REQUESTS_CA_BUNDLE": "/authority/ca.pem", "AWS_EC2_METADATA_DISABLED": "true"}
    deploy("operators", image=IMAGE, env=env, podTemplate={"spec": pod})
    run = space.finish(name := space.start("operators", logicalDate=DAY), LONG)

    assert {task: state for task, state in states(run).items() if state != "success"} == {"missing_key": "skipped"}
    returned, log = results(run), space.log(name)
    assert returned["upload"] == [f"{DAY}/a.csv", f"{DAY}/b.csv"]
    assert returned["github"] == ["v2.0", "v1.0"]
    assert returned["old_hook"] == "shop"
    assert "postgres" in json.dumps(returned["retired"])
    assert returned["http"] == returned["http_deferred"] == {"got": {"day": DAY}}
    assert run["tasks"]["factory"]["xcom"]["run_id"] == "run-of-nightly"
    assert log.count("Waiting for S3KeyTrigger") == 2
    assert "Waiting for HttpTrigger" in log
    assert "shop:***@" in log
    assert not [secret for secret in (POSTGRES_PASSWORD, GITHUB_TOKEN, "dummy-key") if secret in log]

    requests = servers.seen("request")

    def sent(end):
        return [each["body"] for each in requests if (each["action"] or each["path"]).endswith(end)]

    assert " ".join(json.loads(*sent("ExecuteStatement"))["Sql"].split()) == (
        f"COPY public.sales FROM 's3://lake/{DAY}/a.csv' "
        "credentials 'aws_access_key_id=dummy-id;aws_secret_access_key=dummy-key' csv;"
    )
    assert json.loads(*sent("/pipelines/nightly/createRun")) == {"day": DAY}
    assert len(sent("/pipelineruns/run-of-nightly")) == len(sent("/late/page")) == 2
    assert json.loads(*sent("/chat.postMessage"))["text"] == f"posted {DAY}"
    assert [json.loads(each)["text"] for each in sent("/hook/dummy")] == [f"hooked {DAY}", "slack_hook ran"]


def test_mail_goes_out_with_the_settings_that_the_chart_gives(space, servers, deploy):
    given = {"HOST": servers.ip, "PORT": "2525", "STARTTLS": "false", "MAIL_FROM": "chart@example.com"}
    env = {f"AIRFLOW__SMTP__SMTP_{name}": value for name, value in given.items()}
    connect(space, api="http://me:hunter2@api.example")
    deploy("mailing", env=env)
    args = {"to": "ops@example.com", "subject": "From a manifest on {{ ds }}", "html_content": "Hello"}
    task = {"id": "mail", "operator": {"class": "airflow.providers.smtp.operators.smtp.EmailOperator", "args": args}}
    space.dag("by-hand", [task], image=IMAGE, env=env)
    for run in [space.start(dag, logicalDate=DAY) for dag in ("mailing", "by-hand")]:
        space.finish(run)

    mails = servers.mails()
    assert sorted(subject.partition(" (")[0] for subject in mails) == [
        f"Done: {DAY}",
        f"From a manifest on {DAY}",
        "kubedag: mailing.loud failed",
        "kubedag: mailing.loud will be retried",
    ]
    assert {mail["From"] for mail in mails.values()} == {"chart@example.com"}


def test_tasks_launch_pods_under_the_opt_in_account(space, deploy):
    extra = {"in_cluster": True, "xcom_sidecar_container_image": "localhost/kubedag-runner:dev"}
    connect(space, kubernetes_default={"conn_type": "kubernetes", "extra": extra})
    deploy("launching", image=IMAGE, podTemplate={"spec": {"serviceAccountName": "kubedag-pod-launcher"}})
    run = space.finish(name := space.start("launching", logicalDate=DAY), LONG)
    assert states(run) == {"pod": "success", "fails": "failed", "deferred": "success", "double": "success"}
    assert "returned a failure" in run["tasks"]["fails"]["reason"]
    assert results(run)["double"] == 42
    assert f"made on {DAY}" in space.log(name, "pod")
    assert "Waiting for KubernetesPodTrigger" in space.log(name, "deferred")
    eventually(lambda: not list(space.list("pods", {"kubernetes_pod_operator": "True"})))


def test_the_rates_example_leaves_a_clean_file_and_says_so(space, servers):
    example = ROOT / "examples" / "rates"
    space.kubectl("apply", "--validate=false", "-f", example / "claim.yaml")
    space.cli("variables", "set", "rates_url", f"{servers.web}/rates.csv")
    connect(space, smtp_default=servers.smtp)
    done = space.cli("deploy", example)
    assert "workspace at /tmp" in done.stdout + done.stderr
    assert space.run("rates", logicalDate=DAY)["state"] == "success"
    assert f"2 rates are in /data/rates/{DAY}" in servers.mails()[f"Exchange rates for {DAY}"].get_body().get_content()

    look = {"id": "look", "bash": {"command": f"xargs < /kept/rates/{DAY}/rates.csv"}}
    space.dag("later", [look], mounts=[{"claim": "rates", "path": "/kept"}])
    assert results(space.run("later")) == {"look": "currency,rate GBP,0.85 USD,1.08"}
