"""The real controller on virtual time, between a faulty network and a model of a node."""

import asyncio
import contextlib
import copy
import logging
import random
import selectors
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from unittest import mock

from kubedag_controller.client import Client
from kubedag_controller.serving import serve
from kubedag_controller.settings import Settings
from kubedag_controller.space import WATCHED, Space
from kubedag_core import clock, names
from kubedag_core.api import ApiError
from kubedag_core.attempt import Assignment, Outcome, read_attempt
from kubedag_core.task import PodOptions
from kubedag_runner import attempt as runner
from tests.simulation.api_model import ApiModel, matches

BEGINNING = datetime(2027, 1, 1, tzinfo=UTC)
ARCHIVED = {names.ARCHIVED_LABEL: "true"}


class VirtualLoop(asyncio.SelectorEventLoop):
    """Where a loop would sleep, its clock jumps."""

    def __init__(self):
        self.seconds = 0.0

        class Jumping(selectors.SelectSelector):
            def select(_, timeout):
                self.seconds += timeout + 1e-6
                return []

        super().__init__(Jumping())

    def time(self):
        return self.seconds


@dataclass
class Faults:
    """Chances, for each request, event or pod."""

    refused: float = 0
    reply_lost: float = 0
    crash: float = 0
    event_dropped: float = 0
    event_late: float = 0
    pod_lost: float = 0


@dataclass
class Execution:
    order: Assignment
    began: datetime
    ended: datetime | None = None


