"""A task that sends mail."""

from collections.abc import Sequence
from typing import Any

from ..baseoperator import BaseOperator
from ..context import Context


class EmailOperator(BaseOperator):
    template_fields: Sequence[str] = ("to", "subject", "html_content", "files", "cc", "bcc", "from_email")
    template_ext: Sequence[str] = (".html",)

    def __init__(
        self,
        *,
        to: list[str] | str,
        subject: str,
        html_content: str,
        files: list[str] | None = None,
        cc: list[str] | str | None = None,
        bcc: list[str] | str | None = None,
        from_email: str | None = None,
        mime_subtype: str = "mixed",
        mime_charset: str = "utf-8",
        conn_id: str | None = None,
        custom_headers: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.to, self.cc, self.bcc, self.from_email = to, cc, bcc, from_email
        self.subject, self.html_content, self.files = subject, html_content, files or []
        self.mime_subtype, self.mime_charset = mime_subtype, mime_charset
        self.conn_id, self.custom_headers = conn_id, custom_headers

    def execute(self, context: Context) -> None:
        from ..providers.mail import send_email

        options = ("files", "cc", "bcc", "from_email", "mime_subtype", "mime_charset", "conn_id", "custom_headers")
        send_email(self.to, self.subject, self.html_content, **{name: getattr(self, name) for name in options})
