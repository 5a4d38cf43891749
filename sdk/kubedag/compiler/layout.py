"""Where a project's folders are, and which of its files Airflow would look into for DAGs."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from kubedag_core.model import Invalid

from ..dialect import spells_3

SIDE_FOLDERS = ("plugins", "include", "includes")
_NEVER_ENTERED = ("__pycache__", "node_modules")


class Layout(NamedTuple):
    path: Path  # what was asked for: the dags folder, or a file or folder in it
    dags: Path
    home: Path  # the folder that holds the dags folder and its side folders, or else the dags folder itself

    @classmethod
    def around(cls, given: Path) -> "Layout":
        path = given.resolve() if given.is_dir() else given.absolute().parent.resolve() / given.name
        if not path.exists():
            raise Invalid(f"{given} does not exist")
        if not path.is_dir() and path.suffix != ".py":
            raise Invalid(f"{given} is not a Python file or a folder; a manifest goes straight to `kubectl apply`")
        if (path / "dags").is_dir() and path.name != "dags":
            path /= "dags"
        folder = path if path.is_dir() else path.parent
        if dags := next((each for each in (folder, *folder.parents) if each.name == "dags"), None):
            return cls(path, dags, dags.parent)
        while not path.is_dir() and (folder / "__init__.py").exists() and (folder.parent / "__init__.py").exists():
            folder = folder.parent
        beside = any(any((folder.parent / name).glob("*.py")) for name in SIDE_FOLDERS if name != folder.name)
        return cls(path, folder, folder.parent if beside else folder)

    @property
    def is_whole(self) -> bool:
        return self.path == self.dags

    def in_bundle(self, path: Path) -> str:
        """A bundle always has its dags folder at `dags/`, whatever it is called here."""
        inside = path.is_relative_to(self.dags)
        return (Path("dags") / path.relative_to(self.dags) if inside else path.relative_to(self.home)).as_posix()

    def dag_files(self, airflow: int | None) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        rules: dict[Path, _IgnoreFile] = {}
        found = []
        for file in walk(self.path):
            text = file.read_text(errors="replace") if file.suffix == ".py" and file.is_file() else ""
            words = text.lower()
            if ("airflow" in words and ("dag" in words or "asset" in words)) or "kubedag" in words:
                folders = file.parents[: len(file.relative_to(self.dags).parts)]
                rules |= {folder: _IgnoreFile(folder) for folder in folders if folder not in rules}
                old = airflow == 2 if airflow else not spells_3(text)
                if not any(rules[folder].ignores(file, regexps=old) for folder in folders):
                    found.append(file)
        return found


def walk(top: Path, enters: Callable[[Path], bool] = lambda folder: True) -> Iterator[Path]:
    """The files under a folder, in order, apart from hidden ones, caches and virtual environments."""
    for root, folders, files in os.walk(top, followlinks=True):
        here = Path(root)
        folders[:] = [
            name
            for name in sorted(folders)
            if not name.startswith(".") and name not in _NEVER_ENTERED and not (here / name / "pyvenv.cfg").exists()
            if not _loops(here / name) and enters(here / name)
        ]
        yield from (here / name for name in sorted(files) if not name.startswith("."))


def _loops(folder: Path) -> bool:
    return folder.is_symlink() and any(each.resolve().is_relative_to(folder.resolve()) for each in folder.parents)


def glob_matcher(patterns: list[str]) -> Callable[[str], bool]:
    """Matches relative paths as .gitignore does."""
    if not patterns:
        return lambda path: False
    import pathspec

    return pathspec.GitIgnoreSpec.from_lines(patterns).match_file


class _IgnoreFile:
    """An .airflowignore. Its lines are globs to Airflow 3, and by default regular expressions to Airflow 2."""

    def __init__(self, folder: Path) -> None:
        file = folder / ".airflowignore"
        lines = file.read_text("utf-8-sig", "replace").splitlines() if file.is_file() else []
        self.folder = folder
        self.lines = [line for each in lines if (line := re.sub(r"\s*#.*", "", each).strip())]
        self.matches_glob = glob_matcher([line for line in self.lines if "\\" not in line])

    def ignores(self, file: Path, *, regexps: bool) -> bool:
        if not self.lines:
            return False
        path = file.relative_to(self.folder).as_posix()
        return self.matches_glob(path) or any(
            _search(line, path) for line in self.lines if regexps or re.search(r"[\\^$|(]|\.[*+].", line)
        )


def _search(pattern: str, path: str) -> bool:
    try:
        return re.search(pattern, path) is not None
    except re.error:  # then it was meant as a glob
        return False
