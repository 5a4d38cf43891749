"""The part of a task's log that is kept: its beginning and its end."""

from . import limits


class KeptLog:
    def __init__(self) -> None:
        self._head = bytearray()
        self._tail = bytearray()
        self.size = 0

    def add(self, data: bytes) -> None:
        self.size += len(data)
        room = limits.LOG_HEAD_BYTES - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[: -limits.LOG_TAIL_BYTES]

    @property
    def cut(self) -> int:
        return self.size - len(self._head) - len(self._tail)

    def content(self, whole_at: str = "") -> bytes:
        where = f"; the whole log is at {whole_at}" if whole_at else ""
        mark = f"\n[kubedag: {self.cut} bytes of this log were cut here{where}]\n" if self.cut else ""
        return bytes(self._head) + mark.encode() + bytes(self._tail)
