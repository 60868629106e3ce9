"""A file outside the project is copied for a call that would destroy it, and no longer than that is needed."""

import time
from contextlib import closing

import pytest

from hookd.journal.contents import read_only
from hookd.journal.layout import folder_of

CONTENT = "KEY=only here\n"
DRAFT = "../notes/draft.md"


def is_stored(live):
    with closing(read_only(folder_of(str(live.project), live.places))) as database:
        return bool(database.execute("SELECT 1 FROM contents WHERE data = ?", (CONTENT.encode(),)).fetchone())


def leaves_the_store(live, seconds=10):
    """The journal tidies up a moment after an event."""
    deadline = time.monotonic() + seconds
    while is_stored(live) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not is_stored(live)


def comes_back(live, name=DRAFT):
    assert not leaves_the_store(live, seconds=0.3)
    live.run("undo", "--session", "lab")
    return (live.project / name).read_text() == CONTENT


@pytest.fixture
def end(live):
    """Ends a call that waits at the client's prompt."""
    live.write(DRAFT, CONTENT)
    reply, end = live.begin(f"rm {DRAFT}")
    assert reply.outcome != "deny"
    assert is_stored(live)
    return end


@pytest.mark.parametrize("name", ["Stop", "UserPromptSubmit", "SessionEnd"])
def test_the_copy_goes_when_the_call_never_ran_and_is_made_again_for_the_next(live, end, name):
    live.send(live.event(name))
    assert leaves_the_store(live)
    live.call(f"rm {DRAFT}")
    assert comes_back(live)


def test_the_copy_stays_while_the_prompt_is_open(live, end):
    live.send(live.event("SubagentStop", agent_id="other"))
    live.send(live.event("TaskCompleted"))
    live.send(live.event("Stop", session_id="other"))
    live.bash(f"rm {DRAFT}")
    end()
    live.send(live.event("Stop"))
    assert comes_back(live)


def test_the_copy_stays_when_the_call_was_stopped_while_it_ran(live, end):
    live.bash(f"rm {DRAFT}")
    live.send(live.event("Interrupt", reason="stop"))
    live.send(live.event("UserPromptSubmit"))
    assert comes_back(live)


def test_content_stays_for_another_file(live, end):
    live.write("twin.md", CONTENT)
    live.call("rm twin.md")
    live.send(live.event("Stop"))
    assert comes_back(live, "twin.md")
