"""Clears and marks that meet running code or a restart, at moments that random stories seldom hit."""

import asyncio

import pytest

from kubedag_core.attempt import read_attempt
from tests.simulation.world import World

TASKS = [{"id": "a", "bash": {"command": "true"}}]
pytestmark = pytest.mark.parametrize("seed", range(8))


def act(world, run, deed):
    world.api.patch("dagruns", run, {"spec": {"actions": [{"do": deed, "tasks": ["a"]}]}})


def state(run):
    return (run or {}).get("status", {}).get("state")


def restart_when(world, name, new_state):
    def listen(kind, before, after):
        if kind == "dagruns" and state(before) != state(after) == new_state and after["metadata"]["name"] == name:
            world.restart()

    world.api.listeners.append(listen)


async def two_runs(world, **limits):
    world.apply("dags", "d", tasks=TASKS, **limits)
    world.apply("dagruns", "first", dag="d")
    await world.until(lambda: world.executions)
    world.apply("dagruns", "second", dag="d")
    await asyncio.sleep(1)


def test_a_cleared_task_waits_until_its_code_has_stopped(seed):
    world = World(seed, lambda order: (60, {"state": "success"}))

    async def story():
        await two_runs(world)
        act(world, "first", "clear")
        await world.until(world.at_rest)

    world.play(story)
    stopped, again = [each for each in world.executions if each.order.run.name == "first"]
    assert 0 < (again.began - stopped.ended).total_seconds() < 3


def test_a_clear_that_arrives_while_its_run_is_read_waits_for_a_turn(seed):
    world = World(seed, lambda order: (5, {"state": "success"}))
    restart_when(world, "second", "running")
    request, running = world.api.request, []
    world.api.listeners.append(lambda *_: running.append(sum(state(run) == "running" for run in world.runs())))

    def clear_during_read(method, path, body):
        first = world.api.get("dagruns", "first")
        if method == "GET" and state(first) == "success" and first["metadata"]["uid"] in path:
            act(world, "first", "clear")
        return request(method, path, body)

    async def story():
        await two_runs(world, maxActiveRuns=1)
        world.api.request = clear_during_read
        await world.until(world.at_rest)

    world.play(story)
    assert [each.order.run.name for each in world.executions] == ["first", "second", "first"]
    assert max(running) == 1


def test_after_a_restart_the_attempts_of_a_run_that_just_ended_keep_their_slots(seed):
    world = World(seed, lambda order: (60, {"state": "success"}))
    restart_when(world, "first", "success")
    under_way = []

    def count(*_):
        records = [each for each in world.api.list("configmaps", {}) if "assignment" in each.get("data", {})]
        under_way.append(sum(not read_attempt(each).outcome for each in records))

    world.api.listeners.append(count)

    async def story():
        await two_runs(world, maxActiveTasks=1)
        act(world, "first", "success")
        await world.until(world.at_rest)

    world.play(story)
    assert [state(run) for run in world.runs()] == ["success", "success"]
    assert max(under_way) == 1
