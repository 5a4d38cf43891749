"""Calling a user's function with the part of the context that it asks for."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any


def determine_kwargs(func: Callable[..., Any], args: Collection[Any], kwargs: Mapping[str, Any]) -> Mapping[str, Any]:
    """Those of `kwargs` that the function takes: all of them if it has `**`."""
    try:
        parameters = list(inspect.signature(func).parameters.values())
    except ValueError:  # some built-ins have no signature
        return {}
    named = [each.name for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    positional = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    if clash := [name for name in positional[: len(args)] if name in kwargs]:
        raise ValueError(f"the parameter {clash[0]!r} gets a positional argument, but that name is part of the context")
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return kwargs
    return {name: kwargs[name] for name in named if name in kwargs}


def make_kwargs_callable(func: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **kwargs: func(*args, **determine_kwargs(func, args, kwargs))


def finish(result: Any, context: Mapping[str, Any]) -> Any:
    """Drive a coroutine or a generator to its end. A generator yields Metadata about the task's outlets."""
    if inspect.iscoroutine(result):
        import asyncio

        return asyncio.run(result)
    if not inspect.isgenerator(result):
        return result
    from .assets import Metadata

    others: list[Any] = []
    while True:
        try:
            item = next(result)
        except StopIteration as stop:
            return others if stop.value is None and others else stop.value
        if isinstance(item, Metadata):
            context["outlet_events"].record(item)
        else:
            others.append(item)
