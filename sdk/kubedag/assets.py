"""Assets, which Airflow 2 calls datasets: things that tasks update and that DAGs can be scheduled on."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from . import scope


class AssetCondition:
    def __and__(self, other: "AssetCondition") -> "AssetAll":
        return AssetAll(self, other)

    def __or__(self, other: "AssetCondition") -> "AssetAny":
        return AssetAny(self, other)

    def compiled(self) -> Any:
        """The condition as an item of a DAG's `assets`."""
        raise NotImplementedError

    def members(self) -> "Iterator[Asset]":
        raise NotImplementedError


def _normal(uri: str) -> str:
    """One spelling for each URI: no credentials, fragment or final slash, and its query in order."""
    parts = urlsplit(uri)
    if not parts.scheme or parts.scheme.startswith("x-"):
        return uri
    query = urlencode(sorted(parse_qsl(parts.query)))
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, path=parts.path.rstrip("/"), query=query, fragment="").geturl()


class Asset(AssetCondition):
    def __init__(
        self,
        name: Any = None,
        uri: Any = None,
        *,
        group: str = "asset",
        extra: Mapping[str, Any] | None = None,
        watchers: Sequence[Any] = (),
        access_control: Any = None,
    ) -> None:
        if not (name or uri):
            raise TypeError("an asset needs a name or a URI")
        self.name, self.uri = str(name or uri), _normal(str(uri or name))
        if access_control:
            scope.note("the access_control of an asset is ignored; any DAG of the namespace may update or follow it")
        self.group, self.extra, self.watchers = group, dict(extra or {}), list(watchers)

    @staticmethod
    def ref(*, name: str | None = None, uri: str | None = None) -> "Asset":
        return Asset(name, uri)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Asset) and self.uri == other.uri

    def __hash__(self) -> int:
        return hash(self.uri)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r}, uri={self.uri!r})"

    def __fspath__(self) -> str:
        return self.uri

    def compiled(self) -> Any:
        return self.uri

    def members(self) -> "Iterator[Asset]":
        yield self

    def serialize(self) -> dict[str, Any]:
        return {"name": self.name, "uri": self.uri, "extra": self.extra}

    @staticmethod
    def deserialize(data: dict[str, Any], version: int) -> "Asset":
        return Asset(**data)


class Dataset(Asset):
    def __init__(self, uri: Any = None, extra: Mapping[str, Any] | None = None, **others: Any) -> None:
        super().__init__(uri=uri, extra=extra, **others)


class AssetAlias(Asset):
    """Stands for assets that a task names only while it runs. An update through it counts for the alias too."""

    def __init__(self, name: str, group: str = "asset") -> None:
        super().__init__(name, group=group)
        self.uri = f"alias:{name}"


class _Combined(AssetCondition):
    word: str

    def __init__(self, *objects: AssetCondition) -> None:
        if strays := [each for each in objects if not isinstance(each, AssetCondition)]:
            raise TypeError(f"a schedule can combine only assets, not {strays[0]!r}")
        self.objects: list[AssetCondition] = []
        for each in objects:
            self.objects += each.objects if isinstance(each, type(self)) else [each]

    def compiled(self) -> Any:
        return {self.word: [each.compiled() for each in self.objects]}

    def members(self) -> Iterator[Asset]:
        for each in self.objects:
            yield from each.members()


class AssetAll(_Combined):
    word = "all"


class AssetAny(_Combined):
    word = "any"


class AssetWatcher:
    """Airflow's way to update an asset from outside. Compiling reports it."""

    def __init__(self, name: str, trigger: Any) -> None:
        self.name, self.trigger = name, trigger


class Metadata:
    """Facts about an update, which a task's function yields."""

    def __init__(self, asset: Any = None, extra: Any = None, alias: Any = None, *, target: Any = None) -> None:
        self.asset, self.extra = as_asset(asset or target), dict(extra or {})
        self.alias = AssetAlias(alias) if isinstance(alias, str) else alias


def as_asset(given: Asset | str) -> Asset:
    return Asset(given) if isinstance(given, str) else given


def assets_among(things: Sequence[Any]) -> list[Asset]:
    """The assets among a task's inlets or outlets, which may also hold lineage objects."""
    return [as_asset(each) for each in things if isinstance(each, Asset | str)]
