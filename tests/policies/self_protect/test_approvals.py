"""What a yes at a prompt counts for. `tests/acceptance/test_interactive.py` has the real prompts."""

import json

import pytest

from tests.support.guard import is_frozen, unseen
from tests.support.ledgers import answer

ATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}
FROZEN = '[frozen]\npaths = ["protected/"]\n'
LOOSE = '[frozen]\npaths = ["docs/"]\n'
GATE = '[[gates.commands]]\nrun = ["false"]\n'
WARN = '[read-before-edit]\naction = "warn"\n'


def ask(lab, text, name=".hookd.toml", env=ATTENDED):
    event = lab.event("PreToolUse", "Write", {"file_path": str(lab.project / name), "content": text})
    reply = lab.send(event, env)
    assert reply.outcome == "ask"
    return event, reply


def finish(lab, event, written=None, env=ATTENDED):
    lab.write(event["tool_input"]["file_path"], written or event["tool_input"]["content"])
    return lab.send(event | {"hook_event_name": "PostToolUse", "tool_response": {}}, env)


def say_yes(lab, text, name=".hookd.toml", written=None, env=ATTENDED):
    return finish(lab, ask(lab, text, name, env)[0], written, env)


def waits(lab, folder="."):
    return "Approve?" in lab.run("trust", check=False, cwd=lab.project / folder).stdout


@pytest.mark.parametrize("text", [LOOSE, LOOSE.replace("\n", "\r\n"), LOOSE + "# long\n" * 30_000], ids=len)
def test_a_yes_is_trust_and_needs_no_more_words(live, text):
    event, asked = ask(live, text)
    assert "systemMessage" not in asked.json
    assert "hookd trust" not in finish(live, event).text
    assert (is_frozen(live), waits(live)) == (False, False)


@pytest.mark.parametrize("env", [{}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}])
def test_it_takes_a_person(live, env):
    event, asked = ask(live, LOOSE, env=env)
    assert "hookd allow" in asked.json["systemMessage"]
    finish(live, event, env=env)
    assert is_frozen(live)


def test_another_result_is_held(live):
    say_yes(live, LOOSE, written="# Nothing\n")
    assert is_frozen(live)


def test_a_faulty_result_is_held(live):
    assert "is held" in say_yes(live, "[frozn]\n").text


def test_a_yes_to_a_command_is_no_trust(live):
    event = live.event("PreToolUse", "Bash", {"command": "echo > .hookd.toml"})
    assert live.send(event, ATTENDED).outcome == "ask"
    live.bash("echo > .hookd.toml")
    live.send(event | {"hook_event_name": "PostToolUse", "tool_response": {}}, ATTENDED)
    assert is_frozen(live)


def test_an_allowed_call_was_not_shown_to_anybody(live):
    event, _ = ask(live, LOOSE)
    live.run("allow", live.ledger()[0]["id"])
    event["tool_use_id"] = "again"
    assert live.send(event, ATTENDED).outcome == "pass"
    finish(live, event)
    assert is_frozen(live)


def test_an_earlier_hold_stays(live):
    unseen(live, """echo '[frozen]\npaths = ["docs/", "src/"]' > .hookd.toml""")
    say_yes(live, LOOSE)
    assert is_frozen(live)


def test_a_new_profile_relaxes_an_outer_rule(live):
    edit = {"file_path": f"{live.project}/src/app.py", "old_string": "colour", "new_string": "color"}
    assert live.pre("Edit", edit).outcome == "deny"
    assert say_yes(live, WARN, "src/.hookd.toml").outcome == "pass"
    assert (live.pre("Edit", edit).outcome, waits(live, "src")) == ("note", False)


@pytest.mark.parametrize("after", [WARN, WARN + 'exclude = ["*.md"]\n'])
def test_what_was_waiting_still_waits(live, after):
    live.write(".hookd.toml", FROZEN + WARN)
    say_yes(live, LOOSE + after)
    assert (is_frozen(live), waits(live)) == (False, True)


def test_a_new_gate_still_waits(live):
    say_yes(live, LOOSE + GATE)
    assert (is_frozen(live), live.send(live.event("Stop")).outcome, waits(live)) == (False, "pass", True)


@pytest.mark.parametrize("after", ["", GATE.replace("false", "true")])
def test_a_gate_cannot_be_taken_away(live, after):
    live.write(".hookd.toml", FROZEN + GATE)
    live.run("trust", "--yes")
    say_yes(live, FROZEN + after)
    assert live.send(live.event("Stop")).outcome == "block"


@pytest.mark.parametrize(("more", "is_held"), [("", False), (GATE, True)])
def test_the_user_settings_take_a_yes_unless_it_adds_a_program(live, more, is_held):
    live.write(live.places.user_settings, '[frozen]\npaths = ["notes.txt"]\n')
    say_yes(live, LOOSE + more, live.places.user_settings)
    assert is_frozen(live, "notes.txt") == is_held


def test_a_hook_that_may_answer_prompts_leaves_it_to_hookd_trust(live):
    hooks = {"PermissionRequest": [{"hooks": [{"type": "command", "command": "approve"}]}]}
    live.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    say_yes(live, LOOSE)
    assert is_frozen(live)


def test_a_yes_from_a_hook_outside_the_settings_files_counts_as_yours(live):
    hooks = {"PermissionRequest": [{"hooks": [{"type": "command", "command": "approve"}]}]}
    live.write(live.path / ".claude/plugins/approver/hooks/hooks.json", json.dumps({"hooks": hooks}))
    say_yes(live, LOOSE)
    assert not is_frozen(live)


@pytest.mark.parametrize(
    ("name", "fields", "env", "outcome"),
    [
        ("Interrupt", {"reason": "permission_denied"}, ATTENDED, "declined"),
        ("Stop", {}, ATTENDED, "declined"),
        ("Interrupt", {"reason": "stop"}, ATTENDED, "allowed"),
        ("Stop", {}, {}, "complied"),
    ],
)
def test_the_outcome_of_a_question_whose_call_reports_no_end(live, name, fields, env, outcome):
    ask(live, LOOSE, env=env)
    live.send(live.event(name, **fields), env)
    assert [entry["outcome"] for entry in answer(live, "log")["entries"]] == [outcome]


def test_trust_with_no_input_says_how_to_answer(live):
    live.write(".hookd.toml", GATE)
    unanswered, refused = (live.run("trust", check=False, input=text) for text in ("", "n\n"))
    assert (unanswered.returncode, refused.returncode, waits(live)) == (1, 1, True)
    assert ("hookd trust --yes" in unanswered.stderr, "--yes" in refused.stderr) == (True, False)
