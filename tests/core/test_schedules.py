from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubedag_core.beats import Cron
from kubedag_core.clock import format_duration, parse_duration
from kubedag_core.schedule import Schedule
from kubedag_core.validation import parse_dag

NOW = datetime(2027, 1, 4, 10, 30, tzinfo=UTC)


def schedule(created=NOW, **spec):
    return Schedule(parse_dag({"metadata": {"name": "d"}, "spec": {"tasks": [], **spec}}), created)


def first(count, **spec):
    return [f"{tick.logical_date:%m-%d %H:%M}" for tick in islice(schedule(**spec).upcoming(NOW), count)]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"schedule": "@daily"}, ["01-05 00:00", "01-06 00:00"]),
        ({"schedule": "5-5 3 * * *"}, ["01-05 03:05", "01-06 03:05"]),
        ({"schedule": " 0  9 * * MON-FRI "}, ["01-05 09:00", "01-06 09:00"]),
        ({"schedule": "0 0 * * 1#2"}, ["01-11 00:00", "02-08 00:00"]),
        ({"schedule": "1h30m"}, ["01-04 10:30", "01-04 12:00"]),
        ({"schedule": "@daily", "startDate": "today-2d", "catchup": True}, ["01-02 00:00", "01-03 00:00"]),
        ({"schedule": "0 9 * * *", "timezone": "Asia/Kolkata"}, ["01-05 03:30", "01-06 03:30"]),
        ({"schedule": "0 1 * * *", "timetable": {"crons": ["30 12 * * *"]}}, ["01-04 12:30", "01-05 01:00"]),
        ({"timetable": {"dates": ["2027-03-01", "2020-01-01", "2027-02-01"]}}, ["02-01 00:00", "03-01 00:00"]),
        ({"timetable": {"months": 1}, "startDate": "2027-01-31"}, ["01-31 00:00", "02-28 00:00"]),
        ({"schedule": "@daily", "endDate": "2027-01-05"}, ["01-05 00:00"]),
        ({}, []),
    ],
)
def test_first_ticks(spec, expected):
    assert first(2, **spec) == expected


def test_an_interval_does_not_drift_when_the_controller_is_late():
    late = NOW + timedelta(minutes=25, seconds=7)
    assert schedule(schedule="10m").next(NOW, late).run_after == NOW + timedelta(minutes=20)


CHANGES = [
    ("Europe/Berlin", datetime(2027, 3, 28, 1, tzinfo=UTC)),
    ("Europe/Berlin", datetime(2027, 10, 31, 1, tzinfo=UTC)),
    ("America/Santiago", datetime(2027, 4, 4, 3, tzinfo=UTC)),
    ("Australia/Lord_Howe", datetime(2027, 10, 2, 15, 30, tzinfo=UTC)),
]


@given(
    st.sampled_from(CHANGES),
    st.sampled_from(["0", "30", "*/20"]),
    st.sampled_from(["*", "0", "2", "23", "1-3", "*/2"]),
    st.integers(-1800, 200),
)
def test_ticks_increase_and_mirror_each_other_through_clock_changes(change, minute, hour, offset):
    cron, ticks = Cron(f"{minute} {hour} * * *", ZoneInfo(change[0])), [change[1] + timedelta(minutes=offset)]
    for _ in range(8):
        ticks.append(cron.after(ticks[-1]))
    assert all(a < b for a, b in pairwise(ticks))
    assert all(cron.before(b) == a for a, b in pairwise(ticks[1:]))


@pytest.mark.parametrize(("zone", "change"), CHANGES)
@pytest.mark.parametrize("hour", [0, 2, 23])
def test_a_daily_time_fires_once_a_day_through_a_clock_change(zone, change, hour):
    cron, ticks = Cron(f"15 {hour} * * *", ZoneInfo(zone)), [change - timedelta(days=3)]
    for _ in range(6):
        ticks.append(cron.after(ticks[-1]))
    assert all(timedelta(hours=23) <= b - a <= timedelta(hours=25) for a, b in pairwise(ticks[1:]))


@given(st.timedeltas(timedelta(days=-400), timedelta(days=400)))
def test_durations_survive_writing_and_reading(span):
    assert parse_duration(format_duration(span)) == span
