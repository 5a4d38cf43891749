"""Keeps secrets out of a stream of output, however it is cut into pieces."""

from urllib.parse import quote, quote_plus

import msgspec

_SHORTEST = 3  # masking anything shorter would blot out ordinary text
_SHORTEST_LINE = 16


def spellings(value: str) -> set[str]:
    """A value as it tends to be printed: bare, in a repr, in JSON, in a URL, or one line at a time."""
    value = value.encode(errors="replace").decode().strip()
    if len(value) < _SHORTEST:
        return set()
    lines = {line.strip() for line in value.splitlines() if len(line.strip()) >= _SHORTEST_LINE}
    as_json = msgspec.json.encode(value).decode()[1:-1]
    return {value, repr(value)[1:-1], ascii(value)[1:-1], as_json, quote(value, safe=""), quote_plus(value), *lines}


class Masker:
    def __init__(self) -> None:
        self._secrets: list[bytes] = []
        self._held = b""

    def add(self, value: str) -> None:
        self._secrets = sorted({*self._secrets, *(each.encode() for each in spellings(value))}, key=len, reverse=True)

    def feed(self, data: bytes) -> bytes:
        """The masked output so far. An end that could be the start of a secret is held back until more comes."""
        data = self._held + data
        cut = min((self._unfinished(data, secret) for secret in self._secrets), default=len(data))
        while (earlier := min((self._straddling(data, secret, cut) for secret in self._secrets), default=cut)) < cut:
            cut = earlier
        self._held = data[cut:]
        return self._mask(data[:cut])

    def flush(self) -> bytes:
        data, self._held = self._held, b""
        return self._mask(data)

    def _mask(self, data: bytes) -> bytes:
        for secret in self._secrets:
            data = data.replace(secret, b"***")
        return data

    @staticmethod
    def _unfinished(data: bytes, secret: bytes) -> int:
        start = data.find(secret[:1], max(len(data) - len(secret) + 1, 0))
        while start >= 0 and not secret.startswith(data[start:]):
            start = data.find(secret[:1], start + 1)
        return len(data) if start < 0 else start

    @staticmethod
    def _straddling(data: bytes, secret: bytes, cut: int) -> int:
        start = data.find(secret, max(cut - len(secret) + 1, 0), cut + len(secret) - 1)
        return cut if start < 0 else min(start, cut)
