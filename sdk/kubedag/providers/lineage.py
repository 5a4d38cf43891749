"""Hooks report what they read and wrote, and count what they do. kubedag has no one to tell, so these drop it."""

from typing import Any


class NoOpCollector:
    """Providers test for each of these names, and patch in their own if one is missing."""

    _extra: dict[str, Any] = {}
    has_collected = False
    collected_assets = None

    def create_asset(self, *args: Any, **kwargs: Any) -> None:
        """Dropped."""

    add_input_asset = add_output_asset = add_extra = create_asset


def get_hook_lineage_collector() -> NoOpCollector:
    return NoOpCollector()


class Stats:
    @classmethod
    def incr(cls, *args: Any, **kwargs: Any) -> None:
        """Dropped."""

    decr = gauge = timing = incr
