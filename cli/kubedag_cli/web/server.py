"""HTTP: routes, refusals and headers. Nothing is cached here, so each answer passes Kubernetes' own access control."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from kubedag_core import names
from kubedag_core.api import ApiError
from kubedag_core.model import Invalid, Object

from ..cluster import Cluster
from . import changes, code, settings, timing, views
from .access import Access

_STATIC = Path(__file__).parent / "static"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# Each takes the visitor's cluster. Its other arguments come from the query of a GET, or the JSON body of a POST.
Endpoint = Callable[..., object]
_READS: list[Endpoint] = [
    *(views.dags, views.recent, views.dag, views.graph, views.task, views.log, views.assets),
    *(timing.timeline, timing.durations, code.code, settings.variables, settings.connections),
]
_WRITES: list[Endpoint] = [
    *(changes.trigger, changes.suspend, changes.backfill, changes.act, changes.cancel, changes.post_asset),
    *(settings.set_variable, settings.set_connection),
]


def _json(data: object, status: int = 200) -> web.Response:
    headers = {"Cache-Control": "no-store"}
    return web.Response(body=msgspec.json.encode(data), status=status, content_type="application/json", headers=headers)


def _handler(access: Access, endpoint: Endpoint) -> Handler:
    """The endpoint's keyword arguments, with their types and defaults, are the schema of its request."""
    defaults = endpoint.__kwdefaults__ or {}
    hints = get_type_hints(endpoint, include_extras=True)
    fields: list[Any] = [
        (name, kind, defaults.get(name, msgspec.NODEFAULT))
        for name, kind in hints.items()
        if name not in ("cluster", "return")
    ]
    schema = msgspec.defstruct("Request", fields, kw_only=True, forbid_unknown_fields=True, rename="camel")

    async def handle(request: web.Request) -> web.Response:
        cluster = access.cluster_for(request.headers, request.match_info["namespace"])
        try:
            if request.method == "POST":
                given = msgspec.json.decode(await request.read(), type=schema)
            else:
                given = msgspec.convert(dict(request.query), schema, strict=False)
        except (msgspec.DecodeError, RecursionError) as error:
            raise Invalid(f"bad request: {error}") from None
        return _json(await asyncio.to_thread(endpoint, cluster, **msgspec.structs.asdict(given)))

    return handle


def application(access: Access, namespaces: list[str]) -> web.Application:
    @web.middleware
    async def refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            access.check_site(request.headers)
            return await handler(request)
        except Invalid as error:
            return _json({"error": str(error)}, 400)
        except ApiError as error:
            return _json({"error": str(error), "shared": access.shared}, error.code if error.code >= 400 else 502)

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-cache")

    async def index(request: web.Request) -> web.FileResponse:
        return web.FileResponse(_STATIC / "index.html")

    def session(cluster: Cluster) -> Object:
        if access.shared:
            cluster.call("GET", f"/apis/{names.API_VERSION}")  # only the cluster can tell whether a token is good
        return {"namespaces": namespaces, "shared": access.shared}

    async def greet(request: web.Request) -> web.Response:
        return _json(await asyncio.to_thread(session, access.cluster_for(request.headers, namespaces[0])))

    app = web.Application(middlewares=[refusals], client_max_size=2 * 1024 * 1024)
    app.on_response_prepare.append(add_headers)
    app.add_routes([web.get("/", index), web.static("/static", _STATIC), web.get("/api/session", greet)])
    for route, endpoints in ((web.get, _READS), (web.post, _WRITES)):
        app.add_routes(route(f"/api/{{namespace:[a-z0-9-]+}}/{e.__name__}", _handler(access, e)) for e in endpoints)
    return app
