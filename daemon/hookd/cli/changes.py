import json
import shutil
import textwrap
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, islice

import click
from msgspec.structs import replace

from hookd.cli.history import open_history, selected_calls, selection_of, session_option
from hookd.cli.output import json_option, print_line
from hookd.cli.pager import Pager
from hookd.cli.times import since_option
from hookd.journal.history import PastCall
from hookd.model.session import short_id
from hookd.model.text import printable, shorten
from hookd.reports.changes import file_changes, held_versions, is_restorable, notes_on, overall
from hookd.reports.comparing import OVERVIEW_BYTES, Comparison, compare, count_lines
from hookd.reports.rows import shorten_start

DEFAULT_LIMIT = 50
PLAIN_WIDTH = 200
MIN_WIDTH = 80
MAX_CALL_WIDTH = 48
MIN_NAME_WIDTH = 6
# Up to this width, a list of one session leaves the columns that name it to the files.
NARROW_WIDTH = 110
INDENT = " " * 12
KIND_LABELS = {"created": "new", "deleted": "deleted"}


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@session_option
@since_option
@click.option("-n", "--limit", metavar="N", type=click.IntRange(0), help="The newest N; 0 for all.")
@json_option
def changes(paths: tuple[str, ...], session: str, since: str | None, limit: int | None, as_json: bool) -> None:
    """List the calls that changed this project's files, or these paths, newest first.

    With no option it lists the newest 50. `hookd diff ID` shows a call's changes, and `hookd undo ID` reverses them.

    \b
    Example:
      hookd changes --since 12h src/
    """
    if limit is None and not (session or since or as_json):
        limit = DEFAULT_LIMIT
    selection = replace(selection_of(session=session, since=since, paths=paths), skips_folders=True)
    with open_history() as history:
        calls = selected_calls(history, selection, limit + 1 if limit else None)
        shown = calls[: limit or None]
        if as_json:
            # Unlike msgspec, this can write a file name that is not UTF-8.
            click.echo(json.dumps({"calls": _described(shown)}, indent=2))
        elif shown:
            pager = Pager()
            more = [f"These are the newest {limit}. `-n 0` lists all."] if len(calls) > len(shown) else []
            pager.show(map(str.encode, chain(_table(shown, pager), (pager.styled(text, dim=True) for text in more))))
        else:
            print_line(f"No changes are recorded for {'that' if paths or session or since else 'this project'}.")


def _described(calls: list[PastCall]) -> list[dict[str, object]]:
    files = [overall(file_changes([call])) for call in calls]
    held = held_versions(chain.from_iterable(files))
    return [
        {
            "id": call.id,
            "time": datetime.fromtimestamp(call.time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "client": _client_of(call),
            "session": call.session,
            "agent": call.agent or None,
            "tool": call.tool,
            "command": call.command,
            "files": [{"path": f.path, "change": f.kind, "restorable": is_restorable(f, held)} for f in changed],
        }
        for call, changed in zip(calls, files, strict=True)
    ]


def _client_of(call: PastCall) -> str | None:
    """None for a person's own, such as an undo."""
    return printable(call.client) if call.session else None


def _table(calls: list[PastCall], pager: Pager) -> Iterator[str]:
    width = max(shutil.get_terminal_size().columns, MIN_WIDTH) if pager.is_terminal else PLAIN_WIDTH
    sessions = [f"{_client_of(call) or '-':8}  {short_id(printable(call.session)) or '-'}" for call in calls]
    has_sessions = width > NARROW_WIDTH or len(set(sessions)) > 1
    session_heading = "CLIENT    SESSION ".ljust(max(map(len, sessions))) if has_sessions else ""
    start = "  ".join(filter(None, (f"{'ID':10}", f"{'TIME':11}", session_heading, f"{'LINES':^11}  ")))
    room = width - len(start)
    titles = [printable(" ".join((call.command or call.tool).split())) for call in calls]
    call_width = min(max(map(len, ["CALL", *titles])), MAX_CALL_WIDTH, room * 2 // 5)
    yield pager.styled(f"{start}{'CALL':{call_width}}  FILES", bold=True)

    files = [file_changes([call]) for call in calls]
    comparisons = compare(chain.from_iterable(files), OVERVIEW_BYTES)
    for call, session, title, changed in zip(calls, sessions, titles, files, strict=True):
        added, removed, names = _summary(islice(comparisons, len(changed)))
        cells = (
            pager.styled(call.id, fg="yellow"),
            time.strftime("%m-%d %H:%M", time.localtime(call.time)),
            session.ljust(len(session_heading)) if has_sessions else "",
            pager.styled(f"{f'+{added}':>5}", fg="green") + " " + pager.styled(f"{f'-{removed}':5}", fg="red"),
            shorten(title, call_width).ljust(call_width),
            _fitted(names, room - call_width - 2),
        )
        yield "  ".join(filter(None, cells)).rstrip()
        for text in notes_on(call):
            lines = textwrap.wrap(printable(text), width, initial_indent=INDENT, subsequent_indent=INDENT)
            yield from (pager.styled(line, dim=True) for line in lines)


def _summary(comparisons: Iterator[Comparison]) -> tuple[int, int, list[str]]:
    """The added and removed lines, and each file's name with what is special about it."""
    added, removed, names = 0, 0, dict[str, str]()
    for comparison in comparisons:
        plus, minus = count_lines(comparison.hunks())
        added, removed, change = added + plus, removed + minus, comparison.change
        labels = ", ".join(filter(None, (KIND_LABELS.get(change.kind), comparison.label)))
        names[change.path] = printable(f"{change.name} ({labels})" if labels else change.name)
    return added, removed, list(names.values())


def _fitted(names: list[str], width: int) -> str:
    """As many names as fit, and always the first."""
    text = ""
    for count, name in enumerate(names, start=1):
        rest = f" and {len(names) - count} more" if count < len(names) else ""
        if not text:
            text = shorten_start(name, max(width - len(rest), MIN_NAME_WIDTH))
        elif len(f"{text}, {name}{rest}") <= width:
            text += f", {name}"
        else:
            return f"{text} and {len(names) - count + 1} more"
    return text
