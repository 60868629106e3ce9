"""What one session sends must not hold up another."""

import asyncio
import json
import os
import sys
from contextlib import AsyncExitStack
from itertools import count, pairwise

import pytest

from hookd.analysis.redaction import text as redact
from hookd.clients.claude import client
from hookd.clients.claude.decode import decode
from hookd.clients.claude.transcripts import search as transcript
from hookd.host.budget import Budget
from hookd.model.client import BadEvent
from hookd.server import worker_limits
from hookd.server.large_events import MAX_LOOP_BYTES
from hookd.shell.interpreter import Shell
from tests.faults.load import refusal_id
from tests.server.test_service import ENDLESS

LARGE = "x" * MAX_LOOP_BYTES


def test_endless_commands_leave_a_worker_for_another_session(lab, served):
    long = "echo some words\n" * 3000 + "rm protected/config.txt"

    async def crowd():
        events = [lab.event("PreToolUse", "Bash", {"command": ENDLESS}) for _ in range(worker_limits.MAX_QUICK)]
        endless = [asyncio.create_task(served.answer(event)) for event in events]
        await asyncio.sleep(0.4)
        other = await served.answer(lab.event("PreToolUse", "Bash", {"command": long}, session_id="other"))
        still_running = [task.cancel() for task in endless]
        await asyncio.gather(*endless, return_exceptions=True)
        await asyncio.sleep(0.1)  # for the killed workers to be reaped
        return other.outcome, all(still_running)

    assert served.run(crowd()) == ("deny", True)


async def test_slow_jobs_of_many_sessions_give_way_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(worker_limits, "QUICK_SECONDS", 0.01)
    queue = worker_limits.WorkerLimits()
    for _ in range(2):  # every place comes back
        async with AsyncExitStack() as running:
            async with asyncio.timeout(10):
                for session in range(worker_limits.MAX_WORKERS):
                    await running.enter_async_context(queue.of(str(session)))
            with pytest.raises(TimeoutError):
                async with asyncio.timeout(0.05), queue.of("one more"):
                    pass


def test_a_large_event_is_judged_whole_and_never_decoded_on_the_loop(lab, served, monkeypatch):
    monkeypatch.setattr(client, "decode", None)

    def write(name, end=""):
        return lab.pre("Write", {"file_path": f"{lab.project}/{name}", "content": LARGE + end})

    assert write("docs/new").outcome == "pass"
    served.service.store.overrides.allow(refusal_id(write("protected/new")))
    assert [write("protected/new", end).outcome for end in ("other", "", "")] == ["deny", "pass", "deny"]
    command = "echo some words\n" * 1000 + "rm protected/config.txt"
    assert lab.pre("Bash", {"command": command, "description": LARGE}).outcome == "deny"
    assert lab.pre("Write", {"content": LARGE}).outcome == "ask"
    assert "length <= 1024" in lab.pre("Bash", {"command": "ls"}, session_id=LARGE).text
    with pytest.raises(BadEvent, match=r"^the hook event cannot be read: Expected `object`"):
        lab.send(LARGE)


def test_a_fifo_for_a_transcript_is_not_waited_for(lab):
    os.mkfifo(lab.path / "transcript.jsonl")
    event = decode(json.dumps(lab.event("PreToolUse", "Bash", {"command": "ls"})).encode())
    transcript.await_call(event)
    assert list(transcript.events_naming("notes.txt", event, None, Budget(5))) == []
    assert transcript.tools_offered(event, Budget(5)) is None


@pytest.mark.parametrize("before", ["word " * 2000, f"token={'t' * 900} " * 3], ids=["words", "credentials"])
def test_no_cut_before_redacting_shows_part_of_a_credential(before):
    for length in range(1060, 1130):
        text = f"{before[: length - 1]} https://me:hunter2hunter2@host " + "word " * 500
        shown = redact.redact_start(text, 100)
        assert len(shown) <= 100
        assert "hunt" not in shown


def steps_for(lab, command):
    """How many Python functions a decision calls: unlike its time, that is the same on every run."""
    steps = count()
    sys.setprofile(lambda _frame, event, _argument: event == "call" and next(steps))
    try:
        lab.decide(command)
    finally:
        sys.setprofile(None)
    return next(steps)


@pytest.mark.parametrize(
    "command",
    [
        "chmod 755 {}/*",
        "find {} -exec chmod 755 {{}} \\;",
        "touch {}/*/a",
        'for d in {}/*; do rm "$(mystery $d)"; done',
        'for d in {0}/*; do rm -r "{0}/$(mystery $d)"; done',
        "for d in {}/*; do tar xf $d/a.tgz; done",
    ],
)
def test_the_work_grows_with_the_files_and_not_with_their_square(lab, command):
    steps = []
    for folder, size in (("few", 50), ("many", 400)):
        for number in range(size):
            lab.write(f"{folder}/{number}/a")
        lab.decide(command.format(folder))  # for its imports
        steps.append(steps_for(lab, command.format(folder)))
    assert steps[1] < 12 * steps[0]


@pytest.mark.parametrize("program", ["rm", "cat", "gzip", "7z a all.7z"])
def test_many_operands_can_be_interrupted(lab, monkeypatch, program):
    shell, seen = Shell(lab.host()), [0]
    monkeypatch.setattr(Budget, "check", lambda _budget: seen.append(len(shell.effects)))
    shell.interpret(program + " notes.txt" * 500, succeeded=False)
    seen.append(len(shell.effects))
    assert seen[-1] > 500
    assert max(after - before for before, after in pairwise(seen)) < 10
