"""Sending mail, with nothing to install."""

import logging
import mimetypes
import re
import smtplib
import ssl
from collections.abc import Iterable, Mapping
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, getaddresses, make_msgid
from pathlib import Path
from typing import Any

from ..exceptions import AirflowException
from .configuration import conf
from .connection import Connection, configured_smtp
from .containers import to_boolean

Addresses = str | Iterable[str] | None

log = logging.getLogger("airflow.task")
_IMPLICIT_TLS_PORT = 465


def get_email_address_list(addresses: Addresses) -> list[str]:
    """Split at the commas and semicolons that are outside quotes."""
    text = addresses if isinstance(addresses, str) else ",".join(addresses or ())
    return [each.strip() for each in re.findall(r'(?:"[^"]*"|[^,;])+', text) if each.strip()]


def send_email(to: Addresses, subject: str, html_content: str, *args: Any, **options: Any) -> None:
    """Send through the configured backend, which is SMTP unless a provider's is named."""
    options["conn_id"] = options.get("conn_id") or conf.get("email", "email_conn_id")
    options["from_email"] = options.get("from_email") or conf.get("email", "from_email", None)
    backend = conf.getimport("email", "email_backend")
    backend(", ".join(get_email_address_list(to)), subject, html_content, *args, **options)


def send_email_smtp(
    to: Addresses,
    subject: str,
    html_content: str,
    files: Iterable[str] | None = None,
    dryrun: bool = False,
    cc: Addresses = None,
    bcc: Addresses = None,
    mime_subtype: str = "mixed",
    mime_charset: str = "utf-8",
    conn_id: str = "smtp_default",
    from_email: str | None = None,
    custom_headers: Mapping[str, Any] | None = None,
    **backend_options: Any,
) -> None:
    if dryrun:
        return
    sender = from_email or _server(conn_id).extra_dejson.get("from_email") or conf.get("smtp", "smtp_mail_from")
    message, recipients = build_mime_message(
        sender, to, subject, html_content, files, cc, bcc, mime_subtype, mime_charset, custom_headers
    )
    send_mime_email(sender, recipients, message, conn_id)


def build_mime_message(
    mail_from: str,
    to: Addresses,
    subject: str,
    html_content: str,
    files: Iterable[str] | None = None,
    cc: Addresses = None,
    bcc: Addresses = None,
    mime_subtype: str = "mixed",
    mime_charset: str = "utf-8",
    custom_headers: Mapping[str, Any] | None = None,
) -> tuple[EmailMessage, list[str]]:
    """The message and all its recipients."""
    to, cc, bcc = map(get_email_address_list, (to, cc, bcc))
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message.set_content(html_content, "html", mime_charset)
    message.make_mixed()
    for file in map(Path, [files] if isinstance(files, str) else files or ()):
        kind, encoding = mimetypes.guess_type(file)
        main, _, sub = (kind if kind and not encoding else "application/octet-stream").partition("/")
        message.add_attachment(file.read_bytes(), main, sub, filename=file.name, cid=f"<{file.name}>")
    message.set_type(f"multipart/{mime_subtype}")
    headers = {"From": mail_from, "To": ", ".join(to), "Cc": ", ".join(cc), "Subject": " ".join(subject.splitlines())}
    headers |= {"Date": formatdate(), "Message-ID": make_msgid(domain="kubedag"), **(custom_headers or {})}
    for name, value in headers.items():
        if value:
            message[name] = str(value)
    return message, [*to, *cc, *bcc]


def send_mime_email(
    e_from: str, e_to: Addresses, mime_msg: Any, conn_id: str = "smtp_default", dryrun: bool = False
) -> None:
    recipients = [address for _, address in getaddresses(get_email_address_list(e_to))]
    if not recipients:
        raise AirflowException("the mail has no recipient")
    if dryrun:
        return
    server = _server(conn_id)
    try:
        with _connect(server) as session:
            if server.login and server.password:
                session.login(server.login, server.password)
            refused = session.send_message(mime_msg, e_from, recipients)
    except OSError as error:
        raise AirflowException(f"the SMTP server {server.host} did not take the mail: {error}") from None
    for address, reply in refused.items():
        log.warning("The SMTP server refused %s: %s", address, reply)
    log.info("Sent mail to %s", ", ".join(each for each in recipients if each not in refused))


def _server(conn_id: str) -> Connection:
    """The connection. One with no host only lends its login to the configured server, as in Airflow 2."""
    given = Connection.find(conn_id) if conn_id == "smtp_default" else Connection.get(conn_id)
    if given and given.host:
        return given
    if given and (configured := configured_smtp()):
        return Connection.parse(conn_id, configured | {"login": given.login, "password": given.password})
    raise AirflowException(
        "no SMTP server is set; give the chart the value smtp.host, "
        f"or add it with `kubedag connections set {conn_id} smtp://login:password@host:587`"
    )


def _connect(server: Connection) -> smtplib.SMTP:
    extras = server.extra_dejson
    port = server.port or _IMPLICIT_TLS_PORT
    implicit_tls = not to_boolean(str(extras.get("disable_ssl", port != _IMPLICIT_TLS_PORT)))
    trust = ssl.create_default_context()
    if extras.get("ssl_context", conf.get("email", "ssl_context")) == "none":
        trust.check_hostname, trust.verify_mode = False, ssl.CERT_NONE
    address: Any = {"host": server.host, "port": port, "timeout": float(extras.get("timeout", 30))}
    tries_left = int(extras.get("retry_limit", 5))
    while True:
        try:
            session = smtplib.SMTP_SSL(**address, context=trust) if implicit_tls else smtplib.SMTP(**address)
            break
        except smtplib.SMTPServerDisconnected:
            if (tries_left := tries_left - 1) < 1:
                raise
    if not implicit_tls and not to_boolean(str(extras.get("disable_tls"))):
        try:
            session.starttls(context=trust)
        except smtplib.SMTPNotSupportedError:
            session.close()
            advice = "to send in the clear, set disable_tls in the connection, or the chart's smtp.starttls to false"
            raise AirflowException(f"the SMTP server {server.host} offers no STARTTLS; {advice}") from None
    return session
