"""The input of a mapped task or group: how many instances it makes, and the arguments of each."""

from collections.abc import Mapping, Sequence
from typing import Any

from .templates import Resolvable
from .xcom import RETURN_KEY
from .xcomarg import XComArg, items


def _size(value: Any) -> Any:
    return value.size() if isinstance(value, XComArg) else len(value)


def _known(value: Any, context: Mapping[str, Any]) -> Any:
    return value.resolve(context) if isinstance(value, Resolvable) else value


def _choices(value: Any, context: Mapping[str, Any]) -> Sequence[Any]:
    return value.choices(context) if isinstance(value, XComArg) else items(value)


class Expansion:
    """From `expand(a=..., b=...)`: every combination, with the last argument changing fastest."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.check()

    def check(self) -> None:
        if not self.value:
            raise TypeError("expand() needs at least one argument to map over")
        for name, each in self.value.items():
            if not isinstance(each, XComArg | Mapping | Sequence) or isinstance(each, str | bytes):
                raise ValueError(f"expand({name}=...) takes a list, a dict or a task's output, not {each!r}")

    @property
    def names(self) -> list[str]:
        """The arguments that it is known to give."""
        return list(self.value)

    def outputs(self) -> list[XComArg]:
        """The outputs of tasks that are mapped over."""
        given = self.value.values() if isinstance(self.value, dict) else [self.value]
        return [each for each in given if isinstance(each, XComArg)]

    def counts(self, task_id: str) -> bool:
        """Whether the number of instances comes from this task's return value."""
        sources = (source for each in self.outputs() for source in each.iter_references())
        return any((task.task_id, key) == (task_id, RETURN_KEY) for task, key in sources)

    def size(self) -> Any:
        sizes = [_size(each) for each in self.value.values()]
        return sizes[0] if len(sizes) == 1 else {"product": sizes}

    def arguments(self, context: Mapping[str, Any]) -> tuple[dict[str, Any], list[Any]]:
        """The running instance's arguments, and those of their values that came from XComs: data, not templates."""
        index, chosen = context["ti"].map_index, {}
        for name in reversed(self.value):
            choices = _choices(self.value[name], context)
            index, position = divmod(index, len(choices))
            chosen[name] = choices[position]
        pulled = [name for name in chosen if isinstance(self.value[name], XComArg) or isinstance(chosen[name], XComArg)]
        chosen = {name: _known(chosen[name], context) if name in pulled else chosen[name] for name in self.value}
        return chosen, [chosen[name] for name in pulled]


class ListedExpansion(Expansion):
    """From `expand_kwargs([...])`: one dict of arguments for each instance."""

    def check(self) -> None:
        listed = isinstance(self.value, Sequence) and all(isinstance(each, XComArg | Mapping) for each in self.value)
        if not listed and not isinstance(self.value, XComArg):
            raise TypeError(f"expand_kwargs() takes a list of dicts or a task's output, not {self.value!r}")

    @property
    def names(self) -> list[str]:
        return []

    def size(self) -> Any:
        return _size(self.value)

    def arguments(self, context: Mapping[str, Any]) -> tuple[dict[str, Any], list[Any]]:
        item = _choices(self.value, context)[context["ti"].map_index]
        given = _known(item, context)
        if not isinstance(given, Mapping):
            raise ValueError(f"expand_kwargs() needs a dict for each instance, not {type(given).__name__}")
        chosen = {name: _known(value, context) for name, value in given.items()}
        pulled = isinstance(self.value, XComArg) or isinstance(item, XComArg)
        return chosen, [chosen[name] for name in given if pulled or isinstance(given[name], XComArg)]


class MappedArgument(Resolvable):
    """Stands for one argument of a mapped group, inside the group."""

    def __init__(self, expansion: Expansion, name: str, default: Any) -> None:
        self.expansion, self.name, self.default = expansion, name, default

    def resolve(self, context: Mapping[str, Any]) -> Any:
        return _known(self.expansion.arguments(context)[0].get(self.name, self.default), context)
