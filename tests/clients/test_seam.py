import re
from pathlib import Path

import pytest

import hookd
from hookd import clients
from hookd.clients.claude.registration import EVENTS
from hookd.model.events import Moment, Outcome, RunShell
from hookd.model.places import Places

DAEMON = Path(hookd.__file__).parent
TOOLS = "Bash|Read|Write|Edit|MultiEdit|NotebookEdit|Grep|Glob|WebFetch|Monitor|Task|Agent"
ORDINARY_WORDS = {"Stop"}  # these count only in quotes
CLIENT_NAME = re.compile(
    "|".join(
        [
            *(rf"\b{event}\b" for event in set(EVENTS) - ORDINARY_WORDS),
            rf"""["'](?:{TOOLS}|{"|".join(ORDINARY_WORDS)})["']""",
            r"CLAUDE|(?<!clients\.)claude|hook_event_name|hookSpecificOutput",
        ]
    )
)
MAY_NAME_A_CLIENT = {
    "testing.py",  # its users write their tests in Claude Code's events
    "cli/rules.py",  # the option --claude-md
    "catalogue/agents.py",  # a command can start one agent from within another
}


def test_only_three_files_outside_clients_name_a_clients_events_tools_variables_or_folders():
    files = (path for path in DAEMON.rglob("*") if path.is_file() and path.suffix != ".pyc")
    naming = {str(path.relative_to(DAEMON)) for path in files if CLIENT_NAME.search(path.read_text())}
    assert {name for name in naming if not name.startswith("clients/")} == MAY_NAME_A_CLIENT


@pytest.mark.parametrize("name", clients.NAMES)
def test_a_client_makes_both_events_of_a_command(name):
    client = clients.client(name)
    before = client.command_event("make", "/project")
    after = client.ending_of(before, Outcome(True))
    assert client.name == name
    assert (before.moment, before.request, before.cwd) == (Moment.BEFORE_CALL, RunShell("make"), "/project")
    assert (after.moment, after.request, after.outcome) == (Moment.AFTER_CALL, before.request, Outcome(True))
    assert {before.name, after.name} <= set(clients.installer_of(name).events)


@pytest.mark.parametrize("name", clients.NAMES)
def test_the_daemon_finds_a_clients_files_where_the_command_line_does(name, tmp_path):
    client, installer, histories = clients.client(name), clients.installer_of(name), clients.histories_of(name)
    home = {"HOME": str(tmp_path / "home")}
    usual = Places.from_environment(home)
    moved = Places.from_environment(home | dict.fromkeys(client.folder_variables(usual), str(tmp_path / "moved")))
    assert installer.user_file(moved).is_relative_to(tmp_path / "moved")
    for places in (usual, moved):
        in_daemon = Places.from_environment(home | client.folder_variables(places))
        assert installer.user_file(in_daemon) == installer.user_file(places)
        assert histories.folder(in_daemon) == histories.folder(places)
