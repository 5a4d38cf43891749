"""The base of all resource types. A field's docstring becomes its description in `kubectl explain`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec

Count = Annotated[int, msgspec.Meta(ge=0, le=1_000_000)]
Positive = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]
Duration = int | str
Moment = Annotated[datetime, msgspec.Meta(tz=True)]
Object = dict[str, Any]


class Invalid(ValueError):
    """Input that kubedag refuses. The message is written for whoever gave it."""


@contextmanager
def at(place: str) -> Iterator[None]:
    """Say where in the input a refusal belongs."""
    try:
        yield
    except Invalid as error:
        raise Invalid(f"{place}: {error}") from None


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of an error message about a mistyped word, or nothing."""
    import difflib

    by_lower = {each.lower(): each for each in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return f"; did you mean {by_lower[close[0]]!r}?" if close else ""


class Model(msgspec.Struct, kw_only=True, omit_defaults=True, rename="camel"):
    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    def to_dict(self) -> Object:
        plain: Object = msgspec.json.decode(msgspec.json.encode(self))
        return plain


class Condition(Model, kw_only=True):
    """One aspect of a resource's state, for `kubectl wait`."""

    type: str
    """The aspect."""
    status: Literal["True", "False", "Unknown"]
    """Whether it holds."""
    reason: str
    """Why, in one word."""
    message: str = ""
    """Why, for people."""
    last_transition_time: Moment
    """When the status last changed."""


def condition(earlier: list[Condition], kind: str, holds: bool, reason: str, message: str, now: datetime) -> Condition:
    """A condition that keeps its transition time for as long as its status stays."""
    status: Literal["True", "False"] = "True" if holds else "False"
    unchanged = (each.last_transition_time for each in earlier if (each.type, each.status) == (kind, status))
    since = next(unchanged, now.replace(microsecond=0))
    return Condition(type=kind, status=status, reason=reason, message=message, last_transition_time=since)
