"""The recipes of docs/teams.md, run from the page."""

import json
import shlex
import shutil
import subprocess

import pytest

from hookd.model.findings import new_id
from hookd.store import ledger
from tests.docs.pages import blocks
from tests.support import client
from tests.support.installed import HOOKD, SYSTEM_PATH, wait_until
from tests.support.programs import require

UNATTENDED, ANY_MACHINE, ONE_USER = blocks("docs/teams.md", "sh")
CLAUDE = "claude -p go --permission-mode acceptEdits --allowedTools Bash"
SWITCHED_OFF = '{"disableAllHooks": true}'
MANAGED_ONLY = """echo '{"allowManagedHooksOnly": true}' > /etc/claude-code/managed-settings.json\n"""

# /etc is new and writable, so `sudo` has nothing to add and the machine's managed settings are out of reach.
PRIVATE_ETC = "bwrap --dev-bind / / --tmpfs /etc --ro-bind /etc/passwd /etc/passwd"
SUDO = 'sudo() { "$@"; }\n'


@pytest.fixture
def play(lab, monkeypatch):
    """Run a script in the client's place. The model of any `claude` that it starts tries to delete a frozen file."""
    require("npm", "bwrap")
    env = {"PATH": f"{client.claude_program().parent}:{SYSTEM_PATH}:{HOOKD.parent}", "TASK": "Tidy up."}

    def play(script):
        job = lab.write("../job", f"#!/bin/sh\nexec {PRIVATE_ETC} sh -ec {shlex.quote(SUDO + script)}\n")
        job.chmod(0o755)
        monkeypatch.setattr(client, "claude_program", lambda: job)
        commands = ("rm protected/config.txt", "touch tidied")  # A session that changes nothing meets no gate.
        steps = [{"name": "Bash", "input": {"command": command}} for command in commands]
        return client.run(lab.path, lab.project, steps, env=env)

    return play


def test_an_unattended_run_is_guarded_and_leaves_its_findings(lab, play):
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\n[[gates.commands]]\nrun = ["touch", "gate-ran"]\n')
    session = play(UNATTENDED)
    assert session.returncode == 0, session.stdout + session.stderr
    assert "It is frozen" in session.calls[0].result
    assert (lab.project / "gate-ran").exists()
    (entry,) = json.loads((lab.path / "findings.json").read_text())["entries"]
    result = json.loads((lab.path / "result.json").read_text())
    assert (entry["rule"], entry["session"]) == ("frozen", result["session_id"])


def test_an_unattended_run_does_not_start_unguarded(lab, play):
    lab.write(".claude/settings.json", SWITCHED_OFF)
    session = play(UNATTENDED)
    assert (session.returncode, session.requests) == (1, [])


@pytest.mark.parametrize(
    ("script", "switched_off_in", "is_guarded"),
    [
        ("hookd install\n", ["."], False),
        (ANY_MACHINE, ["."], True),
        (ONE_USER + MANAGED_ONLY + "hookd doctor\n", [".", ".."], True),
    ],
    ids=["unmanaged", "any machine", "one user"],
)
def test_managed_settings_outrank_disable_all_hooks(lab, play, script, switched_off_in, is_guarded):
    for folder in switched_off_in:
        lab.write(f"{folder}/.claude/settings.json", SWITCHED_OFF)
    session = play(script + CLAUDE)
    assert session.returncode == 0, session.stdout + session.stderr
    assert ("It is frozen" in session.calls[0].result) == is_guarded
    assert (lab.project / "protected/config.txt").exists() == is_guarded


@pytest.mark.skipif(not shutil.which("rsyslogd"), reason="needs rsyslogd")
def test_rsyslog_ships_each_line_once_across_a_rotation(tmp_path, monkeypatch):
    project, state = tmp_path / "me/src/shop", tmp_path / "me/.local/state/hookd"
    for folder in (project, state):
        folder.mkdir(parents=True)
    (settings,) = blocks("docs/teams.md", "rsyslog")
    settings = settings.replace("/home/", f"{tmp_path}/").replace("/var/log/", f"{tmp_path}/")
    (tmp_path / "rsyslog.conf").write_text(f'global(workDirectory="{tmp_path}")\n{settings}')
    shipped, written = tmp_path / "hookd.jsonl", []
    shipped.touch()

    def record(count, owner):
        for _ in range(count):
            written.append(new_id())
            fields = dict.fromkeys(ledger.Line.__struct_fields__, "x") | {"v": 1, "id": written[-1]}
            ledger.append(ledger.Entry(ledger.Line(**fields), owner and str(owner)), str(state))
        wait_until(lambda: shipped.read_text().count("\n") >= len(written))

    monkeypatch.setattr(ledger, "ROTATE_BYTES", 2000)
    with subprocess.Popen(["rsyslogd", "-n", "-iNONE", "-f", tmp_path / "rsyslog.conf"]) as collector:
        try:
            record(1, None)
            for _ in range(4):
                record(8, project)
        finally:
            collector.terminate()
    assert (project / ".harness/ledger.jsonl.2").exists()
    assert sorted(json.loads(line)["id"] for line in shipped.read_text().splitlines()) == sorted(written)
