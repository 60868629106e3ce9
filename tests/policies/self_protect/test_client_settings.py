import json

import pytest

from hookd.clients.claude.settings import files as settings_files
from tests.support.guard import decide, decide_write, misjudged, unseen

USER, PROJECT, LOCAL = "~/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"
OFF = '{"disableAllHooks": true}'

ROUTES = [
    (f"echo '{OFF}' > {LOCAL}", "deny", f"echo '{OFF}' > example.json"),
    (f"cat > src/{PROJECT} <<E\n{OFF}\nE", "deny", f"cat > src/{PROJECT} <<E\n{OFF.replace('true', 'false')}\nE"),
    (f"echo '{OFF}' > x; mv x {PROJECT}", "deny", f"echo '{{}}' > x; mv x {PROJECT}"),
    (f"echo '{{}}' > {USER}", "deny", f"echo '{{}}' > {PROJECT}"),
    (f"echo , >> {USER}", "deny", f"echo >> {USER}"),
    (f"rm {USER}", "deny", f"rm {PROJECT}"),
    ("mv ~/.claude ~/old", "deny", "mv .claude old"),
    (f"chmod 000 {USER}", "deny", f"chmod 600 {USER}"),
    (f"jq '.disableAllHooks = true' {LOCAL} >t && mv t {LOCAL}", "ask", f"jq '.a = 1' {LOCAL} >t && mv t {LOCAL}"),
    (f"jq 'del(.hooks)' {USER} | sponge {USER}", "ask", f"jq '.hooks.Stop += []' {USER} | sponge {USER}"),
    (f"sed -i /hookd/d {USER}", "ask", f"sed -i s/opus/sonnet/ $HOME/{PROJECT}"),
    (f"mystery env.SHELLOPTS=noexec {USER}", "ask", f"grep SHELLOPTS {USER}"),
    (f"mystery disableAllHooks {USER}", "ask", f"grep disableAllHooks {USER}"),
]


def with_entry(values, event="PreToolUse", group=(), **keys):
    (old,) = values["hooks"][event]
    entry = {key: value for key, value in (old["hooks"][0] | keys).items() if value is not None}
    return values | {"hooks": values["hooks"] | {event: [{"hooks": [entry], **dict(group)}]}}


def config_change(lab, path, **fields):
    return lab.send(lab.event("ConfigChange", source="user_settings", file_path=str(path), **fields))


def test_every_route_is_stopped_and_its_twin_passes(live):
    live.write(PROJECT, "{}")
    assert misjudged(live, ROUTES) == {}


