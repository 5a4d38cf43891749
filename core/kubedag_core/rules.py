"""Trigger rules: what the states of a task's upstream instances mean for it."""

from collections import Counter
from typing import Literal

from .task import TriggerRule

Verdict = Literal["wait", "run", "skipped", "upstream_failed"]
Tally = Counter[str]  # finished instances by state, and the others under OPEN
OPEN = "open"


def verdict(rule: TriggerRule, upstream: Tally, setups: Tally) -> Verdict:
    """Decide as early as the rule allows. `setups` counts the setup tasks among the upstream ones."""
    if rule == "always" or not upstream.total():
        return "run"
    success, skipped = upstream["success"], upstream["skipped"]
    failed = upstream["failed"] + upstream["upstream_failed"]

    def at_the_end(result: Verdict) -> Verdict:
        return "wait" if upstream[OPEN] else result

    match rule:
        case "all_success":
            return "upstream_failed" if failed else "skipped" if skipped else at_the_end("run")
        case "all_failed":
            return "skipped" if success or skipped else at_the_end("run")
        case "all_skipped":
            return "skipped" if success or failed else at_the_end("run")
        case "all_done":
            return at_the_end("run")
        case "all_done_min_one_success":
            return "skipped" if skipped else at_the_end("run" if success else "upstream_failed")
        case "all_done_setup_success":
            if setups["success"] or not setups.total():
                return at_the_end("run")
            return at_the_end("skipped" if setups["skipped"] == setups.total() else "upstream_failed")
        case "one_success":
            return "run" if success else at_the_end("upstream_failed" if failed else "skipped")
        case "one_failed":
            return "run" if failed else at_the_end("skipped")
        case "one_done":
            return "run" if success or upstream["failed"] else at_the_end("skipped")
        case "none_failed":
            return "upstream_failed" if failed else at_the_end("run")
        case "none_failed_min_one_success":
            return "upstream_failed" if failed else at_the_end("run" if success else "skipped")
        case "none_skipped":
            return "skipped" if skipped else at_the_end("run")
