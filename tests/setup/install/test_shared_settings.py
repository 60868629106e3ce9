"""A settings file that is shared between machines, mounted, read-only or written by an earlier release."""

import json
import subprocess
from pathlib import Path

import pytest

from hookd.clients.claude.registration import EVENTS
from hookd.store.installed import record, wrapper
from tests.support.installed import scratch_home
from tests.support.programs import require


@pytest.fixture
def home():
    with scratch_home() as home:
        home.settings.parent.mkdir()
        home.settings.write_text("{}\n")
        yield home


def files_in(home):
    return {path: path.read_bytes() for path in home.path.rglob("*") if path.is_file()}


def run_mounted(home, mount, path, *arguments):
    require("bwrap")
    command = ["bwrap", "--dev-bind", "/", "/", mount, path, path, home.program, *arguments]
    return subprocess.run(command, env=home.env, cwd=home.project, capture_output=True, text=True, timeout=60)


def test_a_second_machine_with_other_folders_leaves_the_file_untouched(home):
    home.run("install")
    before = home.settings.read_bytes(), home.settings.stat().st_mtime_ns
    assert str(home.path).encode() not in before[0]
    with scratch_home() as other:
        (other.path / ".claude").symlink_to(home.settings.parent)
        other.env |= {f"XDG_{name}_HOME": f"{other.path}/{name}" for name in ("DATA", "STATE", "CONFIG")}
        assert "already registered" in other.run("install").stdout
        assert (home.settings.read_bytes(), home.settings.stat().st_mtime_ns) == before
        for machine in (home, other):
            assert machine.send(machine.frozen_write()).outcome == "deny"
            (machine.project / ".hookd.toml").unlink()
            machine.run("doctor")
        for options in (["--dry-run"], []):
            assert "Every machine that shares" in other.run("uninstall", *options).stdout
    assert home.settings.read_text() == "{}\n"
    assert "not registered" in home.run("doctor", check=False).stdout


def test_uninstall_leaves_the_wrapper_of_a_later_install_in_the_same_home(home):
    home.run("install", "--settings", "first.json")
    first = home.env
    home.stop_daemon()
    home.env = later = first | {f"XDG_{name}_HOME": f"{home.path}/{name}" for name in ("DATA", "STATE")}
    home.run("install")
    home.env = first | {"CLAUDE_CONFIG_DIR": f"{home.path}/elsewhere"}
    assert "Uninstalled" in home.run("uninstall").stdout
    home.env = later
    assert home.send(home.frozen_write()).outcome == "deny"


def test_a_read_only_file_is_named_with_the_entries_to_add(home):
    generated = home.path / "store/settings.json"
    generated.parent.mkdir()
    home.settings.rename(generated).chmod(0o444)
    home.settings.symlink_to(generated)
    before = files_in(home)
    done = home.run("install", check=False)
    message, _, entries = done.stderr.partition("\n")
    assert (done.returncode, files_in(home), home.pid) == (1, before, None)
    assert message.startswith(f"hookd: {home.settings} cannot be written")

    generated.unlink()
    generated.write_text(json.dumps(json.loads(entries), sort_keys=True))
    generated.chmod(0o444)
    assert "already registered" in home.run("install").stdout
    assert f"{home.settings} cannot be written" in home.run("uninstall", check=False).stderr
    assert home.record.registrations["claude"].files == [str(home.settings)]
    assert home.send(home.frozen_write()).outcome == "deny"


@pytest.mark.parametrize("part", ["settings.json", "."])
def test_a_read_only_mount_stops_the_install_before_it_starts(home, part):
    before = files_in(home)
    done = run_mounted(home, "--ro-bind", home.settings.parent / part, "install")
    assert f"{home.settings} cannot be written" in done.stderr
    assert (done.returncode, files_in(home)) == (1, before)


def test_a_file_that_is_mounted_by_itself_is_written_in_place(home):
    done = run_mounted(home, "--bind", home.settings, "install")
    assert done.returncode == 0, done.stderr
    assert list(json.loads(home.settings.read_text())["hooks"]) == list(EVENTS)


def test_an_install_without_a_wrapper_keeps_guarding_and_is_brought_up_to_date(home):
    home.run("install")
    current, (interpreter, *arguments) = home.settings.read_text(), home.record.shim_command
    settings, stored = json.loads(current), json.loads(home.record.encode())
    for (group,) in settings["hooks"].values():
        group["hooks"][0] |= {"command": interpreter, "args": arguments}
    del stored["has_wrapper"]
    home.settings.write_text(json.dumps(settings, indent=2) + "\n")
    record.record_path(home.places).write_text(json.dumps(stored))
    wrapper.path(home.places).unlink()

    def assert_guarded():
        change = home.event("ConfigChange", source="user_settings", file_path=str(home.settings))
        assert home.send(change).outcome == "pass"
        assert home.pre("Bash", {"command": "echo {} > ~/.claude/settings.json"}).outcome == "deny"

    assert_guarded()
    assert "name this machine's paths" in home.run("doctor").stdout
    assert "Run `hookd install`" in home.run("status").stdout
    home.run("install")
    assert home.settings.read_text() == current
    assert_guarded()
    assert Path(arguments[1]).exists(), "a running session still calls it"
