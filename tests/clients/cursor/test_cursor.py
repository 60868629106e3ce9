"""Payloads written from Cursor's documentation, sent through Claude Code's entries."""

import codecs
import json

import pytest

from hookd import clients
from hookd.clients.cursor.client import CLIENT
from hookd.model.effects import Replacement
from hookd.model.events import DeleteFile, EditFile, ListFiles, Patch, ReadFile, RunShell, SearchFiles, WriteFile
from hookd_shim import cold
from tests.support.lab import UNSAVED_WORK

FROZEN = "protected/config.txt"
TOKEN = "s3cr3t-0f-th3-l4b-9f8e7d"
PERMISSION = {"permission", "user_message", "agent_message"}
SCHEMA = {
    **dict.fromkeys(("pretooluse", "beforeshellexecution", "beforemcpexecution"), PERMISSION),
    "beforereadfile": {"permission", "user_message"},
    "posttooluse": {"additional_context", "updated_mcp_tool_output"},
    "sessionstart": {"additional_context"},
    "stop": {"followup_message"},
}
CHANGE = {"old_string": "blue", "new_string": "red"}


def payload(name, root="/project", **fields):
    common = {"conversation_id": "talk", "generation_id": "g", "model": "m", "cwd": "", "hook_event_name": name}
    common |= {"cursor_version": "2.4.0", "workspace_roots": [str(root)], "user_email": None, "transcript_path": None}
    return codecs.BOM_UTF8 + json.dumps(fields | common).encode()


def call(tool, tool_input):
    return {"tool_name": tool, "tool_input": tool_input, "tool_use_id": "call"}


@pytest.fixture
def send(served):
    def send(name, **fields):
        body = payload(name, served.lab.project, **fields)
        reply = json.loads(served.run(served.service.answer(body, served.environment)) or "{}")
        assert set(reply) <= SCHEMA.get(name.lower(), set()) and reply.get("permission", "deny") == "deny"
        return reply

    return send


def writes_to(path):
    return [
        ("preToolUse", call("Shell", {"command": f"echo x >> {path}"})),
        ("PreToolUse", call("Shell", {"command": "echo x >> config.txt", "working_directory": path.split("/")[0]})),
        ("preToolUse", call("Write", {"file_path": path, "content": "half an emoji: \ud83d"})),
        ("preToolUse", call("Write", {"file_path": path, "unheard_of": [1], "permission_mode": "plan"})),
        ("preToolUse", call("Delete", {"file_path": path})),
        ("preToolUse", call("MCP:write_file", {"path": path, "content": "x"})),
        ("beforeShellExecution", {"command": f"rm {path}", "sandbox": False}),
        ("beforeMCPExecution", {"tool_name": "write_file", "tool_input": json.dumps({"path": path, "content": "x"})}),
    ]


@pytest.mark.parametrize(
    ("tool", "tool_input", "request_"),
    [
        ("Shell", {"command": "ls", "cwd": ""}, RunShell("ls")),
        ("Shell", {"command": "ls", "cwd": "/other"}, RunShell("ls", "/other")),
        ("Read", {"file_path": "a"}, ReadFile("a")),
        ("Write", {"file_path": "a", "content": ""}, WriteFile("a", "")),
        ("Write", {"file_path": "a", **CHANGE}, EditFile("a", (Replacement("blue", "red", False),))),
        ("Write", {"path": "a", "edits": [CHANGE]}, EditFile("a", (Replacement("blue", "red", False),))),
        ("Write", {"file_path": "a", "edits": [CHANGE, 1]}, EditFile("a")),
        ("Write", {"file_path": "a", "content": {"diff": "x"}}, EditFile("a")),
        ("Delete", {"file_path": "a"}, Patch((DeleteFile("a"),))),
        ("Grep", {"pattern": "x", "file_path": "src"}, SearchFiles("src", True)),
        ("List", {"file_path": "src"}, ListFiles("src")),
    ],
)
def test_a_tools_input_becomes_a_request(tool, tool_input, request_):
    event = CLIENT.decode(payload("preToolUse", **call(tool, tool_input)))
    assert (event.request, event.cwd, event.session, event.call_id) == (request_, "/project", "talk", "call")


def test_a_write_to_a_frozen_file_is_refused_and_one_beside_it_passes(send):
    for name, fields in writes_to(FROZEN):
        reply = send(name, **fields)
        assert "frozen: " in reply["agent_message"] and "frozen: " in reply["user_message"], fields
    send("postToolUse", **call("Read", {"file_path": "docs/config.txt"}), tool_output="{}")
    for name, fields in writes_to("docs/config.txt"):
        assert send(name, **fields) == {}


