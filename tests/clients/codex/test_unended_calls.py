"""Codex reports no end of a failed patch, or of a command that nobody waits for."""

import json

import pytest

FROZEN_FILE = "protected/config.txt"
PATCH = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: b.txt\n+b\n*** End Patch"


def recorded(lab):
    calls = json.loads(lab.run("changes", "--json").stdout)["calls"][::-1]
    return [(call["command"] or call["tool"], [lab.short(file["path"]) for file in call["files"]]) for call in calls]


def test_a_failed_patch_has_what_it_wrote_and_nothing_later(codex, lab):
    codex.begin("apply_patch", PATCH)
    lab.write("a.txt", "a\n")
    codex.run("echo b > b.txt")
    lab.write("a.txt", "a person's\n")
    codex.fire("Stop")
    assert recorded(lab) == [("apply_patch", ["a.txt"]), ("echo b > b.txt", ["b.txt"])]
    assert "person" not in lab.run("diff", "--session", "lab").stdout


def test_a_command_that_goes_on_has_what_no_later_call_did_in_its_turn(codex, lab):
    codex.begin("Bash", "./serve")
    lab.write("a.txt")
    codex.run("touch b.txt")
    lab.write("c.txt")
    codex.fire("Stop")
    lab.write("d.txt")
    codex.fire("SessionEnd")
    assert recorded(lab) == [("./serve", ["a.txt", "c.txt"]), ("touch b.txt", ["b.txt"])]


def test_a_call_that_ends_after_a_later_one_keeps_its_changes(codex, lab):
    _, end = codex.begin("apply_patch", PATCH)
    codex.run("ls")
    lab.write("a.txt", "a\n")
    end()
    assert recorded(lab) == [("apply_patch", ["a.txt"])]


def test_its_change_to_a_frozen_file_is_reported_once_with_the_next_call(codex, lab):
    codex.begin("Bash", "./serve")
    lab.write(FROZEN_FILE, "x")
    assert FROZEN_FILE in codex.run("ls")["hookSpecificOutput"]["additionalContext"]
    assert codex.run("ls") == codex.fire("Stop") == {}


@pytest.mark.parametrize("has_moved_on", [False, True])
def test_its_change_to_a_frozen_file_is_reported_when_the_turn_ends(codex, lab, has_moved_on):
    codex.begin("Bash", "./serve")
    if has_moved_on:
        codex.run("ls")
    lab.write(FROZEN_FILE, "x")
    assert FROZEN_FILE in codex.fire("Stop")["systemMessage"]
    assert FROZEN_FILE in codex.fire("UserPromptSubmit", prompt="Go on.")["hookSpecificOutput"]["additionalContext"]
    assert [entry["rule"] for entry in lab.ledger()] == ["frozen"]


def test_a_failed_patch_does_not_keep_a_frozen_file_from_being_put_back(codex, lab):
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\nrestore = true\n')
    codex.begin("apply_patch", PATCH)
    codex.run("make -s regen")
    assert (lab.project / FROZEN_FILE).read_text().startswith("theme_colour")


def test_a_command_that_was_approved_is_recorded_without_an_end(codex, lab):
    codex.begin("Bash", "./serve")
    assert codex.fire("PermissionRequest", tool_name="Bash") == {}
    lab.write("a.txt")
    codex.fire("Stop")
    assert recorded(lab) == [("./serve", ["a.txt"])]


def test_what_a_person_may_have_saved_at_a_prompt_is_not_put_back(codex, lab):
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\nrestore = true\n')
    _, end = codex.begin("Bash", "./build")
    codex.fire("PermissionRequest", tool_name="Bash")
    lab.write(FROZEN_FILE, "a person's\n")
    assert "waited at a prompt" in end()["systemMessage"]
    assert (lab.project / FROZEN_FILE).read_text() == "a person's\n"
