"""Variables and connections: one Secret each, with a key for every entry."""

import binascii
import re
from collections.abc import Mapping

from kubedag_core import limits, names
from kubedag_core.api import ApiError
from kubedag_core.model import Invalid

from .masking import spellings
from .store import Store

_ESCAPED = "hex."  # a Secret's keys hold only letters, digits, dots, dashes and underscores


def _secret_key(key: str) -> str:
    plain = re.fullmatch(r"[-\w][-.\w]*", key, re.ASCII) and not key.startswith(_ESCAPED)
    stored = key if plain else _ESCAPED + key.encode().hex()
    if not key or len(stored) > limits.ID_LENGTH:
        raise Invalid(f"a key needs 1 to {limits.ID_LENGTH} characters, or half that if it has unusual ones")
    return stored


def _given_key(stored: str) -> str:
    escaped = re.fullmatch(r"hex\.((?:[0-9a-f]{2})+)", stored)
    return bytes.fromhex(escaped[1]).decode(errors="replace") if escaped else stored


class SecretMap:
    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name = store, name

    def all(self) -> dict[str, str]:
        data = (self._store.get("secrets", self._name) or {}).get("data") or {}
        return {_given_key(key): binascii.a2b_base64(value).decode(errors="replace") for key, value in data.items()}

    def update(self, values: Mapping[str, str | None]) -> None:
        """Set entries, and delete those given as None. Others are left alone, whoever else is writing."""
        data = {
            _secret_key(key): None if value is None else binascii.b2a_base64(value.encode(), newline=False).decode()
            for key, value in values.items()
        }
        if self._store.get("secrets", self._name) is None:
            try:
                self._store.create("secrets", {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": self._name}})
            except ApiError as error:
                if error.code != 409:
                    raise
        try:
            self._store.patch("secrets", self._name, {"data": data})
        except ApiError as error:
            if error.code in (413, 422):
                raise Invalid(f"the Secret {self._name} would outgrow its limit of 1 MiB") from None
            raise


class StoredSettings:
    """The SDK's `Settings`. It remembers the values that must not be shown."""

    def __init__(self, store: Store) -> None:
        self._variables = SecretMap(store, names.VARIABLES_SECRET)
        self._connections = SecretMap(store, names.CONNECTIONS_SECRET)
        self._hidden: set[str] = set()

    def variable(self, key: str) -> str | None:
        return self._variables.all().get(key)

    def set_variable(self, key: str, value: str | None) -> None:
        self._variables.update({key: value})

    def connection(self, conn_id: str) -> str | None:
        return self._connections.all().get(conn_id)

    def hide(self, value: str, *, in_log: bool) -> None:
        self._hidden |= spellings(value)

    def conceal(self, text: str) -> str:
        for value in sorted(self._hidden, key=len, reverse=True):
            text = text.replace(value, "***")
        return text
