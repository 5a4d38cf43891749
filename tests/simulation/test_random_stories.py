"""A few seeds of the simulation, and proof that it notices faults. `make simulate` plays 10,000."""

import pytest

from kubedag_controller import asset_events, dags
from kubedag_core import board, history, slots
from tests.simulation.scenario import play


@pytest.mark.parametrize("seed", [*range(120), 421, 677, 881, 3763, 4668, 6943, 8053])
def test_every_promise_holds(seed):
    play(seed)


def eager_rule(monkeypatch):
    real = board.verdict
    monkeypatch.setattr(board, "verdict", lambda rule, up, setups: "run" if up["success"] else real(rule, up, setups))


def no_limits(monkeypatch):
    monkeypatch.setattr(slots.Slots, "_limit", lambda *_: None)


def forgetful_cursor(monkeypatch):
    real = dags._with_results

    def without_cursor(space, dag):
        status = real(space, dag)
        status.cursor = None if len(space.runs_of(dag)) == 1 and status.pruned else status.cursor
        return status

    monkeypatch.setattr(dags, "_with_results", without_cursor)


def events_never_noted(monkeypatch):
    monkeypatch.setattr(asset_events, "_untaken", lambda dag, event, since: event.spec.uri in since)


def one_retry_too_many(monkeypatch):
    monkeypatch.setattr(history, "will_retry", lambda a, _: a.assignment.try_number <= a.assignment.max_tries + 1)


@pytest.mark.parametrize(
    ("plant", "symptom"),
    [
        (eager_rule, "against its rule|before its upstream"),
        (no_limits, "was exceeded"),
        (forgetful_cursor, "tick was lost or doubled|never came to that"),
        (events_never_noted, "counted twice|never came to that"),
        (one_retry_too_many, "too many tries"),
    ],
)
def test_a_planted_fault_is_caught(monkeypatch, plant, symptom):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=symptom):
        for seed in range(400):
            play(seed)
