"""Random graphs, schedules, faults and user actions, and what must hold whatever happens.

`python -m tests.simulation.scenario FIRST LAST` plays a range of seeds.
"""

import asyncio
import json
import multiprocessing
import random
import sys
import traceback
from collections import Counter, defaultdict
from datetime import timedelta

from kubedag_core import names
from kubedag_core.attempt import read_attempt
from tests.simulation.world import BEGINNING, Faults, World

BAD = {"failed", "upstream_failed"}
# Written apart from the product's rules: when a task may have run, given how its upstream ended.
ALLOWS = {
    "all_success": lambda up: up == {"success"},
    "all_failed": lambda up: up <= BAD,
    "all_done": lambda up: True,
    "all_skipped": lambda up: up == {"skipped"},
    "all_done_min_one_success": lambda up: "success" in up and "skipped" not in up,
    "none_failed": lambda up: not up & BAD,
    "none_failed_min_one_success": lambda up: not up & BAD and "success" in up,
    "none_skipped": lambda up: "skipped" not in up,
    "one_success": lambda up: "success" in up,
    "one_failed": lambda up: bool(up & BAD),
    "one_done": lambda up: bool(up & {"success", "failed"}),
    "always": lambda up: True,
}
CODE = {"bash": {"command": "true"}}
STEP = 30


def random_tasks(dice):
    tasks = []
    for number in range(dice.randint(1, 7)):
        before = [each["id"] for each in dice.sample(tasks, dice.randint(0, min(len(tasks), 3)))]
        task = {"id": f"t{number}", "dependsOn": before, "retries": dice.choice([0, 0, 2]), "retryDelay": "2s"}
        task["triggerRule"] = dice.choice([*ALLOWS, *["all_success"] * 16])
        kind = dice.choice(["code"] * 7 + ["empty", "wait", "trigger"])
        task |= {"code": CODE, "empty": {}, "wait": {"wait": {"delay": "5s"}}}.get(
            kind, {"trigger": {"dag": "child", "wait": dice.random() < 0.5}}
        )
        if kind == "code":
            task |= dice.choice([{}, {}, {}, {"pool": "small"}, {"maxActive": 1}, {"callbacks": ["failure"]}])
            task |= {"outlets": ["table"]} if dice.random() < 0.15 else {}
            task |= {"expand": {"size": dice.randint(1, 3)}} if dice.random() < 0.2 else {}
        tasks.append(task)
    return tasks


