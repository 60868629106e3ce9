"""Where judging runs, and what a failure there turns into."""

import asyncio
import gc
import json
import os
import threading
import weakref

import pytest

from hookd import clients
from hookd.clients.claude.client import CLIENT
from hookd.config.registry import policies
from hookd.engine.lowering import effects_of
from hookd.host import Host
from hookd.host.budget import Budget, RanLong, WouldWait
from hookd.model.events import Moment
from hookd.server import scheduler
from hookd.server.service import Service
from hookd.shell.interpreter import Shell

ENDLESS = "for a in {1..900}; do for b in {1..900}; do for c in {1..900}; do : > $a.$b.$c; done; done; done"


@pytest.fixture
async def service(lab):
    running = Service(lab.places)
    yield running
    await running.close()


async def answer(service, lab, command):
    body = json.dumps(lab.event("PreToolUse", "Bash", {"command": command})).encode()
    return json.loads(await service.answer(body, {}) or "{}").get("hookSpecificOutput", {})


def replace_frozen_check(monkeypatch, check):
    monkeypatch.setitem(policies()["frozen"].checks, Moment.BEFORE_CALL, check)


async def test_a_policy_that_raises_counts_as_ask(service, lab, monkeypatch):
    replace_frozen_check(monkeypatch, lambda call, settings: 1 / 0)
    reply = await answer(service, lab, "ls")
    assert reply["permissionDecision"] == "ask"
    assert "ZeroDivisionError" in reply["permissionDecisionReason"]


async def test_waiting_moves_to_a_thread(service, lab, monkeypatch):
    threads = []

    def check(call, settings):
        call.host.git.ask(str(lab.project), "rev-parse", "HEAD")
        threads.append((os.getpid(), threading.current_thread() is threading.main_thread()))
        return []

    replace_frozen_check(monkeypatch, check)
    monkeypatch.setattr(scheduler, "THREAD_PROCESSOR_SECONDS", 60)
    assert await answer(service, lab, "ls") == {}
    assert threads == [(os.getpid(), False)]


async def test_a_long_command_is_judged_in_a_worker(service, lab, monkeypatch):
    replace_frozen_check(monkeypatch, lambda call, settings: [])  # so only another process can refuse
    reply = await answer(service, lab, "echo some words\n" * 20_000 + "rm protected/config.txt")
    assert reply["permissionDecision"] == "deny"


async def test_an_endless_command_gets_ask_and_holds_up_nobody(service, lab, monkeypatch):
    monkeypatch.setattr(scheduler, "DEADLINE_SECONDS", 2)
    endless = asyncio.create_task(answer(service, lab, ENDLESS))
    await asyncio.sleep(0.2)
    assert (await answer(service, lab, "rm protected/config.txt"))["permissionDecision"] == "deny"
    assert not endless.done()
    assert (await endless)["permissionDecision"] == "ask"


@pytest.mark.parametrize(
    ("command", "cause"),
    [("x" * (2 << 20), "1,048,576 bytes"), ("( " * 200 + "ls" + " )" * 200, "100")],
    ids=["long", "deep"],
)
async def test_a_command_past_a_limit_gets_ask(service, lab, command, cause):
    reply = await answer(service, lab, command)
    assert reply["permissionDecision"] == "ask"
    assert cause in reply["permissionDecisionReason"]


def test_a_read_is_credited_by_the_input_that_really_ran(served, lab):
    for ran, is_read in (("cat README.md", False), ("cat notes.txt", True)):
        _, end = lab.begin("cat notes.txt")
        end(tool_input={"command": ran})
        reply = lab.pre("Edit", {"file_path": "notes.txt", "old_string": "a", "new_string": "b"})
        assert (reply.outcome == "pass") == is_read


@pytest.mark.parametrize(
    "command",
    ["grep -n colour notes.txt | head -3", "echo $(cat notes.txt) > new.txt", "make", "python3 -c 'print(1)'"],
)
async def test_a_call_leaves_nothing_for_the_garbage_collector(service, lab, command):
    await answer(service, lab, command)
    gc.collect()
    gc.disable()
    try:
        await answer(service, lab, command)
        assert not [left for left in gc.get_objects(generation=0) if isinstance(left, Shell)]
    finally:
        gc.enable()


async def test_tidying_frees_a_cycle_that_outlived_a_collection(service):
    cycle = threading.Event()
    cycle.itself, left = cycle, weakref.ref(cycle)
    gc.collect(1)
    del cycle
    assert left()
    await service.tidy()
    assert not left()


def test_a_wide_input_of_another_tool_is_not_searched_on_the_loop(lab):
    event = clients.client().tool_event("mcp__db__insert", {"rows": [[0]] * 200_000}, str(lab.project))
    with pytest.raises((RanLong, WouldWait)):
        effects_of(event, Host(CLIENT, lab.places, {}, event.cwd, Budget.on_loop()))
