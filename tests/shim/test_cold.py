import json

import pytest

from hookd import clients
from hookd_shim import cold
from tests.support.installed import Reply

CALLS = [
    ("PreToolUse", "Write", "ask"),
    ("PreToolUse", "Edit", "ask"),
    ("PreToolUse", "Bash", "ask"),
    ("PreToolUse", "Monitor", "ask"),
    ("PreToolUse", "mcp__files__Read", "ask"),
    ("PreToolUse", "ToolOfTheFuture", "ask"),
    ("PreSkillShellCommand", "Bash", "ask"),
    ("PreToolUse", "Read", "note"),
    ("PreToolUse", "Grep", "note"),
    ("PreToolUse", "Glob", "note"),
    ("PostToolUse", "Write", "note"),
    ("UserPromptSubmit", None, "note"),
    ("EventOfTheFuture", None, "note"),
]


@pytest.fixture(autouse=True)
def _dialects(monkeypatch):
    monkeypatch.setattr(cold, "installed_dialects", clients.dialects)


def event(name, tool):
    decoy = {"content": '"hook_event_name": "Stop", "tool_name": "Read"'}
    return json.dumps({"note": decoy, "hook_event_name": name, "tool_name": tool, "tool_input": {}}).encode()


@pytest.mark.parametrize(("name", "tool", "outcome"), CALLS)
def test_without_a_daemon(name, tool, outcome):
    reply = Reply(0, cold.stand_in("/event", event(name, tool), "the disk is full").decode(), "")
    assert reply.outcome == outcome
    assert all(words in reply.text for words in ("the disk is full", "hookd install", "hookd uninstall"))
    if outcome == "ask":
        assert reply.json["hookSpecificOutput"]["hookEventName"] == name


@pytest.mark.parametrize(("name", "tool", "outcome"), CALLS)
def test_an_oversized_event_is_judged_by_its_head(name, tool, outcome):
    reply = Reply(0, cold.refuse_oversized("/event", event(name, tool)[:-3]).decode(), "")
    assert reply.outcome == outcome
    assert "64 MB" in reply.text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"\n", "empty"),
        (b'{"hook_event_name": "PreTool', "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        pytest.param(b"[" * 200_000, "not valid JSON", id="deep"),
        (b"[]", "not an object"),
        (b'{"hook_event_name": 5}', "string `hook_event_name`"),
        (b'{"hook_event_name": "PreToolUse", "tool_name": ["Read"], "tool_input": {}}', "string `tool_name`"),
        (b'{"hook_event_name": "PreToolUse", "tool_name": "Read"}', "a `tool_input`"),
    ],
)
def test_bad_input_names_its_fault(body, cause):
    with pytest.raises(ValueError, match=cause):
        cold.stand_in("/event", body, "no daemon")
