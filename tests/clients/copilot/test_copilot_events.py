"""Recorded payloads, and the replies to them."""

import json
from pathlib import Path

import pytest

from hookd import clients
from hookd.clients.copilot.client import CLIENT
from hookd.clients.copilot.registration import DIALECT, MOMENTS, entry_for
from hookd.clients.entries import timeout_at
from hookd.model.client import BadEvent, Reply
from hookd.model.effects import Replacement
from hookd.model.events import (
    Converse,
    EditFile,
    ListFiles,
    Moment,
    ReadFile,
    RunShell,
    SearchFiles,
    UseOtherTool,
    WriteFile,
)
from hookd.model.findings import Context, Decision, Finding, Rewrite
from hookd_shim import cold
from hookd_shim.call import DEADLINE_SECONDS
from tests.support.lab import CASES

RECORDED = {
    str(path.relative_to(CASES / "clients/copilot").with_suffix("")): path.read_bytes()
    for path in sorted((CASES / "clients/copilot").rglob("*.json"))
}
PROJECT, SESSION = "/home/user/project", "408b4126-fd22-4f1c-83bc-47a8494ec36e"
RENAMED = {"agentStop": "Stop", "userPromptSubmitted": "UserPromptSubmit"}
FIELDS = {
    "PreToolUse": {"permissionDecision", "permissionDecisionReason", "additionalContext"},
    "PostToolUse": {"additionalContext", "modifiedResult"},
    "Stop": {"decision", "reason", "additionalContext"},
    "SubagentStop": {"decision", "reason", "additionalContext"},
}


def event_name(recording):
    name = Path(recording).name.partition(".")[0]
    return RENAMED.get(name, name[0].upper() + name[1:])


def accepted(recording, reply):
    """The reply's fields, once it is known to be one JSON object with only those that its event takes."""
    fields = json.loads(reply or "{}")
    assert set(fields) <= FIELDS.get(event_name(recording), {"additionalContext"})
    assert fields.get("permissionDecision") != "allow"
    return fields


def decoded(recording, **changes):
    return CLIENT.decode(json.dumps(json.loads(RECORDED[recording]) | changes).encode())


def send(served, recording, **changes):
    body = json.dumps(json.loads(RECORDED[recording]) | changes).replace(PROJECT, str(served.lab.project))
    return accepted(recording, served.run(served.service.answer(body.encode(), served.environment, entries="copilot")))


def notify(served, message, kind="shell_completed"):
    note = {"hook_event_name": "Notification", "notification_type": kind, "message": message}
    session = json.loads(RECORDED["PostToolUse.bash.async"])["session_id"]
    body = json.dumps(note | {"sessionId": session, "cwd": str(served.lab.project)}).encode()
    return served.run(served.service.answer(body, served.environment, entries="copilot"))


@pytest.mark.parametrize("recording", RECORDED)
def test_a_payload_is_known_by_its_event_and_gets_replies_that_the_client_takes(recording):
    event = decoded(recording)
    assert (event.name, event.cwd) == (event_name(recording), PROJECT)
    if "subagent" in recording.lower():
        assert event.session == SESSION and event.agent and event.agent_type == "task"

    def reply(decision, **more):
        findings = (Finding(None, "a problem", decision=decision),)
        return accepted(recording, CLIENT.encode(event, Reply(findings, (Context("a hint"),), **more)))

    assert CLIENT.encode(event, Reply()) == b""
    assert list(reply(Decision.WARN)) == ["additionalContext"]
    refusal = reply(Decision.DENY)
    assert (refusal.get("permissionDecision") == "deny") == (event.name == "PreToolUse")
    assert (refusal.get("decision") == "block") == (event.moment is Moment.FINISH)
    assert "a problem" in str(refusal)
    if event.outcome and event.outcome.is_replaceable:
        masked = reply(Decision.WARN, rewrites=(Rewrite("old", "new"),))
        assert masked["modifiedResult"]["textResultForLlm"] == "new" and "a hint" in masked["additionalContext"]


def test_the_daemon_reads_every_payload_and_refuses_none(served):
    for recording in RECORDED:
        reply = send(served, recording)
        assert "could not be checked" not in str(reply) and "permissionDecision" not in reply, recording


