import json

import pytest

from hookd import clients
from hookd.model.events import Event, Moment
from hookd.pipeline.senders import Echoes, Subagents, sender
from hookd_shim import cold

CLAUDE, COPILOT, CURSOR = map(clients.client, ("claude", "copilot", "cursor"))
MARKS = {"timestamp": "now", "cursor_version": "2.0"}
CALL = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}


@pytest.mark.parametrize(
    ("payload", "client"),
    [
        (CALL | {"tool_input": MARKS}, CLAUDE),
        (CALL | {"tool_input": {"command": '"}, "cursor_version": "2.0", "timestamp": "'}}, CLAUDE),
        (CALL | {"permission_mode": "default"} | MARKS, CLAUDE),
        ({"hook_event_name": "SessionStart", "cwd": "timestamp", "source": "cursor_version"}, CLAUDE),
        (CALL | {"timestamp": "now", "tool_input": {"permission_mode": "plan", "cursor_version": "\ud83d"}}, COPILOT),
        (CALL | {"cursor_version": "2.0", "tool_input": {"permission_mode": "plan", "timestamp": "\ud83d"}}, CURSOR),
    ],
)
def test_the_daemon_and_the_shim_know_a_sender_by_its_top_level_keys(payload, client, monkeypatch):
    monkeypatch.setattr(cold, "installed_dialects", clients.dialects)
    assert sender(CLAUDE, json.dumps(payload).encode()) is client
    assert cold.dialect_for("/event", payload) is client.dialect
    assert sender(COPILOT, json.dumps(payload).encode()) is COPILOT


def test_the_variables_of_other_clients_change_nothing_for_claude_code(served):
    served.environment |= {"COPILOT_CLI": "1", "CURSOR_VERSION": "2.0", "AI_AGENT": "cursor"}
    event = served.lab.frozen_write()
    event["tool_input"] |= MARKS
    assert served.lab.send(event).outcome == "deny"
    assert [line["client"] for line in served.lab.ledger()] == ["claude"]


@pytest.mark.parametrize(
    ("deliveries", "echoes"),
    [
        ([(b"a", COPILOT), (b"a", CLAUDE), (b"a", COPILOT), (b"a", CLAUDE)], [False, True, False, True]),
        ([(b"a", CLAUDE), (b"a", COPILOT)], [False, True]),
        ([(b"a", COPILOT), (b"a", COPILOT)], [False, False]),
        ([(b"a", COPILOT), (b"b", CLAUDE), (b"b", CLAUDE)], [False, False, False]),
    ],
)
def test_only_the_same_payload_through_other_entries_is_an_echo(deliveries, echoes):
    seen = Echoes()
    assert [seen.is_echo(body, COPILOT, entries) for body, entries in deliveries] == echoes


def test_a_subagents_subagent_belongs_to_the_session():
    subagents = Subagents()
    lineage = [("main", ""), ("main", "child"), ("child", "grandchild"), ("grandchild", "last"), ("other", "its own")]
    events = (Event(Moment.OTHER, "Any", parent, "/", agent) for parent, agent in lineage)
    assert [subagents.in_own_session(event).session for event in events] == [*["main"] * 4, "other"]
