"""Mapped operators: one task in the graph, and one operator object for each instance, made when it runs."""

from collections.abc import Mapping
from typing import Any

from . import scope
from .baseoperator import BaseOperator
from .exceptions import AirflowException
from .expansion import Expansion, ListedExpansion
from .nodes import Node
from .options import OPTION_NAMES, inherited_arguments, keywords

_PLACING = frozenset({"task_id", "dag", "task_group", "default_args", "params"})
# What a file may have changed on the mapped task since it was made, or what only the graph knows.
_CARRIED = ("_dag", "task_group", "task_id", "upstream_task_ids", "downstream_task_ids", "is_setup", "is_teardown")


def _check_names(kind: type[BaseOperator], names: Any, method: str) -> None:
    constructors = [vars(each)["__init__"] for each in kind.__mro__[:-1] if "__init__" in vars(each)]
    known = OPTION_NAMES.union(_PLACING, *(keywords(each) for each in constructors if hasattr(each, "__code__")))
    if unknown := sorted(set(names) - known):
        raise TypeError(f"{kind.__name__}.{method}() takes no argument {', '.join(map(repr, unknown))}")


class Partial:
    def __init__(self, operator_class: type[BaseOperator], arguments: dict[str, Any]) -> None:
        if "task_id" not in arguments:
            raise TypeError(f"{operator_class.__name__}.partial() needs a task_id")
        _check_names(operator_class, arguments, "partial")
        self.operator_class, self.kwargs = operator_class, arguments

    def expand(self, **arguments: Any) -> "MappedOperator":
        _check_names(self.operator_class, arguments, "expand")
        if twice := sorted(arguments.keys() & self.kwargs.keys()):
            raise TypeError(f"{twice[0]!r} is given to both partial() and expand()")
        return MappedOperator(self.operator_class, self.kwargs, Expansion(arguments))

    def expand_kwargs(self, kwargs: Any, *, strict: bool = True) -> "MappedOperator":
        return MappedOperator(self.operator_class, self.kwargs, ListedExpansion(kwargs), strict)


class MappedOperator(Node):
    is_mapped = True
    expansion: Expansion

    def __init__(
        self, operator_class: type[BaseOperator], arguments: dict[str, Any], expansion: Expansion, strict: bool = True
    ) -> None:
        self.operator_class, self.expansion, self.strict = operator_class, expansion, strict
        self.template_fields = operator_class.template_fields
        self.partial_kwargs = {name: value for name, value in arguments.items() if name not in _PLACING}
        self.inherited = inherited_arguments(arguments)
        common = (OPTION_NAMES | _PLACING) - {"task_id", "default_args"}
        self._place(arguments["task_id"], {name: arguments[name] for name in arguments.keys() & common}, self.inherited)
        if group := self.get_closest_mapped_task_group():
            raise AirflowException(f"task {self.task_id!r} cannot be mapped inside the mapped group {group.group_id!r}")
        self.set_xcomargs_dependencies()

    @property
    def task_type(self) -> str:
        return self.operator_class.__name__

    def templated_values(self) -> list[Any]:
        return [self.expansion.value, *(self.partial_kwargs.get(name) for name in self.template_fields)]

    def merge(self, shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
        if self.strict and (twice := sorted(shared.keys() & own.keys())):
            raise TypeError(f"{twice[0]!r} is given to both partial() and expand_kwargs()")
        return {**shared, **own}

    def constructor_arguments(self, own: Mapping[str, Any]) -> dict[str, Any]:
        return self.merge(self.partial_kwargs, own)

    def unmap(self, own: Mapping[str, Any]) -> BaseOperator:
        """The operator of one instance. It takes the mapped task's place without joining the DAG a second time."""
        arguments = self.constructor_arguments(own)
        arguments["params"] = {**self.params, **arguments.get("params", {})}
        with scope.opened(scope.Scope(draws_edges=False)):
            operator = self.operator_class(task_id=self.task_id, default_args=self.inherited, **arguments)
        for name in _CARRIED:
            setattr(operator, name, getattr(self, name))
        for name in vars(self).keys() & OPTION_NAMES - own.keys():
            if name.endswith(("_callback", "_timeout")) or name.startswith("email"):
                setattr(operator, name, getattr(self, name))
        operator.is_mapped = True
        return operator
