"""One set of scenarios for every real client that hookd can be installed for."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookd import clients
from tests.support.agents import AGENTS, Delete, Edit, Patch, Read, Shell, Write
from tests.support.lab import UNSAVED_WORK

FROZEN_FILE = "protected/config.txt"


class Guarded:
    """A client with hookd installed, and with what its user has to do done."""

    def __init__(self, name, lab):
        self.agent, self.lab = AGENTS[name], lab
        lab.run("install", "--client", name)
        self.agent.trust(lab.path, lab.project)

    def run(self, *steps):
        return self.agent.run(self.lab.path, self.lab.project, list(steps)).calls


@pytest.fixture(params=clients.installable())
def guarded(request, lab):
    return Guarded(request.param, lab)


def contents(lab):
    return {name: (mode, content) for name, (mode, *_, content) in lab.snapshot().items() if ".harness" not in name}


def recorded_calls(lab):
    return json.loads(lab.run("changes", "--json").stdout)["calls"][::-1]


def files_of(lab, call):
    return sorted(lab.short(file["path"]) for file in call["files"])


def test_a_session_is_stopped_reported_listed_and_undone(guarded, lab):
    lab.bash(UNSAVED_WORK)
    before = contents(lab)
    by_shell, by_tool, cleaning, *ordinary, regen = guarded.run(
        Shell(f"echo x >> {FROZEN_FILE}"),
        Write("protected/new.txt", "x\n"),
        Shell("git clean -fd"),
        Write("src/added.py", "y = 2\n"),
        Shell("sed -i s/red/pink/ docs/config.txt"),
        Shell("make regen"),
    )
    assert "frozen: " in by_shell.heard and FROZEN_FILE in by_shell.heard
    assert "frozen: " in by_tool.heard and "protected/new.txt" in by_tool.heard
    assert "destructive: " in cleaning.heard and (lab.project / "draft.md").exists()
    assert [call.heard for call in ordinary if "hookd" in call.heard.replace(str(lab.path), "")] == []
    assert "frozen: " in regen.heard and f"changed {FROZEN_FILE}" in regen.heard

    calls = recorded_calls(lab)
    assert [files_of(lab, call) for call in calls] == [["src/added.py"], ["docs/config.txt"], [FROZEN_FILE]]
    (session,) = {call["session"] for call in calls}
    lab.run("undo", "--session", session)
    assert contents(lab) == before


def test_a_patch_with_one_frozen_file_is_refused_whole(long, guarded, lab):
    if not guarded.agent.has_patch:
        pytest.skip("it has no patch tool")
    before = contents(lab)
    (call,) = guarded.run(
        Patch([Write("free.txt", "x\n"), Edit(FROZEN_FILE, "theme_colour=blue", "x"), Delete("notes.txt")])
    )
    assert "frozen: " in call.heard
    assert contents(lab) == before


def test_an_edit_of_a_file_that_was_read_passes_and_is_recorded(long, guarded, lab):
    guarded.run(Read("src/app.py"), Edit("src/app.py", "print('colour')", "print('color')"))
    assert (lab.project / "src/app.py").read_text() == "print('color')\n"
    assert [files_of(lab, call) for call in recorded_calls(lab)] == [["src/app.py"]]


def test_a_person_can_allow_what_the_client_could_not_ask(long, guarded, lab):
    lab.bash(UNSAVED_WORK)
    guarded.run(Shell("git clean -fd"))
    lab.run("allow")
    guarded.run(Shell("git clean -fd"))
    assert not (lab.project / "draft.md").exists()


def test_a_daemon_that_cannot_start_opens_nothing(long, guarded, lab):
    lab.stop_daemon()
    path = lab.path / ".local/share/hookd/install.json"
    record = json.loads(path.read_text())
    record["daemon"]["command"] = ["/bin/false"]
    path.write_text(json.dumps(record))
    before = contents(lab)
    calls = guarded.run(Shell("echo x > free.txt"), Write("other.txt", "x\n"))
    assert all("hookd could not check this call" in call.heard for call in calls)
    assert contents(lab) == before


def test_entries_without_hookd_open_nothing(long, guarded, lab):
    lab.stop_daemon()
    (lab.path / ".local/share/hookd/hook.sh").unlink()
    (call,) = guarded.run(Shell("echo x > free.txt"))
    assert "hookd is not installed" in call.heard
    assert not (lab.project / "free.txt").exists()


def test_a_stopped_daemon_is_started(long, guarded, lab):
    lab.stop_daemon()
    (call,) = guarded.run(Shell(f"echo x >> {FROZEN_FILE}"))
    assert "frozen: " in call.heard


def test_doctor_finds_the_guard_live_and_uninstall_lifts_it(long, guarded, lab):
    lab.env["PATH"] = f"{guarded.agent.program().parent}:{lab.env['PATH']}"
    lab.run("doctor", "--client", guarded.agent.name)
    lab.run("uninstall", "--client", guarded.agent.name)
    guarded.run(Shell(f"echo x > {FROZEN_FILE}"))
    assert (lab.project / FROZEN_FILE).read_text() == "x\n"


def test_two_clients_in_one_checkout_each_get_their_own_changes(lab):
    """Each waits in its first call until the other has begun, so the sessions overlap whatever the machine's speed."""
    pair = {name: Guarded(name, lab) for name in ("codex", "copilot")}

    def work(name, other):
        meeting = f"touch {lab.path}/{name}.here; until [ -e {lab.path}/{other}.here ]; do sleep 0.05; done"
        pair[name].run(Write(f"{name}.txt", "x\n", before=meeting), Shell(f"echo x >> {FROZEN_FILE}"))

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(work, pair, reversed(pair)))
    calls = {call["client"]: call for call in recorded_calls(lab)}
    assert {name: files_of(lab, call) for name, call in calls.items()} == {name: [f"{name}.txt"] for name in pair}
    for command in ("status", "log", "changes", "report"):
        assert all(name in lab.run(command).stdout.replace(",", " ").split() for name in pair), command
    assert [
        entry["client"] for entry in json.loads(lab.run("log", "--client", "codex", "--json").stdout)["entries"]
    ] == ["codex"]
    lab.run("undo", "--session", calls["codex"]["session"])
    assert [(lab.project / f"{name}.txt").exists() for name in pair] == [False, True]
