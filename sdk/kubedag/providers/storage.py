"""ObjectStoragePath: a path on any file system that fsspec or a provider knows. Using one needs fsspec."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any, Self

from .registry import declared


@cache
def _file_system(protocol: str, conn_id: str | None) -> Any:
    """Providers keep a file system in a module that may need a further package, so only the likely one is imported."""
    family = {"s3a": "s3", "s3n": "s3", "gs": "gcs", "abfs": "adls", "abfss": "adls", "adl": "adls"}.get(
        protocol, protocol
    )
    for _, module in declared("filesystems"):
        if module.endswith(f".{family}"):
            return import_module(module).get_fs(conn_id, {})
    return import_module("fsspec").filesystem(protocol)


class ObjectStoragePath:
    """Such as `s3://aws_default@bucket/key`. The connection is read when the path is first used."""

    def __init__(self, first: object, *more: str, conn_id: str | None = None) -> None:
        protocol, mark, rest = str(first).rpartition("://")
        user, at, _ = rest.partition("/")[0].rpartition("@")
        self.protocol = protocol or "file"
        self.conn_id = conn_id or (user if mark else None) or None
        self._path = PurePosixPath(rest.removeprefix(user + at) if mark else rest, *more)

    def __str__(self) -> str:
        return f"{self.protocol}://{self.conn_id + '@' if self.conn_id else ''}{self._path}"

    __fspath__ = __repr__ = serialize = __str__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ObjectStoragePath) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    @classmethod
    def deserialize(cls, data: str, version: int) -> Self:
        return cls(data)

    def with_text(self, text: str) -> Self:
        return type(self)(text, conn_id=self.conn_id)

    def _at(self, path: object) -> Self:
        return self.with_text(f"{self.protocol}://{path}")

    def joinpath(self, *parts: str) -> Self:
        return self._at(self._path.joinpath(*parts))

    __truediv__ = joinpath

    def with_name(self, name: str) -> Self:
        return self._at(self._path.with_name(name))

    def with_suffix(self, suffix: str) -> Self:
        return self._at(self._path.with_suffix(suffix))

    fs = property(lambda self: _file_system(self.protocol, self.conn_id))
    path = property(lambda self: str(self._path))
    parent = property(lambda self: self._at(self._path.parent))
    name = property(lambda self: self._path.name)
    stem = property(lambda self: self._path.stem)
    suffix = property(lambda self: self._path.suffix)
    bucket = container = property(lambda self: self.path.partition("/")[0])
    key = property(lambda self: self.path.partition("/")[2])

    def open(self, mode: str = "r", **options: Any) -> Any:
        return self.fs.open(self.path, mode, **options)

    def read_bytes(self) -> bytes:
        return bytes(self.fs.cat_file(self.path))

    def write_bytes(self, data: bytes) -> None:
        self.fs.pipe_file(self.path, data)

    def read_text(self, encoding: str = "utf-8") -> str:
        return self.read_bytes().decode(encoding)

    def write_text(self, data: str, encoding: str = "utf-8") -> None:
        self.write_bytes(data.encode(encoding))

    def exists(self) -> bool:
        return bool(self.fs.exists(self.path))

    def is_file(self) -> bool:
        return bool(self.fs.isfile(self.path))

    def is_dir(self) -> bool:
        return bool(self.fs.isdir(self.path))

    def size(self) -> int:
        return int(self.fs.size(self.path))

    def iterdir(self) -> Iterator[Self]:
        return map(self._at, self.fs.ls(self.path, detail=False))

    def glob(self, pattern: str) -> Iterator[Self]:
        return map(self._at, self.fs.glob(str(self._path / pattern)))

    def mkdir(self, parents: bool = False, exist_ok: bool = False) -> None:
        self.fs.makedirs(self.path, exist_ok=exist_ok)

    def unlink(self, missing_ok: bool = False) -> None:
        if not missing_ok or self.exists():
            self.fs.rm(self.path)

    def rmdir(self, recursive: bool = False) -> None:
        self.fs.rm(self.path, recursive=True) if recursive else self.fs.rmdir(self.path)

    def copy(self, dst: "str | ObjectStoragePath", recursive: bool = False) -> None:
        import shutil

        target = ObjectStoragePath(dst)
        if self.is_dir():
            if not recursive:
                raise IsADirectoryError(f"{self} is a folder; copy it with recursive=True")
            target.mkdir(exist_ok=True)
            for each in self.iterdir():
                each.copy(target / each.name, recursive=True)
            return
        with self.open("rb") as source, (target / self.name if target.is_dir() else target).open("wb") as sink:
            shutil.copyfileobj(source, sink)

    def move(self, path: "str | ObjectStoragePath", recursive: bool = False) -> None:
        self.copy(path, recursive)
        self.fs.rm(self.path, recursive=recursive)
