"""A task's output, as it stands in the arguments of another task before either has run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, overload

from .brackets import Bracket
from .edges import DependencyMixin
from .enums import NOTSET
from .exceptions import XComNotFound
from .templates import Resolvable
from .xcom import RETURN_KEY

if TYPE_CHECKING:
    from .nodes import Node


class XComArg(Resolvable, DependencyMixin, Bracket):
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return super().__new__(PlainXComArg if cls is XComArg else cls)

    def iter_references(self) -> "Iterator[tuple[Node, str]]":
        raise NotImplementedError

    def size(self) -> Any:
        """How many items it has, in the grammar of `Expand.size`."""
        raise NotImplementedError

    def choices(self, context: Mapping[str, Any]) -> Sequence[Any]:
        """The items to map over. Where it can, it fetches one only when that is read."""
        return items(self.resolve(context))

    @property
    def roots(self) -> "Sequence[Node]":
        return [task for task, _ in self.iter_references()]

    @property
    def leaves(self) -> "Sequence[Node]":
        return self.roots

    def map(self, f: Callable[[Any], Any]) -> "XComArg":
        return _Derived([self], "min", lambda values: _Converted(values, f))

    def zip(self, *others: "XComArg", fillvalue: Any = NOTSET) -> "XComArg":
        pick = min if fillvalue is NOTSET else max

        def zipped(*lists: Sequence[Any]) -> Sequence[Any]:
            places = range(pick(map(len, lists)))
            return _Converted(places, lambda n: tuple(each[n] if n < len(each) else fillvalue for each in lists))

        return _Derived([self, *others], pick.__name__, zipped)

    def concat(self, *others: "XComArg") -> "XComArg":
        def joined(*lists: Sequence[Any]) -> Sequence[Any]:
            places = [(each, n) for each in lists for n in range(len(each))]
            return _Converted(places, lambda place: place[0][place[1]])

        return _Derived([self, *others], "sum", joined)


def items(value: Any) -> Sequence[Any]:
    """What mapping goes over: a list's items, or a dict's pairs."""
    if isinstance(value, Mapping):
        return list(value.items())
    if not isinstance(value, Sequence) or isinstance(value, str | bytes):
        raise TypeError(f"only a list or a dict can be mapped over, not {type(value).__name__}")
    return value


class PlainXComArg(XComArg):
    def __init__(self, operator: "Node", key: str = RETURN_KEY) -> None:
        self.operator, self.key = operator, key

    def __getitem__(self, key: str) -> "PlainXComArg":
        if not isinstance(key, str):
            raise ValueError(f"a task's output is indexed by XCom key, a string, not by {key!r}")
        return PlainXComArg(self.operator, key)

    def __iter__(self) -> Iterator[Any]:
        raise TypeError(f"the output of {self.operator.task_id!r} has no items until it runs; use expand() to loop")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PlainXComArg) and (self.operator, self.key) == (other.operator, other.key)

    def __hash__(self) -> int:
        return hash((self.operator, self.key))

    def __repr__(self) -> str:
        return f"XComArg({self.operator!r}, {self.key!r})"

    def __str__(self) -> str:
        """A template, so that an output also works inside an f-string."""
        source = f"task_ids='{self.operator.task_id}', dag_id='{self.operator.dag_id}', key='{self.key}'"
        return "{{ task_instance.xcom_pull(" + source + ") }}"

    def iter_references(self) -> "Iterator[tuple[Node, str]]":
        yield self.operator, self.key

    def size(self) -> Any:
        return {"task": self.operator.task_id, "key": self.key}

    def as_setup(self) -> Self:
        self.operator.as_setup()
        return self

    def as_teardown(self, **options: Any) -> Self:
        self.operator.as_teardown(**options)
        return self

    def choices(self, context: Mapping[str, Any]) -> Sequence[Any]:
        ti, source = context["ti"], (self.operator.task_id, self.key)
        for each in ti.assignment.inputs:
            if (each.task, each.key) == source:
                return _Converted(each.indexes, lambda index: ti.values_of(*source, index)[0])
        return super().choices(context)

    def resolve(self, context: Mapping[str, Any]) -> Any:
        source, ti = self.operator, context["ti"]
        groups = set(source.iter_mapped_task_groups())
        if source.is_mapped or not groups.issubset(ti.task.iter_mapped_task_groups()):
            return ti.values_of(source.task_id, self.key)
        if found := ti.values_of(source.task_id, self.key, ti.map_index if groups else -1):
            return found[0]
        if self.key == RETURN_KEY or source.multiple_outputs:
            return None
        raise XComNotFound(f"task {source.task_id!r} pushed no XCom {self.key!r}")


class _Derived(XComArg):
    def __init__(self, sources: list[XComArg], sizing: str, combine: Callable[..., Sequence[Any]]) -> None:
        self.sources, self.sizing, self.combine = sources, sizing, combine

    def iter_references(self) -> "Iterator[tuple[Node, str]]":
        for source in self.sources:
            yield from source.iter_references()

    def size(self) -> Any:
        sizes = [source.size() for source in self.sources]
        return sizes[0] if len(sizes) == 1 else {self.sizing: sizes}

    def resolve(self, context: Mapping[str, Any]) -> Any:
        return list(self.combine(*(items(source.resolve(context)) for source in self.sources)))

    def choices(self, context: Mapping[str, Any]) -> Sequence[Any]:
        return self.combine(*(source.choices(context) for source in self.sources))


class _Converted(Sequence[Any]):
    """Converts an item when it is read, so that a skip or an error touches only the instance that has the item."""

    def __init__(self, values: Sequence[Any], convert: Callable[[Any], Any]) -> None:
        self.values, self.convert = values, convert

    def __len__(self) -> int:
        return len(self.values)

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Any]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return _Converted(self.values[index], self.convert)
        return self.convert(self.values[index])
