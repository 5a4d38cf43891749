from datetime import UTC, datetime, timedelta

import pytest

from kubedag_core.attempt import Attempt, Claim, Outcome, RunFacts, new_record, read_attempt
from kubedag_core.engine import Engine
from kubedag_core.graph import Graph
from kubedag_core.model import Invalid
from kubedag_core.run import Action, Interval
from kubedag_core.validation import parse_dag

NOW = datetime(2027, 1, 4, tzinfo=UTC)
DATES = {"logical_date": NOW, "run_after": NOW, "started": NOW, "interval": Interval(start=NOW, end=NOW)}
FACTS = RunFacts(name="r", uid="u", dag="d", dag_id="d", run_id="r", **DATES)


def task(name, *before, **fields):
    return {"id": name, "dependsOn": list(before), "bash": {"command": "true"}, **fields}


class Run:
    def __init__(self, *tasks, **spec):
        self.engine = Engine(
            Graph(parse_dag({"metadata": {"name": "d"}, "spec": {"tasks": [*tasks], **spec}})), FACTS, ""
        )
        self.now, self.attempts = NOW, []
        self.engine.advance(NOW)

    def end(self, key, state="success", **fields):
        instance = next(each for each in self.engine.board.ready if each.key == key)
        claim = None if state == "lost" else Claim(holder="", started=self.now)
        outcome = Outcome(state=state, ended=self.now, **fields)
        self.attempts.append(Attempt(assignment=self.engine.assign(instance, self.now), claim=claim, outcome=outcome))
        self.engine.observe(self.attempts[-1])
        self.engine.advance(self.now)
        return self.attempts[-1].assignment

    def sleep(self):
        pause, self.now = (self.engine.next_wake() or self.now) - self.now, self.engine.next_wake() or self.now
        self.engine.advance(self.now)
        return pause.total_seconds()

    def act(self, **action):
        self.engine.apply(Action(**action))
        self.engine.advance(self.now)

    @property
    def states(self):
        """The states, which a restart must arrive at too."""
        engine = self.engine
        again = Engine(engine.graph, FACTS, "", engine.task_statuses(), self.attempts, engine.epoch)
        again.advance(self.now)
        live, restored = ({each.key: each.state for each in e.board.instances()} for e in (engine, again))
        assert live == restored
        return live


def test_retries_back_off_up_to_a_cap():
    run, pauses = Run(task("a", retries=4, retryDelay="10s", retryBackoff=3, maxRetryDelay="1m")), []
    for _ in range(4):
        run.end("a", "failed")
        pauses.append(run.sleep())
    assert run.end("a", "failed").try_number == 5
    assert (pauses, run.engine.result()) == ([10, 30, 60, 60], "failed")


def test_lost_pods_use_their_own_budget():
    run = Run(task("a"))
    for _ in range(4):
        assert run.end("a", "lost").try_number == 1
        run.sleep()
    assert run.states == {"a": "scheduled"}
    run.end("a", "lost")
    assert run.states == {"a": "failed"}


def test_a_mapped_group_goes_depth_first():
    group = {"expand": {"size": {"task": "list"}, "group": "g"}}
    run = Run(
        task("list"), task("x", "list", **group), task("y", "x", **group), task("sum", "y", triggerRule="all_done")
    )
    run.end("list", lengths={"return_value": 2})
    run.end("x[1]")
    assert (run.states["y[0]"], run.states["y[1]"]) == ("none", "scheduled")
    run.end("x[0]", "failed")
    run.end("y[1]")
    assert (run.states["y[0]"], run.states["sum"]) == ("upstream_failed", "scheduled")


def test_a_width_past_the_limit_fails_with_the_limit():
    run = Run(task("list"), task("each", "list", expand={"size": {"task": "list"}}))
    run.end("list", lengths={"return_value": 10**9})
    assert "over the limit of 5000" in run.engine.failure()


def test_a_failed_setup_holds_back_its_whole_scope():
    run = Run(
        task("up", role="setup"),
        task("a", "up"),
        task("b", "a", triggerRule="all_done"),
        task("down", "up", "b", role="teardown"),
    )
    run.end("up", "failed")
    assert set(run.states.values()) == {"failed", "upstream_failed"}


def test_a_clear_gives_fresh_retries_and_frees_what_followed():
    run = Run(task("a", retries=1, retryDelay=0), task("b", "a"))
    run.end("a", "failed")
    run.end("a", "failed")
    run.act(do="clear", tasks=["a"])
    assert run.states == {"a": "scheduled", "b": "none"}
    order = run.end("a")
    assert (order.try_number, order.max_tries, run.states["b"]) == (3, 3, "scheduled")


def test_a_cleared_branch_target_is_skipped_again():
    run = Run(task("pick"), task("left", "pick"))
    run.end("pick", skip=["left"])
    run.act(do="clear", tasks=["left"])
    assert run.states["left"] == "skipped"


def test_a_cleared_mapped_task_takes_its_new_width():
    run = Run(task("list"), task("each", "list", expand={"size": {"task": "list"}}))
    run.end("list", lengths={"return_value": 2})
    run.end("each[0]")
    run.end("each[1]")
    run.act(do="clear", tasks=["list"], downstream=True)
    run.end("list", lengths={"return_value": 1})
    assert run.states == {"list": "success", "each[0]": "scheduled"}


def test_an_unknown_task_in_an_action_changes_nothing():
    run = Run(task("load"))
    with pytest.raises(Invalid, match="did you mean 'load'"):
        run.act(do="success", tasks=["laod"])
    assert run.states == {"load": "scheduled"}


def test_the_run_timeout_ends_everything():
    run = Run(task("a", retries=1, retryDelay="1h"), task("b", "a"), runTimeout="1m")
    run.end("a", "failed")
    assert run.sleep() == timedelta(minutes=1).total_seconds()
    assert (run.states, run.engine.result()) == ({"a": "failed", "b": "skipped"}, "failed")


def test_a_callback_is_owed_only_if_the_pod_did_not_run_it():
    run = Run(task("a", callbacks=["failure"]), task("b", callbacks=["failure"]))
    run.end("a", "failed", notified=True)
    run.end("b", "failed")
    assert [(each.task, each.notice.event) for each in run.engine.owed.values()] == [("b", "failure")]


@pytest.mark.parametrize("text", ["{", "[]", '{"state": "fine"}', '{"state": "success", "ended": "x"}', "[" * 10**5])
def test_a_malformed_result_fails_the_attempt(text):
    record = new_record(Run(task("a")).end("a"))
    record["data"]["outcome"] = text
    assert "malformed result" in read_attempt(record).outcome.reason


def test_a_task_is_ready_again_if_its_waiting_pod_was_withdrawn_as_it_got_its_slot():
    engine = Run(task("a")).engine
    (instance,) = engine.board.ready
    waiting = Attempt(assignment=engine.assign(instance, NOW, standby=True))
    engine.observe(waiting)
    engine.observe(Attempt(assignment=engine.assign(instance, NOW)))
    engine.observe(Attempt(assignment=waiting.assignment, outcome=Outcome.stop(waiting, "too long", NOW)))
    assert (engine.board.ready, engine.assign(instance, NOW).number) == ([instance], 2)