class Scenario:
    def __init__(self, seed):
        self.seed, self.dice = seed, (dice := random.Random(seed))
        faults = Faults(*(dice.choice([0, 0, chance]) for chance in (0.03, 0.03, 0.03, 0.1, 0.3, 0.15)))
        self.world = World(seed, self.behave, faults, max_task_pods=dice.choice([2, 200]))
        self.world.api.pod_quota = dice.choice([None, None, None, 1, 3])
        self.world.api.listeners.append(self.observe)
        self.ticks = dice.randint(1, 4)
        self.spec = {
            "tasks": random_tasks(dice),
            "schedule": f"{STEP}s",
            "startDate": (BEGINNING - timedelta(seconds=STEP)).isoformat(),
            "endDate": (BEGINNING + timedelta(seconds=STEP * (self.ticks - 2))).isoformat(),
            "catchup": True,
            "maxActiveRuns": dice.choice([1, 2, 16]),
            "historyLimit": dice.choice([1, 25]),
        } | dice.choice([{}, {"maxActiveTasks": 2}])
        self.tasks = {task["id"]: task for task in self.spec["tasks"]}
        self.made, self.last, self.touched = [], {}, set()
        self.events, self.successes = set(), set()

    def behave(self, order):
        dice = random.Random(f"{self.seed} {order.run.name} {order.task} {order.index} {order.try_number}")
        return dice.choice([0.1, 1, 8]), {"state": dice.choice(["success"] * 8 + ["failed", "skipped"])}

    def observe(self, kind, before, after):
        """Limits are checked at every write."""
        if not after:
            return
        if kind == "assetevents":
            self.events.add(after["metadata"]["uid"])
        elif kind == "dagruns":
            self.last[after["metadata"]["uid"]] = after
            self.made += [] if before else [after]
            running = [run for run in self.world.runs("main") if run.get("status", {}).get("state") == "running"]
            self.expect(len(running) <= self.spec["maxActiveRuns"], "maxActiveRuns")
        elif kind == "configmaps" and "assignment" in after.get("data", {}):
            self.check_slots()
            attempt = read_attempt(after)
            order = attempt.assignment
            announces = order.run.dag == "main" and not order.notice and self.tasks[order.task].get("outlets")
            if announces and attempt.outcome and attempt.outcome.state == "success":
                self.successes.add(order.name)

    def check_slots(self):
        records = self.world.api.list("configmaps", {names.ROLE_LABEL: "attempt"})
        orders = [json.loads(each["data"]["assignment"]) for each in records if "outcome" not in each["data"]]
        busy = [each for each in orders if not each.get("standby") and not each.get("notice")]
        own = Counter(each["task"] for each in busy if each["run"]["dag"] == "main")
        self.expect(len(busy) <= self.world.settings.max_task_pods, "maxTaskPods")
        self.expect(own.total() <= self.spec.get("maxActiveTasks", 999), "maxActiveTasks")
        self.expect(sum(n for task, n in own.items() if self.tasks[task].get("pool")) <= 1, "the pool")
        self.expect(all(n <= self.tasks[task].get("maxActive", 999) for task, n in own.items()), "maxActive")

    def expect(self, holds, limit):
        if not holds:
            self.world.errors.append(AssertionError(f"{limit} was exceeded at {self.world.now()}"))

    async def story(self):
        world, dice = self.world, self.dice
        world.api.create("configmaps", {"metadata": {"name": names.POOLS_CONFIG_MAP}, "data": {"small": "1"}})
        world.apply("dags", "child", tasks=[{"id": "only"}], historyLimit=1)
        world.apply("dags", "listener", tasks=[{"id": "only"}], assets=["table"], maxActiveRuns=1, historyLimit=1)
        world.apply("dags", "main", **self.spec)
        for number in range(dice.choice([0, 0, 2, 6])):
            await asyncio.sleep(dice.uniform(0, 15))
            self.meddle(number)
        world.api.patch("dags", "main", {"spec": {"suspend": False}})
        await world.until(lambda: len(self.scheduled()) >= self.ticks and world.at_rest())
        world.faults = Faults()
        await asyncio.sleep(60)  # for what only a resync finds
        await world.until(world.at_rest)

    def meddle(self, number):
        dice, api = self.dice, self.world.api
        started = [run for run in self.world.runs("main") if run.get("status", {}).get("started")]
        deed = dice.choice(["clear", "clear", "success", "failed", "cancel", "trigger", "pause", "edit"])
        if deed in ("pause", "edit"):
            api.patch("dags", "main", {"spec": {"suspend": True} if deed == "pause" else {"doc": str(number)}})
        elif deed == "trigger" or not started:
            self.world.apply("dagruns", f"by-hand-{number}", dag="main")
        else:
            run = dice.choice(started)
            self.touched.add(run["metadata"]["uid"])
            action = {"do": deed, "tasks": [dice.choice([*self.tasks])], "downstream": dice.random() < 0.5}
            actions = [*run["spec"].get("actions", ()), action | {"latest": dice.random() < 0.3}]
            changes = {"cancel": True} if deed == "cancel" else {"actions": actions, "cancel": None}
            api.patch("dagruns", run["metadata"]["name"], {"spec": changes})

    def scheduled(self):
        return [run["spec"]["logicalDate"] for run in self.made if run["spec"].get("type") == "scheduled"]

    def check(self):
        executions = self.world.executions
        assert max(Counter(each.order.name for each in executions).values(), default=1) == 1, "an attempt ran twice"
        ticks = [(BEGINNING + timedelta(seconds=STEP * (n - 1))).isoformat() for n in range(self.ticks)]
        assert self.scheduled() == ticks, "a tick was lost or doubled"
        taken = Counter(update["event"] for run in self.made for update in run["spec"].get("assetUpdates", ()))
        assert taken == Counter(self.events), "an asset update was lost or counted twice"
        assert len(self.events) == len(self.successes), "an asset update was not posted exactly once"
        tokens = [
            run["metadata"]["annotations"][names.TRIGGER_NOTE] for run in self.made if run["spec"]["dag"] == "child"
        ]
        assert len(tokens) == len(set(tokens)), "a task triggered twice"
        by_instance = defaultdict(list)
        for each in executions:
            if not each.order.notice:
                by_instance[each.order.run.uid, each.order.task, each.order.index].append(each)
        for tries in by_instance.values():
            assert len({each.order.try_number for each in tries}) == len(tries), "a try ran twice"
            assert all(a.ended <= b.began for a, b in zip(tries, tries[1:], strict=False)), "two tries overlapped"
        for uid, run in self.last.items():
            if run["spec"]["dag"] == "main" and uid not in self.touched:
                self.check_rules(
                    run["status"], [each for key, tries in by_instance.items() if key[0] == uid for each in tries]
                )

    def check_rules(self, status, executions):
        states = {name: set(task.get("mapped", [task["state"]])) for name, task in status["tasks"].items()}
        for name, task in self.tasks.items():
            upstream, rule = {state for each in task["dependsOn"] for state in states[each]}, task["triggerRule"]
            allowed = not upstream or ALLOWS[rule](upstream)
            own = [each for each in executions if each.order.task == name]
            assert allowed or not (own or "success" in states[name]), f"{name} ran against its rule"
            assert not allowed or own or states[name] <= {"success", "failed"}, f"{name} never ran"
            assert all(each.order.try_number <= task["retries"] + 1 for each in own), f"{name} had too many tries"
            if own and not rule.startswith(("one_", "always")):
                ends = [each.ended for each in executions if each.order.task in task["dependsOn"]]
                assert all(end <= own[0].began for end in ends), f"{name} started before its upstream ended"
        leaves = self.tasks.keys() - {each for task in self.tasks.values() for each in task["dependsOn"]}
        assert status["state"] == ("failed" if any(states[name] & BAD for name in leaves) else "success")


def play(seed):
    scenario = Scenario(seed)
    scenario.world.play(scenario.story)
    scenario.check()


def _failure(seed):
    try:
        play(seed)
    except Exception:
        return f"seed {seed}: {traceback.format_exc(limit=-3)}"


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]), int(sys.argv[2]) + 1)
    with multiprocessing.Pool() as pool:
        failures = [print(each, flush=True) for each in pool.imap_unordered(_failure, seeds, 10) if each]
    print(f"{len(seeds) - len(failures)} passed, {len(failures)} failed")
    sys.exit(bool(failures))
