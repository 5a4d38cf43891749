"""TaskFlow: `@task` and its kinds, `@task_group`, `@setup` and `@teardown`."""

import functools
import inspect
import re
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, get_origin, is_typeddict

from . import scope
from .baseoperator import BaseOperator
from .calling import determine_kwargs
from .context import CONTEXT_KEYS, Context
from .edges import connect
from .enums import NOTSET
from .exceptions import AirflowSkipException
from .expansion import Expansion, ListedExpansion, MappedArgument
from .groups import TaskGroup
from .mapping import MappedOperator
from .operators.bash import BashOperator
from .operators.python import BranchPythonOperator, PythonOperator, ShortCircuitOperator
from .options import inherited_arguments
from .templates import leaves
from .xcomarg import PlainXComArg, XComArg


def get_unique_task_id(task_id: str, dag: Any = None, task_group: TaskGroup | None = None) -> str:
    group = task_group or scope.current_group(dag or scope.current_dag())
    return group.free_id(task_id, group.dag.task_dict) if group else task_id


class DecoratedOperator(BaseOperator):
    """What a decorator puts in front of an operator class. Providers build their decorators on it."""

    template_fields: Sequence[str] = ("op_args", "op_kwargs")

    def __init__(
        self,
        *,
        python_callable: Callable[..., Any],
        task_id: str,
        op_args: Any = None,
        op_kwargs: Any = None,
        kwargs_to_upstream: Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        self.python_callable = python_callable
        self.op_args, self.op_kwargs = op_args or [], op_kwargs or {}
        task_id = get_unique_task_id(task_id, kwargs.get("dag"), kwargs.get("task_group"))
        super().__init__(task_id=task_id, **(kwargs_to_upstream or {}), **kwargs)

    def get_python_source(self) -> str:
        from .operators.virtualenv import bare_source

        return bare_source(self.python_callable)


class _CallsFunction(DecoratedOperator):
    """For operators that take the function themselves."""

    def __init__(self, *, python_callable: Any, op_args: Any = None, op_kwargs: Any = None, **kwargs: Any) -> None:
        call: dict[str, Any] = {"python_callable": python_callable, "op_args": op_args, "op_kwargs": op_kwargs}
        super().__init__(kwargs_to_upstream=call, **call, **kwargs)


@functools.cache
def decorated(kind: type[BaseOperator], name: str) -> type[BaseOperator]:
    """The class of the tasks that the decorator of this name makes from an operator with a `python_callable`."""
    body = {"template_fields": kind.template_fields, "custom_operator_name": name, "__module__": __name__}
    title = f"_{kind.__name__.removesuffix('Operator')}DecoratedOperator"
    return types.new_class(title, (_CallsFunction, kind), exec_body=lambda namespace: namespace.update(body))


_PythonDecoratedOperator = decorated(PythonOperator, "@task")


class _BashDecoratedOperator(DecoratedOperator, BashOperator):
    template_fields = (*DecoratedOperator.template_fields, *BashOperator.template_fields)
    custom_operator_name = "@task.bash"

    def __init__(self, **kwargs: Any) -> None:
        kwargs.update(bash_command="", multiple_outputs=False)
        super().__init__(**kwargs)

    def execute(self, context: Context) -> Any:
        context.update(self.op_kwargs)
        command = self.python_callable(*self.op_args, **determine_kwargs(self.python_callable, self.op_args, context))
        if not isinstance(command, str) or not command.strip():
            raise TypeError(f"a @task.bash function must return the command as a string, not {command!r}")
        self.bash_command = self.render_template(command, context)
        context["ti"].services.show_rendered({"bash_command": str(self.bash_command)})
        return super().execute(context)


class _MappedFunction(MappedOperator):
    """A mapped TaskFlow task: what is mapped over are the function's arguments, not the operator's."""

    def constructor_arguments(self, own: Mapping[str, Any]) -> dict[str, Any]:
        return self.partial_kwargs | {"op_kwargs": self.merge(self.partial_kwargs["op_kwargs"], own)}


def _returns_dict(function: Callable[..., Any]) -> bool:
    hint = getattr(function, "__annotations__", {}).get("return")
    if isinstance(hint, str):
        named = getattr(inspect.unwrap(function), "__globals__", {}).get(hint)
        if named is None:
            return re.fullmatch(r"([\w.]+\.)?(dict|Dict|(Mutable)?Mapping)(\[.*\])?", hint) is not None
        hint = named
    kind = get_origin(hint) or hint
    return is_typeddict(kind) or (isinstance(kind, type) and issubclass(kind, Mapping))


class _Factory:
    """A decorated function. Calling it adds to the DAG; `override` and `partial` return changed copies."""

    def __init__(self, function: Callable[..., Any], kwargs: dict[str, Any]) -> None:
        if not callable(function):
            raise TypeError(f"a decorator takes a function, and options only by keyword, not {function!r}")
        functools.update_wrapper(self, function, updated=())  # type: ignore[arg-type]
        self.function, self.kwargs = function, kwargs
        self.shared: dict[str, Any] = {}
        self.signature = inspect.signature(function)

    def _with(self, **changes: Any) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), **changes)
        return other

    def override(self, **kwargs: Any) -> Self:
        return self._with(kwargs=self.kwargs | kwargs)

    def partial(self, **kwargs: Any) -> Self:
        self._check_names(kwargs, "partial")
        return self._with(shared=self.shared | kwargs)

    def expand(self, **kwargs: Any) -> Any:
        self._check_names(kwargs, "expand")
        return self._mapped(Expansion(kwargs), strict=False)

    def expand_kwargs(self, kwargs: Any, *, strict: bool = True) -> Any:
        return self._mapped(ListedExpansion(kwargs), strict)

    def _mapped(self, expansion: Expansion, strict: bool) -> Any:
        raise NotImplementedError

    def _check_names(self, names: Mapping[str, Any], method: str) -> None:
        if twice := sorted(names.keys() & self.shared.keys()):
            raise TypeError(f"{method}() repeats the argument {twice[0]!r} of partial()")
        try:
            self.signature.bind_partial(**names)
        except TypeError as error:
            raise TypeError(f"{self.function.__name__}.{method}() {error}") from None