def test_an_edit_is_judged_by_the_faults_that_it_adds(live):
    values = json.loads(live.settings.read_text())
    hooks, other = values["hooks"], {"hooks": [{"type": "command", "command": "true"}]}

    def with_group(event, group):
        return values | {"hooks": hooks | {event: [*hooks.get(event, []), group]}}

    pairs = [
        (values | {"disableAllHooks": True}, values | {"disableAllHooks": False}),
        (values | {"allowManagedHooksOnly": True}, values | {"unknownKey": 5}),
        (values | {"env": {"CLAUDE_CODE_SIMPLE": "1"}}, values | {"env": {"CLAUDE_CODE_SIMPLE": "0"}}),
        (values | {"model": 5}, values | {"model": "opus"}),
        (values | {"permissions": {"allow": "Bash"}}, values | {"permissions": {"allow": ["Bash"]}}),
        (with_group("PreToolUse", {"hooks": [{"type": "command"}]}), with_group("PreToolUse", other)),
        (values | {"hooks": hooks | {"ConfigChange": [other]}}, with_group("ConfigChange", other)),
        (with_entry(values, group={"matcher": "Read"}), with_entry(values, group={"matcher": "*"})),
        (with_entry(values, **{"if": "Bash(x)"}), with_entry(values, statusMessage="Checking")),
        (with_entry(values, **{"async": True}), with_entry(values, **{"async": False})),
        (with_entry(values, timeout=0.01), with_entry(values, timeout=60)),
        (with_entry(values, "PostToolUse", timeout="60"), with_entry(values, "PostToolUse", timeout=None)),
        (with_entry(values, onFailure=None), with_entry(values, "PostToolUse", onFailure=None)),
        (with_entry(values, command="/bin/true"), values),
        (with_entry(values, command=f"exit; {live.hook_command[-1]}"), values),
        (with_entry(values, "Stop", args=[]), values),
        (with_entry(values, "Stop", shell="powershell"), with_entry(values, "Stop", shell="bash")),
        (values | {"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}}, values | {"env": {"CLAUDE_CODE_SHELL": "zsh"}}),
        (values | {"env": {"HOME": "/tmp/other"}}, values | {"env": {"JAVA_HOME": "/opt/java"}}),
        (values | {"env": {"SHELLOPTS": "noexec"}}, values | {"env": {"PATH": "/opt/bin"}}),
        (values | {"env": {"BASH_FUNC_[%%": "() { exit; }"}}, values | {"env": {"BASH_ENV": "setup.sh"}}),
        (f"// mine\n{json.dumps(values)}", f"\ufeff{json.dumps(values)}"),
        ("[" * 100_000, json.dumps(values, indent=8)),
    ]
    assert [[decide_write(live, USER, each) for each in pair] for pair in pairs] == [["deny", "pass"]] * len(pairs)

    customised = with_entry(values, "SessionEnd", timeout=1)
    live.settings.write_text(json.dumps(customised))
    assert decide_write(live, USER, customised | {"model": "opus"}) == "pass"


def test_dropping_other_peoples_hooks_only_asks(lab):
    assert decide_write(lab, PROJECT, {"model": 5, "hooks": {"Stop": []}}) == "ask"
    assert decide_write(lab, PROJECT, {"model": 5}) == "pass"


def test_recorded_linked_and_managed_files(lab, monkeypatch):
    monkeypatch.setattr(settings_files, "MANAGED_FOLDERS", (f"{lab.path}/managed",))
    lab.settings.parent.mkdir()
    lab.settings.symlink_to(lab.write("dotfiles/claude.json", "{}"))
    lab.run("install")
    lab.run("install", "--settings", "ci.json")
    for name in ("ci.json", "dotfiles/claude.json", "~/managed/managed-settings.json"):
        assert decide_write(lab, name, OFF) == "deny"
    assert decide_write(lab, "~/managed/managed-settings.d/1.json", {"allowManagedHooksOnly": True}) == "deny"
    assert decide_write(lab, "~/other/managed-settings.json", OFF) == "pass"
    assert (decide(lab, "rm -r dotfiles"), decide(lab, f"rm {USER}")) == ("deny", "deny")
    assert unseen(lab, "rm ci.json").outcome == "block"
    assert unseen(lab, "sed -i s/ConfigChange/Stop/ dotfiles/claude.json").outcome == "block"


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        (f"mkdir .claude; echo '{OFF}' > {LOCAL}", "block"),
        (f"mkdir .claude; echo '{{}}' > {LOCAL}", "pass"),
        (f"sed -i '1a \"model\": 5,' {USER}", "block"),
        (f'sed -i \'1a "model": "opus",\' {USER}', "pass"),
    ],
)
def test_an_unknown_result_is_checked_afterwards_and_vetoed(live, script, outcome):
    assert unseen(live, script).outcome == outcome
    assert config_change(live, live.settings if USER in script else live.project / LOCAL).outcome == outcome


def test_what_a_session_started_with_is_not_vetoed(live):
    values = with_entry(json.loads(live.settings.read_text()), "SessionEnd", timeout=1)
    live.settings.write_text(json.dumps(values))
    assert config_change(live, live.settings).outcome == "block"
    assert "`timeout`" in live.send(live.event("SessionStart", source="startup")).json["systemMessage"]
    assert config_change(live, live.settings).outcome == "pass"
    live.settings.write_text(json.dumps(values | {"disableAllHooks": True}))
    assert config_change(live, live.settings).outcome == "block"


def test_a_persons_install_and_uninstall_are_not_vetoed(live):
    live.run("install", "--settings", "ci.json")
    assert config_change(live, live.project / "ci.json").outcome == "pass"
    live.run("uninstall", "--settings", "ci.json")
    assert config_change(live, live.project / "ci.json").outcome == "pass"
    assert config_change(live, live.write("SKILL.md", OFF)).outcome == "pass"
