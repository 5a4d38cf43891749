"""The controller's own port: /healthz and /metrics."""

from collections import Counter

import prometheus_client
from aiohttp import web

from . import metrics
from .space import Space

PORT = 8080
_STUCK_SECONDS = 600


def _count(spaces: dict[str, Space]) -> None:
    for gauge in (metrics.RUNS, metrics.TASKS, metrics.DAGS):
        gauge.clear()
    for name, space in spaces.items():
        engines = [run.activity.engine for run in space.active.values() if run.activity and not run.over]
        for gauge, values in (
            (metrics.RUNS, [run.status.state or "queued" for run in space.runs.values() if not run.over]),
            (metrics.TASKS, [each.state for engine in engines if engine for each in engine.board.instances()]),
            (metrics.DAGS, [each.status.lower() for dag in space.dags.values() for each in dag.status.conditions]),
        ):
            for value, count in Counter(values).items():
                gauge.labels(name, value).set(count)


async def listen(spaces: dict[str, Space]) -> None:
    async def health(_: web.Request) -> web.Response:
        stuck = [name for name, space in spaces.items() if space.queue.longest_step > _STUCK_SECONDS]
        return web.Response(status=500, text=f"stuck in {stuck}") if stuck else web.Response(text="ok")

    async def figures(_: web.Request) -> web.Response:
        _count(spaces)
        return web.Response(body=prometheus_client.generate_latest(), content_type="text/plain")

    app = web.Application()
    app.add_routes([web.get("/healthz", health), web.get("/metrics", figures)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, port=PORT).start()