class TaskDecorator(_Factory):
    is_setup = False
    is_teardown = False

    def __init__(self, function: Callable[..., Any], operator_class: Any, kwargs: dict[str, Any]) -> None:
        super().__init__(function, kwargs)
        self.operator_class = operator_class
        self.kwargs.setdefault("task_id", getattr(function, "__name__", None))
        if self.kwargs.get("multiple_outputs") is None:
            self.kwargs["multiple_outputs"] = _returns_dict(function)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __call__(self, *args: Any, **kwargs: Any) -> PlainXComArg:
        kwargs = self._with_default_args(self.shared | kwargs, len(args))
        self._check_call(args, kwargs)
        options = self._options()
        return self._finish(
            self.operator_class(python_callable=self.function, op_args=args, op_kwargs=kwargs, **options)
        )

    def _mapped(self, expansion: Expansion, strict: bool) -> PlainXComArg:
        options = self._options()
        options["task_id"] = get_unique_task_id(options["task_id"], options.get("dag"), options.get("task_group"))
        options |= {"python_callable": self.function, "op_kwargs": self.shared}
        return self._finish(_MappedFunction(self.operator_class, options, expansion, strict))

    def _check_call(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        """Fail while the file loads if the call lacks an argument that the context will not give."""
        try:
            given = self.signature.bind_partial(*args, **kwargs).arguments.keys() | CONTEXT_KEYS
            for name, each in self.signature.parameters.items():
                variadic = each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
                if each.default is each.empty and not variadic and name not in given:
                    raise TypeError(f"missing a required argument: {name!r}")
        except TypeError as error:
            raise TypeError(f"task {self.kwargs['task_id']!r}: {error}") from None

    def _options(self) -> dict[str, Any]:
        return {name: value for name, value in self.kwargs.items() if name != "on_failure_fail_dagrun"}

    def _with_default_args(self, kwargs: dict[str, Any], positional: int) -> dict[str, Any]:
        inherited = inherited_arguments(self.kwargs)
        return {
            name: inherited[name] for name in list(self.signature.parameters)[positional:] if name in inherited
        } | kwargs

    def _finish(self, operator: Any) -> PlainXComArg:
        if not (operator.doc or operator.doc_md or operator.doc_rst or operator.doc_json or operator.doc_yaml):
            operator.doc_md = self.function.__doc__
        if self.is_setup:
            operator.as_setup()
        if self.is_teardown:
            operator.as_teardown(on_failure_fail_dagrun=self.kwargs.get("on_failure_fail_dagrun"))
        return PlainXComArg(operator)


def task_decorator_factory(python_callable: Any = None, *, decorated_operator_class: Any, **kwargs: Any) -> Any:
    if python_callable is None:
        return lambda function: TaskDecorator(function, decorated_operator_class, dict(kwargs))
    return TaskDecorator(python_callable, decorated_operator_class, kwargs)


def _kind(operator_class: type[BaseOperator]) -> Callable[..., Any]:
    return functools.partial(task_decorator_factory, decorated_operator_class=operator_class)


_ISOLATED = {
    "virtualenv": "PythonVirtualenvOperator",
    "branch_virtualenv": "BranchPythonVirtualenvOperator",
    "external_python": "ExternalPythonOperator",
    "branch_external_python": "BranchExternalPythonOperator",
}


class _Task:
    """`@task`, with the other kinds as its attributes."""

    python = staticmethod(_kind(_PythonDecoratedOperator))
    bash = staticmethod(_kind(_BashDecoratedOperator))
    branch = staticmethod(_kind(decorated(BranchPythonOperator, "@task.branch")))
    short_circuit = staticmethod(_kind(decorated(ShortCircuitOperator, "@task.short_circuit")))

    def __call__(self, python_callable: Any = None, **kwargs: Any) -> Any:
        return self.python(python_callable, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name in _ISOLATED:
            from .operators import virtualenv

            make = _kind(decorated(getattr(virtualenv, _ISOLATED[name]), f"@task.{name}"))
            # The first positional argument of the external kinds is the interpreter.
            return lambda first=None, **kwargs: (
                make(**kwargs, python=first) if isinstance(first, str) else make(first, **kwargs)
            )
        if name == "sensor":
            from .sensors.checks import PythonSensor

            return functools.partial(_kind(decorated(PythonSensor, "@task.sensor")), multiple_outputs=False)
        from .providers import missing, registry

        if not name.startswith("_") and (found := registry.task_decorator(name)):
            return found
        raise AttributeError(f"there is no @task.{name}; its provider may be {missing.provider_of_type(name)}")

    def run_if(self, condition: Callable[[Context], Any], skip_message: str | None = None) -> Any:
        return self.skip_if(lambda context: not condition(context), skip_message or "its run_if condition is false")

    def skip_if(self, condition: Callable[[Context], Any], skip_message: str | None = None) -> Any:
        def decorate(factory: TaskDecorator) -> TaskDecorator:
            if not isinstance(factory, TaskDecorator):
                raise TypeError("@task.run_if and @task.skip_if go above a @task")
            earlier = factory.kwargs.get("pre_execute") or (lambda context: None)

            def check(context: Context) -> None:
                earlier(context)
                if condition(context):
                    raise AirflowSkipException(skip_message or "its skip_if condition is true")

            return factory.override(pre_execute=check)

        return decorate


task = _Task()


def _as_task(function: Any) -> TaskDecorator:
    if isinstance(function, _GroupDecorator):
        raise TypeError("a task group cannot be a setup or a teardown")
    made: TaskDecorator = function if isinstance(function, TaskDecorator) else task(function)
    return made


def setup(func: Any) -> TaskDecorator:
    return _as_task(func)._with(is_setup=True)


def teardown(_func: Any = None, *, on_failure_fail_dagrun: bool = False) -> Any:
    if _func is None:
        return functools.partial(teardown, on_failure_fail_dagrun=on_failure_fail_dagrun)
    return _as_task(_func)._with(is_teardown=True).override(on_failure_fail_dagrun=on_failure_fail_dagrun)


class _GroupDecorator(_Factory):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with self._group() as group:
            result = self.function(*args, **self.shared | kwargs)
        return group if result is None else result

    def _group(self) -> TaskGroup:
        options = {"tooltip": self.function.__doc__ or "", "add_suffix_on_collision": True, **self.kwargs}
        return TaskGroup(options.pop("group_id", None) or self.function.__name__, **options)

    def _mapped(self, expansion: Expansion, strict: bool) -> Any:
        parameters = self.signature.parameters
        names = expansion.names or [name for name in parameters if name not in self.shared]
        defaults = {name: each.default for name, each in parameters.items() if each.default is not each.empty}
        arguments = {name: MappedArgument(expansion, name, defaults.get(name, NOTSET)) for name in names}
        with self._group() as group:
            group.expansion = expansion
            group.dag.expansions.append(expansion)
            result = self.function(**self.shared, **arguments)
        connect([each for each in leaves(expansion.value) if isinstance(each, XComArg)], group)
        return group if result is None else result


def task_group(python_callable: Any = None, **options: Any) -> Any:
    """Turn a function that makes tasks into one that makes them in a group."""
    if callable(python_callable):
        return _GroupDecorator(python_callable, options)
    named = {"group_id": python_callable} if python_callable else {}
    return lambda function: _GroupDecorator(function, named | options)
