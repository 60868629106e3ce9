"""What a yes at a prompt counts for. `tests/acceptance/test_interactive.py` has the real prompts."""

import pytest

from tests.support.attended import APPROVING_HOOK
from tests.support.guard import is_frozen, unseen
from tests.support.ledgers import answer

ATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}
FROZEN = '[frozen]\npaths = ["protected/"]\n'
LOOSE = '[frozen]\npaths = ["docs/"]\n'
GATE = '[[gates.commands]]\nrun = ["false"]\n'
WARN = '[read-before-edit]\naction = "warn"\n'


@pytest.fixture
def attended(served):
    served.environment |= ATTENDED
    return served.lab


def ask(lab, text, name=".hookd.toml"):
    path = str(lab.project / name)
    lab.post("Read", {"file_path": path}, {"type": "text"})
    event = lab.event("PreToolUse", "Write", {"file_path": path, "content": text})
    reply = lab.send(event)
    assert reply.outcome == "ask"
    return event, reply


def finish(lab, event, written=None):
    lab.write(event["tool_input"]["file_path"], written or event["tool_input"]["content"])
    return lab.send(event | {"hook_event_name": "PostToolUse", "tool_response": {}})


def say_yes(lab, text, name=".hookd.toml", written=None):
    return finish(lab, ask(lab, text, name)[0], written)


def waits(lab, folder="."):
    return "Approve?" in lab.run("trust", check=False, cwd=lab.project / folder).stdout


@pytest.mark.parametrize("text", [LOOSE, LOOSE.replace("\n", "\r\n"), LOOSE + "# long\n" * 30_000], ids=len)
def test_a_yes_is_trust_and_needs_no_more_words(attended, text):
    event, asked = ask(attended, text)
    assert "systemMessage" not in asked.json
    assert "hookd trust" not in finish(attended, event).text
    assert (is_frozen(attended), waits(attended)) == (False, False)


@pytest.mark.parametrize("env", [{}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}])
def test_it_takes_a_person(served, env):
    served.environment |= env
    event, asked = ask(served.lab, LOOSE)
    assert "hookd allow" in asked.json["systemMessage"]
    finish(served.lab, event)
    assert is_frozen(served.lab)


def test_another_result_is_held(attended):
    say_yes(attended, LOOSE, written="# Nothing\n")
    assert is_frozen(attended)


def test_a_faulty_result_is_held(attended):
    assert "is held" in say_yes(attended, "[frozn]\n").text


def test_a_yes_to_a_command_is_no_trust(attended):
    before, _ = attended.call("echo > .hookd.toml")
    assert (before.outcome, is_frozen(attended)) == ("ask", True)


def test_an_allowed_call_was_not_shown_to_anybody(live):
    live.env |= ATTENDED
    event, _ = ask(live, LOOSE)
    live.run("allow", live.ledger()[0]["id"])
    event["tool_use_id"] = "again"
    assert live.send(event).outcome == "pass"
    finish(live, event)
    assert is_frozen(live)


def test_an_earlier_hold_stays(attended):
    unseen(attended, """echo '[frozen]\npaths = ["docs/", "src/"]' > .hookd.toml""")
    say_yes(attended, LOOSE)
    assert is_frozen(attended)


@pytest.mark.parametrize("name", ["src/.hookd.toml", ".hookd.local.toml"])
def test_a_new_profile_relaxes_an_outer_rule(attended, name):
    edit = {"file_path": f"{attended.project}/src/app.py", "old_string": "colour", "new_string": "color"}
    assert attended.pre("Edit", edit).outcome == "deny"
    assert say_yes(attended, WARN, name).outcome == "pass"
    assert (attended.pre("Edit", edit).outcome, waits(attended, "src")) == ("note", False)


@pytest.mark.parametrize("after", [WARN, WARN + 'exclude = ["*.md"]\n'])
def test_what_was_waiting_still_waits(attended, after):
    attended.write(".hookd.toml", FROZEN + WARN)
    say_yes(attended, LOOSE + after)
    assert (is_frozen(attended), waits(attended)) == (False, True)


def test_a_new_gate_still_waits(attended):
    say_yes(attended, LOOSE + GATE)
    assert (is_frozen(attended), attended.send(attended.event("Stop")).outcome, waits(attended)) == (
        False,
        "pass",
        True,
    )


@pytest.mark.parametrize("after", ["", GATE.replace("false", "true")])
def test_a_gate_cannot_be_taken_away(attended, after):
    attended.write(".hookd.toml", FROZEN + GATE)
    attended.run("trust", "--yes")
    say_yes(attended, FROZEN + after)
    assert attended.send(attended.event("Stop")).outcome == "block"


@pytest.mark.parametrize(("more", "is_held"), [("", False), (GATE, True)])
def test_the_user_settings_take_a_yes_unless_it_adds_a_program(attended, more, is_held):
    attended.write(attended.places.user_settings, '[frozen]\npaths = ["notes.txt"]\n')
    say_yes(attended, LOOSE + more, attended.places.user_settings)
    assert is_frozen(attended, "notes.txt") == is_held


def test_a_gate_that_the_agent_adds_to_the_user_settings_waits_for_trust(attended):
    say_yes(attended, GATE, attended.places.user_settings)
    assert attended.send(attended.event("Stop")).outcome == "pass"
    assert "[gates] runs programs" in attended.run("trust", "--yes").stdout
    assert attended.send(attended.event("Stop")).outcome == "block"


def test_a_hook_that_may_answer_prompts_leaves_it_to_hookd_trust(attended):
    attended.write(".claude/settings.json", APPROVING_HOOK)
    say_yes(attended, LOOSE)
    assert is_frozen(attended)


@pytest.mark.parametrize(
    ("name", "fields", "env", "outcome"),
    [
        ("Interrupt", {"reason": "permission_denied"}, ATTENDED, "declined"),
        ("Stop", {}, ATTENDED, "declined"),
        ("Interrupt", {"reason": "stop"}, ATTENDED, "allowed"),
        ("Stop", {}, {}, "complied"),
    ],
)
def test_the_outcome_of_a_question_whose_call_reports_no_end(served, name, fields, env, outcome):
    served.environment |= env
    ask(served.lab, LOOSE)
    served.fire(name, **fields)
    assert [entry["outcome"] for entry in answer(served.lab, "log")["entries"]] == [outcome]


def test_trust_with_no_input_says_how_to_answer(attended):
    attended.write(".hookd.toml", GATE)
    unanswered, refused = (attended.run("trust", check=False, input=text) for text in ("", "n\n"))
    assert (unanswered.returncode, refused.returncode, waits(attended)) == (1, 1, True)
    assert ("hookd trust --yes" in unanswered.stderr, "--yes" in refused.stderr) == (True, False)
