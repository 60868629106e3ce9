"""Gemini CLI asks for approval after hookd has passed a call, and sends no event for the answer."""

import json

import pytest

FROZEN_FILE = "protected/config.txt"
CALL = {"tool_name": "run_shell_command", "tool_input": {"command": "./build"}}


@pytest.fixture
def fire(served, lab):
    """Sends an event of a session whose call is at the prompt."""

    def send(name, **fields):
        body = json.dumps({"session_id": "lab", "cwd": str(lab.project), "hook_event_name": name} | fields)
        return served.run(served.service.answer(body.encode(), served.environment, entries="gemini")).decode()

    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\nrestore = true\n')
    send("BeforeTool", **CALL)
    assert send("Notification", notification_type="ToolPermission") == ""
    return send


def recorded(lab):
    calls = json.loads(lab.run("changes", "--json").stdout)["calls"]
    return [lab.short(file["path"]) for call in calls for file in call["files"]]


def test_a_call_that_was_declined_gets_none_of_the_persons_changes(fire, lab):
    lab.write("notes.txt", "a person's\n")
    fire("SessionEnd")
    fire("BeforeTool", **CALL)  # The journal has dealt with the end by the time that this is answered.
    assert recorded(lab) == []


def test_a_call_that_was_approved_is_recorded_but_nothing_is_put_back(fire, lab):
    lab.write(FROZEN_FILE, "a person's\n")
    assert "waited at a prompt" in fire("AfterTool", **CALL, tool_response={})
    assert (lab.project / FROZEN_FILE).read_text() == "a person's\n"
    assert recorded(lab) == [FROZEN_FILE]
