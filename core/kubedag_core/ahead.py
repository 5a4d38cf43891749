"""Which tasks' pods to start while their upstream still runs."""

import itertools
import re
from collections import deque
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from .board import Instance
from .engine import Engine
from .merging import pod_template
from .rules import OPEN
from .task import TaskSpec

LEAD = timedelta(seconds=5)  # how long before its expected turn a pod is started
LONGEST_WAIT = timedelta(seconds=20)
_LIKELY = (None, "all_success", "all_done", "none_failed", "none_failed_min_one_success", "none_skipped")
_LOOK_AT = 32
_LARGE = {"cpu": 1.0, "memory": 2.0 * 2**30, "ephemeral-storage": 4.0 * 2**30}
_UNITS = {"": 1, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30}


def _is_small(resource: str, quantity: object) -> bool:
    match = re.fullmatch(r"(\d*\.?\d+)(m|k|M|G|Ki|Mi|Gi|)", str(quantity))
    return bool(match and resource in _LARGE and float(match[1]) * _UNITS[match[2]] <= _LARGE[resource])


def is_cheap(resources: Mapping[str, Mapping[str, object]]) -> bool:
    """Whether a waiting pod would hold little. A limit with no request is the request."""
    requested = {**(resources.get("limits") or {}), **(resources.get("requests") or {})}
    return not resources.get("claims") and all(_is_small(*each) for each in requested.items())


def starts_the_same_early(engine: Engine, task: TaskSpec) -> bool:
    """False if the pod reads at its start what an upstream task might write, or runs more than the runner."""
    spec = engine.graph.spec
    pod = pod_template(spec, spec.defaults, task)["spec"]
    container, *sidecars = pod["containers"]
    reads = container.get("envFrom") or any("valueFrom" in each for each in container.get("env", ()))
    reads = reads or any(not {"emptyDir", "persistentVolumeClaim"} & each.keys() for each in pod.get("volumes", ()))
    runs = sidecars or pod.get("initContainers") or container.get("lifecycle") or container.get("command")
    return not (reads or runs or task.image or pod.get("activeDeadlineSeconds"))


def upcoming(engine: Engine, durations: Mapping[str, timedelta], now: datetime) -> Iterator[tuple[Instance, datetime]]:
    """Instances whose every open upstream is under way or standing by, with when their turn is expected.

    A task with no known duration is taken to be quick. The search is bounded, whatever the size of the graph.
    """
    board, graph = engine.board, engine.graph
    live = [each for each in engine.live.values() if not each.outcome and not each.assignment.notice]
    ends: dict[str, datetime] = {}
    for attempt in live:
        if not attempt.assignment.standby:
            name = attempt.assignment.task
            end = (attempt.claim.started if attempt.claim else now) + durations.get(name, timedelta())
            ends[name] = max(end, ends.get(name, end))
    queue = deque(itertools.islice(ends, _LOOK_AT))
    for _ in range(_LOOK_AT):
        if not queue:
            return
        for name in graph.down.get(queue.popleft(), [])[:_LOOK_AT]:
            node = board.nodes[name]
            instance, task = node.instances[0], node.task
            if name in ends or task.expand or instance.state != "none" or task.trigger_rule not in _LIKELY:
                continue
            if node.upstream[OPEN] > len(live) + 1 or node.passed_over or graph.lanes[name].own or task.pool:
                continue
            before = [each for each in graph.up[name] if board.nodes[each].own[OPEN]]
            if not all(each in ends for each in before) or not (task.runs_code or name in graph.empty):
                continue
            turn = max((ends[each] for each in before), default=now)
            if task.runs_code and not engine.standby(instance):
                if instance.history.attempts and not (name in durations and len(instance.history.attempts) < 2):
                    continue  # it has waited in vain before
                yield instance, turn
                if not engine.standby(instance):
                    continue
            ends[name] = max(turn, now) + durations.get(name, timedelta())
            queue.append(name)
