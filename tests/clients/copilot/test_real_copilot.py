"""What only the real client can show, beyond the scenarios that all clients share."""

import json
import sys
from pathlib import Path

import pytest

from tests.support import mcp_server
from tests.support.agents import AGENTS, Edit, Raw, Read, Shell, Write

COPILOT = AGENTS["copilot"]
TOKEN = "s3cr3t-0f-th3-l4b-9f8e7d"
PROFILE = """
[read-before-edit]

[[keep-text.entries]]
text = "sky"

[[lint.commands]]
paths = ["*.py"]
run = ["grep", "-q", "tidy", "{file}"]

[[gates.commands]]
run = ["sh", "-c", "echo >> build/gate-runs; echo the-gate-is-shut; false"]

[[rule]]
name = "no-tidying"
tool = "mcp__my-lab__tidy"
"""

pytestmark = pytest.mark.usefixtures("long")


def run(lab, steps, *arguments):
    return COPILOT.run(lab.path, lab.project, steps, [*COPILOT.unattended, *arguments])


def recorded_calls(lab):
    return json.loads(lab.run("changes", "--json").stdout)["calls"]


def subagent(prompt, steps):
    task = {"description": "Help.", "name": "helper", "prompt": prompt, "agent_type": "general-purpose", "mode": "sync"}
    return Raw("task", task, steps)


def install_in_project(lab, with_own_entries, *arguments):
    lab.run("install", "--settings", lab.project / ".claude/settings.json", *arguments)
    if with_own_entries:
        lab.run("install", "--client", "copilot")


def assert_judged_once(lab, session):
    ordinary, frozen, regen = session.calls
    assert "hookd" not in ordinary.heard
    assert frozen.heard.count("frozen: ") == regen.heard.count("frozen: ") == 1
    assert not (lab.project / "protected/new.txt").exists()
    assert [(line["event"], line["client"]) for line in lab.ledger()] == [
        ("PreToolUse", "copilot"),
        ("PostToolUse", "copilot"),
    ]
    assert [call["command"] for call in recorded_calls(lab)] == ["make regen", "echo x > free.txt"]


STEPS = [Shell("echo x > free.txt"), Write("protected/new.txt", "x\n"), Shell("make regen")]


@pytest.mark.parametrize("with_own_entries", [True, False])
def test_with_claude_codes_entries_a_call_is_judged_once_and_a_dead_daemon_opens_nothing(lab, with_own_entries):
    install_in_project(lab, with_own_entries)
    assert_judged_once(lab, run(lab, STEPS, "--trust-folder"))

    lab.stop_daemon()
    lab.rewrite_daemon(command=["/bin/false"])
    write, read = run(lab, [Shell("touch made"), Read("notes.txt")], "--trust-folder").calls
    assert write.heard.count("hookd could not check this call") == 1 and not (lab.project / "made").exists()
    assert "sky" in read.result


@pytest.mark.parametrize("allows_http", ["0", "1"])
def test_beside_claude_codes_http_entries_a_call_is_judged_once(lab, allows_http):
    lab.env["PATH"] += f":{AGENTS['claude'].program().parent}"
    install_in_project(lab, True, "--transport", "http", "--single-user")
    lab.run("stop")  # SessionStart brings it up again, in the client's own network
    arguments, env = [*COPILOT.unattended, "--trust-folder"], {"COPILOT_HOOK_ALLOW_LOCALHOST": allows_http}
    assert_judged_once(lab, COPILOT.run(lab.path, lab.project, STEPS, arguments, env=env))


def test_subagents_and_the_calls_of_one_turn_belong_to_one_session(lab):
    lab.run("install", "--client", "copilot")
    inner = subagent("Help the helper.", [Shell("touch deep"), Shell("touch protected/deep")])
    session = run(lab, [[Shell("touch one"), Write("two", "")], subagent("Help me.", [Shell("touch sub"), inner])])
    assert "frozen: " in session.calls[-1].heard
    calls = recorded_calls(lab)
    assert len({call["session"] for call in calls}) == 1
    changed = sorted([Path(file["path"]).name for file in call["files"]] for call in calls)
    assert changed == [["deep"], ["one"], ["sub"], ["two"]]


def test_the_other_policies_hold(lab):
    lab.run("install", "--client", "copilot")
    lab.write(".hookd.toml", PROFILE)
    lab.write(".env", f"API_TOKEN={TOKEN}\n")
    lab.run("trust", "--yes")
    servers = {"mcpServers": {"my-lab": {"command": sys.executable, "args": [mcp_server.__file__], "tools": ["*"]}}}
    steps = [
        *(Edit("notes.txt", "dusk", "dawn"), Read("notes.txt"), Edit("notes.txt", "sky", "sea")),
        *(Edit("notes.txt", "dusk", "dawn"), Write("src/untidy.py", "x = 1\n")),
        *(Raw("my-lab-tidy", {}), Raw("my-lab-show", {}), Shell(f"rev <<< {TOKEN[::-1]}; false")),
    ]
    session = run(lab, steps, "--additional-mcp-config", json.dumps(servers))
    unread, _, dropping, edit, linted, tidy, show, failed = session.calls
    assert "read-before-edit: " in unread.heard and "keep-text: " in dropping.heard and "updated" in edit.heard
    assert "Created file" in linted.heard and "lint: " in linted.heard
    assert "no-tidying: " in tidy.heard
    assert all("[hookd-masked:" in call.result and "hookd replaced" in call.heard for call in (show, failed))
    assert "exit code 1" in failed.result and TOKEN not in str(session.requests)
    assert "the-gate-is-shut" in str(session.requests)
    # The client itself gives up after 8, and hookd's own count must not start anew with each refusal's prompt.
    assert 1 < len((lab.project / "build/gate-runs").read_text()) < 8
