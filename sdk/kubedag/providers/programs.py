"""What providers need for work that runs in other programs: scripts, virtual environments and Kerberos tickets."""

import re
import socket
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from ..exceptions import AirflowException
from ..processes import SubprocessHook
from .configuration import conf

_SCRIPT = """\
from __future__ import annotations
import sys as _sys, {pickling_library} as _serializer
{python_callable_source}
_given = open(_sys.argv[1], "rb").read()
_given = _serializer.loads(_given) if _given else {{"args": [], "kwargs": {{}}}}
_result = {python_callable}(*_given["args"], **_given["kwargs"])
with open(_sys.argv[2], "wb") as _file:
    _serializer.dump(_result, _file)
"""


class _Serializers(dict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return import_module(name)


SERIALIZERS = _Serializers.fromkeys(("pickle", "dill", "cloudpickle"))


def write_python_script(jinja_context: Mapping[str, Any], filename: str, **rendering: Any) -> None:
    """The script of a `@task.docker`: it reads the arguments from one file and writes the result to another."""
    Path(filename).write_text(_SCRIPT.format_map(jinja_context))


def execute_in_subprocess(cmd: Sequence[str], cwd: str | None = None, env: Mapping[str, str] | None = None) -> None:
    code, last_line = SubprocessHook().run_command(cmd, env, cwd=cwd or ".")
    if code:
        raise AirflowException(f"{cmd[0]} exited with code {code}: {last_line}")


def prepare_virtualenv(
    venv_directory: str, python_bin: str, system_site_packages: bool, requirements: Iterable[str] | None = None
) -> str:
    shared = ["--system-site-packages"] if system_site_packages else []
    execute_in_subprocess([python_bin, "-m", "venv", *shared, venv_directory])
    python = f"{venv_directory}/bin/python"
    if requirements:
        execute_in_subprocess([python, "-m", "pip", "install", *requirements])
    return python


def get_components(principal: str | None) -> list[str] | None:
    return re.split("[/@]", principal) if principal else None


def replace_hostname_pattern(components: Sequence[str], host: str | None = None) -> str:
    service, _, realm = components
    return f"{service}/{(host or socket.getfqdn()).lower()}@{realm}"


def get_kerberos_principal(principal: str | None) -> str:
    return principal or str(conf.get("kerberos", "principal")).replace("_HOST", socket.getfqdn())


def renew_from_kt(principal: str | None, keytab: str, exit_on_fail: bool = True) -> int:
    command = ["kinit", "-k", "-t", keytab, "-c", conf.get("kerberos", "ccache"), get_kerberos_principal(principal)]
    code, last_line = SubprocessHook().run_command(command)
    if code and exit_on_fail:
        raise AirflowException(f"kinit failed: {last_line}")
    return code
