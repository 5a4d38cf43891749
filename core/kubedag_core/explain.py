"""Why a task is not running, in plain words."""

from .board import Instance
from .engine import Engine
from .rules import OPEN


def explain(engine: Engine, instance: Instance) -> str | None:
    board, graph, name = engine.board, engine.graph, instance.task.id
    if instance.due:
        verb = "retries" if instance.state == "up_for_retry" else "goes on"
        return f"{verb} at {instance.due:%Y-%m-%d %H:%M:%S} UTC" + (f"; {instance.reason}" if instance.reason else "")
    if instance.reason:
        return instance.reason
    before = [*graph.up[name], *graph.guards[name], *graph.scope[name]]

    def those(*states: str) -> str:
        found = [each for each in before if any(board.tally([each], name, instance.index)[s] for s in states)]
        return ", ".join(found[:3]) + (f" and {len(found) - 3} more" if found[3:] else "")

    match instance.state:
        case "none":
            return f"waits for {those(OPEN) or 'the run to start'}"
        case "upstream_failed":
            return f"after the failure of {those('failed', 'upstream_failed') or 'its input'}"
        case "skipped" if board.nodes[name].passed_over:
            return "not chosen by a branch"
        case "queued":
            return "its pod is starting"
    return None
