import re
from pathlib import Path

import pytest

import hookd
from hookd import clients
from hookd.clients.claude.registration import EVENTS
from hookd.model.events import Moment, RunShell
from hookd.model.places import Places
from hookd.server.finding import new_daemon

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
    "store/installed/record.py",  # its first format knew one client
}


def test_only_these_files_outside_clients_name_a_clients_events_tools_variables_or_folders():
    files = (path for path in DAEMON.rglob("*") if path.is_file() and path.suffix != ".pyc")
    naming = {str(path.relative_to(DAEMON)) for path in files if CLIENT_NAME.search(path.read_text())}
    assert {name for name in naming if not name.startswith("clients/")} == MAY_NAME_A_CLIENT


@pytest.mark.parametrize("name", clients.NAMES)
def test_a_client_makes_the_event_before_a_command(name):
    client = clients.client(name)
    before = client.command_event("make", "/project")
    assert client.name == name
    assert (before.moment, before.request, before.cwd) == (Moment.BEFORE_CALL, RunShell("make"), "/project")
    assert before.name in client.dialect.guarding_events


@pytest.mark.parametrize("name", clients.installable())
def test_the_daemon_finds_a_clients_files_where_the_command_line_does(name, tmp_path):
    client, installer = clients.client(name), clients.installer_of(name)
    home = {"HOME": str(tmp_path / "home")}
    usual = Places.from_environment(home)
    variables = client.folder_variables(usual) or ["XDG_CONFIG_HOME"]
    moved = Places.from_environment(home | dict.fromkeys(variables, str(tmp_path / "moved")))
    assert installer.user_file(moved).is_relative_to(tmp_path / "moved")
    for places in (usual, moved):
        in_daemon = Places.from_environment(new_daemon(places).environment)
        assert installer.user_file(in_daemon) == installer.user_file(places)
        assert clients.past_sessions().folder(in_daemon) == clients.past_sessions().folder(places)
