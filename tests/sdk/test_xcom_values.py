"""A value arrives as what it was."""

import json
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import pendulum
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubedag import Asset, xcom

KEYS = st.text(max_size=5) | st.sampled_from(["__type__", "value"])
JSON = st.none() | st.booleans() | st.integers() | st.text(max_size=5)
RICH = st.floats(allow_nan=False) | st.dates() | st.datetimes() | st.times() | st.timedeltas() | st.uuids()
RICH |= st.decimals(allow_nan=False) | st.binary(max_size=5) | st.sets(JSON, max_size=3)


@dataclass
class Order:
    placed: datetime
    lines: tuple


@given(st.recursive(JSON | RICH, lambda v: st.lists(v) | st.tuples(v, v) | st.dictionaries(KEYS, v), max_leaves=8))
def test_round_trip(value):
    back = xcom.decode(xcom.encode(value))
    assert (back, type(back)) == (value, type(value))


@given(st.recursive(JSON, lambda v: st.lists(v) | st.dictionaries(st.text(max_size=5), v), max_leaves=8))
def test_plain_values_are_plain_json(value):
    assert json.loads(xcom.encode(value)) == value


@pytest.mark.parametrize(
    "value",
    [
        datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin")),
        pendulum.datetime(2024, 1, 1, tz="Asia/Tokyo"),
        Order(datetime(2024, 1, 1), (1, 2)),
        Asset("orders", "s3://b/orders"),
    ],
)
def test_zones_and_classes_survive(value):
    assert repr(xcom.decode(xcom.encode(value))) == repr(value)


def test_a_stored_class_name_is_never_imported_or_called():
    assert xcom.decode('{"__type__": "record", "of": "builtins:print", "value": {"end": "x"}}') == {"end": "x"}


def test_an_unknown_type_is_named():
    with pytest.raises(TypeError, match="of type object"):
        xcom.encode([object()])