@pytest.mark.parametrize("recording", RECORDED)
def test_without_a_daemon_only_calls_that_cannot_write_pass(recording, monkeypatch):
    monkeypatch.setattr(cold, "installed_dialects", clients.dialects)
    payload = json.loads(RECORDED[recording])
    for path in ("/event/copilot", "/event"):
        if "hook_event_name" not in payload:
            with pytest.raises(ValueError, match="hook_event_name"):  # exit status 2, which refuses a call
                cold.stand_in(path, RECORDED[recording], "it is down")
            continue
        reply = accepted(recording, cold.stand_in(path, RECORDED[recording], "it is down"))
        is_refused = recording.startswith("PreToolUse") and payload["tool_name"] not in DIALECT.harmless_tools
        assert (reply.get("permissionDecision") == "deny") == is_refused and "it is down" in str(reply)


@pytest.mark.parametrize(
    ("call", "request_"),
    [
        ("bash", RunShell("echo hello")),
        ("create", WriteFile(f"{PROJECT}/new.txt", "hello\n")),
        ("edit", EditFile(f"{PROJECT}/a.txt", (Replacement("two", "three", False),))),
        ("view.relative", ReadFile("b.txt")),
        ("grep", SearchFiles(".", False)),
        ("glob", ListFiles(".")),
        ("task", Converse()),
        ("read_bash", Converse()),
        ("mcp", UseOtherTool({"text": "hi"})),
    ],
)
def test_both_events_of_a_call_have_its_request(call, request_):
    assert decoded(f"PreToolUse.{call}").request == decoded(f"PostToolUse.{call}").request == request_


@pytest.mark.parametrize(
    ("tool", "tool_input", "request_"),
    [
        ("Write", {"path": "link/../a", "file_text": ""}, WriteFile("a", "")),
        ("Write", {"path": "/link/../a", "file_text": ""}, WriteFile("/link/../a", "")),
        ("Grep", {"paths": ["link/../a", "~/a"]}, SearchFiles("link/../a", False, ("./~/a",))),
        ("sql", {"query": "DELETE FROM todos"}, Converse()),
        ("Read", {"path": "~/a"}, ReadFile("./~/a")),
        ("Grep", {"paths": ["src", ".env"], "output_mode": "content"}, SearchFiles("src", True, (".env",))),
        ("Grep", {"paths": "src"}, SearchFiles("src", False)),
        ("Edit", {"command": "create", "path": "a", "file_text": "x"}, WriteFile("a", "x")),
        ("Edit", {"command": "insert", "path": "a", "new_str": "x"}, EditFile("a", insertion="x")),
        ("Edit", {"command": "view", "path": "a"}, ReadFile("a")),
        ("write_bash", {"input": "x"}, UseOtherTool({"input": "x"})),
    ],
)
def test_inputs_are_read_as_the_client_reads_them(tool, tool_input, request_):
    assert CLIENT.tool_event(tool, tool_input, PROJECT).request == request_


@pytest.mark.parametrize(
    ("verb", "files"),
    [("add", ["new.txt"]), ("update", ["a.txt"]), ("delete", ["c.txt"]), ("move", ["b.txt", "sub/moved.txt"])],
)
def test_an_edit_with_a_bare_string_is_a_patch(verb, files):
    assert decoded(f"PreToolUse.apply_patch.{verb}").named_files == files


@pytest.mark.parametrize(
    ("call", "names"),
    [("bash", ("bash", "Bash")), ("create", ("create", "Write")), ("apply_patch.update", ("apply_patch", "Edit"))],
)
def test_a_tool_goes_by_the_name_that_the_model_knows_and_by_claude_codes(call, names):
    event = decoded(f"PreToolUse.{call}")
    assert (event.tool, *event.tool_aliases) == names


def test_an_mcp_tool_goes_by_every_split_of_its_name():
    event = CLIENT.tool_event("my-db-query", {}, PROJECT)
    assert (event.tool, *event.tool_aliases) == ("mcp__my-db__query", "mcp__my__db-query", "my-db-query")


@pytest.mark.parametrize(
    ("text", "succeeded", "output", "in_background"),
    [
        ("hello\n<shellId: 0 completed with exit code 0>", True, "hello", False),
        ("oops\n<shellId: 1 completed with exit code 3>", False, "oops", False),
        (
            "<a completed with exit code 0>\n<b completed with exit code 1>",
            False,
            "<a completed with exit code 0>",
            False,
        ),
        ("<command started in background with shellId: bg>", True, "", True),
        ("<command started in detached background with shellId: 3>", True, "", True),
    ],
)
def test_the_last_line_tells_how_a_command_ended(text, succeeded, output, in_background):
    outcome = decoded("PostToolUse.bash", tool_result={"text_result_for_llm": text}).outcome
    assert (outcome.succeeded, outcome.output, outcome.in_background) == (succeeded, output, in_background)


