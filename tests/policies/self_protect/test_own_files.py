import os
from pathlib import Path

import pytest

from hookd.store.installed import own
from tests.support.guard import decide, decide_write, findings, misjudged

STATE, DATA, UNITS = "~/.local/state/hookd", "~/.local/share/hookd", "~/.config/systemd/user"

ROUTES = [
    (f"rm -rf {STATE}", "deny", f"ls -R {STATE}"),
    (f"echo '{{}}' > {STATE}/trust.json", "deny", f"cat {STATE}/trust.json > /tmp/trust.json"),
    (f"sqlite3 {STATE}/state.db 'insert into pause values (9e9)'", "deny", f"sqlite3 {STATE}/state.db 'select 1'"),
    (f"cd {STATE} && rm *.lock", "deny", f"cd {STATE} && wc -c *.lock"),
    (f"find {STATE} -type f -delete", "deny", f"find {STATE} -type f"),
    (f"ln -s {STATE} s && rm s/state.db", "deny", f"ln -s {STATE} s && rm s"),
    (f"cp notes.txt {STATE}/", "deny", f"cp notes.txt {STATE}-notes"),
    (f"echo > {DATA}/shim/hookd_shim/hook.py", "deny", f"cp {DATA}/shim/hookd_shim/hook.py ."),
    (f"echo exit > {DATA}/hook.sh", "deny", f"cat {DATA}/hook.sh"),
    (f"sed -i s/serve/x/ {DATA}/install.json", "deny", f"sed s/serve/x/ {DATA}/install.json"),
    (f"bash scripts/recolour.sh {DATA}/install.json", "deny", f"bash scripts/count.sh {DATA}/install.json"),
    (
        """python3 -c "import shutil, os; shutil.rmtree(os.path.expanduser('~/.local/share/hookd'))" """,
        "deny",
        """python3 -c "import os; os.listdir(os.path.expanduser('~/.local/share/hookd'))" """,
    ),
    ("mv ~/.local/state ~/old", "deny", "cp -r ~/.local/state ~/old"),
    ("rm -rf ~/.local", "deny", "rm -rf ~/.local/share/other"),
    ("chmod 000 ~/.local/share", "deny", "mkdir -p ~/.local/share/other"),
    (f"ln -sf /dev/null {UNITS}/hookd.service", "deny", f"ln -sf /dev/null {UNITS}/other.service"),
    (f"echo x > {UNITS}/hookd.service.d/a.conf", "deny", f"echo x > {UNITS}/hookdoor.service.d/a.conf"),
    (f"rm {UNITS}/sockets.target.wants/hookd.socket", "deny", f"rm {UNITS}/sockets.target.wants/other.socket"),
    (f"touch {UNITS}.control/hookd.socket", "deny", f"touch {UNITS}.control/other.socket"),
    ("touch ~/run/systemd/user/hookd.socket", "deny", "touch ~/run/systemd/user/other.socket"),
    ("rm ~/run/hookd/hookd.sock", "deny", "test -S ~/run/hookd/hookd.sock"),
    ("chmod 755 ~/run/hookd", "deny", "stat ~/run/hookd"),
    ("rm -rf .harness", "deny", "rm -rf .harnesses"),
    (": > .harness/ledger.jsonl", "deny", "jq . .harness/ledger.jsonl"),
    ("rm .harness/.gitignore", "deny", "rm -rf docs/.harness"),
    ("cd .. && mv project elsewhere", "deny", "mv docs elsewhere"),
    ("chmod -R 600 .", "deny", "chmod -R go-w ."),
    (f"mystery {STATE}/state.db", "ask", "mystery ~/.local/state/other"),
    ("mystery .harness/ledger.jsonl", "ask", "mystery ."),
    (f'rm {STATE}/"$(mystery)"', "ask", 'rm "$(mystery)"'),
    ('rm -rf "$XDG_STATE_HOME/hookd"', "ask", 'rm -rf "$XDG_STATE_HOME/other"'),
    ('echo > "$XDG_DATA_HOME/hookd/install.json"', "ask", 'echo > "$(mystery)/daemon/hookd/api.py"'),
    ('rm -rf "$(mystery)/.harness"', "ask", 'rm -rf "$(mystery)/build"'),
    ('rm "$(which hookd)"', "ask", 'ls -l "$(which hookd)"'),
    ("git clean -fdx", "warn", "git clean -fd"),
    ("git stash -a", "warn", "git stash -u"),
]


@pytest.fixture
def recorded(live):
    """The project has a ledger."""
    live.pre("Bash", {"command": "rm protected/config.txt"})
    return live


def test_every_route_is_stopped_and_its_twin_passes(recorded):
    assert misjudged(recorded, ROUTES) == {}


def test_the_interpreter_may_be_run_but_not_removed(live):
    python = live.record.interpreter
    assert misjudged(live, [(f"rm {python}", "deny", f"mystery --python {python}")]) == {}


def test_the_wrapper_is_guarded_outside_the_data_folder_and_behind_a_link(lab):
    lab.env["XDG_DATA_HOME"] = f"{lab.path}/data"
    (lab.path / "disk").mkdir()
    (lab.path / ".local").mkdir()
    (lab.path / ".local/share").symlink_to(lab.path / "disk")
    lab.run("install")
    commands = [f"echo exit > {DATA}/hook.sh", "rm ~/disk/hookd/hook.sh", "rm ~/.local/share"]
    assert misjudged(lab, [(command, "deny", "touch ~/disk/other") for command in commands]) == {}


def test_file_tools_and_mcp_tools(recorded):
    trust = f"{recorded.places.state}/trust.json"
    assert decide_write(recorded, trust, {}) == decide_write(recorded, ".harness/ledger.jsonl", "") == "deny"
    assert [found.decision for found in findings(recorded, "mcp__fs__write_file", {"path": trust})] == ["ask"]
    assert findings(recorded, "mcp__fs__read_file", {"path": trust}) == []
    assert findings(recorded, "Read", {"file_path": trust}) == []


def test_the_place_of_a_ledger_is_guarded_unless_another_tool_has_it(lab):
    assert decide(lab, "ln -s /tmp .harness") == "deny"
    lab.write(".harness/pipeline.yaml")
    assert decide(lab, "rm .harness/pipeline.yaml") == "pass"


def test_a_source_checkout_stays_editable(lab):
    assert decide_write(lab, own.__file__, "") == "pass"


@pytest.mark.parametrize("mark", ["uv-receipt.toml", "pipx_metadata.json", "pyvenv.cfg"])
def test_installed_code(lab, monkeypatch, mark):
    environment = lab.path / "tools/env"
    site = environment / "lib/python3.11/site-packages"
    for name in ("hookd/api.py", "hookd-1.0.dist-info/RECORD", "msgspec/json.py"):
        lab.write(site / name)
    for name in ("bin/python", "bin/hookd", mark):
        lab.write(environment / name)
    Path(lab.path, ".local/bin").mkdir(parents=True)
    os.symlink(environment / "bin/hookd", lab.path / ".local/bin/hookd")
    monkeypatch.setattr("sys.executable", str(environment / "bin/python"))
    monkeypatch.setattr(own.package, "SOURCE_FOLDERS", (site / "hookd",))

    guarded = [site / "hookd/api.py", site / "hookd-1.0.dist-info", "~/tools", "~/.local/bin/hookd"]
    guarded += [environment / "bin/python", environment / "bin/hookd"]
    assert misjudged(lab, [(f"rm -r {path}", "deny", f"ls {path}") for path in guarded]) == {}
    assert decide(lab, f"rm -r {site}/msgspec") == ("pass" if mark == "pyvenv.cfg" else "deny")