def test_a_file_that_is_attached_to_a_prompt_counts_as_read(send, lab):
    write = call("Write", {"file_path": "notes.txt", "content": "x"})
    assert "read-before-edit: " in send("preToolUse", **write)["agent_message"]
    send("beforeSubmitPrompt", prompt="Go", attachments=[{"type": "file", "file_path": f"{lab.project}/notes.txt"}])
    assert send("preToolUse", **write) == {}


def test_a_question_and_an_unreadable_call_become_refusals(send, lab):
    lab.bash(UNSAVED_WORK)
    assert "hookd allow" in send("preToolUse", **call("Shell", {"command": "git clean -fd"}))["user_message"]
    assert "file_path" in send("preToolUse", **call("Write", {"where": FROZEN}))["agent_message"]


def test_a_call_is_checked_afterwards_and_recorded(send, lab):
    regen = call("Shell", {"command": "make regen"})
    assert send("preToolUse", **regen) == {}
    lab.bash("make regen")
    reply = send("postToolUse", **regen, tool_output='{"exitCode": 0, "stdout": ""}', duration=12.5)
    assert f"changed {FROZEN}" in reply["additional_context"]
    (recorded,) = json.loads(lab.run("changes", "--json").stdout)["calls"]
    assert (recorded["client"], recorded["session"]) == ("cursor", "talk")
    assert [lab.short(file["path"]) for file in recorded["files"]] == [FROZEN]


def test_a_secret_is_masked_in_an_mcp_result_and_reported_in_any_other(send, lab):
    lab.write(".env", f"API_TOKEN={TOKEN}\n")
    result = json.dumps({"content": [{"type": "text", "text": f"a\n{TOKEN}"}]})
    masked = send("postToolUse", **call("MCP:show", {}), tool_output=result)["updated_mcp_tool_output"]
    assert masked["content"][0]["text"].startswith("a\n[hookd-masked:")
    reply = send("postToolUse", **call("Shell", {"command": "env"}), tool_output=json.dumps({"stdout": TOKEN}))
    assert list(reply) == ["additional_context"] and "of a call, which cannot be masked" in reply["additional_context"]


def test_a_gate_sends_the_agent_back_unless_a_person_stopped_it(send, served):
    served.trusted('[[gates.commands]]\nrun = ["false"]\n')
    assert send("stop", status="aborted", loop_count=0) == {}
    assert "gates: " in send("stop", status="completed", loop_count=0)["followup_message"]


def test_the_other_events_are_read_and_refuse_nothing(send, lab):
    events = {
        "beforeSubmitPrompt": {"prompt": "Hello", "attachments": []},
        "beforeReadFile": {"file_path": f"{lab.project}/{FROZEN}", "content": "x"},
        "afterFileEdit": {"file_path": f"{lab.project}/notes.txt", "edits": [CHANGE]},
        "afterShellExecution": {"command": "ls", "output": "a", "duration": 1},
        "afterMCPExecution": {"tool_name": "show", "tool_input": "{}", "result_json": "{}"},
        "postToolUseFailure": call("Read", {"file_path": "gone"}) | {"error_message": "No", "failure_type": "error"},
        **{name: {} for name in ("subagentStart", "subagentStop", "preCompact", "stop", "sessionEnd")},
    }
    assert FROZEN.split("/")[0] in send("sessionStart", session_id="talk")["additional_context"]
    assert [send(name, **fields) for name, fields in events.items()] == [{}] * len(events)
    assert lab.ledger() == []


def test_without_a_daemon_writes_are_refused_in_cursors_format(monkeypatch):
    monkeypatch.setattr(cold, "installed_dialects", clients.dialects)
    for name, fields in writes_to("a/b"):
        if "tool_input" in fields:
            reply = json.loads(cold.stand_in("/event", payload(name, **fields), "it is down"))
            assert set(reply) == PERMISSION and reply["permission"] == "deny"
    with pytest.raises(ValueError, match="tool_name"):  # exit status 2, which blocks
        cold.stand_in("/event", payload("beforeShellExecution", command="ls"), "it is down")
    for name, tool in (("preToolUse", "Read"), ("postToolUse", "Shell")):
        assert cold.stand_in("/event", payload(name, **call(tool, {})), "it is down") == b""