def test_only_a_person_prompts_and_an_agent_finishes_once():
    assert decoded("UserPromptSubmit").prompt == "Run the script."
    refusal = CLIENT.encode(decoded("Stop"), Reply((Finding(None, "a problem", decision=Decision.DENY),)))
    assert decoded("UserPromptSubmit", prompt=json.loads(refusal)["reason"]).prompt == ""
    moments = [decoded(name).moment for name in ("UserPromptSubmit.subagent", "Stop.subagent", "SubagentStop")]
    assert moments == [Moment.OTHER, Moment.OTHER, Moment.FINISH]
    assert [decoded(name).is_new_session for name in ("SessionStart", "SessionStart.resume")] == [True, False]


def test_a_call_that_is_frozen_or_unreadable_does_not_pass_in_either_dialect(served):
    for recording, key in (("PreToolUse.bash", "tool_input"), ("camelCase/preToolUse.bash", "toolArgs")):
        assert "frozen" in send(served, recording, **{key: {"command": "rm -r protected"}})["permissionDecisionReason"]
    for tool_input in ("no patch", {"old_str": "a"}, None):
        assert send(served, "PreToolUse.edit", tool_input=tool_input)["permissionDecision"] in ("ask", "deny")
    for body in (b"{}", b"[]", b'{"sessionId": "s", "cwd": "/", "toolName": "bash", "toolArgs": "rm a"}'):
        with pytest.raises(BadEvent) as raised:
            CLIENT.decode(body)
        assert raised.value.event is None  # The shim then exits with 2.


def test_the_calls_of_one_turn_each_get_their_own_changes(served):
    calls = {"bash": {"command": "touch one"}, "create": {"path": "two", "file_text": ""}}
    for name, tool_input in calls.items():
        send(served, f"PreToolUse.{name}", tool_input=tool_input)
    served.lab.bash("touch one two")
    for name, tool_input in calls.items():
        send(served, f"PostToolUse.{name}", tool_input=tool_input)
    recorded = json.loads(served.lab.run("changes", "--json").stdout)["calls"]
    changed = {call["tool"]: [Path(file["path"]).name for file in call["files"]] for call in recorded}
    assert changed == {"bash": ["one"], "create": ["two"]}


@pytest.mark.parametrize(
    ("ending", "is_over"),
    [
        ("<shellId: bg completed with exit code 0>", True),
        ("<command with id: bg stopped>", True),
        ('Shell command "a (shellId: 1)" (shellId: bg) has completed successfully.', True),
        ("<shellId: other completed with exit code 0>", False),
        ("<command with shellId: bg is still running after 5 seconds.>", False),
    ],
)
def test_what_changes_after_a_background_command_has_ended_is_not_its_work(served, ending, is_over):
    for name in ("PreToolUse", "PostToolUse"):
        send(served, f"{name}.bash.async", tool_input={"command": "make"})
    served.lab.write("by-make")
    if ending.startswith("<"):
        send(served, "PostToolUse.read_bash", tool_result={"text_result_for_llm": ending})
    else:
        notify(served, ending)
    served.lab.write("later")
    (call,) = json.loads(served.lab.run("changes", "--json").stdout)["calls"]
    assert [Path(file["path"]).name for file in call["files"]] == (["by-make"] if is_over else ["by-make", "later"])


def test_what_is_found_at_a_notification_is_heard_with_the_next_call(served):
    for name in ("PreToolUse", "PostToolUse"):
        send(served, f"{name}.bash.async", tool_input={"command": "make"})
    served.lab.write("protected/config.txt")
    notify(served, 'Shell command "Build" (shellId: bg) has completed successfully.')
    assert "protected/config.txt" in str([send(served, f"{name}.bash.async") for name in ("PreToolUse", "PostToolUse")])


def test_what_a_person_may_have_saved_at_a_prompt_is_not_put_back(served):
    served.lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\nrestore = true\n')
    send(served, "PreToolUse.bash", tool_input={"command": "./build"})
    notify(served, "Run command: ./build", kind="permission_prompt")
    saved = served.lab.write("protected/config.txt", "a person's")
    assert "waited at a prompt" in str(send(served, "PostToolUse.bash", tool_input={"command": "./build"}))
    assert saved.read_text() == "a person's"


def test_the_shim_gives_up_long_before_a_timeout_lets_a_call_run():
    for event, moment in MOMENTS.items():
        assert entry_for(event)["timeoutSec"] >= timeout_at(moment) + 2 * DEADLINE_SECONDS
