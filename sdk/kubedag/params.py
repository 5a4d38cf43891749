"""Params: values that a DAG declares and a run's conf may override."""

from collections.abc import Iterator, Mapping, MutableMapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

from .enums import NOTSET
from .exceptions import ParamValidationError
from .templates import Resolvable

if TYPE_CHECKING:
    from .dags import DAG


class Param:
    """A default with a JSON Schema, given as `schema` or as keywords."""

    def __init__(self, default: Any = NOTSET, description: str | None = None, **schema: Any) -> None:
        self.value, self.description = default, description
        self.schema: dict[str, Any] = schema.get("schema", schema)

    @property
    def has_value(self) -> bool:
        return self.value is not NOTSET and self.value is not None

    def resolve(self, value: Any = NOTSET, suppress_exception: bool = False) -> Any:
        """The value, or else the default, if it fits the schema."""
        value = self.value if value is NOTSET else value
        problem = "it has no default, so the run's conf must give it" if value is NOTSET else self._misfit(value)
        if problem and not suppress_exception:
            raise ParamValidationError(problem)
        return None if problem else value

    def _misfit(self, value: Any) -> str | None:
        if not self.schema:
            return None
        import jsonschema

        formats = jsonschema.FormatChecker()
        # Any ISO 8601 time will do, as in Airflow 2: defaults are often written as f"{datetime.now()}".
        formats.checks("date-time", ValueError)(
            lambda text: not isinstance(text, str) or bool(datetime.fromisoformat(text))
        )
        validator = jsonschema.Draft202012Validator(self.schema, format_checker=formats)
        return next((str(error.message) for error in validator.iter_errors(value)), None)


class ParamsDict(MutableMapping[str, Any]):
    """Params by name. Reading one gives its value."""

    def __init__(self, dict_obj: Mapping[str, Any] | None = None, suppress_exception: bool = False) -> None:
        self._params: dict[str, Param] = {}
        if dict_obj:
            self.update(dict_obj)

    def update(self, other: Any = (), /, **more: Any) -> None:
        super().update(other._params if isinstance(other, ParamsDict) else other, **more)

    def __setitem__(self, key: str, value: Any) -> None:
        if not isinstance(value, Param):
            value = Param(value, schema=self._params[key].schema if key in self._params else {})
        self._params[key] = value

    def __getitem__(self, key: str) -> Any:
        value = self._params[key].value
        return None if value is NOTSET else value

    def __delitem__(self, key: str) -> None:
        del self._params[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._params)

    def __len__(self) -> int:
        return len(self._params)

    def __repr__(self) -> str:
        return repr(self.dump())

    def get_param(self, key: str) -> Param:
        return self._params[key]

    def dump(self) -> dict[str, Any]:
        return dict(self)

    def check(self, key: str, value: Any = NOTSET) -> None:
        try:
            self._params[key].resolve(value)
        except ParamValidationError as error:
            raise ParamValidationError(f"param {key!r}: {error}") from None

    def for_run(self, conf: Mapping[str, Any]) -> dict[str, Any]:
        """The values under a run's conf. The defaults were checked when the DAG was compiled."""
        for key, param in self._params.items():
            if key in conf or not param.has_value:
                self.check(key, conf.get(key, NOTSET))
        return {**self, **conf}


class DagParam(Resolvable):
    """Stands for a param in a task's arguments."""

    def __init__(self, current_dag: "DAG", name: str, default: Any = NOTSET) -> None:
        if default is not NOTSET:
            current_dag.params[name] = default
        self._name = name

    def resolve(self, context: Mapping[str, Any]) -> Any:
        if self._name not in context["params"]:
            raise ParamValidationError(f"param {self._name!r} has no default, so the run's conf must give it")
        return context["params"][self._name]
