import json
import re

import pytest

from hookd.config import records

PROFILE, USER_SETTINGS = ".hookd.toml", "~/.config/hookd/config.toml"
NOTHING = "fail protection: matches nothing"
ABSENT = "fail protection: already absent"
NO_GREP = "fail protection: no Grep tool"


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        (PROFILE, '[frozen]\npaths = ["protected/", "protcted/"]', "fail protection: `protcted/` matches nothing"),
        (PROFILE, '[frozen]\npaths = ["*.py", "!gone.py", "/src/*.py", "./protected/config.txt", "empty/"]', None),
        (PROFILE, '[frozen]\npaths = ["*.js"]', NOTHING),
        (PROFILE, '[frozen]\npaths = ["node_modules/left/*.js", "link/config.txt"]', None),
        (PROFILE, '[frozen]\npaths = ["src/app.py/"]', NOTHING),
        (PROFILE, '[frozen]\npaths = ["*.py"]\nexclude = ["src/"]', NOTHING),
        (PROFILE, '[frozen]\npaths = ["gone/"]\naction = "off"', None),
        (PROFILE, '[[rule]]\nname = "tidy"\npaths = ["*.orig"]\nreason = "No."', "warn protection: matches nothing"),
        (USER_SETTINGS, '[frozen]\npaths = ["vendor/"]', "note protection: in this project"),
        (USER_SETTINGS, '[frozen]\npaths = ["~/notes/"]', NOTHING),
        (USER_SETTINGS, '[frozen]\npaths = ["~/bin/", "src/"]', None),
        ("~/.hookd.toml", '[frozen]\npaths = ["*.rs"]', "note protection: in this project"),
        (PROFILE, '[[keep-text.entries]]\ntext = "Copyright"', None),
        (PROFILE, '[[keep-text.entries]]\ntext = "Registered"', ABSENT),
        (PROFILE, '[[keep-text.entries]]\npaths = ["src/", "protected/"]\ntext = "Copyright"', ABSENT),
        (PROFILE, "[[keep-text.entries]]\npaths = ['src/']\npattern = '\\d{4}$'", None),
        (PROFILE, "[[keep-text.entries]]\npaths = ['src/']\npattern = '\\d{5}$'", ABSENT),
        (PROFILE, '[[keep-text.entries]]\npaths = ["pages/"]\ntext = "Copyright"', NOTHING),
        (USER_SETTINGS, '[[lint.commands]]\nrun = ["no-linter", "{file}"]', "fail protection: `no-linter` is missing"),
        (USER_SETTINGS, '[[lint.commands]]\nrun = ["bin/eslint"]', "note protection: in this project"),
        (PROFILE, '[[lint.commands]]\nrun = ["src/app.py"]', "fail protection: cannot be run"),
        (USER_SETTINGS, '[[lint.commands]]\npaths = ["*.py"]\nrun = ["./lint.sh"]', None),
        (USER_SETTINGS, '[[lint.commands]]\npaths = ["*.py", "*.pyi"]\nrun = ["./lint.sh"]', None),
        (USER_SETTINGS, '[[lint.commands]]\npaths = ["*.pyi"]\nrun = ["./lint.sh"]', "note protection: `*.pyi`"),
        (USER_SETTINGS, '[[gates.commands]]\nrun = ["no-tests"]', "fail protection: `no-tests` is missing"),
        (PROFILE, '[[lint.commands]]\nrun = ["./lint.sh"]', "fail profile: waits for approval"),
        (PROFILE, '[frozen]\npath = ["src/"]', "fail profile: line 2"),
        (PROFILE, '[secrets]\naction = "off"', "fail profile: waits for approval"),
        (PROFILE, "[route-tools]", NO_GREP),
    ],
)
def test_settings(patient, name, settings, expected):
    patient.path("empty").mkdir()
    patient.path("link").symlink_to("protected")
    patient.write("node_modules/left/index.js", "")
    patient.program("lint.sh", f"touch {patient.path('ran')}")
    patient.write(name, settings)
    patient.assert_names(expected, cwd="src")
    assert not patient.path("ran").exists()


def snapshot(*tools):
    attachment = {"type": "prompt_snapshot", "tools": [{"name": name} for name in tools]}
    return json.dumps({"type": "attachment", "attachment": attachment})


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("~/.bashrc", "alias claude='claude --allowedTools Glob Grep'", None),
        ("~/.bashrc", "alias claude='claude --allowedTools Bash --disallowedTools Grep'", NO_GREP),
        (".claude/settings.json", {"permissions": {"deny": ["Bash"]}}, None),
        (".claude/settings.json", {"permissions": {"allow": ["Grep"]}}, NO_GREP),
        ("~/.claude/projects/{project}/1.jsonl", snapshot("Read", "Grep"), None),
        ("~/.claude/projects/{project}/1.jsonl", snapshot("Read"), NO_GREP),
    ],
)
def test_evidence_of_grep(patient, name, content, expected):
    patient.write(PROFILE, "[route-tools]")
    patient.write(name.format(project=re.sub(r"\W|_", "-", str(patient.home.project))), content)
    patient.assert_names(expected)


def test_a_default_that_a_trusted_profile_switches_off(patient):
    patient.write(PROFILE, '[secrets]\naction = "off"')
    patient.home.run("trust", "--yes")
    patient.assert_names("warn profile: secrets is switched off in .hookd.toml")


def test_a_held_profile(patient):
    held = {str(patient.path(PROFILE)): '[frozen]\npaths = ["src/"]'}
    records.save_trust(patient.home.places, records.Trust(held=held))
    patient.assert_names("fail profile: stays in force as it was")


@pytest.mark.parametrize(
    ("harm", "expected"),
    [
        (lambda patient: patient.write(".harness/ledger.jsonl", ""), None),
        (lambda patient: patient.path(".harness").symlink_to("src"), "fail ledger: not a plain folder"),
        (lambda patient: patient.write(".harness/ledger.jsonl/x", ""), "fail ledger: not a file of its own"),
    ],
)
def test_the_ledger(patient, harm, expected):
    harm(patient)
    patient.assert_names(expected)


def test_escapes_and_credentials_stay_out_of_the_report(patient):
    token = "ghp_" + "a1B2" * 9
    command = {"type": "command", "command": f"notify \x1b[2J {'x' * 170} {token}"}
    patient.write(".claude/settings.json", {"hooks": {"Stop": [{"hooks": [command]}]}})
    report = patient.run().stdout
    assert "\\x1b[2J" in report and "\x1b" not in report and token[:10] not in report


def test_an_old_git_is_named(patient, monkeypatch):
    patient.program("~/bin/old-git", "echo git version 2.25.1")
    monkeypatch.setattr("hookd.host.git.git_program", lambda: str(patient.path("~/bin/old-git")))
    patient.assert_names("fail git: git 2.25 is too old")
