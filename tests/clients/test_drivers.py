"""Every kind of step has its effect in every real client, with no hookd installed."""

import json

import pytest

from tests.support.agents import AGENTS, Delete, Edit, Move, Patch, Raw, Read, Shell, Write
from tests.support.programs import require

pytestmark = pytest.mark.usefixtures("long")

NATIVE_SHELL = {
    "claude": Raw("Bash", {"command": "echo $((6 * 7))x"}),
    "codex": Raw("exec_command", {"cmd": "echo $((6 * 7))x"}),
    "gemini": Raw("run_shell_command", {"command": "echo $((6 * 7))x"}),
    "copilot": Raw("bash", {"command": "echo $((6 * 7))x", "description": "Multiply."}),
    "opencode": Raw("bash", {"command": "echo $((6 * 7))x"}),
}


def trusted(name, lab):
    require("npm")
    AGENTS[name].trust(lab.path, lab.project)
    return AGENTS[name]


@pytest.mark.parametrize("name", AGENTS)
def test_each_step_has_its_effect(name, lab):
    steps = [
        Shell("pwd > here.txt", folder="docs"),
        Write("src/a.txt", "one\ntwo\n"),
        Read("docs/config.txt", before="echo late=1 >> docs/config.txt"),
        Edit("docs/config.txt", "size=1", "size=2"),
        [Shell("cat notes.txt"), Shell("cat README.md")],
        NATIVE_SHELL[name],
    ]
    session = trusted(name, lab).run(lab.path, lab.project, steps)

    assert session.returncode == 0, session.stderr
    assert (lab.project / "docs/here.txt").read_text() == f"{lab.project}/docs\n"
    assert (lab.project / "src/a.txt").read_text() == "one\ntwo\n"
    assert (lab.project / "docs/config.txt").read_text() == "theme_colour=red\nsize=2\nlate=1\n"
    _, _, read, _, first, second, raw = session.calls
    assert "late=1" in read.result
    assert "at dusk" in first.result and "# Lab" in second.result
    assert "42x" in raw.heard
    assert all(call.milliseconds > 0 for call in session.calls)
    assert len(session.requests) == len(steps) + 1


@pytest.mark.parametrize("name", [name for name, agent in AGENTS.items() if agent.has_patch])
def test_a_patch_changes_several_files(name, lab):
    parts = [
        Write("a.txt", "one\n"),
        Edit("docs/config.txt", "size=1", "size=2"),
        Delete("notes.txt"),
        Move("README.md", "docs/README.md", "# Lab"),
    ]
    session = trusted(name, lab).run(lab.path, lab.project, [Patch(parts), Write("b.txt", "two\n")])

    assert [call.name for call in session.calls] == ["apply_patch", "apply_patch"]
    changed = lab.bash("git status --porcelain").splitlines()
    assert changed == [
        " D README.md",
        " M docs/config.txt",
        " D notes.txt",
        "?? a.txt",
        "?? b.txt",
        "?? docs/README.md",
    ]
    assert lab.bash("cat a.txt b.txt docs/README.md docs/config.txt") == "one\ntwo\n# Lab\ntheme_colour=red\nsize=2\n"


def add_hook(name, lab, words):
    """Register, where hookd would, a hook that tells the model `words` after each call."""

    def entry(reply):
        return {"type": "command", "command": f"cat > /dev/null; echo '{json.dumps(reply)}'"}

    def nested(event):
        reply = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": words}}
        return json.dumps({"hooks": {event: [{"hooks": [entry(reply)]}]}})

    file, text = {
        "claude": (".claude/settings.json", nested("PostToolUse")),
        "codex": (".codex/hooks.json", nested("PostToolUse")),
        "gemini": (".gemini/settings.json", nested("AfterTool")),
        "copilot": (
            ".copilot/hooks/own.json",
            json.dumps({"version": 1, "hooks": {"PostToolUse": [entry({"additionalContext": words})]}}),
        ),
        "opencode": (
            ".config/opencode/plugins/own.js",
            f'export const Own = async () => ({{"tool.execute.after": async (_, out) => {{out.output += "{words}"}}}})',
        ),
    }[name]
    lab.write(lab.path / file, text)


@pytest.mark.parametrize("name", AGENTS)
def test_a_trusted_hook_is_heard(name, lab):
    add_hook(name, lab, "words of the hook")
    session = trusted(name, lab).run(lab.path, lab.project, [Shell("echo hello")])

    assert "words of the hook" in session.calls[0].heard


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_a_run_grants_no_trust(name, lab):
    require("npm")
    add_hook(name, lab, "words of the hook")
    session = AGENTS[name].run(lab.path, lab.project, [Shell("echo hello")])

    assert "words of the hook" not in session.calls[0].heard
    assert session.returncode == {"codex": 0, "gemini": 55}[name]
