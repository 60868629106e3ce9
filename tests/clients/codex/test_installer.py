import json

import pytest

from hookd.clients.codex.client import CLIENT
from hookd.clients.codex.installer import INSTALLER
from hookd.clients.codex.trust import own_hooks

OTHER = {"hooks": [{"type": "command", "command": "true"}]}


def installed(path):
    return INSTALLER.read(path, None).with_hookd(None).decode()


@pytest.mark.parametrize("style", [{"indent": "\t", "ensure_ascii": False}, {"separators": (",", ":")}])
def test_entries_come_last_and_leave_no_trace(tmp_path, style):
    path = tmp_path / "hooks.json"
    old = json.dumps({"description": "é", "hooks": {"PreToolUse": [OTHER]}}, **style)
    path.write_text(old)
    path.write_text(new := installed(path))
    other, ours = json.loads(new)["hooks"]["PreToolUse"]
    assert other == OTHER and ours["hooks"][0]["onFailure"] == "block" and new.count("onFailure") == 1
    assert installed(path) == new
    assert INSTALLER.read(path, None).without_hookd().decode() == old
    assert INSTALLER.notes_on(path, old, new) == INSTALLER.notes_on(path, new, old) == []


def test_an_outdated_entry_is_replaced_where_it_is(hooks_file):
    values = json.loads(hooks_file.read_text())
    values["hooks"]["PreToolUse"].append(OTHER)
    hooks_file.write_text(json.dumps(values).replace('"timeout": 10', '"timeout": 9'))
    assert json.loads(installed(hooks_file)) == values


def test_entries_are_those_that_users_have_trusted(hooks_file):
    """After a change to this hash, Codex skips hookd until each user trusts it again."""
    assert (
        own_hooks(hooks_file.read_text())[0].digest
        == "sha256:66111d53eba83a2f4b16ae64495f699914e1ada725c80866897313b098e5b6f4"
    )


def test_a_step_is_left_until_every_entry_is_trusted_and_enabled(lab, hooks_file):
    def steps_left(config):
        hooks_file.with_name("config.toml").write_text(config)
        return " ".join(INSTALLER.steps_left(lab.host().as_client(CLIENT)))

    hooks = own_hooks(hooks_file.read_text())
    trusted = "".join(f'[hooks.state."{hooks_file}:{h.place}"]\ntrusted_hash = "{h.digest}"\n' for h in hooks)
    assert not steps_left(trusted)
    assert "/hooks" in steps_left("") and "/hooks" in steps_left("[") and "/hooks" in steps_left("hooks = 1")
    assert "entry for PreToolUse" in steps_left(trusted.replace("sha256:", "sha256:0", 1))
    assert "entry for SubagentStop" in steps_left(f"{trusted}enabled = false")


def test_install_doctor_and_uninstall_say_what_is_left_to_the_user(lab):
    path = INSTALLER.user_file(lab.places)
    assert "/hooks" in lab.run("install", "--client", "codex").stdout
    lab.write(".codex/config.toml", "[features]\nhooks = false\n")
    lab.env["BASH_ENV"] = str(lab.write("noisy.sh", "echo Welcome"))
    doctor = lab.run("doctor", "--client", "codex", check=False)
    assert "Welcome" in doctor.stdout
    assert doctor.returncode and "/hooks" in doctor.stdout and "`features.hooks`" in doctor.stdout
    assert list(path.parent.iterdir()) == [path]
    values = json.loads(path.read_text())
    values["hooks"]["Stop"].append(OTHER)
    path.write_text(json.dumps(values))
    assert "Other hooks for Stop move up" in lab.run("uninstall", "--client", "codex").stdout
