import json
from pathlib import Path

import pytest

from kubedag.exceptions import AirflowConfigException, AirflowException, AirflowNotFoundException
from kubedag.providers.configuration import conf
from kubedag.providers.connection import Connection
from kubedag.providers.hooks import BaseHook
from kubedag_cli.commands.connections import masked, parse_connections
from kubedag_core.model import Invalid

RECORDED = json.loads(Path(__file__).with_name("connections.json").read_text())


@pytest.mark.parametrize("text", RECORDED)
def test_a_connection_reads_as_in_airflow(text):
    found = Connection.parse("c", text)
    assert {"fields": found.to_dict(), "uri": found.get_uri()} == RECORDED[text]
    assert Connection.parse("c", found.as_json()).to_dict() == found.to_dict()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hunter2", "neither JSON nor a URI"),
        ("postgres://u:hunter2/x@h", "percent-encoded"),
        ('{"password": "hunter2"', "JSON is malformed"),
        ('{"pasword": "hunter2"}', "did you mean 'password'"),
        ('{"port": "hunter2"}', "port must be a number"),
        ('{"password": ["hunter2"]}', "password must be text"),
        ('{"uri": "a://b", "password": "hunter2"}', "not both"),
    ],
)
def test_a_bad_connection_is_refused_without_its_password(text, cause):
    with pytest.raises(Invalid, match=cause) as refused:
        Connection.parse("db", text)
    assert "'db'" in str(refused.value)
    assert "hunter2" not in str(refused.value)


def test_the_environment_wins_over_what_is_stored(stored, monkeypatch):
    stored.connections["db"] = "postgres://stored"
    assert BaseHook.get_connection("db").host == "stored"
    monkeypatch.setenv("AIRFLOW_CONN_DB", '{"host": "given"}')
    assert BaseHook.get_connection("db").host == "given"


def test_reading_a_connection_masks_its_secrets_alone(stored):
    extra = {"region": "eu", "aws_secret_access_key": "k1", "keyfile_dict": {"id": "k2"}, "X-Api-Key": "k3"}
    stored.connections["db"] = json.dumps({"login": "me", "password": "pw", "extra": extra})
    assert "pw" not in repr(BaseHook.get_connection("db"))
    assert stored.masked == {"pw", "k1", "k2", "k3"}


def test_what_is_missing_says_what_to_add(stored):
    with pytest.raises(AirflowNotFoundException, match="kubedag connections set db"):
        BaseHook.get_connection("db")
    stored.connections["db"] = "mssql://h"
    with pytest.raises(AirflowException, match="apache-airflow-providers-microsoft-mssql"):
        BaseHook.get_hook("db")


@pytest.mark.parametrize(
    "export",
    [
        '{"db": {"conn_type": "postgres", "host": "h", "password": "007", "port": 5, "extra": "", "login": null}}',
        '\ufeff{\r\n\t"db": "postgres://:007@h:5"}',
        "db:\n  conn_type: postgres\n  description: null\n  host: h\n  password: '007'\n  port: 5\n",
        "# mine\ndb=postgres://:007@h:5\n",
        'db={"conn_type": "postgres", "host": "h", "password": "007", "port": 5}\n',
        "export AIRFLOW_CONN_DB='postgres://:007@h:5'\n",
    ],
)
def test_each_export_format_imports(export):
    (conn_id, text), *others = parse_connections(export.encode()).items()
    assert (conn_id, Connection.parse(conn_id, text).get_uri(), others) == ("db", "postgres://:007@h:5", [])


@pytest.mark.parametrize(
    "export", [b"", b"[1]", b"a: 1", b"a: [hunter2", b"a=x://y\nhunter2", b"\xff", b'{"a": "hunter2"']
)
def test_a_bad_export_is_refused_without_its_content(export):
    with pytest.raises(Invalid) as refused:
        parse_connections(export)
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("postgresql://me@h/db", "postgresql://me@h/db"),
        ("postgres://me:pw@h/db?token=t&mode=ro", "postgres://me:***@h/db?token=***&mode=ro"),
        ('{"extra": {"keyfile_dict": {"id": "k"}}}', '{"extra": {"keyfile_dict": {"id": "***"}}}'),
    ],
)
def test_get_masks_secrets(text, shown):
    assert masked("c", text) == shown


def test_settings_come_from_the_environment_then_defaults_then_the_fallback(monkeypatch):
    assert conf.getint("smtp", "SMTP_PORT", fallback=1) == 25
    assert conf.getboolean("mine", "flag", fallback=True) is True
    monkeypatch.setenv("AIRFLOW__SMTP__SMTP_PORT", "x")
    with pytest.raises(AirflowConfigException, match="AIRFLOW__SMTP__SMTP_PORT must be a whole number"):
        conf.getint("smtp", "smtp_port")
    with pytest.raises(AirflowConfigException, match="set AIRFLOW__MINE__FLAG"):
        conf.get("mine", "flag")
