"""Rendering template fields. Jinja is imported only for text that has template marks."""

import os
from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .logs import LoggingMixin
from .places import located

if TYPE_CHECKING:
    import jinja2

    from .dags import DAG


class Resolvable:
    """A value that is known only when the task runs."""

    def resolve(self, context: Mapping[str, Any]) -> Any:
        raise NotImplementedError


class literal(Resolvable):
    """A value for a template field that is not to be rendered."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def resolve(self, context: Mapping[str, Any]) -> Any:
        return self.value


def _date_filter(write: Callable[[Any], str]) -> Callable[[Any], str | None]:
    return lambda value: None if value is None else write(value)


DATE_FORMS: dict[str, Callable[[Any], str]] = {
    "ds": lambda value: value.strftime("%Y-%m-%d"),
    "ds_nodash": lambda value: value.strftime("%Y%m%d"),
    "ts": lambda value: value.isoformat(),
    "ts_nodash": lambda value: value.strftime("%Y%m%dT%H%M%S"),
    "ts_nodash_with_tz": lambda value: value.isoformat().replace("-", "").replace(":", ""),
}


def environment(dag: "DAG | None", native: bool = False) -> "jinja2.Environment":
    import jinja2

    options: dict[str, Any] = {"undefined": jinja2.StrictUndefined, "extensions": ["jinja2.ext.do"], "cache_size": 0}
    if dag:
        options["loader"] = jinja2.FileSystemLoader([dag.folder, *map(located, dag.template_searchpath or ())])
        options["undefined"] = dag.template_undefined or jinja2.StrictUndefined
        options |= dag.jinja_environment_kwargs or {}
    if native:
        from jinja2.nativetypes import NativeEnvironment
    env = NativeEnvironment(**options) if native else jinja2.Environment(**options)
    env.filters.update({name: _date_filter(write) for name, write in DATE_FORMS.items()})
    if dag:
        env.globals.update(dag.user_defined_macros or {})
        env.filters.update(dag.user_defined_filters or {})
    return env


def render(template: "jinja2.Template", context: Mapping[str, Any]) -> Any:
    """Like `template.render`, which would copy the context and so compute every lazy value in it."""
    variables: Any = ChainMap(context, template.globals)  # type: ignore[arg-type]
    try:
        return template.environment.concat(template.root_render_func(template.new_context(variables, shared=True)))
    except Exception:
        return template.environment.handle_exception()


def has_marks(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text


def leaves(value: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """Everything that rendering would visit in a value."""
    seen = set() if seen is None else seen
    if isinstance(value, str | Resolvable):
        yield value
    elif id(value) not in seen:
        seen.add(id(value))
        if isinstance(value, dict | list | tuple | set):
            inner: Iterable[Any] = value.values() if isinstance(value, dict) else value
        else:
            inner = [getattr(value, name, None) for name in _nested_fields(value)]
        for each in inner:
            yield from leaves(each, seen)


def _nested_fields(value: Any) -> Sequence[str]:
    fields = None if isinstance(value, type) else getattr(value, "template_fields", None)
    return fields if isinstance(fields, list | tuple) else list(fields) if isinstance(fields, set) else ()


class Templater(LoggingMixin):
    """Something with template fields. Providers call and override these methods, the private ones too."""

    template_fields: Collection[str] = ()
    template_ext: Sequence[str] = ()
    render_template_as_native_obj: bool | None = None

    def get_dag(self) -> "DAG | None":
        return None

    def _is_native(self, dag: "DAG | None") -> bool:
        own = self.render_template_as_native_obj
        return bool(dag and dag.render_template_as_native_obj) if own is None else own

    def get_template_env(self, dag: "DAG | None" = None) -> "jinja2.Environment":
        dag = dag or self.get_dag()
        return environment(dag, self._is_native(dag))

    def prepare_template(self) -> None:
        """Called between reading template files and rendering them."""

    def _names_file(self, value: object) -> bool:
        return isinstance(value, str) and value.endswith(tuple(self.template_ext))

    def _read_template(self, name: str) -> str:
        import jinja2

        env = self.get_template_env()
        try:
            return (env.loader or jinja2.DictLoader({})).get_source(env, name)[0]
        except jinja2.TemplateNotFound:
            folders = ", ".join(getattr(env.loader, "searchpath", ()))
            message = f"{name!r} is read as a template file because of its ending, but is not in {folders}"
            raise jinja2.TemplateNotFound(name, f"{message}. End it with a space if it names no template") from None

    def resolve_template_files(self) -> None:
        """Put the text of each template file in place of its name."""
        for field in self.template_fields if self.template_ext else ():
            value = getattr(self, field, None)
            if isinstance(value, list) and any(map(self._names_file, value)):
                setattr(self, field, [self._read_template(each) if self._names_file(each) else each for each in value])
            elif isinstance(value, str) and self._names_file(value):
                setattr(self, field, self._read_template(value))
        self.prepare_template()

    def render_template_fields(self, context: Mapping[str, Any], jinja_env: "jinja2.Environment | None" = None) -> None:
        self._do_render_template_fields(self, self.template_fields, context, jinja_env, set())

    def _do_render_template_fields(
        self, parent: Any, template_fields: Iterable[str], context: Mapping[str, Any], jinja_env: Any, seen_oids: Any
    ) -> None:
        for name in template_fields:
            if not hasattr(parent, name):
                raise AttributeError(f"{name!r} is in the template_fields of {type(parent).__name__}, which lacks it")
            value = getattr(parent, name)
            if parent is self and callable(value) and _takes_context(value):
                setattr(parent, name, value(context=context, jinja_env=jinja_env or self.get_template_env()))
            elif (rendered := self.render_template(value, context, jinja_env, seen_oids)) is not value:
                setattr(parent, name, rendered)

    def render_template(
        self, content: Any, context: Mapping[str, Any], jinja_env: Any = None, seen_oids: set[int] | None = None
    ) -> Any:
        seen = set() if seen_oids is None else seen_oids
        if id(content) in seen:
            return content
        if isinstance(content, str):
            return self._render_text(content, context, jinja_env)
        if isinstance(content, Resolvable):
            return content.resolve(context)

        def inner(value: Any) -> Any:
            return self.render_template(value, context, jinja_env, seen)

        if isinstance(content, dict):
            return {key: inner(value) for key, value in content.items()} if content else content
        if isinstance(content, tuple) and hasattr(content, "_fields"):
            return type(content)(*map(inner, content))
        for kind in (list, tuple, set):
            if isinstance(content, kind):
                return kind(map(inner, content)) if content else content
        if isinstance(content, os.PathLike) and hasattr(content, "conn_id") and has_marks(str(content)):
            return content.with_text(inner(str(content)))  # type: ignore[attr-defined]
        self._render_nested_template_fields(content, context, jinja_env, seen)
        return content

    def _render_nested_template_fields(
        self, content: Any, context: Mapping[str, Any], jinja_env: Any, seen_oids: set[int]
    ) -> None:
        if id(content) not in seen_oids and (fields := _nested_fields(content)):
            seen_oids.add(id(content))
            self._do_render_template_fields(content, fields, context, jinja_env, seen_oids)

    def _render_text(self, text: str, context: Mapping[str, Any], env: "jinja2.Environment | None") -> Any:
        dag = self.get_dag()
        if self._names_file(text):
            text = self._read_template(text)
        if env or has_marks(text) or self._is_native(dag) or (dag and dag.jinja_environment_kwargs):
            return self._render((env or self.get_template_env()).from_string(text), context)
        return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")  # all that Jinja would do to it

    def _render(self, template: "jinja2.Template", context: Mapping[str, Any], dag: "DAG | None" = None) -> Any:
        value = render(template, context)
        if hasattr(type(value), "_fail_with_undefined_error"):
            str(value)  # native rendering hands an undefined name back; a strict one raises here
        return value


def _takes_context(function: Callable[..., Any]) -> bool:
    """Whether a field's value is a function that computes the field."""
    code = getattr(function, "__code__", None)
    return code is not None and {"context", "jinja_env"} <= set(code.co_varnames)
