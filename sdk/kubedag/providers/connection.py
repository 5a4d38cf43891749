"""Connections, in Airflow's URI and JSON forms. No error here repeats the text, which holds a password."""

import json
import os
import re
from dataclasses import KW_ONLY, InitVar, dataclass, field
from typing import Any, Self
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from kubedag_core.model import Invalid, Object, suggest

from .. import runtime
from ..exceptions import AirflowException, AirflowNotFoundException
from ..logs import LoggingMixin
from .configuration import conf
from .containers import prune_dict
from .host import import_string
from .masking import mask_secret
from .missing import provider_of_type
from .registry import ProvidersManager

FIELDS = ("conn_type", "description", "host", "login", "password", "schema", "port", "extra")
_WHOLE_EXTRA = "__extra__"  # the query key for an extra that is more than flat strings
_URI = re.compile(r"(?P<type>[A-Za-z][-+.\w]*)://(?P<protocol>[A-Za-z][-+.\w]*://)?(?P<rest>.*)", re.DOTALL)


def _uri_fields(uri: str) -> Object:
    match = _URI.fullmatch(uri.strip())
    if not match:
        raise Invalid("it is neither JSON nor a URI such as postgres://login:password@host:5432/schema")
    try:
        parts = urlsplit("//" + match["rest"])
        port = parts.port
    except ValueError:
        raise Invalid("its host or port is malformed; a / ? # or [ in a password must be percent-encoded") from None
    host = unquote(parts.hostname or "")
    if "/" in host:  # a path or a URL, whose case matters
        host = unquote(parts.netloc.rpartition("@")[2].partition(":")[0])
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    return {
        "conn_type": _type_name(match["type"].lower()),
        "host": host and (match["protocol"] or "") + host,
        "login": parts.username and unquote(parts.username),
        "password": parts.password and unquote(parts.password),
        "schema": unquote(parts.path[1:]),
        "port": port,
        "extra": query.get(_WHOLE_EXTRA, query or None),
    }


def _type_name(given: str) -> str:
    return "postgres" if given == "postgresql" else given.replace("-", "_")


