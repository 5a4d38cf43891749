"""Variables: from `AIRFLOW_VAR_*`, or else from the stored settings."""

import json
import os
from collections.abc import Iterator
from typing import Any

from . import runtime
from .enums import NOTSET
from .exceptions import VariableNotFound

_SENSITIVE = (
    *("access_key", "access_token", "api_key", "apikey", "authorization", "keyfile_dict", "passphrase", "passwd"),
    *("password", "private_key", "secret", "service_account", "token"),
    *("account_key", "auth_header", "bearer", "connection_string", "dsn", "service_key", "webhook_url"),
)


def is_sensitive(name: object) -> bool:
    """Whether a name says that its value is a secret."""
    return any(word in str(name).lower().replace("-", "_") for word in _SENSITIVE)


def strings_in(value: Any, secret: bool) -> Iterator[tuple[str, bool]]:
    """Each string in a JSON value, and whether a name above it marks it as a secret."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from strings_in(each, secret or is_sensitive(name))
    elif isinstance(value, list):
        for each in value:
            yield from strings_in(each, secret)
    elif isinstance(value, str):
        yield value, secret


def _hide(key: str, text: str) -> None:
    runtime.settings.hide(text, in_log=is_sensitive(key))
    try:
        parsed = json.loads(text)
    except ValueError:
        return
    for value, secret in strings_in(parsed, is_sensitive(key)):
        runtime.settings.hide(value, in_log=secret)


class Variable:
    @classmethod
    def get(
        cls,
        key: str,
        default_var: Any = NOTSET,
        deserialize_json: bool = False,
        *,
        default: Any = NOTSET,
    ) -> Any:
        text = os.environ.get(f"AIRFLOW_VAR_{key.upper()}")
        text = runtime.settings.variable(key) if text is None else text
        if text is None:
            if default is NOTSET and default_var is NOTSET:
                raise VariableNotFound(f"Variable {key!r} does not exist; add it with `kubedag variables set`")
            return default_var if default is NOTSET else default
        _hide(key, text)
        try:
            return json.loads(text) if deserialize_json else text
        except json.JSONDecodeError as error:
            raise json.JSONDecodeError(f"Variable {key!r} is not JSON: {error.msg}", text, error.pos) from None

    @classmethod
    def set(cls, key: str, value: Any, description: str | None = None, serialize_json: bool = False) -> None:
        text = json.dumps(value, indent=2) if serialize_json else str(value)
        _hide(key, text)
        runtime.settings.set_variable(key, text)

    @classmethod
    def update(cls, key: str, value: Any, serialize_json: bool = False) -> None:
        cls.get(key)
        cls.set(key, value, serialize_json=serialize_json)

    @classmethod
    def setdefault(cls, key: str, default: Any, description: str | None = None, deserialize_json: bool = False) -> Any:
        if cls.get(key, None) is None:
            cls.set(key, default, serialize_json=deserialize_json)
            return default
        return cls.get(key, deserialize_json=deserialize_json)

    @classmethod
    def delete(cls, key: str) -> None:
        runtime.settings.set_variable(key, None)


class VariableAccessor:
    """`var.value` and `var.json` in templates."""

    def __init__(self, deserialize_json: bool) -> None:
        self._json = deserialize_json

    def __getattr__(self, key: str) -> Any:
        if key.startswith("__"):
            raise AttributeError(key)
        return self.get(key)

    def get(self, key: str, default: Any = NOTSET) -> Any:
        return Variable.get(key, default, self._json)
