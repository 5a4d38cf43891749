import email
import email.policy
import socket
import ssl
from types import SimpleNamespace

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from kubedag.exceptions import AirflowException
from kubedag.providers.mail import send_email


@pytest.fixture
def smtp(tmp_path):
    """Starts an SMTP server: `plain`, `starttls` with a login, or `tls`."""
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    mails, servers = [], []

    async def handle_DATA(server, session, envelope):
        mails.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default)))
        return "250 OK"

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=tuple(given) == (b"me", b"sesame"), handled=False)

    def start(kind):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        starttls = {"tls_context": tls, "auth_required": True, "authenticator": check}
        options = {"plain": {}, "starttls": starttls, "tls": {"ssl_context": tls}}[kind]
        servers.append(
            Controller(SimpleNamespace(handle_DATA=handle_DATA), "127.0.0.1", port, ready_timeout=60, **options)
        )
        servers[-1].start()
        return SimpleNamespace(port=port, mails=mails, authority=str(tmp_path / "ca.pem"))

    yield start
    for server in servers:
        server.stop()


def test_a_mail_arrives_whole_over_starttls(smtp, stored, monkeypatch, tmp_path):
    server = smtp("starttls")
    monkeypatch.setenv("SSL_CERT_FILE", server.authority)
    stored.connections["smtp_default"] = f"smtp://me:sesame@127.0.0.1:{server.port}?from_email=dags@example.com"
    (file := tmp_path / "rates.csv").write_text("a,b\n")
    send_email('"Ops, EU" <a@example.com>; b@example.com', "Größe\nok", "<b>€</b>", [file], bcc=["c@example.com"])
    [(recipients, mail)] = server.mails
    assert recipients == ["a@example.com", "b@example.com", "c@example.com"]
    assert (mail["From"], mail["Subject"], mail["Bcc"]) == ("dags@example.com", "Größe ok", None)
    assert mail.get_body().get_content().strip() == "<b>€</b>"
    assert [(each.get_filename(), each.get_content()) for each in mail.iter_attachments()] == [("rates.csv", "a,b\n")]


@pytest.mark.parametrize("kind", ["starttls", "tls"])
def test_the_configured_server_is_used_with_the_login_of_the_connection(smtp, stored, monkeypatch, kind):
    server = smtp(kind)
    monkeypatch.setenv("SSL_CERT_FILE", server.authority)
    for name, value in {"HOST": "127.0.0.1", "PORT": server.port, "SSL": kind == "tls"}.items():
        monkeypatch.setenv(f"AIRFLOW__SMTP__SMTP_{name}", str(value))
    if kind == "starttls":
        stored.connections["smtp_default"] = '{"login": "me", "password": "sesame"}'
    send_email("a@example.com", "Hello", "")
    assert [mail["Subject"] for _, mail in server.mails] == ["Hello"]


@pytest.mark.parametrize(
    ("kind", "cause"), [("plain", "offers no STARTTLS"), ("starttls", "certificate verify failed")]
)
def test_no_login_goes_to_a_server_that_cannot_be_trusted(smtp, stored, kind, cause):
    server = smtp(kind)
    stored.connections["smtp_default"] = f"smtp://me:sesame@127.0.0.1:{server.port}"
    with pytest.raises(AirflowException, match=cause):
        send_email("a@example.com", "Hello", "")
    assert not server.mails


def test_with_no_server_the_error_says_how_to_set_one(stored):
    with pytest.raises(AirflowException, match="smtp.host.*kubedag connections set smtp_default"):
        send_email("a@example.com", "Hello", "")


def test_retries_and_failures_are_mailed_without_secrets(smtp, run_here):
    server = smtp("plain")
    tasks, output = run_here(
        "mailing.py",
        *("--date", "2024-03-05"),
        AIRFLOW_CONN_SMTP_DEFAULT=f"smtp://127.0.0.1:{server.port}?disable_tls=true",
        AIRFLOW_CONN_API="http://me:hunter2@api.example",
    )
    bodies = {mail["Subject"].partition(" (")[0].strip(): mail.get_body().get_content() for _, mail in server.mails}
    assert len(server.mails) == 3
    assert bodies["Done: 2024-03-05"].strip() == "api.example"
    assert "1 of 2" in bodies["kubedag: mailing.loud will be retried"]
    assert "&lt;***&gt; was refused" in bodies["kubedag: mailing.loud failed"]
    assert "hunter2" not in f"{tasks}{output}"