@dataclass(eq=False)
class Connection(LoggingMixin):
    conn_id: Any = None
    conn_type: str | None = None
    description: str | None = None
    host: str | None = None
    login: str | None = None
    password: str | None = field(default=None, repr=False)
    schema: str | None = None
    port: int | None = None
    extra: Any = field(default=None, repr=False)
    _: KW_ONLY
    uri: InitVar[str | None] = None

    def __post_init__(self, uri: str | None) -> None:
        if uri and any(getattr(self, name) for name in FIELDS if name != "description"):
            raise AirflowException("a Connection takes a uri or single fields, not both")
        vars(self).update(_uri_fields(uri) if uri else {})
        self.set_extra(self.extra)
        mask_secret(self.password)
        mask_secret(self._extras())

    @classmethod
    def parse(cls, conn_id: str, given: str | Object) -> Self:
        """Read a URI, JSON text or its fields."""
        try:
            if isinstance(given, str) and not given.lstrip().startswith("{"):
                return cls(conn_id, uri=given)
            return cls._from_fields(conn_id, json.loads(given) if isinstance(given, str) else given)
        except (ValueError, RecursionError, AirflowException) as error:
            cause = f"its JSON is malformed: {error}" if isinstance(error, json.JSONDecodeError) else error
            raise Invalid(f"the connection {conn_id!r} cannot be read: {cause}") from None

    @classmethod
    def _from_fields(cls, conn_id: str, given: Object) -> Self:
        fields = {name: value for name, value in given.items() if value is not None and name != "conn_id"}
        extra, port = fields.pop("extra_dejson", fields.pop("extra", None)), str(fields.pop("port", ""))
        for name, value in fields.items():
            if name not in (*FIELDS, "uri"):
                raise Invalid(f"it has the unknown field {name!r}{suggest(str(name), FIELDS)}")
            if isinstance(value, dict | list):
                raise Invalid(f"its {name} must be text")
        if port and not port.isdecimal():
            raise Invalid("its port must be a number")
        texts = {name: _type_name(str(value)) if name == "conn_type" else str(value) for name, value in fields.items()}
        return cls(conn_id, port=int(port) if port else None, extra=extra or None, **texts)

    @classmethod
    def from_json(cls, value: str, conn_id: Any = None) -> Self:
        return cls.parse(conn_id, value)

    @classmethod
    def from_uri(cls, uri: str, conn_id: str) -> Self:
        return cls.parse(conn_id, uri)

    @classmethod
    def find(cls, conn_id: str) -> Self | None:
        """From `AIRFLOW_CONN_*`, or else the stored settings, or else one of the two that need no setting up."""
        given = os.environ.get(f"AIRFLOW_CONN_{conn_id.upper()}") or runtime.settings.connection(conn_id)
        found = given or _built_in(conn_id)
        return cls.parse(conn_id, found) if found else None

    @classmethod
    def get(cls, conn_id: str) -> Self:
        found = cls.find(conn_id) if conn_id else None
        if found is None:
            advice = f"add it with `kubedag connections set {conn_id} URI`"
            raise AirflowNotFoundException(f"The conn_id `{conn_id}` isn't defined; {advice}")
        return found

    get_connection_from_secrets = get

    @classmethod
    async def async_get(cls, conn_id: str) -> Self:
        return cls.get(conn_id)

    def _extras(self) -> Any:
        try:
            return json.loads(self.extra or "{}")
        except ValueError:
            return None

    @property
    def extra_dejson(self) -> Any:
        extras = self._extras()
        if extras is None:
            self.log.warning("The extra of the connection %r is not JSON, so it counts as empty", self.conn_id)
        return extras or {}

    async def aextra_dejson(self) -> Any:
        return self.extra_dejson

    def get_extra_dejson(self) -> Any:
        return self.extra_dejson

    def get_extra(self) -> Any:
        return self.extra

    def set_extra(self, value: Any) -> None:
        self.extra = value if value is None or isinstance(value, str) else json.dumps(value, default=str)

    def get_password(self) -> str | None:
        return self.password

    def set_password(self, value: str | None) -> None:
        mask_secret(value)
        self.password = value

    def get_uri(self) -> str:
        kind = (self.conn_type or "").lower().replace("_", "-")
        protocol, mark, host = (self.host or "").rpartition("://")
        if protocol == self.conn_type:
            protocol, mark, host = "", "", self.host or ""
        user = quote(self.login or "", safe="") + ("" if self.password is None else ":" + quote(self.password, safe=""))
        at = "@" if user or (self.port and not host) else ""
        port = f":{self.port}" if self.port else ""
        path = f"/{quote(self.schema or '', safe='')}" if self.schema or self.extra else ""
        return f"{kind and kind + ':'}//{protocol}{mark}{user}{at}{quote(host, safe='')}{port}{path}{self._query()}"

    async def aget_uri(self) -> str:
        return self.get_uri()

    def _query(self) -> str:
        extras = self._extras()
        flat = extras and isinstance(extras, dict) and all(isinstance(value, str) for value in extras.values())
        return "?" + urlencode(extras if flat else {_WHOLE_EXTRA: self.extra}) if self.extra else ""

    def to_dict(self, *, prune_empty: bool = False, validate: bool = True) -> Object:
        fields = {name: getattr(self, name) for name in ("conn_id", *FIELDS)} | {"extra": self._extras() or self.extra}
        return dict(prune_dict(fields)) if prune_empty else fields | {"extra": self.extra_dejson}

    def as_json(self) -> str:
        return json.dumps({name: value for name, value in self.to_dict(prune_empty=True).items() if name in FIELDS})

    def get_hook(self, *, hook_params: Object | None = None) -> Any:
        hook = ProvidersManager().hooks.get(self.conn_type or "")
        if hook is None:
            raise AirflowException(
                f"no installed provider has a hook for the type {self.conn_type!r} of the connection {self.conn_id!r}; "
                f"add one to the task's image, such as {provider_of_type(self.conn_type or '')}"
            )
        kind = import_string(hook.hook_class_name)
        return kind(**{hook.connection_id_attribute_name: self.conn_id}, **hook_params or {})

    def test_connection(self) -> tuple[bool, str]:
        try:
            return tuple(self.get_hook().test_connection())
        except Exception as error:
            return False, str(error)


def _built_in(conn_id: str) -> Object | None:
    if conn_id == "fs_default":
        return {"conn_type": "fs", "extra": {"path": "/"}}
    return configured_smtp() if conn_id == "smtp_default" else None


def configured_smtp() -> Object | None:
    """The `AIRFLOW__SMTP__*` settings as the connection that the SMTP provider would want."""
    if not conf.get("smtp", "smtp_host"):
        return None
    return {
        "conn_type": "smtp",
        "host": conf.get("smtp", "smtp_host"),
        "port": conf.getint("smtp", "smtp_port"),
        "login": conf.get("smtp", "smtp_user", None) or None,
        "password": conf.get("smtp", "smtp_password", None) or None,
        "extra": {
            "from_email": conf.get("smtp", "smtp_mail_from"),
            "disable_ssl": not conf.getboolean("smtp", "smtp_ssl"),
            "disable_tls": conf.getboolean("smtp", "smtp_ssl") or not conf.getboolean("smtp", "smtp_starttls"),
            "timeout": conf.getint("smtp", "smtp_timeout"),
            "retry_limit": conf.getint("smtp", "smtp_retry_limit"),
        },
    }
