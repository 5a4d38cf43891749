"""How the git container hands a checkout to the compiling one: a file on their shared volume names it."""

from pathlib import Path

import msgspec

from kubedag_core.model import Model

_FILE = "latest.json"


class Checkout(Model, kw_only=True):
    tree: str = ""  # a folder of the volume, which never changes once it is named here
    commit: str | None = None
    problem: str | None = None


def announce(volume: Path, checkout: Checkout) -> None:
    draft = volume / f"{_FILE}.new"
    draft.write_text(checkout.to_json())
    draft.replace(volume / _FILE)


def latest(volume: Path) -> Checkout | None:
    try:
        return msgspec.json.decode((volume / _FILE).read_bytes(), type=Checkout)
    except FileNotFoundError:
        return None
