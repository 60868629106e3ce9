import json
import stat
import sys
from pathlib import Path

import pytest

from hookd.store.installed import wrapper
from tests.support.installed import Reply, answer, installed_home, scratch_home


@pytest.fixture
def fresh():
    with scratch_home() as home:
        home.settings.parent.mkdir()
        yield home


def snapshot(home):
    """When each file outside the daemon's own folders was last written."""
    files = (path for path in home.path.rglob("*") if path.is_file() and not path.is_relative_to(home.places.state))
    return {path: path.stat().st_mtime_ns for path in files}


def test_install_starts_a_guard_and_a_second_run_changes_nothing(fresh):
    assert "no systemd user manager" in fresh.run("install").stdout
    assert fresh.pid
    assert fresh.send(fresh.frozen_write()).outcome == "deny"
    before = snapshot(fresh), fresh.pid
    assert "already registered" in fresh.run("install").stdout
    assert "Nothing to change" in fresh.run("install", "--dry-run").stdout
    assert (snapshot(fresh), fresh.pid) == before


def test_the_shim_is_a_compiled_copy_run_by_the_base_interpreter(fresh):
    fresh.run("install")
    interpreter, flags, script, socket = fresh.record.shim_command
    assert Path(interpreter).is_relative_to(sys.base_prefix)
    assert (flags, socket) == ("-IS", fresh.record.socket)
    assert Path(script).is_relative_to(fresh.places.data)
    assert list(Path(script).parent.glob("__pycache__/cold.*.pyc"))


