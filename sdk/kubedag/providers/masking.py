"""Airflow's calls for keeping secrets out of logs."""

from typing import Any

from .. import runtime
from ..variables import is_sensitive, strings_in


def mask_secret(secret: Any, name: str | None = None) -> None:
    """Mask a string, or what a dict holds under names such as `password` and `token`."""
    wholly = is_sensitive(name) if name else not isinstance(secret, dict)
    for value, hidden in strings_in(secret, wholly):
        if hidden and value.lower() not in ("true", "false"):  # as under `use_token`
            runtime.settings.hide(value, in_log=True)


def redact(item: Any, name: str | None = None, max_depth: int | None = None, replacement: str = "***") -> Any:
    """A copy without the strings whose name, or a name above them, marks them as secrets."""
    if isinstance(item, dict):
        return {key: redact(each, name if is_sensitive(name) else key, None, replacement) for key, each in item.items()}
    if isinstance(item, list | tuple):
        return [redact(each, name, None, replacement) for each in item]
    return replacement if isinstance(item, str) and is_sensitive(name) else item
