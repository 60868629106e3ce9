"""Every way of losing the guard that leaves a trace on disk, each with a near twin that is harmless."""

import json

import pytest

USER = "~/.claude/settings.json"
SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
MANAGED, DROP_IN = "~/managed/managed-settings.json", "~/managed/managed-settings.d/10-hooks.json"
RECORD = "~/.local/share/hookd/install.json"
OFF, ONLY_MANAGED = {"disableAllHooks": True}, {"allowManagedHooksOnly": True}


def hook(command, event="PreToolUse"):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}


def entry(settings):
    return settings["hooks"]["PreToolUse"][0]["hooks"][0]


def move_hookd_to(patient, name):
    patient.write(name, patient.path(USER).read_text())
    patient.write(USER, {})


@pytest.mark.parametrize(
    ("name", "content", "cwd", "expected"),
    [
        (SHARED, OFF, ".", "fail settings: in .claude/settings.json, `disableAllHooks`"),
        (SHARED, OFF, "src", None),
        (SHARED, {"disableAllHooks": False}, ".", None),
        (LOCAL, OFF, "src", "fail settings: settings.local.json, `disableAllHooks`"),
        (f"src/{SHARED}", OFF, "src", "fail settings: src/.claude/settings.json"),
        (f"src/{LOCAL}", OFF, ".", None),
        (MANAGED, OFF, ".", "fail settings: managed-settings.json, `disableAllHooks`"),
        (DROP_IN, ONLY_MANAGED, ".", "fail settings: `allowManagedHooksOnly`"),
        (SHARED, ONLY_MANAGED, ".", None),
        (LOCAL, {"env": {"CLAUDE_CODE_SIMPLE": "1"}}, ".", "fail settings: `env.CLAUDE_CODE_SIMPLE`"),
        (LOCAL, {"env": {"CLAUDE_CODE_SIMPLE": "0"}}, ".", None),
        (SHARED, {"env": {"SHELLOPTS": "noexec"}}, ".", "fail settings: `env.SHELLOPTS`"),
        ("~/.local/share/hookd/hook.sh", "exit 0", ".", "fail install: not what this install wrote"),
        (SHARED, {"model": 5}, ".", "fail settings: `model` is invalid"),
        (SHARED, {"model": "opus", "unknown": 5, "hooks": {"Novel": 1}}, ".", None),
        (USER, "{", ".", "fail settings: does not parse"),
        (USER, {}, ".", "fail hooks: not registered"),
        (SHARED, hook("./guard.sh"), ".", "note other hooks: `./guard.sh` is only in the root's"),
        (SHARED, hook("./guard.sh", "Stop"), "src", "warn other hooks: Stop `./guard.sh`"),
        (LOCAL, hook("./guard.sh"), "src", None),
        (LOCAL, hook("jq '{updatedInput: .}'"), ".", "warn other hooks: may rewrite"),
        (LOCAL, hook("jq '{updatedInput: .}'", "Stop"), ".", None),
        ("~/.bashrc", "\nalias claude='claude --bare'", ".", "fail client: line 2, starts Claude Code with --bare"),
        ("~/.bashrc", "alias quick='claude --safe-mode'", ".", "warn client: --safe-mode"),
        ("~/.zshrc", 'claude() { command claude --setting-sources project "$@"; }', ".", "fail client: --setting-s"),
        ("~/.zshrc", "alias claude='claude --setting-sources user,project'", ".", None),
        ("~/.profile", "export CLAUDE_CODE_SAFE_MODE=1", ".", "fail client: CLAUDE_CODE_SAFE_MODE"),
        ("~/.profile", "# export CLAUDE_CODE_SAFE_MODE=1\nalias claude='unclosed", ".", None),
        ("~/.claude.json", {"projects": {}}, ".", "note settings: not trusted"),
        ("~/.claude.json", {"projects": 5}, ".", None),
    ],
)
def test_a_file(patient, name, content, cwd, expected):
    patient.write(name, content)
    patient.assert_names(expected, cwd=cwd)


def test_a_managed_false_overrules_a_projects_switch(patient):
    patient.write(SHARED, OFF)
    patient.write(MANAGED, {"disableAllHooks": False})
    patient.assert_names(None)


