"""The work queue. Kopf's event handlers never retry, so retries and timers are here."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import datetime

from kubedag_core.api import ApiError
from kubedag_core.clock import utcnow

from . import metrics

Key = tuple[str, str]  # a kind and a name
_WORKERS = 16
log = logging.getLogger(__name__)


class WorkQueue:
    """One key is never worked on twice at once, and any number of wake-ups while it waits count as one."""

    def __init__(self, namespace: str) -> None:
        self._namespace = namespace
        self._queue: asyncio.Queue[Key] = asyncio.Queue()
        self._wanted: set[Key] = set()
        self._busy: dict[Key, float] = {}
        self._timers: dict[Key, asyncio.TimerHandle] = {}
        self._failures: dict[Key, int] = {}

    def wake(self, key: Key) -> None:
        # A key that is backing off will see this at its next try. One in mid-try may have missed it.
        if key in self._busy or key not in self._failures:
            self._push(key)

    def _push(self, key: Key) -> None:
        if key not in self._wanted and key not in self._busy:
            self._queue.put_nowait(key)
        self._wanted.add(key)

    def _later(self, key: Key, seconds: float) -> None:
        self._timers[key] = asyncio.get_running_loop().call_later(seconds, self._push, key)

    @property
    def backlog(self) -> int:
        return self._queue.qsize()

    @property
    def longest_step(self) -> float:
        now = asyncio.get_running_loop().time()
        return now - min(self._busy.values(), default=now)

    async def serve(self, step: Callable[[Key], Awaitable[datetime | None]]) -> None:
        """`step` returns when it wants to run again, if it knows of a time."""
        async with asyncio.TaskGroup() as workers:
            for _ in range(_WORKERS):
                workers.create_task(self._work(step))

    async def _work(self, step: Callable[[Key], Awaitable[datetime | None]]) -> None:
        while True:
            key = await self._queue.get()
            self._wanted.discard(key)
            self._busy[key] = asyncio.get_running_loop().time()
            if timer := self._timers.pop(key, None):
                timer.cancel()
            try:
                again = await step(key)
            except Exception as error:
                self._failed(key, error)
            else:
                self._failures.pop(key, None)
                if again:  # capped, so that a wall clock that jumps is noticed
                    self._later(key, min(max((again - utcnow()).total_seconds(), 0) + 0.001, 300))
            del self._busy[key]
            if key in self._wanted:
                self._queue.put_nowait(key)

    def _failed(self, key: Key, error: Exception) -> None:
        self._failures[key] = count = self._failures.get(key, 0) + 1
        self._wanted.discard(key)
        self._later(key, min(0.02 * 3 ** min(count - 1, 10), 10))
        metrics.RECONCILE_ERRORS.inc()
        refused = isinstance(error, ApiError)
        level = logging.DEBUG if isinstance(error, ApiError) and error.code == 409 else logging.WARNING
        where = {"namespace": self._namespace, "kind": key[0], "resource": key[1]}
        log.log(level, "will try again: %s", error, exc_info=not refused, extra=where)
