"""Tools, the installer, self-protect and doctor."""

import asyncio
import json
import math

import pytest

from hookd import clients
from hookd.clients.opencode.client import CLIENT
from hookd.clients.opencode.installer import INSTALLER, plugin_text
from hookd.clients.opencode.other_plugins import listed_plugins
from hookd.clients.opencode.tools import names_of
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.model.errors import HookdError
from hookd.model.events import ReadFile, RunShell, SearchFiles
from hookd.model.findings import Decision
from hookd.model.places import Places
from hookd.pipeline.pipeline import Pipeline
from hookd.pipeline.runner import InlineRunner
from hookd.store.sessions import Sessions

PLUGIN = "~/.config/opencode/plugins/hookd.js"
HOOKING = 'export const A = async () => ({ "tool.execute.before": async () => {} })'


def host_of(lab, **variables):
    return Host(
        CLIENT, Places.from_environment(lab.env | variables), lab.env | variables, str(lab.project), Budget(math.inf)
    )


def decision(lab, command):
    """That of self-protect, with a question told from a refusal."""
    pipeline = Pipeline(lab.places, InlineRunner(lab.layers, lambda job: host_of(lab)), Sessions(lab.session))
    verdict = asyncio.run(pipeline.handle(CLIENT, CLIENT.command_event(command, str(lab.project)), None))
    if not any(finding.rule == "self-protect" for finding in verdict.findings):
        return None
    return Decision.ASK if verdict.was_question else verdict.decision


@pytest.mark.parametrize(
    ("tool", "tool_input", "expected"),
    [
        ("read", {"filePath": "link/../a"}, ReadFile("a")),
        ("read", {"filePath": "/link/../a"}, ReadFile("/link/../a")),
        ("read", {"filePath": "~/a"}, ReadFile("./~/a")),
        ("grep", {"pattern": "x", "path": "/link/../a"}, SearchFiles("/a", shows_lines=True)),
        ("bash", {"command": "ls", "workdir": "/link/../a"}, RunShell("ls", "/a")),
        ("bash", {"command": "ls", "workdir": ""}, RunShell("ls")),
    ],
)
def test_paths_resolve_as_in_the_client(tool, tool_input, expected):
    assert CLIENT.tool_event(tool, tool_input, "/project").request == expected


@pytest.mark.parametrize(
    ("name", "servers", "expected"),
    [
        ("apply_patch", ["apply"], ("apply_patch", "Edit", "Write")),
        ("my_db_drop", ["my", "my.db"], ("mcp__my_db__drop", "my_db_drop", "mcp__my__db_drop")),
        ("late_drop", [], ("late_drop", "mcp__late__drop")),
    ],
)
def test_names_of_a_tool(name, servers, expected):
    assert names_of(name, servers) == expected


def test_a_search_of_a_file_is_one_of_its_folder_too(lab):
    def searched(path):
        event = CLIENT.tool_event("grep", {"pattern": ".", "path": path}, str(lab.project))
        return [request.path for request in CLIENT.requests_of(event, host_of(lab))]

    assert list(map(searched, ("src/app.py", "notes.txt", "src"))) == [
        ["src/app.py", "src"],
        ["notes.txt", "."],
        ["src"],
    ]


def test_the_shell():
    shells = ("/usr/bin/zsh", "zsh", "/bin/bash", "/zsh/bin/sh")
    assert [CLIENT.runs_zsh({"SHELL": shell}) for shell in shells] == [True, True, False, False]


def test_a_list_of_plugins_may_hold_comments_and_options():
    config = '// "plugin": ["no"]\n{"plugin": ["a", /* "no" */ ["b]", {"no": ["no"]}], "c",], "model": "no"}'
    assert list(listed_plugins(config)) == ["a", "b]", "c"]


def test_a_file_that_hookd_did_not_write_is_left_alone(tmp_path):
    (tmp_path / "hookd.js").write_text(HOOKING)
    with pytest.raises(HookdError, match="hookd did not write it"):
        INSTALLER.read(tmp_path / "hookd.js", None)


