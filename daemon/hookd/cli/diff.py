import os
from itertools import chain

import click
from msgspec.structs import replace

from hookd.analysis.env_files import secrets_of_projects
from hookd.cli.control import current_folder
from hookd.cli.here import Here
from hookd.cli.history import open_history, selected_calls, selection_of, session_option, warn
from hookd.cli.pager import Pager
from hookd.cli.times import since_option
from hookd.journal.history import History, PastCall, Selection
from hookd.model.paths import is_within
from hookd.model.text import printable, some_of
from hookd.reports.changes import file_changes, notes_on
from hookd.reports.patch import Line, Part, Patch, note

STYLES: dict[Part, dict[str, bool | str]] = {
    Part.NOTE: {"fg": "yellow"},
    Part.HEADER: {"bold": True},
    Part.HUNK: {"fg": "cyan"},
    Part.CONTEXT: {},
    Part.ADDED: {"fg": "green"},
    Part.REMOVED: {"fg": "red"},
}


@click.command()
@click.argument("operands", metavar="[ID] [PATH]...", nargs=-1)
@session_option
@since_option
def diff(operands: tuple[str, ...], session: str, since: str | None) -> None:
    """Show what a call changed, as a patch that `git apply` takes.

    ID is a call's or a ledger entry's. With --session or --since, the operands are paths. With none of the three, this
    shows the session that last changed this project, or those paths. `.env` files and keys are named without content.

    \b
    Example:
      hookd diff --since 2h src/
    """
    with open_history() as history:
        has_id = bool(operands) and not (session or since) and _is_id(operands[0], history)
        id_, paths = (operands[0], operands[1:]) if has_id else ("", operands)
        selection = replace(selection_of(id_=id_, session=session, since=since, paths=paths), skips_folders=True)
        calls = selected_calls(history, selection) if id_ or session or since else _last_session(history, selection)
        if not calls:
            warn("no changes are recorded for that. `hookd changes` lists the calls that have some.")
            return
        pager = Pager()
        secrets = secrets_of_projects({call.project.root for call in calls}, Here().host)
        patch = Patch(_root_of(calls), secrets, has_binary_data=not pager.is_terminal)
        notes = [note(f"Call {call.id} {text}.") for call in reversed(calls) for text in notes_on(call)]
        lines = chain(notes, patch.lines(file_changes(calls)))
        pager.show(_for_terminal(line, pager) if pager.is_terminal else line[1] for line in lines)
        if patch.left_out and not pager.is_terminal:
            warn(f"applying this patch does not change {some_of(patch.left_out)}. Its `#` lines say why.")


def _is_id(operand: str, history: History) -> bool:
    """A word is a path if it exists, or if a call deleted it."""
    if not operand.isalnum() or os.path.lexists(operand):
        return False
    return not history.calls(selection_of(paths=[operand]), limit=1)


def _last_session(history: History, selection: Selection) -> list[PastCall]:
    newest = selected_calls(history, selection, limit=1)
    if not newest:
        return []
    session, project = newest[0].session, newest[0].project
    if not session:  # A person's undo belongs to none.
        return newest
    return [call for call in history.calls(replace(selection, session=session)) if call.project is project]


def _root_of(calls: list[PastCall]) -> str:
    """Where a session worked in several projects, the patch is for the one that this command runs in."""
    roots, folder = {call.project.root for call in calls}, current_folder()
    return max((root for root in roots if is_within(folder, root)), key=len, default=calls[0].project.root)


def _for_terminal(line: Line, pager: Pager) -> bytes:
    part, content = line
    text = "\t".join(map(printable, content.decode(errors="backslashreplace").split("\t")))
    return pager.styled(text, **STYLES[part]).encode()
