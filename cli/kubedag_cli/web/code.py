"""A DAG's code, split into tokens for colouring. The page puts each token in as text."""

import tempfile
from pathlib import Path

import msgspec
import yaml
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String

from kubedag_core import limits
from kubedag_core.dag import DagSpec
from kubedag_core.model import Invalid, Object
from kubedag_runner.code import lay_out_code

from ..cluster import Cluster
from .views import spec_of

_MANIFEST = "(manifest)"
_COLOURED_CHARACTERS = 200 * limits.KIB
_LANGUAGES = {".py": "python", ".sh": "bash", ".sql": "sql", ".yaml": "yaml", ".yml": "yaml", ".json": "json"}
_STYLES = {Comment: "comment", Keyword: "keyword", String: "string", Number: "number"} | dict.fromkeys(
    (Name.Function, Name.Class, Name.Decorator, Name.Tag), "name"
)


def code(cluster: Cluster, *, dag: str, revision: str = "", file: str = "") -> Object:
    spec = spec_of(cluster, dag, revision)
    files = [*([spec.source.file] if spec.source else []), _MANIFEST, *spec.files]
    file = file if file in files else files[0]
    language = _LANGUAGES.get(Path(file).suffix, "text")
    if file == _MANIFEST:
        text, language = yaml.safe_dump(_without_files(spec).to_dict(), sort_keys=False, allow_unicode=True), "yaml"
    else:
        text = spec.files[file] if file in spec.files else _from_bundle(cluster, spec, file)
    lexer = get_lexer_by_name(language if len(text) <= _COLOURED_CHARACTERS else "text", stripnl=False)
    tokens = [
        (next((_STYLES[kind] for kind in token.split() if kind in _STYLES), ""), part)
        for token, part in lexer.get_tokens(text)
    ]
    return {"files": files, "file": file, "tokens": tokens}


def _without_files(spec: DagSpec) -> DagSpec:
    return msgspec.structs.replace(spec, files={})


def _from_bundle(cluster: Cluster, spec: DagSpec, file: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        # The spec is unchecked, so none of its paths may lead out of the folder.
        lay_out_code(cluster, _without_files(spec), home)
        path = (home / file).resolve()
        if not (path.is_relative_to(home) and path.is_file()):
            raise Invalid(f"the code bundle has no file {file!r}")
        return path.read_text(errors="replace")