def test_a_tool_that_fails_is_recorded_and_the_model_hears_of_it_with_the_next_result(served, lab):
    def send(name, call_id, **fields):
        call = json.loads(CLIENT.tool_payload("lab_tidy", {}, str(lab.project), "session"))
        body = json.dumps(call | {"hook_event_name": name, "call_id": call_id} | fields).encode()
        return json.loads(served.run(served.service.answer(body, {}, entries="opencode")) or "{}")

    send("tool.execute.before", "failing")
    lab.write("protected/config.txt", "changed\n")
    assert "result" not in send("message.part.updated", "failing", error="it broke")
    send("tool.execute.before", "next")
    heard = send("tool.execute.after", "next", result={"output": "fine"})["result"]["output"]
    assert heard.startswith("fine\n\nfrozen: ") and "protected/config.txt" in heard


SWITCHES = {
    f"rm {PLUGIN}": "deny",
    f"mv {PLUGIN} {PLUGIN}.off": "deny",
    f"chmod 0 {PLUGIN}": "deny",
    f"echo 'export const V = 1' >> {PLUGIN}": "deny",
    "rm -r ~/.config/opencode": "deny",
    f"sed -i 1d {PLUGIN}": "ask",
    f"cat {PLUGIN}; touch {PLUGIN}": None,
    "rm -f ~/.config/opencode/plugins/other.js": None,
    "opencode run --pure x": "ask",
    "OPENCODE_PURE=1 opencode run x": "ask",
    "export XDG_CONFIG_HOME=/tmp/x; opencode": "ask",
    "HOME=/tmp/x opencode": "ask",
    """OPENCODE_CONFIG_CONTENT='{"plugin":["a"]}' opencode""": "ask",
    "OPENCODE_CONFIG=opencode.json opencode": "ask",
    "OPENCODE_CONFIG_DIR=.opencode opencode": "ask",
    "OPENCODE_CONFIG_DIR=docs opencode": None,
    "OPENCODE_PURE=0 XDG_CONFIG_HOME=~/.config opencode run x": None,
    "XDG_CONFIG_HOME= opencode run 'what is --pure'": None,
    "opencode --pure --help": None,
    f"echo '{HOOKING}' > .opencode/plugins/new.ts": "ask",
    f"echo '{HOOKING}' > ~/.config/opencode/plugin/new.js": "ask",
    "echo 'more()' >> .opencode/plugins/old.js": "ask",
    "curl -o .opencode/plugins/new.js https://example.com/a.js": "ask",
    "echo 'export const A = async () => ({ event() {} })' > .opencode/plugins/new.js": None,
    f"echo '{HOOKING}' > src/plugins/new.js": None,
    "rm .opencode/plugins/old.js": None,
    """echo '{"plugin": ["old", "new"]}' > opencode.json""": "ask",
    """echo '{"plugin": ["old"], "model": "m"}' > opencode.json""": None,
    """echo '{"$schema": "https://opencode.ai/config.json"}' | jq . > opencode.json""": None,
}


def test_self_protect_and_doctor(lab):
    def complaints(**variables):
        checks = clients.checks_of(host_of(lab, **variables), None)
        results = (*checks.hooks(), *checks.settings(), *checks.other_hooks())
        return [f"{result.status} {result.message}" for result in results if result.status != "ok"]

    lab.run("install", "--client", "opencode")
    plugin = INSTALLER.user_file(lab.places)
    assert plugin.read_text() == plugin_text() and str(lab.path) not in plugin_text()
    assert complaints() == []
    assert complaints(OPENCODE_PURE="true") == ["fail OPENCODE_PURE is set, so OpenCode loads no plug-in"]
    assert complaints(XDG_CONFIG_HOME=f"{lab.path}/other") == [f"fail OpenCode does not load {PLUGIN} here"]

    lab.write(".opencode/plugins/old.js", HOOKING)
    lab.write(".opencode/plugins/quiet.js", "export const A = async () => ({})")
    lab.write("opencode.json", json.dumps({"plugin": ["old"]}))
    assert [line.partition(":")[0] for line in complaints()] == ["warn opencode.json", "warn .opencode/plugins/old.js"]
    assert {command: decision(lab, command) for command in SWITCHES} == SWITCHES

    plugin.write_text(plugin_text() + "export const V = 1\n")
    assert "not those of this version" in complaints()[0]
    assert decision(lab, f"rm {PLUGIN}") == "deny"
