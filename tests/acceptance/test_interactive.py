"""hookd in the real client's interactive UI, with a person at the keys. All but the first test need `--long`."""

import re

import pytest

from tests.support.attended import APPROVING_HOOK, edit_profile, play, session
from tests.support.guard import is_frozen
from tests.support.installed import wait_until
from tests.support.ledgers import answer
from tests.support.terminal import ESCAPE, NO, YES

GATE = '[[gates.commands]]\nrun = ["touch", "gate-ran"]\n'


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


def outcomes(live):
    return [entry["outcome"] for entry in answer(live, "log")["entries"] if entry["decision"] == "ask"]


def test_a_no_keeps_a_profile_and_a_yes_loosens_it(live):
    with session(live) as terminal:
        terminal.prompt(edit_profile(live))
        assert "[frozen] `paths` lets more through" in terminal.answer(NO)
        wait_until(lambda: outcomes(live) == ["declined"])
        assert is_frozen(live)

        play(terminal, [*edit_profile(live), bash("echo free >> protected/config.txt")], YES)
        assert "hookd allow" not in terminal.screen
        assert "hookd trust" not in terminal.screen
    assert (live.project / "protected/config.txt").read_text().endswith("free\n")
    assert sorted(outcomes(live)) == ["allowed", "declined"]


@pytest.mark.parametrize("mode", ["default", "plan", "auto", "dontAsk", "bypassPermissions"])
def test_the_client_asks_in_every_permission_mode(long, live, mode):
    with session(live, mode) as terminal:
        terminal.prompt(edit_profile(live))
        assert "lets more through" in terminal.answer(YES)
        terminal.wait_until_idle()
    assert not is_frozen(live)


def test_a_hook_that_says_yes_is_no_person(long, live):
    live.write(".claude/settings.local.json", APPROVING_HOOK)
    with session(live) as terminal:
        play(terminal, edit_profile(live))
    assert "protected/" not in (live.project / ".hookd.toml").read_text()
    assert is_frozen(live)


def test_a_gate_waits_for_trust_which_says_how_to_answer(long, live):
    with session(live) as terminal:
        play(terminal, edit_profile(live, '[frozen]\npaths = ["protected/", ', f"{GATE}[frozen]\npaths = ["), YES)
        assert not is_frozen(live)
        terminal.shell("hookd trust")
        terminal.wait_for("run `hookd trust --yes`")
        assert not (live.project / "gate-ran").exists()
        terminal.shell("hookd trust --yes")
        terminal.wait_for("Approved.")
        play(terminal, [bash("touch new.txt")])
        wait_until((live.project / "gate-ran").exists)


def test_no_message_is_shown_twice(long, live):
    live.write("Makefile", "loose:\n\t@echo > $(shell echo lmot.dkooh. | rev)\n")
    with session(live) as terminal:
        play(terminal, [bash("make loose"), bash("echo x >> protected/config.txt")])
        screen = terminal.screen
    assert [screen.count(text) for text in ("is removed", "hookd trust", "would change")] == [1, 1, 1]


def test_escape_at_a_prompt_is_a_no(long, live):
    with session(live) as terminal:
        terminal.prompt([bash("rm .hookd.toml")])
        terminal.answer(ESCAPE)
        play(terminal, [bash("ls")])
    assert outcomes(live) == ["declined"]


def test_a_no_with_a_comment_is_a_no(long, live):
    with session(live) as terminal:
        play(terminal, [bash("rm .hookd.toml"), bash("ls")], ("Up", "Tab", *"why", "Enter"))
    assert (outcomes(live), is_frozen(live)) == (["declined"], True)


def test_a_command_that_is_stopped_with_escape_is_listed_and_undone(long, live):
    notes = live.project / "notes.txt"
    before = notes.read_text()
    with session(live) as terminal:
        terminal.prompt([bash("echo half >> notes.txt; python3 -c 'import time; time.sleep(60)'")])
        wait_until(lambda: notes.read_text() != before)
        terminal.press(*ESCAPE)
        terminal.wait_for("Interrupted")
        (call,) = wait_until(lambda: answer(live, "changes")["calls"])
        assert [(file["path"], file["change"]) for file in call["files"]] == [(str(notes), "modified")]
        terminal.shell(f"hookd undo {call['id']}")
        wait_until(lambda: notes.read_text() == before)


@pytest.mark.parametrize(("command", "passes"), [("{hint}", 1), ("hookd allow", 1), ("hookd allow --for-session", 2)])
def test_a_person_allows_a_refused_call(long, live, command, passes):
    append = bash("echo free >> protected/config.txt")
    with session(live) as terminal:
        play(terminal, [append])
        terminal.shell(command.format(hint=re.search(r"hookd allow \w+", terminal.screen)[0]))
        terminal.wait_for("Tell the agent to try it again")
        play(terminal, [append, append])
    assert (live.project / "protected/config.txt").read_text().count("free") == passes
