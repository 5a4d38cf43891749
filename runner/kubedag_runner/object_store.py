"""The optional home of XComs and logs that are too large for the cluster."""

import os
from typing import IO


def configured() -> str:
    return os.environ.get("KUBEDAG_OBJECT_STORE", "").rstrip("/")


def put(path: str, content: bytes | IO[bytes]) -> str:
    """Store an object and return its URL."""
    import obstore.store

    obstore.store.from_url(configured()).put(path, content)
    return f"{configured()}/{path}"


def get(url: str) -> bytes:
    import obstore.store

    folder, _, name = url.rpartition("/")
    return bytes(obstore.store.from_url(folder).get(name).bytes())
