"""A task that does nothing."""

from kubedag_core.task import TaskSpec

from ..baseoperator import BaseOperator
from ..context import Context


class EmptyOperator(BaseOperator):
    def execute(self, context: Context) -> None:
        """Nothing to do."""

    def adjust_spec(self, spec: TaskSpec) -> None:
        kind = type(self)
        steps = ("execute", "pre_execute", "post_execute")
        hooks = (self.on_execute_callback, self.on_success_callback, self._pre_execute_hook, self._post_execute_hook)
        if not any(hooks) and all(getattr(kind, step) is getattr(EmptyOperator, step) for step in steps):
            spec.object, spec.callbacks, spec.email = None, [], None


class DummyOperator(EmptyOperator):
    """The same under its older name."""
