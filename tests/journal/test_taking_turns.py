"""Other sessions go on while a call that changed many files is recorded."""

import asyncio
import os
import threading

import pytest

from hookd.journal.detector import Detector
from hookd.journal.lane import Lane
from tests.support.journals import is_held, rows

MANY = {f"many/{number:03}" for number in range(400)}
CREATE = "mkdir -p many; seq 400 | split -l 1 -d -a 3 - many/"


def files_of(lab, command):
    query = f"SELECT path FROM changes JOIN calls ON call = number WHERE coalesce(command, tool) = '{command}'"
    return {lab.short(os.fsdecode(path)) for (path,) in rows(lab, query)} - {"many"}


def partly_recorded(lab):
    return {command for (command,) in rows(lab, "SELECT command FROM calls WHERE is_partial")}


def unread(lab):
    """The files of `MANY` that had no copy at the last commit."""
    return sorted(name for name in MANY if not is_held(lab, (lab.project / name).read_bytes()))


@pytest.fixture
def during(lab, served, monkeypatch):
    """Ends a call that did `does`, and keeps its recording at its first turn for as long as `meanwhile` runs."""
    is_reached, may_go_on, give_way = threading.Event(), threading.Event(), Lane.give_way

    def stay(self, may_pass):
        is_reached.set()
        while not (self.is_giving_way or may_go_on.wait(0.001)):
            give_way(self, may_pass)
        give_way(self, may_pass)

    async def overlap(event, meanwhile):
        ending = asyncio.create_task(served.answer(event | {"hook_event_name": "PostToolUse", "tool_response": {}}))
        try:
            assert await asyncio.to_thread(is_reached.wait, 30)
            await meanwhile()
            assert not ending.done()
        finally:
            may_go_on.set()
        await ending

    def run(meanwhile, does=CREATE):
        event = lab.event("PreToolUse", "Bash", {"command": "make many"})
        lab.send(event)
        lab.bash(does)
        served.run(overlap(event, meanwhile))

    monkeypatch.setattr(Lane, "give_way", stay)
    monkeypatch.setattr(Detector, "work_ahead", lambda *_, **__: None)
    return run


@pytest.fixture
def other_call(lab, served):
    async def call(tool, tool_input, does):
        event = lab.event("PreToolUse", tool, tool_input, session_id="other")
        await served.answer(event)
        does()
        return await served.answer(event | {"hook_event_name": "PostToolUse", "tool_response": {}})

    return call


@pytest.fixture
def watched(lab):
    if not lab.is_watched:
        pytest.skip("a scan reads every changed file at once")


@pytest.mark.parametrize("folder", ["new", "known"])
def test_whole_calls_go_by_and_each_list_is_exact(lab, during, other_call, folder):
    async def meanwhile():
        after = await other_call("Bash", {"command": "make other"}, lambda: lab.bash("rm protected/config.txt"))
        assert "deleted protected/config.txt" in after.text
        await other_call("Write", {"file_path": f"{lab.project}/new", "content": "x"}, lambda: lab.write("new", "x"))
        assert bool(unread(lab)) == lab.is_watched

    if folder == "known":
        (lab.project / "many").mkdir()
    during(meanwhile)
    assert [files_of(lab, call) for call in ("make many", "make other", "Write")] == [
        MANY,
        {"protected/config.txt"},
        {"new"},
    ]
    assert (unread(lab), partly_recorded(lab)) == ([], set())


def test_a_call_that_names_a_file_without_a_copy_waits_for_it(lab, during, other_call, watched):
    async def meanwhile():
        await other_call("Bash", {"command": "make other"}, lambda: None)
        name = unread(lab)[-1]
        lost.append((name, (lab.project / name).read_bytes()))
        await other_call("Bash", {"command": f"rm {name}"}, (lab.project / name).unlink)

    lost = []
    during(meanwhile)
    ((name, data),) = lost
    assert (files_of(lab, "make many"), files_of(lab, f"rm {name}")) == (MANY, {name})
    assert is_held(lab, data)
    assert not partly_recorded(lab)


@pytest.mark.parametrize("does", ["echo x >> {}", "rm {}", "mv many moved"])
def test_an_unforeseen_change_to_such_a_file_leaves_both_calls_partly_recorded(lab, during, other_call, watched, does):
    async def meanwhile():
        await other_call(
            "Bash", {"command": "make other"}, lambda: lab.bash(f"touch new; {does.format(unread(lab)[0])}")
        )

    during(meanwhile)
    assert partly_recorded(lab) == {"make many", "make other"}


def test_a_call_waits_for_all_that_a_person_has_changed(lab, served):
    lab.call("make one", "true")
    lab.bash(CREATE)
    lab.call("make clean", "rm -r many")
    assert files_of(lab, "make clean") == MANY
    assert all(is_held(lab, b"%d\n" % number) for number in range(1, 401))


def test_a_restart_loses_no_postponed_file(lab, served, watched, monkeypatch):
    monkeypatch.setattr(Detector, "work_ahead", lambda *_, **__: None)
    _, end = lab.begin("make many")
    lab.bash(CREATE)
    _, end_other = lab.begin("make other", session_id="other")
    assert unread(lab)
    served.run(served.service.journal.close())
    lab.write("new", "x")
    end_other()
    end()
    assert "new" in files_of(lab, "make other")
    assert files_of(lab, "make many") >= MANY
