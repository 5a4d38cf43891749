"""Airflow's `conf`. There is no airflow.cfg: settings come from `AIRFLOW__SECTION__KEY`, or else are defaults."""

import json
import os
from collections.abc import Callable
from typing import Any

from ..enums import NOTSET
from ..exceptions import AirflowConfigException
from .host import import_string
from .masking import mask_secret
from .registry import installed

_DEFAULTS = {
    "core": {"default_timezone": "utc", "executor": "KubernetesExecutor", "security": "", "unit_test_mode": "False"},
    "operators": {"default_deferrable": "False", "default_owner": "airflow", "default_queue": "default"},
    "kerberos": {"ccache": "/tmp/krb5_ccache", "principal": "airflow"},
    "sensors": {"default_timeout": "604800"},
    "logging": {"logging_level": "INFO", "remote_logging": "False"},
    "api": {"base_url": "http://localhost:8080"},
    "webserver": {"base_url": "http://localhost:8080"},
    "email": {
        "email_backend": "kubedag.providers.mail.send_email_smtp",
        "email_conn_id": "smtp_default",
        "ssl_context": "default",
    },
    "smtp": {
        "smtp_host": "",
        "smtp_port": "25",
        "smtp_starttls": "True",
        "smtp_ssl": "False",
        "smtp_mail_from": "kubedag@example.com",
        "smtp_timeout": "30",
        "smtp_retry_limit": "5",
    },
}
_FOLDERS = {("core", "dags_folder"): "dags", ("core", "plugins_folder"): "plugins"}
_BOOLEANS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}


def _variable(section: str, key: str) -> str:
    return f"AIRFLOW__{section.replace('.', '_')}__{key}".upper()


def _provider_defaults(section: str) -> dict[str, str]:
    sections = (provider.data.get("config", {}).get(section, {}) for provider in installed().values())
    options = {key: option for each in sections for key, option in each.get("options", {}).items()}
    return {key: option["default"] for key, option in options.items() if option.get("default") is not None}


class Configuration:
    """The methods take and ignore Airflow's further keywords, which choose among its own sources."""

    def get(self, section: str, key: str, fallback: Any = NOTSET, **sources: Any) -> Any:
        section, key = section.lower(), key.lower()
        text = os.environ.get(_variable(section, key), _DEFAULTS.get(section, {}).get(key))
        if text is None and (section, key) in _FOLDERS:
            text = os.path.join(os.environ.get("AIRFLOW_HOME", "."), _FOLDERS[section, key])
        if text is None and section not in _DEFAULTS:
            text = _provider_defaults(section).get(key)
        if text is None and fallback is NOTSET:
            raise AirflowConfigException(f"the setting [{section}] {key} has no value; set {_variable(section, key)}")
        mask_secret(text, key)
        return fallback if text is None else text

    def _convert(self, convert: Callable[[str], Any], kind: str, section: str, key: str, fallback: Any) -> Any:
        text = self.get(section, key, NOTSET if fallback is NOTSET else None)
        if not text and fallback is not NOTSET:
            return fallback
        try:
            return convert(text.strip())
        except (ValueError, LookupError, ImportError, AttributeError) as error:
            raise AirflowConfigException(f"{_variable(section, key)} must be {kind}, not {text!r}") from error

    def getboolean(self, section: str, key: str, fallback: Any = NOTSET, **sources: Any) -> Any:
        return self._convert(lambda text: _BOOLEANS[text.lower()], "True or False", section, key, fallback)

    def getint(self, section: str, key: str, fallback: Any = NOTSET, **sources: Any) -> Any:
        return self._convert(int, "a whole number", section, key, fallback)

    def getfloat(self, section: str, key: str, fallback: Any = NOTSET, **sources: Any) -> Any:
        return self._convert(float, "a number", section, key, fallback)

    def getjson(self, section: str, key: str, fallback: Any = None, **sources: Any) -> Any:
        return self._convert(json.loads, "JSON", section, key, fallback)

    def getimport(self, section: str, key: str, fallback: Any = NOTSET, **sources: Any) -> Any:
        return self._convert(import_string, "a name that can be imported", section, key, fallback)

    def getlist(self, section: str, key: str, delimiter: str = ",", fallback: Any = NOTSET, **sources: Any) -> Any:
        return self._convert(lambda text: [each.strip() for each in text.split(delimiter)], "", section, key, fallback)

    get_mandatory_value = get

    def has_option(self, section: str, option: str, **sources: Any) -> bool:
        return self.get(section, option, None) is not None

    def getsection(self, section: str, **sources: Any) -> dict[str, str] | None:
        prefix = _variable(section, "")
        given = [name.removeprefix(prefix).lower() for name in os.environ if name.startswith(prefix)]
        keys = [*(_DEFAULTS.get(section) or _provider_defaults(section)), *given]
        return {key: self.get(section, key) for key in keys} or None

    def has_section(self, section: str) -> bool:
        return self.getsection(section) is not None

    def __getitem__(self, section: str) -> dict[str, str]:
        return self.getsection(section) or {}

    def set(self, section: str, option: str, value: str) -> None:
        os.environ[_variable(section, option)] = value


conf = Configuration()
