"""`@asset`: an asset, with a DAG of one task that updates it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import scope
from .assets import Asset, AssetAll
from .dags import DAG
from .decorators import TaskDecorator
from .operators.python import PythonOperator

_OF_ASSET = ("uri", "group", "extra", "watchers", "access_control")


class _AssetOperator(PythonOperator):
    """Its function's parameters are `self`, `context`, `outlet_events`, and the names of the assets that it reads."""

    def determine_kwargs(self, context: Mapping[str, Any]) -> Mapping[str, Any]:
        given = {each.name: each for each in self.inlets}
        given |= {"self": self.outlets[0], "context": context, "outlet_events": context["outlet_events"]}
        return {name: given[name] for name in inspect.signature(self.python_callable).parameters if name in given}


def _define(function: Any, dag_id: str, outlets: Sequence[Asset], options: dict[str, Any]) -> None:
    hooks = {f"on_{event}_callback": hook for event, hook in options.pop("hooks", {}).items()}
    known = {
        each.name: each
        for dag in scope.current.registered
        for task in dag.tasks
        for each in task.outlets
        if isinstance(each, Asset)
    }
    with DAG(options.pop("dag_id", None) or dag_id, **options, **hooks):
        if isinstance(function, TaskDecorator):
            function.override(outlets=list(outlets))()
            return
        parameters = inspect.signature(function).parameters
        read = [name for name, each in parameters.items() if each.default is each.empty]
        inlets = [known.get(name) or Asset(name) for name in read if name not in ("self", "context", "outlet_events")]
        _AssetOperator(task_id=function.__name__, python_callable=function, inlets=inlets, outlets=list(outlets))


class _AssetDecorator:
    def __call__(self, *, schedule: Any, name: str | None = None, **options: Any) -> Callable[[Any], Asset]:
        def decorate(function: Any) -> Asset:
            made = Asset(name or function.__name__, **{each: options[each] for each in _OF_ASSET if each in options})
            of_dag = {key: value for key, value in options.items() if key not in _OF_ASSET}
            _define(function, made.name, [made], {"schedule": schedule, **of_dag})
            return made

        return decorate

    def multi(self, *, schedule: Any, outlets: Sequence[Asset], **options: Any) -> Callable[[Any], Any]:
        def decorate(function: Any) -> Any:
            _define(function, function.__name__, outlets, {"schedule": schedule, **options})
            return AssetAll(*outlets)

        return decorate


asset = _AssetDecorator()
