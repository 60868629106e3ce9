import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookd.clients.claude.decode import decode
from hookd.clients.claude.reply import encode_reply
from hookd.model.client import BadEvent
from hookd.model.events import Event, Moment
from hookd.model.findings import Audience, Decision, Finding
from tests.support.lab import CASES

PAYLOADS = sorted((CASES / "events").iterdir())
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def test_every_real_payload_gets_a_valid_reply(live):
    for name in ("src/b.py", "src/new.py", "nb.ipynb"):
        live.write(name)
    outcomes = {}
    for payload in PAYLOADS:
        reply = live.send(payload.read_text().replace("/home/user", str(live.path)).encode())
        assert (reply.returncode, reply.stderr) == (0, ""), payload.name
        outcomes[payload.name] = reply.outcome
    briefed = {name for name in outcomes if name.startswith("SessionStart.")}
    # Sorted by name, each file's Post event comes first, so that everything has been read.
    assert {name for name, outcome in outcomes.items() if outcome != "pass"} == briefed


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"", "empty"), (b'{"hook_event_name": "PreTo', "truncated"), (b"hello", "malformed"), (b"[1]", "object")],
)
def test_input_that_is_no_event_is_refused_with_its_cause(live, body, cause):
    reply = live.send(body)
    assert (reply.outcome, reply.stdout) == ("deny", "")
    assert cause in reply.stderr
    assert reply.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"tool_input": {"command": 5}}, "$.command"),
        ({"tool_input": {}}, "command"),
        ({"tool_input": "rm -rf protected"}, "object"),
        ({"tool_name": None}, "$.tool_name"),
        ({"tool_name": ""}, "tool_name"),
        ({"cwd": "project"}, "$.cwd"),
        ({"tool_name": "Read", "tool_input": {"file_path": "/a" * 3000}}, "length <= 4096"),
        ({"session_id": 7}, "$.session_id"),
    ],
)
def test_a_wrongly_typed_call_gets_ask(live, fields, cause):
    reply = live.send(live.event("PreToolUse", "Bash", {"command": "ls"}) | fields)
    assert reply.outcome == "ask"
    assert cause in reply.text


def test_a_wrongly_typed_prompt_is_not_blocked(live):
    reply = live.send(live.event("UserPromptSubmit", prompt=5))
    assert reply.outcome == "note"
    assert "$.prompt" in reply.text


def test_half_an_emoji_spoils_nothing(lab):
    output = "whole \U0001f600, spelled \\ud83d, half \ud83d"
    event = lab.event("PostToolUse", "Bash", {"command": "ls"}, tool_response={"stdout": output})
    assert decode(json.dumps(event).encode()).outcome.output == output[:-1] + "\ufffd"


def test_a_20_mb_event_is_judged(live):
    content = "x" * (20 << 20)
    assert live.pre("Write", {"file_path": f"{live.project}/protected/big", "content": content}).outcome == "deny"
    assert live.pre("Write", {"file_path": f"{live.project}/big", "content": content}).outcome == "pass"


@given(st.sampled_from(PAYLOADS), st.data())
def test_any_change_to_a_payload_decodes_or_is_named(payload, data):
    fields = json.loads(payload.read_text())
    holder = fields["tool_input"] if "tool_input" in fields and data.draw(st.booleans()) else fields
    holder[data.draw(st.sampled_from(sorted(holder)))] = data.draw(JSON)
    try:
        assert decode(json.dumps(fields).encode()).name == fields["hook_event_name"]
    except BadEvent as error:
        assert "cannot be read: " in str(error)


def reply_to(moment, name, *findings):
    return json.loads(encode_reply(Event(moment, name, "s", "/"), findings))


def finding(decision, problem="bad", **fields):
    return Finding(None, problem, decision=Decision(decision), rule="rule", **fields)


def test_the_strictest_finding_decides_and_all_are_listed():
    reply = reply_to(Moment.BEFORE_CALL, "PreToolUse", finding("ask", "one"), finding("deny", "two"))
    assert reply["hookSpecificOutput"] == {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "rule: one.\nrule: two.",
    }


def test_a_warning_never_answers_allow():
    reply = reply_to(Moment.BEFORE_CALL, "PreToolUse", finding("warn"))
    assert reply == {"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": "rule: bad."}}


def test_deny_after_a_call_is_a_block():
    assert reply_to(Moment.AFTER_CALL, "PostToolUse", finding("deny")) == {"decision": "block", "reason": "rule: bad."}


def test_a_notice_for_the_user_is_kept_from_the_model():
    reply = reply_to(Moment.BEFORE_CALL, "PreToolUse", finding("warn", audience=Audience.USER))
    assert reply == {"systemMessage": "hookd: rule: bad."}


def test_control_characters_stay_text():
    reply = reply_to(Moment.AFTER_CALL, "PostToolUse", finding("deny", "a\x1b[2J\nb"))
    assert reply["reason"] == "rule: a\\x1b[2J\\nb."
