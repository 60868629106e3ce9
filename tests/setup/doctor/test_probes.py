import json
import math
import sqlite3
from contextlib import closing

import pytest

from hookd.clients.claude.client import CLIENT
from hookd.engine import probe
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.setup.doctor import daemon
from hookd.setup.doctor.setup import Setup
from hookd.setup.install import systemd

SHIM = "~/.local/share/hookd/shim/hookd_shim/hook.py"
WRAPPER = "~/.local/share/hookd/hook.sh"
RECORD = "~/.local/share/hookd/install.json"
USER_SETTINGS = "~/.config/hookd/config.toml"
ALLOW = {"hookSpecificOutput": {"permissionDecision": "allow"}}
DENY = {"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "always"}}


def test_a_sound_set_up_is_clean_and_the_probes_leave_no_trace(own_patient):
    home = own_patient.home
    own_patient.assert_names("fail install: not installed")
    home.run("install")
    home.stop_daemon()
    files = sorted(home.project.rglob("*"))

    report = home.run("doctor").stdout
    assert "must be refused was refused" in report and "must pass passed" in report
    assert {line.split()[0] for line in report.splitlines()[:-2] if line[0] != " "} == {"ok"}
    assert report.endswith("The guard is live.\n")
    assert json.loads(home.run("status", "--json").stdout)["sessions"] == []
    home.stop_daemon()
    assert sorted(home.project.rglob("*")) == files
    assert not list(home.path.rglob("ledger.jsonl"))
    with closing(sqlite3.connect(home.places.database)) as database:
        for table in ("sessions", "facts", "refusals", "copies"):
            assert database.execute(f"SELECT * FROM {table}").fetchall() == []

    # The reserved id is an ordinary one for any other call.
    command = f"{probe.REFUSED_COMMAND} protected/config.txt"
    assert home.pre("Bash", {"command": command}, session_id=probe.SESSION).outcome == "deny"
    assert '"rule":"frozen"' in own_patient.path(".harness/ledger.jsonl").read_text()

    home.stop_daemon()
    home.rewrite_daemon(command=["/bin/sh", "-c", "echo no module named hookd; exit 1"])
    own_patient.assert_names("fail probes: got `ask`: hookd could not check this call: the daemon cannot start")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("", "was let through"),
        (f"print({json.dumps(ALLOW)!r})", "got `allow`"),
        (f"print({json.dumps(DENY)!r})", "got `deny`: always"),
        ("print('Welcome')", "something other than JSON"),
        ("raise SystemExit('broken')", "exited with status 1: broken"),
    ],
)
def test_a_shim_that_does_not_reach_the_engine(patient, script, expected):
    patient.write(SHIM, script)
    patient.assert_names(f"fail probes: {expected}")


@pytest.mark.parametrize(("name", "expected"), [(SHIM, "hook.py is missing"), (WRAPPER, "the hooks run, is missing")])
def test_a_missing_shim(patient, name, expected):
    patient.path(name).unlink()
    patient.assert_names(f"fail install: {expected}")
    patient.assert_names("fail probes: got `ask`")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ('[self-protect]\naction = "off"\n[delete-scope]\naction = "off"', "warn profile: self-protect is switched"),
        ('[[rule]]\nname = "all"\ntool = "Bash"\nreason = "No."', "fail probes: must pass got `deny`: all"),
    ],
)
def test_the_probes_meet_the_settings(patient, settings, expected):
    patient.write(USER_SETTINGS, settings)
    patient.assert_names(expected)


@pytest.mark.parametrize(("options", "words"), [((), "paused until"), (("--project",), "paused in /")])
def test_a_pause_is_a_warning(patient, options, words):
    patient.home.run("pause", "5m", *options)
    try:
        patient.assert_names(f"warn daemon: {words}")
    finally:
        patient.home.run("resume")


@pytest.mark.parametrize(("part", "expected"), [("version", "fail daemon: is 9"), ("build", "warn daemon: other code")])
def test_a_daemon_of_other_code(patient, monkeypatch, part, expected):
    monkeypatch.setattr(daemon.package, part, lambda: "9")
    patient.assert_names(expected)


def test_a_socket_folder_that_others_can_enter(patient):
    folder = patient.path("~/run/hookd")
    setup = Setup(Host(CLIENT, patient.home.places, {}, str(patient.home.project), Budget(math.inf)))
    folder.chmod(0o755)
    try:
        assert any("not a private folder" in result.message for result in daemon.check_daemon(setup))
    finally:
        folder.chmod(0o700)


@pytest.mark.parametrize(
    ("failing", "harm", "expected"),
    [
        ("", None, None),
        ("is-active", None, "fail units: hookd.socket is not active"),
        ("is-enabled", None, "fail units: hookd.socket is not enabled"),
        ("show-environment", None, "note units: out of reach"),
        ("", lambda unit: unit.unlink(), "fail units: missing or masked"),
        ("", lambda unit: unit.write_text("[Unit]\n"), "warn units: differs"),
    ],
)
def test_units(patient, failing, harm, expected):
    units = systemd.unit_files(patient.home.places, patient.home.record.daemon)
    for path, content in units.items():
        patient.write(str(path), content.decode())
    patient.edit(RECORD, lambda record: record.update(unit_files=list(map(str, units))))
    patient.program("~/bin/systemctl", f'[ "$2" != "{failing}" ]')
    if harm:
        harm(min(units))
    patient.assert_names(expected)
