import sys
from typing import Any

import click

from hookd.cli.here import Here
from hookd.cli.output import NOT_INSTALLED, json_option, print_json, print_line, print_table
from hookd.cli.times import age
from hookd.clients.outdated import outdated_events
from hookd.journal.usage import Usage, usage
from hookd.model.errors import HookdError
from hookd.model.paths import is_within
from hookd.model.places import Places
from hookd.model.session import short_id
from hookd.model.text import counted, printable
from hookd.setup.install import calling
from hookd.store.installed import record
from hookd.store.installed.record import Record
from hookd.store.report import pause_phrase

EXIT_STOPPED = 3
MAX_LISTED = 20

Session = dict[str, Any]


@click.command()
@click.argument("session", required=False)
@json_option
def status(session: str | None, as_json: bool) -> None:
    """Show the daemon and its sessions, or one SESSION (its id, or the start of it) in detail.

    Exits with 3 when the daemon is stopped.

    \b
    Example:
      hookd status 5f3a
    """
    places = Places.from_environment()
    report, installed = calling.status(places, session), record.load_if_sound(places)
    if report is None:
        if as_json:
            print_json({"daemon": None, "sessions": [], "journal": _usage({})})
        else:
            print_line("hookd is stopped." + (" The next event or `hookd start` starts it." if installed else ""))
            _print_clients(installed)
        sys.exit(EXIT_STOPPED)
    sessions, methods = report["sessions"], report.pop("methods", {})
    if session and len(sessions) != 1:
        found = f"{len(sessions)} sessions have" if sessions else "no session has"
        raise HookdError(f"{found} an id that starts with {session!r}. `hookd status` lists them.")
    if session:
        sessions[0]["files_changed"] = _files_changed(sessions[0]["id"])
    if as_json:
        print_json(report | {"journal": _usage(methods)})
    elif session:
        _print_detail(sessions[0])
    else:
        _print_overview(report["daemon"], sessions, places.home, _usage(methods), installed)
        _print_outdated_entries(places)


def _usage(methods: dict[str, str]) -> Usage:
    here = Here()
    return usage(here.host, here.layers, methods)


def _print_clients(installed: Record | None) -> None:
    if installed:
        print_line(f"Installed for: {', '.join(installed.registrations)}.")
    else:
        print_line(NOT_INSTALLED, fg="yellow")


def _print_overview(
    daemon: dict[str, Any], sessions: list[Session], home: str, journal: Usage, installed: Record | None
) -> None:
    print_line(f"hookd {daemon['version']} is running: pid {daemon['pid']}, up {age(daemon['started'])}.")
    _print_clients(installed)
    if fault := daemon.get("state_fault"):
        print_line(f"Its state cannot be saved ({fault}), so a restart loses sessions and refusals.", fg="yellow")
    for pause in daemon.get("pauses", ()):
        print_line(f"The rules are {pause_phrase(pause)}.", fg="yellow")
    print_line(f"Journal: {journal.size_line}.")
    print_line(f"Coverage: {journal.fault or journal.coverage_line}.")
    for gap in journal.not_linked:
        print_line(f"Coverage: {gap}.", fg="yellow")
    if not sessions:
        print_line("No sessions yet.")
        return
    click.echo()
    rows = [_row(session, home) for session in sessions[:MAX_LISTED]]
    print_table(rows, header=("SESSION", "CLIENT", "PROJECT", "AGE", "LAST EVENT", "SUBAGENTS", "READ", "DECISIONS"))
    if len(sessions) > MAX_LISTED:
        print_line(f"and {len(sessions) - MAX_LISTED} older; --json lists them all.")


def _row(session: Session, home: str) -> tuple[str, ...]:
    project, subagents = session["project"], session["subagents"]
    files_read = {path for agent in (session, *subagents) for path in agent["files_read"]}
    return (
        short_id(session["id"]),
        session["client"],
        "~" + project.removeprefix(home) if is_within(project, home) else project,
        age(session["started"]),
        _last_event(session),
        str(len(subagents)),
        str(len(files_read)),
        _decisions(session),
    )


def _print_outdated_entries(places: Places) -> None:
    if not (installed := record.load(places)):
        return
    events = {event for changes in outdated_events(installed) for event in changes.added + changes.dropped}
    if changed := ", ".join(sorted(events)):
        print_line(f"This version changes the registered events ({changed}). Run `hookd install`.", fg="yellow")
    elif not installed.has_wrapper:
        print_line("This version registers entries that work on any machine. Run `hookd install`.", fg="yellow")


def _files_changed(session: str) -> list[dict[str, str]]:
    from hookd.cli.history import open_history, selected_calls, selection_of
    from hookd.reports.changes import file_changes, overall

    with open_history() as history:
        calls = [call for call in selected_calls(history, selection_of(session=session)) if call.session == session]
    return [{"path": printable(change.path), "change": change.kind} for change in overall(file_changes(calls))]


def _print_detail(session: Session) -> None:
    print_table(
        [
            ("Session", session["id"]),
            ("Client", session["client"]),
            ("Project", session["project"]),
            ("Age", age(session["started"])),
            ("Last event", _last_event(session)),
            ("Decisions", _decisions(session)),
        ]
    )
    click.echo()
    print_line(f"It has changed {counted(len(session['files_changed']), 'file')}", bold=True)
    for file in session["files_changed"]:
        print_line(f"  {file['change']:8}  {file['path'].removeprefix(session['project'] + '/')}")
    for agent in (session, *session["subagents"]):
        name = "Main agent" if agent is session else f"Subagent {agent['id']} ({agent['type']})"
        click.echo()
        print_line(f"{name} has read {counted(len(agent['files_read']), 'file')}", bold=True)
        for path in agent["files_read"]:
            print_line(f"  {path.removeprefix(session['project'] + '/')}")


def _last_event(session: Session) -> str:
    return f"{session['last_event']}, {age(session['last_seen'])} ago"


def _decisions(session: Session) -> str:
    return ", ".join(f"{count} {decision}" for decision, count in session["decisions"].items() if count) or "none"
