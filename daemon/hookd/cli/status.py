import json
import sys
import time
from typing import Any

import click

from hookd.cli.output import clock, duration, json_option, print_json, print_line, print_table
from hookd.common.errors import HookdError
from hookd.common.paths import is_within
from hookd.common.places import Places
from hookd.common.text import counted
from hookd.install import calling, record
from hookd.protocol.registration import EVENTS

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
    body = calling.get(places, f"/status?session={session.encode().hex()}" if session else "/status")
    if body is None:
        if as_json:
            print_json({"daemon": None, "sessions": []})
        else:
            print_line("hookd is stopped. Once it is installed, the next event or `hookd start` starts it.")
        sys.exit(EXIT_STOPPED)
    report = json.loads(body)
    sessions = report["sessions"]
    if session and len(sessions) != 1:
        found = counted(len(sessions), "session")
        raise HookdError(f"{found} have an id that starts with {session!r}. `hookd status` lists them.")
    if as_json:
        print_json(report)
    elif session:
        _print_detail(sessions[0])
    else:
        _print_overview(report["daemon"], sessions, places.home)
        _print_outdated_events(places)


def _print_overview(daemon: dict[str, Any], sessions: list[Session], home: str) -> None:
    print_line(f"hookd {daemon['version']} is running: pid {daemon['pid']}, up {_since(daemon['started'])}.")
    if daemon["paused_until"]:
        print_line(f"The rules are paused until {clock(daemon['paused_until'])}.", fg="yellow")
    if not sessions:
        print_line("No sessions yet.")
        return
    click.echo()
    rows = [
        (
            session["id"][:8],
            session["project"].replace(home, "~", is_within(session["project"], home)),
            _since(session["started"]),
            _last_event(session),
            str(len(session["subagents"])),
            str(len({path for agent in (session, *session["subagents"]) for path in agent["files_read"]})),
            _decisions(session),
        )
        for session in sessions[:MAX_LISTED]
    ]
    print_table(rows, header=("SESSION", "PROJECT", "AGE", "LAST EVENT", "SUBAGENTS", "READ", "DECISIONS"))
    if len(sessions) > MAX_LISTED:
        print_line(f"and {len(sessions) - MAX_LISTED} older; --json lists them all.")


def _print_outdated_events(places: Places) -> None:
    installed = record.load(places)
    if installed and (changed := sorted(set(installed.events) ^ set(EVENTS))):
        print_line(
            f"This version changes the registered events ({', '.join(changed)}). Run `hookd install`.", fg="yellow"
        )


def _print_detail(session: Session) -> None:
    print_table(
        [
            ("Session", session["id"]),
            ("Project", session["project"]),
            ("Age", _since(session["started"])),
            ("Last event", _last_event(session)),
            ("Decisions", _decisions(session)),
        ]
    )
    for agent in (session, *session["subagents"]):
        name = "Main agent" if agent is session else f"Subagent {agent['id']} ({agent['type']})"
        click.echo()
        print_line(f"{name} has read {counted(len(agent['files_read']), 'file')}", bold=True)
        for path in agent["files_read"]:
            print_line(f"  {path.removeprefix(session['project'] + '/')}")


def _since(moment: float) -> str:
    return duration(time.time() - moment)


def _last_event(session: Session) -> str:
    return f"{session['last_event']}, {_since(session['last_seen'])} ago"


def _decisions(session: Session) -> str:
    return ", ".join(f"{count} {decision}" for decision, count in session["decisions"].items() if count) or "none"
