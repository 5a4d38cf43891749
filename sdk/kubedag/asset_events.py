"""The updates of assets, as a task's context shows and takes them."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from kubedag_core.run import AssetUpdate

from . import dates
from .assets import Asset, AssetAlias, Metadata, as_asset, assets_among

if TYPE_CHECKING:
    from .instance import TaskInstance


class OutletEvent:
    def __init__(self) -> None:
        self.extra: dict[str, Any] = {}
        self.added: list[AssetUpdate] = []

    def add(self, asset: Asset | str, extra: Mapping[str, Any] | None = None) -> None:
        """For an alias: name an asset that the task has updated."""
        self.added.append(AssetUpdate(uri=as_asset(asset).uri, extra=dict(extra or {})))


class OutletEvents(dict[str, OutletEvent]):
    def __getitem__(self, key: Asset | str) -> OutletEvent:
        return self.setdefault(as_asset(key).uri, OutletEvent())

    def record(self, metadata: Metadata) -> None:
        self[metadata.asset].extra.update(metadata.extra)
        if metadata.alias:
            self[metadata.alias].add(metadata.asset, metadata.extra)

    def updates(self, outlets: Sequence[Any]) -> list[AssetUpdate]:
        updates = []
        for asset in assets_among(outlets):
            if isinstance(asset, AssetAlias):
                added = [*self[asset].added, *self[asset.name].added]
                updates += [*added, *(AssetUpdate(uri=asset.uri, extra=each.extra) for each in added[-1:])]
            elif self[asset].extra:
                updates.append(AssetUpdate(uri=asset.uri, extra=self[asset].extra))
        return updates


class AssetEvent:
    def __init__(self, update: AssetUpdate, asset: Asset) -> None:
        self.asset = self.dataset = asset
        self.uri, self.extra, self.timestamp = update.uri, update.extra, update.time
        self.source_dag_id, self.source_run_id = update.dag, update.run_id
        self.source_task_id, self.source_map_index = update.task, update.index
        when = dates.coerce_datetime(update.logical_date)
        run = {"dag_id": update.dag, "run_id": update.run_id}
        self.source_dag_run = SimpleNamespace(**run, logical_date=when, execution_date=when)
        self.source_task_instance = SimpleNamespace(**run, task_id=update.task, map_index=update.index)

    def __repr__(self) -> str:
        return f"AssetEvent(uri={self.uri!r}, extra={self.extra!r}, source_dag_id={self.source_dag_id!r})"


class _Events(dict[Any, list[AssetEvent]]):
    """Events by asset. An asset, its name and its URI all find them; one with no events has an empty list."""

    def __missing__(self, key: Any) -> list[AssetEvent]:
        wanted = {key.uri, key.name} if isinstance(key, Asset) else {key, Asset(key).uri}
        return next((events for events in self.values() if wanted & {events[0].uri, events[0].asset.name}), [])

    def __contains__(self, key: object) -> bool:
        return bool(self[key])

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] or default


def triggering_events(ti: "TaskInstance") -> _Events:
    """The updates that started the run. Airflow 2 keys them by URI and Airflow 3 by asset."""
    dag, events = ti.task.dag, _Events()
    condition = dag.timetable.assets
    known = {asset.uri: asset for asset in (*(condition.members() if condition else ()), *assets_among(ti.task.inlets))}
    for update in ti.dag_run.facts.asset_updates:
        asset = known.get(update.uri) or Asset(update.uri)
        events.setdefault(asset.uri if dag.dialect.legacy_context else asset, []).append(AssetEvent(update, asset))
    return events


class InletEvents:
    """The kept events of a task's inlets, oldest first, by asset or position."""

    def __init__(self, ti: "TaskInstance") -> None:
        self._inlets, self._services = ti.task.inlets, ti.services

    def __getitem__(self, key: Any) -> list[AssetEvent]:
        asset = as_asset(self._inlets[key] if isinstance(key, int) else key)
        asset = next((each for each in assets_among(self._inlets) if asset.name == each.name), asset)
        return [AssetEvent(update, asset) for update in self._services.asset_updates(asset.uri)]

    def __iter__(self) -> Any:
        return iter(self._inlets)

    def __len__(self) -> int:
        return len(self._inlets)
