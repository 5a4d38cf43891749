"""Which of a project's files go into its bundle."""

import fnmatch
import re
from collections.abc import Iterable
from pathlib import Path

from kubedag_core import limits

from .layout import SIDE_FOLDERS, Layout, glob_matcher, walk

_SECRET_NAMES = re.compile(
    "|".join(
        fnmatch.translate(pattern)
        for pattern in (
            *(
                "*.env",
                "*.pem",
                "*.key",
                "*.p8",
                "*.p12",
                "*.pfx",
                "*.jks",
                "*.keytab",
                "*.ppk",
                "*.tfstate",
                "*.tfvars",
            ),
            *("id_rsa*", "id_ecdsa*", "id_ed25519*", "kubeconfig", "credentials", "credentials.json"),
            *("airflow.cfg", "airflow.db", "airflow_settings.yaml", "connections.json", "variables.json"),
        )
    ),
    re.IGNORECASE,
)
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY")
_MENTIONED_BYTES = 4 * limits.MIB
_NEVER_MENTIONED = ("logs", "kubedag.yaml")


def imported_names(source: str) -> set[str]:
    """The modules that a source file imports, at any depth of indentation."""
    lists = re.findall(r"(?m)(?:^|[:;])[ \t]*(?:from +([\w.]+) +import|import +([\w., ]+))", source)
    return {name.split()[0] for pair in lists for name in "".join(pair).split(",") if name.strip()}


def bundle_contents(layout: Layout, dag_files: list[Path], exclude: list[str]) -> tuple[dict[str, Path], list[str]]:
    """The files by their names in the bundle, and notes on those that were left out.

    The dags folder and its side folders go in whole. Anything else beside them goes in if the code mentions it, and so
    does what lies beside a single file that is in no dags folder: that may be somebody's whole Downloads.
    """
    loose = not layout.path.is_dir() and layout.dags.name != "dags"
    places = {layout.home, layout.dags} if loose else {layout.home} - {layout.dags}
    others = [each for place in sorted(places) for each in sorted(place.iterdir()) if each != layout.dags]
    picker = _Picker(layout, exclude)
    fresh = picker.add([layout.path if loose else layout.dags, *(e for e in others if e.name in SIDE_FOLDERS)])
    others = [each for each in others if each.name not in SIDE_FOLDERS]
    while fresh and others:
        text = "\n".join(file.read_text(errors="replace") for file in fresh if file.suffix in (".py", ".sh", ".sql"))
        modules = {name.partition(".")[0] for name in imported_names(text)}
        text = re.sub(r"\w://\S+", "", text)
        segments = set(re.findall(r"""["'/ ]([\w.-]+)(?=["'/ ])""", text))
        code = [each for each in others if each.name.removesuffix(".py") in modules]
        code += [each / f"{name}.py" for each in others if each.name == "config" for name in sorted(modules)]
        named = [each for each in others if each.name in segments and each not in code and _is_path_in(each, text)]
        others = [each for each in others if each not in code and each not in named]
        named = [each for each in named if each.parent not in (Path("/"), Path.home()) or each.is_file()]
        named = list(filter(picker.is_small, named))
        picker.notes += [f"holds {each.name}/, which the code names" for each in named if each.is_dir()]
        fresh = picker.add([*code, *named])
    picker.files |= {layout.in_bundle(file): file for file in dag_files}
    return picker.files, picker.notes


def _is_path_in(entry: Path, text: str) -> bool:
    """Whether the text has the entry's name as part of a path, not just as a word."""
    name = re.escape(entry.name)
    as_folder = rf"""["'/ ]{name}/|/{name}["']|(/ *|join\(.*, *)["']{name}["']"""
    pattern = name if entry.suffix and not entry.is_dir() else as_folder
    return entry.name not in _NEVER_MENTIONED and not entry.name.startswith(".") and bool(re.search(pattern, text))


class _Picker:
    def __init__(self, layout: Layout, exclude: list[str]) -> None:
        self.layout, self.excluded = layout, glob_matcher(exclude)
        self.files: dict[str, Path] = {}
        self.notes: list[str] = []

    def _under(self, entry: Path) -> Iterable[Path]:
        return walk(entry, self._is_inside) if entry.is_dir() else [entry]

    def _leave_out(self, path: Path, why: str) -> bool:
        self.notes.append(f"left out {path.relative_to(self.layout.home)}: {why}")
        return False

    def _is_inside(self, path: Path) -> bool:
        if not path.is_symlink() or any(
            map(path.resolve().is_relative_to, (self.layout.home, self.layout.dags.resolve()))
        ):
            return True
        return self._leave_out(path, "it links to somewhere outside the project")

    def is_small(self, entry: Path) -> bool:
        size = 0
        for file in self._under(entry):
            if (size := size + (file.stat().st_size if file.is_file() else 0)) > _MENTIONED_BYTES:
                return self._leave_out(entry, "the code mentions it, but it is large; move it to include/ to ship it")
        return self._is_inside(entry)

    def _may_travel(self, file: Path) -> bool:
        name = self.layout.in_bundle(file)
        if name in self.files or not file.is_file() or file.suffix == ".pyc" or file.name == "kubedag.yaml":
            return False
        if self.excluded(name.removeprefix("dags/")) or self.excluded(name) or not self._is_inside(file):
            return False
        if file.suffix != ".py":
            real = file.resolve().name
            with file.open("rb") as stream:
                if (
                    real.startswith(".")
                    or _SECRET_NAMES.match(real)
                    or _PRIVATE_KEY.search(stream.read(64 * limits.KIB))
                ):
                    return self._leave_out(file, "it may hold secrets; use a Secret, a Variable or a connection")
        return True

    def add(self, entries: Iterable[Path]) -> list[Path]:
        fresh = [file for entry in entries for file in self._under(entry) if self._may_travel(file)]
        self.files |= {self.layout.in_bundle(file): file for file in fresh}
        return fresh
