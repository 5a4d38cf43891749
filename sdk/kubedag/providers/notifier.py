"""The base of notifiers: callbacks with template fields, such as Slack's."""

from typing import TYPE_CHECKING, Any

from ..context import Context
from ..templates import Templater

if TYPE_CHECKING:
    from ..dags import DAG


class BaseNotifier(Templater):
    context: Any = None

    def __init__(self, context: Context | None = None) -> None:
        self.context = context or {}

    def get_dag(self) -> "DAG | None":
        dag: DAG | None = (self.context or {}).get("dag")
        return dag

    def notify(self, context: Context) -> None:
        raise NotImplementedError(f"{type(self).__name__} has no notify method")

    def __call__(self, context: Context) -> None:
        self.context = Context(context, **{name: getattr(self, name) for name in self.template_fields})
        self.render_template_fields(self.context)
        self.notify(self.context)
