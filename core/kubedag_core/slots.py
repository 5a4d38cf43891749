"""Which ready tasks of a namespace get the free slots. Every count is derived from the attempts under way."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .board import Instance
from .engine import Engine
from .graph import Lane

Tenant = tuple[str, bool]  # a DAG's backfill takes turns with its other runs


class Contender(NamedTuple):
    engine: Engine
    max_active_tasks: int | None
    held_back: Callable[[Instance], str | None]  # any other reason why an instance must wait


def _tenant(engine: Engine) -> Tenant:
    return engine.facts.dag, engine.facts.type == "backfill"


class Usage:
    def __init__(self, engines: Sequence[Engine]) -> None:
        self.pods = self.standing_by = 0
        self.taken: Counter[object] = Counter()
        for engine in engines:
            for attempt in engine.live.values():
                given = attempt.assignment
                if given.standby:
                    self.standing_by += 1
                elif not attempt.outcome and not given.notice and given.task in engine.graph.lanes:
                    self.take(engine, engine.graph.lanes[given.task])

    def take(self, engine: Engine, lane: Lane) -> None:
        self.pods += 1
        self.taken[_tenant(engine)] += 1
        if lane.pool:
            self.taken["pool", lane.pool] += lane.slots
        if lane.own:
            self.taken["task", engine.facts.dag, lane.own] += 1
            self.taken["run", engine.facts.uid, lane.own] += 1

    def of_dag(self, dag: str) -> int:
        return self.taken[dag, False] + self.taken[dag, True]


class Slots:
    def __init__(self, max_pods: int) -> None:
        self.max_pods = max_pods
        self.pools: Mapping[str, int] = {}
        self._served: dict[Tenant, int] = {}
        self._turn = 0

    def grant(self, contenders: Sequence[Contender]) -> Iterator[tuple[Engine, Instance]]:
        """Hand out slots. The caller must take each instance out of the state `scheduled` before asking for more.

        The DAG with the fewest pods goes first, then the higher priority, then whoever has waited longest for a turn.
        The first instance of a lane that must wait is told why.
        """
        waiting = [(each, lane) for each in contenders for lane in each.engine.board.lanes]
        if not waiting:
            return
        usage = Usage([each.engine for each in contenders])
        self._served = {tenant: self._served.get(tenant, 0) for tenant in {_tenant(each.engine) for each in contenders}}

        def rank(entry: tuple[Contender, Lane]) -> tuple[object, ...]:
            engine, lane = entry[0].engine, entry[1]
            return (
                usage.taken[_tenant(engine)],
                -lane.priority,
                self._served[_tenant(engine)],
                engine.facts.logical_date,
            )

        reserved: set[str] = set()  # pools in which a task that needs several slots is next
        while waiting := [entry for entry in waiting if self._may_start(*entry, usage)]:
            contender, lane = entry = min(waiting, key=rank)
            engine = contender.engine
            instance = next(iter(engine.board.lanes[lane]))
            pool = lane.pool if lane.pod else None
            if pool and (pool in reserved or usage.taken["pool", pool] + lane.slots > self.pools[pool]):
                reserved.add(pool)
                engine.board.set(instance, "scheduled", f"waits for a slot in the pool {pool}")
                waiting.remove(entry)
                continue
            if lane.pod:
                usage.take(engine, lane)
                self._served[_tenant(engine)] = self._turn = self._turn + 1
            yield engine, instance

    def _may_start(self, contender: Contender, lane: Lane, usage: Usage) -> bool:
        board = contender.engine.board
        if lane not in board.lanes:
            return False
        instance = next(iter(board.lanes[lane]))
        reason = contender.held_back(instance) or (self._limit(contender, lane, instance, usage) if lane.pod else None)
        if reason:
            board.set(instance, "scheduled", reason)
        return not reason

    def _limit(self, contender: Contender, lane: Lane, instance: Instance, usage: Usage) -> str | None:
        facts, task = contender.engine.facts, instance.task
        if lane.pool and lane.pool not in self.pools:
            return f"the pool {lane.pool} is not in the ConfigMap kubedag-pools"
        if lane.pool and lane.slots > self.pools[lane.pool]:
            return f"needs {lane.slots} slots, and the pool {lane.pool} has {self.pools[lane.pool]}"
        for used, limit, name in (
            (usage.taken["run", facts.uid, lane.own], task.max_active_per_run, "the task's maxActivePerRun"),
            (usage.taken["task", facts.dag, lane.own], task.max_active, "the task's maxActive"),
            (usage.of_dag(facts.dag), contender.max_active_tasks, "the DAG's maxActiveTasks"),
            (usage.pods, self.max_pods, "the namespace's maxTaskPods"),
        ):
            if limit and used >= limit:
                return f"waits for a slot: {name} is {limit}"
        return None
