"""The controller's process: `python -m kubedag_controller`."""

import asyncio
import logging
import os
import signal
import socket

import msgspec
import uvloop
from pythonjsonlogger.json import JsonFormatter

from kubedag_core import __version__
from kubedag_core.api import ApiError

from . import metrics, probes
from .client import Client, InCluster, Transport
from .lease import Lease
from .serving import serve
from .settings import Settings
from .space import Space
from .watching import watches

log = logging.getLogger("kubedag_controller")


class Fenced:
    """Writes only while the Lease is surely ours, so a leader that was frozen and wakes up does no harm."""

    def __init__(self, transport: Transport, lease: Lease) -> None:
        self._transport, self._lease = transport, lease

    async def send(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        if method != "GET" and not self._lease.valid:
            raise ApiError(0, "the Lease has not been renewed in time")
        return await self._transport.send(method, path, body, headers)


async def lead(spaces: dict[str, Space], lease: Lease, transport: Transport, settings: Settings) -> None:
    await lease.held.wait()
    log.info("leading", extra={"version": __version__, "namespaces": settings.namespaces})
    metrics.LEADER.set(1)
    spaces |= {name: Space(Client(Fenced(transport, lease), name), settings) for name in settings.namespaces}
    # Kopf ends on SIGTERM, or when a watch fails for good. Either way the process goes with it.
    jobs = [asyncio.create_task(job) for job in (*watches(spaces), *map(serve, spaces.values()))]
    for job in (await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED))[0]:
        job.result()


async def main(settings: Settings) -> None:
    transport, stop = InCluster(), asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    # On a connection of its own, so that a flood of work cannot delay its renewal.
    lease = Lease(Client(InCluster(), settings.home), settings.account, socket.gethostname())
    spaces: dict[str, Space] = {}
    await probes.listen(spaces)
    jobs = [asyncio.create_task(job) for job in (lease.keep(), lead(spaces, lease, transport, settings), stop.wait())]
    done, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
    jobs[0].cancel()
    await lease.release()
    error = next(filter(None, (job.exception() for job in done)), None)
    log.info("lost the Lease" if jobs[0] in done else "stopping", exc_info=error)
    os._exit(1 if error else 0)  # every step is safe to cut short


if __name__ == "__main__":
    given = msgspec.json.decode(os.environ["KUBEDAG_SETTINGS"], type=Settings)
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter("{levelname}{name}{message}", style="{", timestamp=True))
    logging.basicConfig(level=given.log_level.upper(), handlers=[handler])
    logging.getLogger("kopf").setLevel(logging.WARNING)  # it would log every event
    uvloop.run(main(given))
