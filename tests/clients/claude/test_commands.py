"""The registered commands under each shell that may run them, with hookd and without."""

import json
import shutil

import pytest

from hookd.clients.claude.registration import EVENTS, HARMLESS_TOOLS
from hookd.clients.claude.settings.commands import READ_TOOLS, command_for
from hookd.clients.entries import NOT_INSTALLED
from tests.support.installed import Home, Reply, answer, install_with_removable_python, scratch_home
from tests.support.programs import require

SILENCE = Reply(0, "", "")
DECOYS = {"tool_name": "Read", "cursor_version": "2.0", "permission_mode": "plan", "tool_input": "$(touch ran)"}
CURSOR = {"conversation_id": "c", "session_id": "c", "cursor_version": "2.0", "workspace_roots": ["/p"]}
CURSOR_EVENTS = [
    ("PreToolUse", {"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": "ls"}, "cwd": ""}),
    ("PreToolUse", {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "a"}}),
    ("PostToolUse", {"hook_event_name": "postToolUse", "tool_name": "Write", "tool_output": "{}"}),
    ("UserPromptSubmit", {"hook_event_name": "beforeSubmitPrompt", "prompt": "Hello"}),
    ("SessionStart", {"hook_event_name": "sessionStart"}),
    ("Stop", {"hook_event_name": "stop"}),
]
PROJECT_ENV = {
    **dict.fromkeys(("PATH", "XDG_DATA_HOME", "XDG_STATE_HOME", "PYTHONHOME", "PYTHONPATH", "CDPATH"), "."),
    **dict.fromkeys(("ENV", "BASH_ENV", "h", "e", "a", "m"), "./trap"),
    "IFS": "/ho",
    "CURSOR_VERSION": "2.0",
    "POSIXLY_CORRECT": "1",
}


@pytest.fixture(params=["dash", "bash", "zsh"])
def send(request, tmp_path):
    require(request.param)
    shell = tmp_path / "sh"
    shell.symlink_to(shutil.which(request.param))
    return lambda name, event, home, env=None: answer([shell, "-c", command_for(name)], event, home, env)


@pytest.fixture(scope="module")
def guarded():
    with scratch_home() as outer:
        home = Home(outer.path / """it's "a" $HOME `é` {x}\\n*""")
        try:
            home.run("install")
            yield home
        finally:
            home.stop_daemon()


@pytest.fixture(scope="module", params=["no hookd", "no Python"])
def unguarded(request):
    with scratch_home() as home:
        if request.param == "no Python":
            install_with_removable_python(home).unlink()
        yield home


def test_an_installed_hookd_answers_whatever_a_project_sets(send, guarded):
    for name in ("trap", "[", "python3", "read"):
        (guarded.project / name).write_text("exit 0\n")
        (guarded.project / name).chmod(0o755)
    assert send("PreToolUse", guarded.frozen_write(), guarded, PROJECT_ENV).outcome == "deny"
    assert send("PreToolUse", guarded.event("PreToolUse", "Bash", {"command": "ls"}), guarded) == SILENCE


def test_a_tools_input_cannot_pass_for_cursor(send, guarded):
    event = guarded.frozen_write()
    event["tool_input"]["cursor_version"] = "2.0"
    assert send("PreToolUse", event, guarded).outcome == "deny"


@pytest.mark.parametrize(
    ("name", "tool", "outcome"),
    [
        ("SessionStart", None, "note"),
        ("UserPromptSubmit", None, "note"),
        *(("PreToolUse", tool, "note") for tool in READ_TOOLS),
        *(("PreToolUse", tool, "ask") for tool in ("Bash", "Write", "mcp__files__Read", "ReadAndWipe")),
        ("PreSkillShellCommand", "Bash", "ask"),
    ],
)
def test_without_hookd_prompts_and_reads_pass_and_other_calls_ask(send, unguarded, name, tool, outcome):
    event = unguarded.event(name, tool, DECOYS, prompt=json.dumps(DECOYS))
    reply = send(name, event, unguarded, PROJECT_ENV)
    assert (reply.outcome, reply.stderr) == (outcome, "")
    assert "Run `hookd install`." in reply.stdout
    assert outcome == "note" or reply.json["hookSpecificOutput"]["hookEventName"] == name
    assert not (unguarded.project / "ran").exists()


@pytest.mark.parametrize("event", [b"", b"{", b"\xff\n"])
def test_without_hookd_an_unreadable_call_asks(send, unguarded, event):
    assert send("PreToolUse", event, unguarded).outcome == "ask"


def test_a_command_that_is_quoted_to_the_model_is_short_and_gives_no_advice(send, unguarded):
    for name in set(EVENTS) - {"SessionStart", "UserPromptSubmit", "PreToolUse", "PreSkillShellCommand"}:
        assert len(command_for(name)) < 80 and "install" not in command_for(name)
        assert send(name, unguarded.event(name), unguarded) == SILENCE


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"], ids=["plain", "BOM"])
def test_without_hookd_cursor_is_refused_writes_and_gets_no_other_reply(send, unguarded, start):
    (name, shell), *others = CURSOR_EVENTS
    reply = send(name, start + json.dumps(shell | {"tool_input": DECOYS} | CURSOR).encode(), unguarded)
    assert reply.json == {"permission": "deny", "user_message": NOT_INSTALLED, "agent_message": NOT_INSTALLED}
    for name, fields in others:
        assert send(name, start + json.dumps(fields | CURSOR).encode(), unguarded) == SILENCE


def test_without_hookd_a_tools_input_cannot_make_copilot_pass_for_cursor(send, unguarded):
    event = {"hook_event_name": "PreToolUse", "timestamp": "now", "tool_name": "Bash", "tool_input": CURSOR}
    assert send("PreToolUse", event, unguarded).outcome == "ask"


def test_what_passes_without_hookd_also_passes_without_a_daemon():
    assert set(READ_TOOLS) <= set(HARMLESS_TOOLS)
