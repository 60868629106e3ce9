"""What only OpenCode itself can show."""

import json
import sys

import pytest

from hookd.store.installed import wrapper
from tests.support import mcp_server
from tests.support.agents import AGENTS, Edit, Raw, Read, Shell, Write
from tests.support.scripted.session import play

AGENT = AGENTS["opencode"]
SECRET = "Zq8vLm3Xw9Rt2Kp7Yh4N"
GATE = '[gates]\nmax-refusals = 1\ncommands = [{ run = ["test", "-e", "mended"] }]\n'
# Runs a command in a terminal until it has shown a word.
IN_TERMINAL = """
import os, pty, subprocess, sys, termios
screen, terminal = pty.openpty()
termios.tcsetwinsize(terminal, (50, 200))
ui = subprocess.Popen(sys.argv[2:], stdin=terminal, stdout=terminal, stderr=terminal)
shown = b""
while sys.argv[1].encode() not in shown:
    shown += os.read(screen, 65536)
ui.kill()
"""


@pytest.fixture
def guarded(long, lab):
    lab.run("install", "--client", "opencode")
    return lab


def trust(lab, profile):
    lab.write(".hookd.toml", profile)
    lab.run("trust", input="y\n")


def task(steps, **more):
    return Raw("task", {"description": "Work", "subagent_type": "general", "prompt": "Do the work.", **more}, steps)


def test_the_other_policies_hold_over_the_socket_alone(guarded, lab):
    lab.write(".env", f"API_TOKEN={SECRET}\n")
    server = {"type": "local", "command": [sys.executable, mcp_server.__file__]}
    lab.write("opencode.json", json.dumps({"mcp": {"my_lab": server}}))
    trust(lab, f'{GATE}[read-before-edit]\n[[rule]]\nname = "untidy"\ntool = "mcp__my_lab__tidy"\n')
    wrapper.path(lab.places).write_bytes(wrapper.running(["/gone", "-IS", "/gone", lab.record.socket]))
    edit = Edit("notes.txt", "colour", "color")
    steps = [edit, Read("notes.txt"), Raw("bash", {}), edit, Raw("my_lab_show", {}), Raw("my_lab_tidy", {})]
    session = AGENT.run(lab.path, lab.project, steps)

    unread, _, empty, edited, shown, tidied = (call.heard for call in session.calls)
    assert "hookd enforces these rules" in json.dumps(session.requests[0])
    assert "read-before-edit: " in unread and edited == "Edit applied successfully."
    assert "invalid arguments" in empty
    assert "[hookd-masked:API_TOKEN]" in shown and SECRET not in json.dumps(session.requests)
    assert "untidy: " in tidied
    assert "hookd: gates: " in session.stderr
    assert all(map(json.loads, session.stdout.splitlines()))


def test_a_subagent_belongs_to_its_parent_after_continue(guarded, lab):
    started, _ = AGENT.run(lab.path, lab.project, [task([Write("one.txt", "1\n")])]).calls
    resumed = task([Write("two.txt", "2\n")], task_id=started.result.split('"')[1])
    AGENT.run(lab.path, lab.project, [resumed, Write("three.txt", "3\n")], ["--auto", "--continue"])
    calls = json.loads(lab.run("changes", "--json").stdout)["calls"]
    assert len(calls) == 3 and len({call["session"] for call in calls}) == 1


def test_only_a_relative_path_loses_its_dots_before_links_are_followed(guarded, lab):
    lab.bash("ln -s docs/gen link")
    AGENT.run(lab.path, lab.project, [Write("link/../a.txt", "x"), Write(f"{lab.project}/link/../b.txt", "x")])
    assert (lab.project / "a.txt").exists() and (lab.project / "docs/b.txt").exists()


def test_the_interactive_ui_sends_the_agent_back_and_shows_a_toast(guarded, lab):
    trust(lab, GATE)
    ui = [str(AGENT.program()), "--model", "mock/scripted", "--prompt", "Run the script."]
    name, arguments = AGENT.tool_call(Shell("echo x > free.txt"), lab.project)
    env = AGENT.environment(lab.path) | {"TERM": "xterm-256color"}
    command = [sys.executable, "-c", IN_TERMINAL, "refusal", *ui]  # The gate gives way "after 1 refusal".
    session = play(command, lab.project, [{"name": name, "input": arguments}], env=env, timeout=90)
    assert "It has to pass first" in json.dumps(session.requests[-1]["messages"][-1])


def test_the_brief_comes_again_after_a_compaction(guarded, lab):
    shell = {"name": "bash", "input": {"command": "true"}}
    env = AGENT.environment(lab.path)
    settings = json.loads(env["OPENCODE_CONFIG_CONTENT"])
    settings["provider"]["mock"]["models"]["scripted"] = {"limit": {"context": 100_000, "output": 1000}}
    env["OPENCODE_CONFIG_CONTENT"] = json.dumps(settings)
    command = list(map(str, AGENT.command("Run the script.", patch=False)))
    session = play(command, lab.project, [shell | {"input_tokens": 200_000}, shell], env=env, timeout=60)
    assert "hookd enforces these rules" in session.calls[-1].heard
