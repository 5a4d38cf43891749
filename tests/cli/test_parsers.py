"""Whatever our own parsers are given, they return a value or refuse it with a message."""

import contextlib
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from kubedag.compiler.layout import _IgnoreFile
from kubedag_cli.commands.connections import parse_connections
from kubedag_cli.commands.variables import parse_variables
from kubedag_cli.local.project import open_project
from kubedag_core import clock
from kubedag_core.attempt import read_attempt
from kubedag_core.beats import Cron
from kubedag_core.model import Invalid

ROOT = Path(__file__).parents[2]
STORED = json.loads((ROOT / "tests/formats/v1alpha1/namespace.json").read_text())
PIECES = [
    "",
    " ",
    "\n",
    "\0",
    "é",
    "٣",
    "²",
    "-1",
    "9" * 30,
    "1e999",
    "null",
    "*a",
    "&a",
    "!!",
    *"{}[]\"':,=@#%/\\*-+?.LW0",
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(PIECES),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "kind", ""]), inner),
    max_leaves=3,
)
many = settings(max_examples=4 * settings().max_examples)


@st.composite
def mistyped(draw, *samples):
    text = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(st.sampled_from(PIECES)) + text[start + draw(st.integers(0, 3)) :]
    return text


@st.composite
def with_one_value_replaced(draw, data):
    if not isinstance(data, dict | list) or not data or draw(st.integers(0, 4)) == 0:
        return draw(VALUES)
    copy, key = data.copy(), draw(st.sampled_from(list(data) if isinstance(data, dict) else range(len(data))))
    copy[key] = draw(with_one_value_replaced(data[key]))
    return copy


def next_tick(text):
    now = datetime(2027, 3, 28, tzinfo=UTC)
    return Cron(text, clock.parse_zone("Europe/Oslo")).after(now) - now


@pytest.mark.parametrize(
    ("parse", "kind", "samples"),
    [
        (clock.parse_duration, timedelta, ["1h30m", "-2.5d", "90"]),
        (clock.parse_moment, datetime, ["2027-01-31T06:00:00+01:00", "1900-01-01"]),
        (lambda text: clock.parse_zone(text).utcoffset(datetime(2027, 1, 1)), timedelta, ["Europe/Oslo", "+01:00"]),
        (next_tick, timedelta, ["*/5 1-3 L * *", "0 0 * jan,feb mon#2", "0 0 15W * * 30"]),
        (lambda text: parse_variables(text.encode()), dict, ['{"a": {"value": 1, "description": ""}, "b": "c"}']),
        (
            lambda text: parse_connections(text.encode()),
            dict,
            ["a=pg://u:p@h:5/s?x=1\nb='{\"port\": 1}'", '{"a": {"host": "h", "extra": {"k": 1}}}', "a:\n  port: 5\n"],
        ),
    ],
)
@many
@given(data=st.data())
def test_text(parse, kind, samples, data):
    with contextlib.suppress(Invalid):
        assert isinstance(parse(data.draw(mistyped(*samples))), kind)


TOUR = list(yaml.safe_load_all((ROOT / "tests/tour.yaml").read_text()))
LISTED = {"apiVersion": "v1", "kind": "List", "items": TOUR}


@many
@given(
    mistyped((ROOT / "examples/manifests/nightly.yaml").read_text()) | with_one_value_replaced(LISTED).map(json.dumps)
)
def test_a_manifest(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "fuzzed.yaml").write_text(text)
    with contextlib.suppress(Invalid), open_project(path, {}, None) as project:
        assert all(project.home(dag).is_dir() for dag in project.dags.values())


@many
@given(st.data())
def test_whatever_a_task_writes_to_its_record(data):
    record = next(each for each in STORED["configmaps"] if "outcome" in each.get("data", {}))
    key = data.draw(st.sampled_from(["claim", "outcome", "question", "answer"]))
    sample = record["data"].get(key, '{"number": 0, "trigger": {"dag": "d"}}')
    text = data.draw(mistyped(sample) | with_one_value_replaced(json.loads(sample)).map(json.dumps))
    assert read_attempt({"data": record["data"] | {"question": "{}", key: text}}).assignment


@given(mistyped("old_.*\\.py\n# note\n!keep/**\n"))
def test_an_ignore_file(tmp_path_factory, text):
    folder = tmp_path_factory.getbasetemp()
    (folder / ".airflowignore").write_text(f"\ufeffdraft.py\n{text.replace('!', '')}")
    assert _IgnoreFile(folder).ignores(folder / "draft.py", regexps=False)
    (folder / ".airflowignore").unlink()
