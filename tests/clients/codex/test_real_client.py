"""What is particular to Codex, in the real program."""

import json
import sys
from pathlib import Path

import pytest

from hookd.clients.codex.client import CLIENT
from hookd.clients.codex.installer import INSTALLER
from hookd.clients.codex.schema import flaws_in
from tests.support import mcp_server
from tests.support.agents import AGENTS, Edit, Patch, Raw, Read, Shell, Write

CODEX = AGENTS["codex"]
TOKEN = "Zq8vN3kd71LmXw52Rt9b"


@pytest.fixture
def play(long, lab):
    lab.run("install", "--client", "codex")
    CODEX.trust(lab.path, lab.project)
    return lambda *steps, arguments=None: CODEX.run(lab.path, lab.project, list(steps), arguments)


def recorded(lab):
    calls = json.loads(lab.run("changes", "--json").stdout)["calls"][::-1]
    return [[lab.short(file["path"]) for file in call["files"]] for call in calls]


def as_command(*parts):
    return f"apply_patch <<'EOF'\n{Patch(list(parts)).text}EOF"


def test_hookd_works_out_trust_as_codex_does(long, lab, hooks_file):
    host = lab.host().as_client(CLIENT)
    assert INSTALLER.steps_left(host)
    CODEX.trust(lab.path, lab.project)
    assert not INSTALLER.steps_left(host.afresh())


def test_a_patch_in_a_command_is_one_call(play, lab):
    frozen = Shell(f"cd protected && {as_command(Write('new.txt', 'x'))}")
    assert "frozen: " in play(frozen).calls[0].heard
    lab.run("allow")
    *_, in_a_list = play(
        frozen, Shell(as_command(Write("a.txt", "a")), "docs"), Shell(f"true; {as_command(Write('protected/b', 'b'))}")
    ).calls
    assert "frozen: " in in_a_list.heard
    assert recorded(lab) == [["protected/new.txt"], ["docs/a.txt"]]


def test_a_patch_that_fails_halfway_is_recorded(play, lab):
    play(Patch([Write("a.txt", "a"), Write("notes.txt/b", "b")]), Shell("echo c >> a.txt"))
    assert recorded(lab) == [["a.txt"], ["a.txt"]]


def test_a_command_that_never_ends_is_reported_and_recorded(play, lab):
    endless = Raw("exec_command", {"cmd": "make -s regen; touch .git/made; sleep 600", "yield_time_ms": 250})
    wait = Shell("ls", before="until [ -e .git/made ]; do sleep 0.05; done")
    assert "protected/config.txt" in "\n".join(play(endless, wait).calls[1].context)
    assert recorded(lab) == [["protected/config.txt"]]


def test_a_shell_to_type_into_does_not_start(play):
    (call,) = play(Raw("exec_command", {"cmd": "bash", "tty": True})).calls
    assert "would wait for commands" in call.result and "hookd allow" in call.result


def test_secrets_reach_the_model_by_no_route(play, lab):
    lab.write(".env", f"API_TOKEN={TOKEN}\n")
    lab.write("show", "cat .e?v; exit 1")
    server = (
        f'{{command="{sys.executable}",args=["{Path(mcp_server.__file__)}"],default_tools_approval_mode="approve"}}'
    )
    session = play(
        Shell("make -s -f - <<< $'a:\\n\\t@sh $(shell echo show)'"),
        Raw("exec", "text(await tools.mcp__lab__show({}))"),
        arguments=[*CODEX.unattended, "-c", f"mcp_servers.lab={server}"],
    )
    assert all("API_TOKEN=[hookd-masked" in call.result for call in session.calls)
    assert TOKEN not in json.dumps(session.requests)


def test_the_guard_holds_in_the_sandbox(play, lab):
    steps = Shell("echo x > protected/a"), Read("notes.txt"), Edit("README.md", "# Lab", "x"), Shell("make regen")
    frozen, _, unread, regen = play(*steps, arguments=["--sandbox", "workspace-write"]).calls
    assert "frozen: " in frozen.heard and "read-before-edit: " in unread.heard
    assert "changed protected/config.txt" in regen.heard


def test_hookd_knows_which_files_codex_drops(long, lab, hooks_file):
    text, command = hooks_file.read_text(), {"type": "command", "command": "true"}
    hooks = json.loads(text)["hooks"]
    entries = [
        *({"type": name} for name in ("command", "http", "prompt", "mcp_tool")),
        *(command | {key: -1} for key in ("timeout", "async", "onFailure", "statusMessage", "unknown")),
    ]
    values = [{"hooks": hooks | {"PreCompact": [{"hooks": [entry]}]}} for entry in entries]
    values += [{"hooks": hooks | {"Unknown": 1}}, {"hooks": hooks, "$schema": ""}, {"hooks": hooks, "description": ""}]
    for variant in [*map(json.dumps, values), f"\ufeff{text}", text.replace("{", '{"hooks": {},', 1)]:
        hooks_file.write_text(variant)
        assert bool(flaws_in(variant)) == (not CODEX.hooks(lab.path, lab.project)), variant
