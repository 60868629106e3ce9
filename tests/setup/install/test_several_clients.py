"""`install`, `uninstall` and `doctor` with more than one client."""

import json

from hookd import clients
from hookd.store.installed import record


def user_file(lab, name):
    return clients.installer_of(name).user_file(lab.places)


def registered(lab):
    return [name for name in clients.installable() if user_file(lab, name).exists()]


def fixes(lab, name):
    rows = json.loads(lab.run("doctor", "--client", name, "--json", check=False).stdout)["checks"]
    return {row["fix"] for row in rows if row["status"] == "fail"}


def test_before_any_install_each_fix_names_the_client(lab):
    assert fixes(lab, "codex") == {"Run `hookd install --client codex`."}


def test_a_plain_install_renews_its_clients_and_names_the_others_that_it_finds(lab):
    lab.write("../bin/gemini", "#!/bin/sh\n").chmod(0o755)
    lab.env["PATH"] += f":{lab.path}/bin"
    lab.run("install", "--client", "copilot", "--client", "opencode")
    user_file(lab, "copilot").unlink()
    said = lab.run("install").stdout
    assert registered(lab) == list(lab.record.registrations) == ["copilot", "opencode"]
    assert said.endswith("Run `hookd install --client gemini`.\n")
    assert "Gemini CLI is on this machine, and is not guarded" in lab.run("doctor").stdout
    assert "Installed for: copilot, opencode.\n" in lab.run("status").stdout
    assert "nothing was changed" in lab.run("uninstall", "--client", "gemini").stdout


def test_one_client_can_leave_while_another_stays(live):
    live.run("install", "--client", "copilot")
    rows = json.loads(live.run("doctor", "--json").stdout)["checks"]
    assert {row["message"].partition(":")[0] for row in rows if row["check"] == "probes"} == {
        clients.client(name).title for name in ("claude", "copilot")
    }
    assert "stays installed" in live.run("uninstall", "--client", "claude").stdout
    assert list(live.record.registrations) == ["copilot"] and live.pid
    assert fixes(live, "claude") == {"Run `hookd install --client claude`."}
    live.run("uninstall")
    assert (live.record, live.pid, user_file(live, "copilot").exists()) == (None, None, False)


def test_a_fault_in_a_client_that_is_not_guarded_stops_nothing(lab):
    path = user_file(lab, "codex")
    path.parent.mkdir()
    path.write_text("{")
    assert "Would write" in lab.run("install", "--dry-run").stdout
    assert str(path) in lab.run("install", "--client", "codex", check=False).stderr
    assert lab.record is None


def test_the_first_format_of_the_record_opens_whole(live):
    path, current = record.record_path(live.places), live.record
    fields = json.loads(path.read_text())
    (own,) = fields.pop("registrations").values()
    path.write_text(json.dumps(fields | {"format": 1, "events": own["events"], "settings_files": own["files"]}))
    assert live.record == current
