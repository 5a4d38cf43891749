"""The mail that `email_on_failure` and `email_on_retry` ask for."""

from html import escape
from pathlib import Path

from kubedag_core import names

from ..context import Context
from ..logs import cause
from .configuration import conf
from .mail import send_email


def send_alert(event: str, context: Context) -> None:
    ti = context["ti"]
    error = ti.services.conceal(cause(context["exception"]))
    name = f"{ti.dag_id}.{names.instance(ti.task_id, ti.map_index)}"
    subject = f"kubedag: {name} {'will be retried' if event == 'retry' else 'failed'} ({ti.run_id})"
    facts = {
        "Try": f"{ti.try_number} of {ti.max_tries + 1}",
        "Error": error,
        "Log": ti.log_url,
    }
    body = "".join(f"<p><b>{label}:</b> {escape(text)}</p>\n" for label, text in facts.items())
    values = Context(context, exception_html=escape(error), try_number=ti.try_number, max_tries=ti.max_tries)

    def own(setting: str, default: str) -> str:
        path = conf.get("email", setting, None)
        return str(ti.services.conceal(ti.task.render_template(Path(path).read_text(), values))) if path else default

    send_email(ti.task.email, own("subject_template", subject), own("html_content_template", body))