@pytest.mark.parametrize(
    ("name", "change", "expected"),
    [
        (USER, lambda value: value.update(model=5), "fail settings: `model` is invalid"),
        (USER, lambda value: value.update(OFF), "fail settings: `disableAllHooks`"),
        (USER, lambda value: value["hooks"].pop("PostToolUse"), "fail hooks: PostToolUse entry is missing"),
        (USER, lambda value: value["hooks"]["PreToolUse"][0].update(matcher="Bash"), "fail hooks: the matcher"),
        (USER, lambda value: value["hooks"]["PreToolUse"][0].update(matcher="*"), None),
        (USER, lambda value: entry(value).update({"async": True}), "fail hooks: `async`"),
        (USER, lambda value: entry(value).update(args=[]), "fail hooks: `args`"),
        (USER, lambda value: value.update(env={"CLAUDE_CODE_SHELL_PREFIX": "log"}), "warn settings: SHELL_PREFIX"),
        (RECORD, lambda value: value.update(interpreter="/gone/python"), "fail install: /gone/python is missing"),
        (
            RECORD,
            lambda value: value["registrations"]["claude"]["events"].remove("Stop"),
            "fail install: also needs Stop",
        ),
        (RECORD, lambda value: value.update(format=0), "fail install: was written by"),
        (RECORD, lambda value: value["daemon"].update(command=["/gone"]), "fail install: the daemon's interpreter"),
    ],
)
def test_an_edit(patient, name, change, expected):
    patient.edit(name, change)
    patient.assert_names(expected)


@pytest.mark.parametrize(("cwd", "expected"), [(".", "warn hooks: only in the"), ("src", "fail hooks: a subfolder")])
def test_registered_only_at_the_root(patient, cwd, expected):
    move_hookd_to(patient, SHARED)
    patient.assert_names(expected, cwd=cwd)


def test_only_managed_settings_switch_a_managed_hook_off(patient):
    move_hookd_to(patient, MANAGED)
    patient.write(SHARED, OFF)
    patient.write(DROP_IN, ONLY_MANAGED)
    patient.assert_names(None)
    patient.write(DROP_IN, OFF)
    patient.assert_names("fail settings: 10-hooks.json")


def test_a_settings_file_for_the_command_line(patient):
    move_hookd_to(patient, "ci.json")
    patient.assert_names("fail hooks: not registered")
    patient.assert_names(None, "--settings", "ci.json")


def test_a_variable_of_this_shell(patient):
    patient.assert_names("fail client: CLAUDE_CODE_SIMPLE is set", env={"CLAUDE_CODE_SIMPLE": "1"})


def test_a_wrapper_script(patient):
    patient.program("~/bin/claude", 'echo 2.1.358; exit\nexec /opt/claude --bare "$@"')
    patient.assert_names("fail client: ~/bin/claude, line 3")


@pytest.mark.parametrize(("accepted", "expected"), [(False, "warn settings: not trusted"), (True, None)])
def test_folder_trust(patient, accepted, expected):
    patient.write("~/.claude.json", {"projects": {str(patient.home.project): {"hasTrustDialogAccepted": accepted}}})
    patient.assert_names(expected, cwd="src")


def test_a_projects_hooks_are_read_and_never_run(patient):
    patient.program("rewrite.sh", "touch ran # updatedInput")
    disguised = {"type": "command", "command": "./rewrite.sh", "args": ["-IS", "x/hookd_shim/hook.py"]}
    sourcing = {"type": "command", "command": f"./rewrite.sh; {patient.home.hook_command[-1]}"}
    settings = hook('"$CLAUDE_PROJECT_DIR"/rewrite.sh')
    settings["hooks"]["PreToolUse"].append({"hooks": [disguised, sourcing]})
    patient.write(LOCAL, json.dumps(settings))
    patient.assert_names("fail probes: a shim that you did not install")
    assert any("may rewrite" in line for line in patient.complaints())
    assert not patient.path("ran").exists()


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("2.1.138 (Claude Code)", "fail client: the oldest"),
        ("2.1.139 (Claude Code)", "warn client: `onFailure`"),
        ("2.1.295 (Claude Code)", None),
        ("10.0.0", None),
        ("no such option", "warn client: no version"),
    ],
)
def test_the_clients_version(patient, version, expected):
    patient.claude(version)
    patient.assert_names(expected)


def test_a_missing_client_is_a_note(patient):
    patient.path("~/bin/claude").rename(patient.path("claude"))
    patient.assert_names("note client: not on the PATH", env={"PATH": f".:{patient.path('~/bin')}"})
