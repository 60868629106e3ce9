from typing import Any

import click

from hookd.cli.control import current_project, send_control_request
from hookd.cli.output import print_line
from hookd.cli.times import parse_duration
from hookd.model.errors import HookdError
from hookd.store.report import pause_phrase


@click.command()
@click.argument("duration")
@click.option("--project", is_flag=True, help="Only in the current folder's project, with its worktrees.")
@click.option("--session", metavar="ID", help="Only in this session. The start of its id is enough.")
def pause(duration: str, project: bool, session: str | None) -> None:
    """Stop refusing calls for DURATION (such as 90s, 10m or 1h30m): everywhere, in one project or in one session.

    Findings still go in the ledger, copies are still kept, and self-protect stays on.

    \b
    Example:
      hookd pause 10m --project
    """
    answer = send_control_request("pause", seconds=parse_duration(duration), **scope_fields(project, session))
    print_line(f"The rules are {pause_phrase(answer['pause'])}. `hookd resume` ends it sooner.")


def scope_fields(project: bool, session: str | None) -> dict[str, Any]:
    """The request's fields for `--project` and `--session`."""
    if session == "":
        raise HookdError("the session's id is empty. `hookd status` lists them.")
    if project and session:
        raise HookdError("give --project or --session, not both.")
    return {"project": current_project() if project else "", "session": session or ""}