def test_a_dry_run_shows_the_diff_and_writes_nothing(fresh):
    fresh.settings.write_text('{\n  "model": "opus"\n}\n')
    before = snapshot(fresh)
    assert '+    "PreToolUse": [' in fresh.run("install", "--dry-run").stdout.splitlines()
    assert (snapshot(fresh), fresh.pid) == (before, None)
    fresh.run("install")
    before = snapshot(fresh), fresh.pid
    assert '-    "PreToolUse": [' in fresh.run("uninstall", "--dry-run").stdout.splitlines()
    assert (snapshot(fresh), fresh.pid) == before


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_settings_that_do_not_parse_are_left_alone(fresh, command):
    fresh.settings.write_text('{"model": ')
    before = snapshot(fresh)
    done = fresh.run(command, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith(f"hookd: cannot use {fresh.settings}: Expecting value: line 1")
    assert (snapshot(fresh), fresh.pid) == (before, None)


def test_no_hook_is_registered_for_a_daemon_that_cannot_start(fresh):
    Path(fresh.places.state).parent.mkdir(parents=True)
    Path(fresh.places.state).touch()
    assert fresh.places.state in fresh.run("install", check=False).stderr
    assert not fresh.settings.exists()


def test_a_linked_settings_file_keeps_its_link_and_mode(fresh):
    real = fresh.path / "dotfiles.json"
    real.write_text("{}\n")
    real.chmod(0o640)
    fresh.settings.symlink_to(real)
    fresh.run("install")
    assert fresh.settings.is_symlink()
    assert "hooks" in json.loads(real.read_text())
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_claude_config_dir_and_odd_folder_names(fresh):
    odd = fresh.path / "it's 100% $é"
    fresh.env |= {"CLAUDE_CONFIG_DIR": str(odd), "XDG_DATA_HOME": str(odd), "XDG_STATE_HOME": str(odd / "state")}
    del fresh.env["XDG_RUNTIME_DIR"]
    fresh.run("install")
    fresh.run("stop")
    assert (odd / "settings.json").exists()
    assert not (fresh.path / ".claude/settings.json").exists()
    assert fresh.send(fresh.frozen_write()).outcome == "deny"


def test_an_upgrade_says_which_events_changed(fresh):
    assert "events changed" not in fresh.run("install").stdout
    settings = json.loads(fresh.settings.read_text())
    settings["hooks"]["Notification"] = settings["hooks"].pop("PostToolUse")
    fresh.settings.write_text(json.dumps({**settings, "disableAllHooks": True}))
    said = fresh.run("install").stdout
    assert all(words in said for words in ("New: PostToolUse.", "No longer used: Notification.", "disableAllHooks"))


def test_a_new_search_path_reaches_the_daemon(fresh):
    fresh.run("install")
    first = fresh.pid
    fresh.env["PATH"] += ":.:/opt/bin"
    fresh.run("install")
    assert fresh.pid != first
    assert fresh.record.daemon.environment["PATH"].endswith(":/bin:/opt/bin")


def test_a_second_home_does_not_take_the_socket_of_the_first(fresh):
    with installed_home() as first:
        pid = first.pid
        fresh.env["XDG_RUNTIME_DIR"] = first.env["XDG_RUNTIME_DIR"]
        fresh.run("install")
        assert fresh.record.socket != first.record.socket
        fresh.run("uninstall")
        assert first.send(first.frozen_write()).outcome == "deny"
        assert first.pid == pid


def test_uninstall_leaves_only_the_state(fresh):
    fresh.settings.write_text('{\n  "model": "opus"\n}\n')
    fresh.run("install")
    fresh.run("install", "--settings", "ci.json")
    fresh.run("uninstall")
    left = {path: path.read_text() for path in snapshot(fresh)}
    assert left == {fresh.settings: '{\n  "model": "opus"\n}\n', fresh.project / "ci.json": "{}\n"}
    assert fresh.pid is None
    assert fresh.run("uninstall").stdout == "hookd is not installed.\n"


def test_hookd_stays_until_the_last_settings_file_lets_go(fresh):
    for name in ("one.json", "two.json"):
        fresh.run("install", "--settings", name)
    assert not fresh.settings.exists()
    assert "stays installed" in fresh.run("uninstall", "--settings", "one.json").stdout
    assert fresh.record.registrations["claude"].files == [f"{fresh.project}/two.json"]
    assert fresh.pid
    fresh.run("uninstall", "--settings", "two.json")
    assert (fresh.record, fresh.pid) == (None, None)


@pytest.mark.parametrize("command", ["install", "uninstall", "serve", "start", "stop", "restart"])
def test_help_has_an_example(fresh, command):
    assert f"hookd {command}" in fresh.run(command, "--help").stdout.partition("Example:")[2]


@pytest.mark.parametrize("has_ended", [False, True])
def test_an_open_session_keeps_an_inert_shim(fresh, has_ended):
    fresh.run("install")
    command, script = fresh.hook_command, Path(fresh.record.shim_command[2])
    fresh.send(fresh.event("SessionEnd" if has_ended else "SessionStart"))
    assert ("does nothing" in fresh.run("uninstall").stdout) != has_ended
    assert set(snapshot(fresh)) - {fresh.settings} == (set() if has_ended else {script, wrapper.path(fresh.places)})
    if not has_ended:
        assert (answer(command, fresh.frozen_write(), fresh), fresh.pid) == (Reply(0, "", ""), None)
        assert answer(command, fresh.frozen_write() | {"session_id": "later"}, fresh).outcome == "ask"
        assert answer(command, fresh.event("PreToolUse", "Read", {}, session_id="later"), fresh).outcome == "note"
        fresh.run("uninstall")
    assert not Path(fresh.places.data).exists()


def test_install_warns_of_a_value_that_drops_the_hooks(fresh):
    fresh.settings.write_text('{"model": 5}')
    assert "`model` is invalid" in fresh.run("install").stdout


@pytest.mark.parametrize("hooks", [{}, {"Stop": [], "Setup": []}])
def test_uninstall_keeps_what_the_user_had_left_empty(fresh, hooks):
    text = json.dumps({"hooks": hooks}, indent=2)
    fresh.settings.write_text(text)
    fresh.run("install")
    assert "Nothing to change" in fresh.run("install", "--dry-run").stdout
    fresh.run("install", "--settings", "other.json")
    fresh.run("uninstall")
    assert fresh.settings.read_text() == text


@pytest.mark.parametrize("is_taken_over", [False, True])
def test_uninstall_removes_the_skill_unless_the_user_has_taken_it_over(fresh, is_taken_over):
    fresh.run("reflect", "--install-skill")
    skill = fresh.settings.with_name("skills") / "reflect/SKILL.md"
    if is_taken_over:
        skill.write_text("mine")
    assert (str(skill) in fresh.run("uninstall", "--dry-run").stdout) != is_taken_over
    fresh.run("uninstall")
    assert skill.parent.exists() == is_taken_over


def test_the_daemon_starts_without_an_install(fresh):
    assert "is running" in fresh.run("start").stdout
    assert json.loads(fresh.run("status", "--json").stdout)["daemon"]["socket"] == f"{fresh.path}/run/hookd/hookd.sock"
