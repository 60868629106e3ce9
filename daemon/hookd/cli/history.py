"""How the commands that read the journal choose their calls."""

import math
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

import click

from hookd import clients
from hookd.cli.control import current_folder, send_control_request
from hookd.cli.times import parse_moment
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.journal.history import History, PastCall, Selection
from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.model.text import printable

session_option = click.option("--session", metavar="ID", default="", help="Only the session whose id starts so.")


@contextmanager
def open_history() -> Iterator[History]:
    host = Host(clients.client(), Places.from_environment(), os.environ, current_folder(), Budget(math.inf))
    with closing(History(host)) as history:
        try:
            yield history
        except sqlite3.Error as error:
            raise HookdError(f"the journal cannot be read ({error}).") from error
        finally:
            for path, cause in history.unreadable.items():
                warn(f"{path} cannot be read ({cause}), so its calls are left out.")


def selection_of(*, id_: str = "", session: str = "", since: str | None = None, paths: Iterable[str] = ()) -> Selection:
    """From what a person typed."""
    return Selection(id=id_, session=session, since=parse_moment(since), paths=tuple(map(_absolute, paths)))


def selected_calls(history: History, selection: Selection, limit: int | None = None) -> list[PastCall]:
    """Newest first, with what background and unfinished calls have done so far."""
    if roots := [os.fsencode(project.root).hex() for project in history.projects(selection) if project.has_open_calls]:
        try:
            send_control_request("record", needs_install=False, journals=roots)
        except HookdError as error:
            warn(f"calls that have not ended may have changed more than this shows: {error}")
    return history.calls(selection, limit)


def warn(message: str) -> None:
    click.echo(f"hookd: {printable(message)}", err=True)


def _absolute(spelled: str) -> str:
    """A symlink stands for itself, and with a slash after it for the folder that it points to."""
    folder, name = os.path.split(spelled if os.path.isabs(spelled) else os.path.join(current_folder(), spelled))
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))
