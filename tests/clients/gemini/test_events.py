import json

import pytest

from hookd.clients.gemini.client import CLIENT
from hookd.model.client import Reply
from hookd.model.effects import Replacement
from hookd.model.events import (
    Converse,
    EditFile,
    FetchUrl,
    ListFiles,
    Moment,
    ReadFile,
    RunShell,
    SearchFiles,
    UseOtherTool,
    WriteFile,
)
from hookd.model.findings import Audience, Context, Decision, Finding, Rewrite
from hookd.store.fingerprints import fingerprint
from hookd_shim.cold import unchecked
from tests.support.lab import CASES

RECORDED = {path.stem: path.read_bytes() for path in sorted((CASES / "clients/gemini").glob("*.json"))}


def recorded(name):
    return CLIENT.decode(RECORDED[name])


def after(tool, tool_input, text, **more):
    event = json.loads(CLIENT.tool_payload(tool, tool_input, "/project"))
    response = {"llmContent": text, **more}
    return CLIENT.decode(json.dumps(event | {"hook_event_name": "AfterTool", "tool_response": response}).encode())


def effect_of(reply):
    """What the client does with a reply, which has to be one that it understands."""
    fields = json.loads(reply or "{}")
    assert fields.keys() <= {"decision", "reason", "systemMessage", "hookSpecificOutput"}
    if "decision" in fields:
        assert fields["decision"] == "deny" and fields["reason"]
        return "deny"
    return "context" if fields.get("hookSpecificOutput", {}).get("additionalContext") else "pass"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("run_shell_command.dir_path", RunShell("pwd", "sub")),
        ("read_file", ReadFile("a.py")),
        ("write_file.create", WriteFile("new.txt", "hello\n")),
        ("replace", EditFile("a.py", (Replacement("two", "2"),))),
        ("grep_search", SearchFiles(".", True)),
        ("glob", ListFiles(".")),
        ("list_directory", ListFiles("sub")),
        ("web_fetch", FetchUrl("http://127.0.0.1:8123/page")),
        ("invoke_agent", Converse()),
        ("mcp_demo_echo", UseOtherTool({"text": "hi"})),
    ],
)
def test_a_recorded_call_is_understood(name, expected):
    assert recorded(f"BeforeTool.{name}").request == expected


def test_the_two_events_of_each_recorded_call_pair_up():
    names = [name for name in RECORDED if name.startswith("BeforeTool.")]
    endings = {fingerprint(recorded(name)) for name in RECORDED if name.startswith("AfterTool.")}
    assert {fingerprint(recorded(name)) for name in names} == endings and len(endings) == len(names)


def test_tools_have_the_names_that_profiles_use():
    assert recorded("BeforeTool.mcp_demo_echo").tool == "mcp__demo__echo"
    assert recorded("BeforeTool.web_fetch").tool_aliases == ("WebFetch",)
    assert CLIENT.tool_event("save_memory", {"fact": "x"}, "/").request == UseOtherTool({"fact": "x"})


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("run_shell_command", {"succeeded": True, "output": "hi"}),
        ("run_shell_command.failed", {"succeeded": False, "is_error": False}),
        ("run_shell_command.background", {"in_background": True}),
        ("read_file.missing", {"succeeded": False, "is_error": True}),
        ("write_file.create", {"created": True}),
        ("write_file.overwrite", {"created": False, "original": "hello\n"}),
        ("grep_search", {"output": "a.py:\n"}),
        ("mcp_demo_echo", {"texts": ("<untrusted_context>\nhi\n</untrusted_context>",), "is_replaceable": True}),
    ],
)
def test_a_recorded_result_is_understood(name, expected):
    outcome = recorded(f"AfterTool.{name}").outcome
    assert {key: getattr(outcome, key) for key in expected} == expected


@pytest.mark.parametrize(
    ("text", "succeeded", "output"),
    [
        ("Output: (empty)\nExit Code: 1\nProcess Group PGID: 7", False, ""),
        ("Output: a\nSignal: 9\nBackground PIDs: 8, 9\nProcess Group PGID: 7", False, "a"),
        ("Output: Exit Code: 1\nProcess Group PGID: 7", True, "Exit Code: 1"),
        ("Output: a\nExit Code: 1\nb\nProcess Group PGID: 7", True, "a\nExit Code: 1\nb"),
        ("Command was cancelled by user", False, "Command was cancelled by user"),
    ],
)
def test_the_end_of_a_command_is_read_from_its_text(text, succeeded, output):
    outcome = after("run_shell_command", {"command": "x"}, text).outcome
    assert (outcome.succeeded, outcome.output) == (succeeded, output)


def test_the_other_recorded_events_are_understood():
    prompt, compress = recorded("BeforeAgent"), recorded("PreCompress.auto")
    assert (prompt.moment, prompt.prompt, prompt.mentions) == (
        Moment.PROMPT,
        "Run the script. @secret.txt",
        ("secret.txt",),
    )
    assert compress.moment is Moment.OTHER and not compress.compacted
    assert recorded("SessionStart.startup").is_new_session and not recorded("SessionStart.resume").is_new_session
    assert recorded("AfterAgent.after-deny").is_sent_back and not recorded("AfterAgent").is_sent_back


def test_every_recorded_event_gets_replies_that_the_client_takes_as_meant():
    for name, body in RECORDED.items():
        event, kind = CLIENT.decode(body), name.partition(".")[0]
        refusal, question, warning = (
            Reply((Finding(None, "no", decision=decision, audience=Audience.BOTH),))
            for decision in (Decision.DENY, Decision.ASK, Decision.WARN)
        )
        stopped = "deny" if kind in ("BeforeTool", "BeforeAgent", "AfterAgent") else "context"
        effects = [effect_of(CLIENT.encode(event, reply)) for reply in (Reply(), refusal, question, warning)]
        assert effects == ["pass", stopped, stopped, "context"], name

        may_write = kind == "BeforeTool" and (event.is_journaled or event.tool == "invoke_agent")
        without_daemon = unchecked(CLIENT.dialect, kind, json.loads(body).get("tool_name", ""), "it is down")
        assert effect_of(without_daemon) == ("deny" if may_write else "pass"), name


def test_the_service_has_no_objection_to_any_recorded_event(served, lab):
    for name, body in RECORDED.items():
        here = body.replace(b"/home/user", bytes(lab.path))
        assert effect_of(served.run(served.service.answer(here, served.environment, entries="gemini"))) != "deny", name


@pytest.mark.parametrize("size", [10, 1_000_000])
def test_a_masked_result_keeps_its_ends_and_brings_the_context_along(size):
    rewrite = Rewrite("old", "start" + "x" * size + "end")
    reply = Reply((Finding(None, "a finding"),), (Context("a context"),), (rewrite,))
    reason = json.loads(CLIENT.encode(recorded("AfterTool.read_file"), reply))["reason"]
    assert all(part in reason for part in ("startx", "xend", "a finding", "a context")) and len(reason) < 50_000


def test_context_waits_before_a_call_and_after_a_tools_error():
    names = ("BeforeTool.read_file", "AfterTool.read_file.missing", "AfterTool.run_shell_command.failed")
    assert [CLIENT.is_heard(recorded(name)) for name in names] == [False, False, True]


def test_the_person_is_shown_why_a_call_was_refused():
    reply = Reply((Finding(None, "it is frozen", audience=Audience.MODEL),))
    assert "it is frozen" in json.loads(CLIENT.encode(recorded("BeforeTool.replace"), reply))["systemMessage"]
