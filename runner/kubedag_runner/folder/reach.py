"""Which of a bundle's files a DAG can depend on, so that an edit to one DAG file need not rewrite every DAG.

It errs towards more: every file that is not a DAG file counts, and so does a DAG file that one of the counted names.
"""

import hashlib
import io
import re
import tarfile
from collections.abc import Iterable
from pathlib import PurePosixPath

from kubedag_core import limits, names

_READ_BYTES = limits.MIB  # a larger file is data, unless it is Python
# Code with one of these may get at a file without naming it.
_UNNAMED = {
    *(b"importlib", b"__import__", b"runpy", b"pkgutil", b"import_string", b"DagBag", b"exec"),
    *(b"glob", b"rglob", b"iglob", b"listdir", b"scandir", b"iterdir", b"walk"),
}


def code_digests(bundle: bytes, dag_files: Iterable[str]) -> dict[str, str]:
    """For each DAG file, by its name in the bundle, a digest of all that it can reach."""
    digests: dict[str, str] = {}
    words: dict[str, set[bytes]] = {}
    with tarfile.open(fileobj=io.BytesIO(bundle)) as tar:
        for member in tar:
            content = (tar.extractfile(member) or io.BytesIO()).read()
            digests[member.name] = f"{member.name} {member.mode} {hashlib.sha256(content).hexdigest()}"
            words[member.name] = _words(content) if member.size <= _READ_BYTES or member.name.endswith(".py") else set()
    own = {file for file in dag_files if file in digests}
    # Python runs a package's __init__ without anybody naming it.
    stems = {file: _words(stem.encode()) for file in own if (stem := PurePosixPath(file).stem) != "__init__"}
    shared = digests.keys() - stems.keys()

    def named_in(files: set[str]) -> set[str]:
        said = {word for file in files for word in words[file]}
        if any(file.endswith(".py") and words[file] & _UNNAMED for file in files):
            return set(stems)
        return {file for file, stem in stems.items() if stem <= said}

    def reached(known: set[str], fresh: set[str]) -> set[str]:
        while fresh := fresh - known:
            known = known | fresh
            fresh = named_in(fresh) if len(known) < len(digests) else set()
        return known

    by_all = reached(set(), shared)
    base = names.digest(*sorted(digests[file] for file in by_all), length=32)
    return {
        file: names.digest(base, *sorted(digests[each] for each in reached(by_all, {file}) - by_all), length=32)
        for file in own
    }


def _words(text: bytes) -> set[bytes]:
    return set(re.findall(rb"\w+", text))
