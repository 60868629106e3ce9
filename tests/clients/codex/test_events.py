import json

import pytest

from hookd.clients.codex.client import CLIENT
from hookd.model.client import Reply
from hookd.model.events import Converse, Moment, Patch, ReadFile, RunShell, UseOtherTool
from hookd.model.findings import Audience, Context, Decision, Finding
from tests.support.lab import CASES, UNSAVED_WORK

RECORDED = {path.stem: path.read_text() for path in sorted((CASES / "clients/codex").iterdir())}
REQUESTS = {"Bash": RunShell, "apply_patch": Patch, "mcp": UseOtherTool, "view_image": ReadFile}
CONTEXT = {"hookEventName", "additionalContext"}
# By event: the keys that Codex knows, at the top and in `hookSpecificOutput`.
KNOWN_KEYS = {
    "PreToolUse": ({"hookSpecificOutput"}, CONTEXT | {"permissionDecision", "permissionDecisionReason"}),
    "PostToolUse": ({"hookSpecificOutput", "decision", "reason"}, CONTEXT),
    "UserPromptSubmit": ({"hookSpecificOutput", "decision", "reason"}, CONTEXT),
    "SessionStart": ({"hookSpecificOutput"}, CONTEXT),
    "Stop": ({"decision", "reason"}, set()),
    "SubagentStop": ({"decision", "reason"}, set()),
}
TOKEN = "Zq8vN3kd71LmXw52Rt9b"


def accepted(name, reply):
    """The reply, once it is seen to follow Codex's rules."""
    top, inner = KNOWN_KEYS.get(name, (set(), set()))
    specific = reply.get("hookSpecificOutput", {})
    assert reply.keys() <= top | {"systemMessage"} and specific.keys() <= inner
    assert not specific or specific["hookEventName"] == name
    assert specific.get("permissionDecision") == ("deny" if specific.get("permissionDecisionReason") else None)
    assert reply.get("decision") == ("block" if reply.get("reason") else None)
    return reply


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def test_recorded_calls_decode():
    for name, body in RECORDED.items():
        hook, _, rest = name.partition(".")
        event = CLIENT.decode(body.encode())
        if hook.endswith("ToolUse"):
            expected = Patch if rest == "Bash.patch-heredoc" else REQUESTS.get(rest.partition(".")[0], Converse)
            assert type(event.request) is expected, name
            assert bool(event.outcome) == (hook == "PostToolUse") and event.call_id
        assert bool(event.agent) == ("ubagent" in name)
        assert event.is_new_session == (name == "SessionStart")


def test_recorded_payloads_get_an_accepted_reply_from_the_daemon(codex, lab):
    for body in RECORDED.values():
        payload = json.loads(body.replace("/home/user/project", str(lab.project)))
        assert "could not" not in str(accepted(payload["hook_event_name"], codex.send(payload)))


@pytest.mark.parametrize("decision", Decision)
@pytest.mark.parametrize("audience", Audience)
def test_any_finding_gets_an_accepted_reply(decision, audience):
    said = Reply((Finding(None, "a problem", decision=decision, audience=audience),), (Context("a hint"),))
    for body in RECORDED.values():
        event = CLIENT.decode(body.encode())
        reply = accepted(event.name, json.loads(CLIENT.encode(event, said) or b"{}"))
        is_refused = "permissionDecision" in reply.get("hookSpecificOutput", {})
        assert is_refused == (event.moment is Moment.BEFORE_CALL and decision is not Decision.WARN)
        can_block = event.moment in (Moment.PROMPT, Moment.FINISH)
        assert ("decision" in reply) == (can_block and decision is Decision.DENY)


def test_the_replies_for_a_dead_daemon_are_accepted():
    refusal = accepted("PreToolUse", json.loads(CLIENT.dialect.refuse("PreToolUse", "down")))
    assert refusal["hookSpecificOutput"]["permissionDecision"] == "deny"
    for name in KNOWN_KEYS:
        accepted(name, json.loads(CLIENT.dialect.warn(name, "down")))


@pytest.mark.parametrize(("tool", "command"), [("Bash", None), ("apply_patch", "no patch")])
def test_a_call_that_cannot_be_read_is_refused(codex, tool, command):
    assert "cannot be read" in codex.refusal(command, tool)


def test_a_question_is_a_refusal_with_a_way_through(codex, lab):
    lab.bash(UNSAVED_WORK)
    assert "hookd allow" in codex.refusal("git clean -fd")


def test_secrets_are_masked(codex, lab):
    lab.write(".env", f"API_TOKEN={TOKEN}\n")
    of_mcp = {"content": [{"type": "text", "text": f"token {TOKEN}"}, {"type": "text", "text": "all is well"}]}
    for tool, output in (("Bash", f"token {TOKEN}\nall is well\n"), ("mcp__lab__show", of_mcp)):
        reply = accepted("PostToolUse", codex.begin(tool, "./show")[1](output))
        assert TOKEN not in str(reply) and "token [hookd-masked" in reply["reason"] and "all is well" in reply["reason"]
        assert "never write a mask" in reply["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(
    ("command", "folder"),
    [("sed -n '1,200p' src/app.py", "."), ("pwd && nl -ba app.py | sed -n '1,9p'", "src"), ("grep -rn print .", "src")],
)
def test_reading_through_the_shell_counts(codex, lab, command, folder):
    edit = patch("*** Update File: src/app.py", "@@", "-print('colour')", "+print('color')")
    assert "read-before-edit" in codex.refusal(edit, "apply_patch")
    codex.run(command, cwd=str(lab.project / folder))
    assert not codex.refusal(edit, "apply_patch")


def test_the_instructions_count_as_read(codex, lab):
    lab.write("AGENTS.md", "a\n")
    assert not codex.refusal(patch("*** Update File: AGENTS.md", "@@", "-a", "+b"), "apply_patch")


@pytest.mark.parametrize(
    "command",
    [
        "apply_patch <<'E'\n{}\nE",
        "true; apply_patch <<'E'\n{}\nE",
        "applypatch '{}'",
        "cat <<E | apply_patch\n{}\nE",
        "apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+a\n*** End Patch\nE\napply_patch <<'E'\n{}\nE",
    ],
)
def test_a_patch_in_a_command_is_judged(codex, command):
    assert "frozen: " in codex.refusal(command.format(patch("*** Delete File: protected/config.txt")))
    assert not codex.refusal(command.format(patch("*** Delete File: docs/config.txt")))


def test_a_command_in_a_patchs_heredoc_is_judged_unless_that_is_quoted(codex):
    text = patch("*** Add File: a.md", "+$(rm protected/config.txt)")
    assert "frozen: " in codex.refusal(f"apply_patch <<E\n{text}\nE")
    assert not codex.refusal(f"apply_patch <<'E'\n{text}\nE")


def test_a_patch_is_passed_over_only_if_its_command_was_judged_as_that_patch(codex):
    assert not codex.refusal(f"apply_patch <<'E'\n{patch('*** Add File: a', '+a')}\nE", tool_use_id="outer")
    for parent in ("outer", "unseen"):
        assert "frozen: " in codex.refusal(
            patch("*** Delete File: protected/config.txt"), "apply_patch", parent_tool_use_id=parent
        )


def test_a_calls_folder_does_not_become_the_project(codex, lab):
    other = lab.path / "other"
    other.mkdir()
    codex.fire("SessionStart", source="startup")
    for _ in range(2):
        assert "delete-scope" in codex.refusal("rm -r data", cwd=str(other))
    assert not codex.refusal("rm -r gen", cwd=str(lab.project / "docs"))
