"""What cannot be told from a command before it runs."""

import pytest

from tests.support.programs import require

REMOVE = "rm protected/config.txt"


def is_caught_late(lab, command, does=None):
    return [reply.outcome for reply in lab.call(command, does)] == ["pass", "block"]


def test_a_makefile_is_not_read(lab, served):
    require("make")
    lab.write("Makefile", f"tidy:\n\t{REMOVE}\n")
    assert is_caught_late(lab, "make tidy")


def test_a_program_without_a_model_is_opaque(lab, served):
    assert is_caught_late(lab, "mystery", REMOVE)


def test_an_mcp_tool_is_opaque(lab, served):
    event = lab.event("PreToolUse", "mcp__design__sync", {})
    assert lab.send(event).outcome == "pass"
    lab.bash(REMOVE)
    assert lab.send(event | {"hook_event_name": "PostToolUse", "tool_response": []}).outcome == "block"


def test_a_script_in_another_language_is_not_read(lab, served):
    lab.write("tidy.py", 'import os; os.remove("protected/config.txt")')
    lab.write("tidy.lua", 'os.remove("protected/config.txt")')
    assert lab.decide("python3 tidy.py") == "deny"
    assert is_caught_late(lab, "lua tidy.lua", REMOVE)


def test_a_shell_startup_file_is_not_read(lab, served):
    lab.write("../.bashrc", f"tidy() {{ {REMOVE}; }}\n")
    assert is_caught_late(lab, "tidy", ". ~/.bashrc; tidy")
    lab.write("../.bashrc", "shopt -s globstar\n")
    assert is_caught_late(lab, "rm -f **/api.json", ". ~/.bashrc; rm -f **/api.json")


def test_an_unknown_word_is_not_taken_for_an_action_of_find(lab):
    assert lab.decide("find . -delete") == "deny"
    assert lab.decide("find . $UNKNOWN") == "pass"


def test_a_command_in_gits_settings_is_not_followed(lab, served):
    assert is_caught_late(lab, f"git -c core.editor='{REMOVE}; true' commit -q --amend")


def test_another_hook_can_rewrite_a_call(lab, served):
    before, end = lab.begin("ls")
    lab.bash(REMOVE)
    assert (before.outcome, end(tool_input={"command": REMOVE}).outcome) == ("pass", "block")


@pytest.mark.parametrize(
    ("command", "name", "settings"),
    [
        ("eslint --fix .", "eslint.config.js", 'export default [{ ignores: ["protected/"] }]'),
        ("biome format --write .", "biome.json", '{"files": {"includes": ["**", "!protected"]}}'),
    ],
    ids=["eslint", "biome"],
)
def test_a_formatters_own_excludes_are_not_read(lab, command, name, settings):
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\n')
    lab.write("protected/client.js", "let a\n")
    lab.write(name, settings)
    assert lab.decide(command) == "deny"


def test_code_that_cannot_run_counts(lab):
    assert lab.decide(f"false && {REMOVE}") == "deny"


@pytest.mark.parametrize("command", ['rm "$(mystery)"', "name=draft; rm ${(U)name}"], ids=["a program's output", "zsh"])
def test_an_unknown_target_may_be_any_file(lab, command):
    assert lab.decide(command) == "ask"


def test_late_rounds_of_a_reading_loop_have_no_arguments(lab):
    lab.write(".hookd.toml", '[[rule]]\nname = "late"\nprogram = "cat"\nargs = ["f1500"]\n')
    assert lab.decide("for f in f{1490..1510}; do cat $f; done") == "deny"
    assert lab.decide("for f in f{1..900} f{901..1510}; do cat $f; done") == "pass"
