import json
from pathlib import Path

import pytest
from hookd.host.copies import copies_folder

CONTENT = "KEY=only here\n"


def kept(live):
    """How many copies are listed, and whether their content is in the store."""
    stored = [path.read_bytes() for path in Path(copies_folder(live.places)).iterdir()]
    return len(json.loads(live.run("undo", "--json").stdout)["copies"]), CONTENT.encode() in stored


@pytest.fixture
def end(live):
    """Ends a call that has been put to the user."""
    live.write("draft.md", CONTENT)
    reply, end = live.begin("git clean -f")
    assert (reply.outcome, kept(live)) == ("ask", (1, True))
    return end


@pytest.mark.parametrize("name", ["Stop", "UserPromptSubmit", "SessionEnd"])
def test_the_copy_goes_when_the_call_never_ran_and_is_made_again_for_the_next(live, end, name):
    live.send(live.event(name))
    assert kept(live) == (0, False)
    live.call("rm draft.md")
    assert kept(live) == (1, True)


def test_the_copy_stays_while_the_prompt_is_open(live, end):
    live.send(live.event("SubagentStop", agent_id="other"))
    live.send(live.event("TaskCompleted"))
    live.send(live.event("Stop", session_id="other"))
    live.bash("rm draft.md")
    end()
    live.send(live.event("Stop"))
    assert kept(live) == (1, True)


def test_the_copy_stays_when_the_call_was_interrupted(live, end):
    live.bash("rm draft.md")
    live.send(live.event("UserPromptSubmit"))
    assert kept(live) == (1, True)


def test_content_stays_for_another_copy(live, end):
    live.write("twin.md", CONTENT)
    live.call("rm twin.md")
    live.send(live.event("Stop"))
    assert kept(live) == (1, True)