class World:
    def __init__(self, seed, behave=None, faults=None, **settings):
        """`behave` gives, for an assignment, the seconds that its code takes and the fields of its outcome."""
        self.random, self.faults = random.Random(seed), faults or Faults()
        self.behave = behave or (lambda order: (1, {"state": "success"}))
        self.loop = VirtualLoop()
        self.api = ApiModel(self.now)
        self.api.listeners += [self._tell_controller, self._tell_node]
        self.executions, self.requests, self.errors = [], Counter(), []
        defaults = {"pod_retention": "2s", "resync": "20s"}
        self.settings = Settings(
            namespaces=["sim"], home="", account="", task=PodOptions(image="x"), **defaults | settings
        )
        self.space = self._controller = None
        self._pods = {}

    def now(self):
        return BEGINNING + timedelta(seconds=self.loop.time())

    def chance(self, probability):
        return self.random.random() < probability

    def play(self, story):
        """Run a coroutine function with the controller beside it."""
        times = SimpleNamespace(now=lambda _: self.now(), fromisoformat=datetime.fromisoformat)
        handler = logging.Handler()
        handler.emit = lambda record: record.exc_info and self.errors.append(record.exc_info[1])
        logger = logging.getLogger("kubedag_controller")
        self.loop.set_exception_handler(lambda _, context: self.errors.append(context.get("exception") or context))

        async def main():
            self.restart()
            await story()

        with (
            mock.patch.object(clock, "datetime", times),
            mock.patch.multiple(logger, handlers=[handler], propagate=False),
            asyncio.Runner(loop_factory=lambda: self.loop) as running,
        ):
            running.run(main())
        if self.errors:
            raise self.errors[0]

    async def until(self, check, seconds=3000):
        for _ in range(seconds):
            if self.errors:
                raise self.errors[0]
            if check():
                return
            await asyncio.sleep(1)
        stuck = {run["metadata"]["name"]: run.get("status") for run in self.runs() if not self.settled(run)}
        raise AssertionError(f"it never came to that; open runs: {stuck}")

    # What people do

    def apply(self, kind, name, **spec):
        return self.api.create(kind, {"metadata": {"name": name}, "spec": spec})

    def runs(self, dag=None):
        return [each for each in self.api.list("dagruns", {}) if dag in (None, each["spec"]["dag"])]

    @staticmethod
    def settled(run):
        status = run.get("status", {})
        return status.get("settled") and status.get("epoch", 0) == len(run["spec"].get("actions", ()))

    def at_rest(self):
        return all(map(self.settled, self.runs())) and not self.api.list("pods", {})

    # The controller

    def restart(self, pause=0):
        if self._controller:
            self._controller.cancel()
        self.space = space = Space(Client(_Network(self), "sim"), self.settings)

        async def later():
            await asyncio.sleep(pause)
            self.loop.call_later(self.random.choice([1, 100]), self._send_archive, space)
            await serve(space)

        self._controller = asyncio.create_task(later())
        self._controller.add_done_callback(lambda task: task.cancelled() or self.errors.append(task.exception()))

    def _send_archive(self, space):
        for run in self.api.list("dagruns", ARCHIVED):
            space.observe("dagruns", copy.deepcopy(run))
        space.follows_archive = True

    def _tell_controller(self, kind, before, after):
        labels, space = WATCHED.get(kind), self.space
        if kind == "dagruns" and matches(after or before, ARCHIVED):
            if not hasattr(space, "follows_archive"):
                return
            labels = ARCHIVED
            if after and self.chance(self.faults.event_dropped):  # no resync covers it; its watch starts over
                self.loop.call_later(90, self._send_archive, space)
                return
        was, now = (each is not None and labels is not None and matches(each, labels) for each in (before, after))
        if not (was or now) or (labels is not ARCHIVED and self.chance(self.faults.event_dropped)):
            return
        for _ in range(1 + self.chance(self.faults.event_late)):
            delay = self.random.uniform(0, 8 if self.chance(self.faults.event_late) else 0.03)
            if now:
                self.loop.call_later(delay, space.observe, kind, copy.deepcopy(after))
            else:
                self.loop.call_later(delay, space.forget, kind, before["metadata"]["name"], before["metadata"]["uid"])

    # The node

    def _tell_node(self, kind, before, after):
        if kind != "pods":
            return
        metadata = (after or before)["metadata"]
        if before is None:
            self._pods[metadata["uid"]] = asyncio.create_task(self._run_pod(metadata["name"]))
        elif task := self._pods.pop(metadata["uid"], None) if not after or "deletionTimestamp" in metadata else None:
            if after:
                grace = self.random.uniform(0.01, 3)
                self.loop.call_later(grace * 0.9, task.cancel)  # code goes on for a while after SIGTERM
                self.loop.call_later(grace, self._remove_pod, metadata)
            else:
                task.cancel()

    def _remove_pod(self, metadata):
        if (pod := self.api.get("pods", metadata["name"])) and pod["metadata"]["uid"] == metadata["uid"]:
            self.api.remove("pods", metadata["name"])

    async def _run_pod(self, name):
        await asyncio.sleep(self.random.uniform(0.2, 1.5))
        self.api.patch("pods", name, {"status": {"phase": "Running"}})
        life = self.random.uniform(0, 4) if self.chance(self.faults.pod_lost) else None
        status = {"phase": "Succeeded"}
        try:
            async with asyncio.timeout(life):
                await self._run_task(name)
                await asyncio.sleep(self.random.uniform(0, 2))
        except TimeoutError:
            status = {"phase": "Failed", "reason": "Evicted"}
        self.api.patch("pods", name, {"status": status})
        if status["phase"] == "Failed" and self.chance(0.5):
            self.api.remove("pods", name)

    async def _run_task(self, name):
        """The runner's protocol, with its own code for the two writes."""
        while True:
            record = self.api.get("configmaps", name)
            await asyncio.sleep(0.1)  # what was read may be stale by the time of the claim
            if not record or "outcome" in record["data"] or not read_attempt(record).assignment.standby:
                break
        store = _RetryingStore(self)
        if not record or not (claimed := runner.claim(store, record)):
            return
        execution = Execution(read_attempt(claimed).assignment, self.now())
        self.executions.append(execution)
        seconds, fields = self.behave(execution.order)
        try:
            await asyncio.sleep(seconds)
        finally:
            execution.ended = self.now()
        runner.report(store, claimed, {}, {"outcome": Outcome(ended=self.now(), notified=True, **fields).to_json()})


class _RetryingStore:
    """A runner whose reply is lost sends its request again."""

    def __init__(self, world):
        self._world, self.get = world, world.api.get

    def patch(self, *request):
        if self._world.chance(self._world.faults.reply_lost):
            with contextlib.suppress(ApiError):
                self._world.api.patch(*request)
        return self._world.api.patch(*request)


class _Network:
    def __init__(self, world):
        self._world = world

    async def send(self, method, path, body, headers):
        world = self._world
        await asyncio.sleep(world.random.uniform(0.001, 0.02))
        if world.chance(world.faults.refused):
            raise ApiError(world.random.choice([0, 429, 500]), "try again")
        world.requests[method, names.GROUP in path] += 1
        reply = world.api.request(method, path, body)
        if method != "GET" and world.chance(world.faults.crash):
            world.restart(pause=world.random.choice([0, 1, 20]))
        await asyncio.sleep(world.random.uniform(0.001, 0.02))
        if world.chance(world.faults.reply_lost):
            raise ApiError(0, "no answer")
        return reply
