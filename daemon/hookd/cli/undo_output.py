"""What `hookd undo` prints."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import click

from hookd.cli.control import current_folder
from hookd.cli.output import print_json, print_line, print_table
from hookd.cli.times import age
from hookd.journal.history import PastCall, PathChange
from hookd.journal.undo.commits import Commit
from hookd.journal.undo.plan import Plan, Step
from hookd.model.text import counted, printable, shorten

MAX_COPIES = 1000
MAX_LISTED = 30
CELL_CHARACTERS = 50


def print_listing(calls: Sequence[PastCall], *, as_json: bool) -> None:
    if as_json:
        changes = ((call, change) for call in calls for change in call.changes if _is_copy(change))
        print_json({"copies": [_as_copy(call, change) for call, change in islice(changes, MAX_COPIES)]})
    elif calls:
        cwd = current_folder()
        rows = [(call.id, age(call.time), _files_of(call, cwd), _cell(_label(call))) for call in calls[:MAX_LISTED]]
        print_table(rows, header=("ID", "AGE", "FILES", "CALL"))
        if len(calls) > MAX_LISTED:
            print_line("`hookd changes` lists older ones.")
    else:
        print_line("No changes are recorded in this project.")


def print_outcome(
    plan: Plan,
    calls: Sequence[PastCall],
    commits: Sequence[Commit],
    entry: str | None,
    cwd: str,
    *,
    dry_run: bool,
    as_json: bool,
) -> None:
    steps = [step for _, step in sorted(plan.steps.items())]
    files = [step for step in steps if not step.is_about_folders]
    if as_json:
        oldest = {change.path: (call, change) for call in calls for change in reversed(call.changes)}
        restored = (_as_copy(*oldest[s.path]) | {"merged": s.is_merged} for s in files if s.path in oldest)
        print_json(
            {
                "restored": list(restored),
                "entry": entry,
                "conflicts": _reasons(plan.conflicts),
                "left": _reasons(plan.left),
                "notes": _reasons(plan.notes),
                "commits": [{"checkout": _text(c.checkout), "id": c.id, "subject": _text(c.subject)} for c in commits],
            }
        )
    elif not plan.conflicts:
        _print_steps(files or steps, cwd, dry_run=dry_run)
        for path, note in sorted(plan.notes.items()):
            print_line(f"{_nearby(path, cwd)}: {note}.")
        _print_commits(commits, cwd)
        if partial := sum(call.is_partial for call in calls):
            print_line(f"{counted(partial, 'call')} may have changed more than was recorded.", fg="yellow")
        if entry:
            print_line(f"`hookd undo {entry}` reverses this.")
        elif not (steps or plan.left):
            print_line("Nothing is left to put back.")
    for path, reason in sorted((plan.conflicts or plan.left).items()):
        _complain(f"{_nearby(path, cwd)} {'cannot be' if dry_run or plan.conflicts else 'was not'} put back: {reason}.")
    if plan.conflicts:
        _complain("nothing was touched. Name the other paths to undo only those, or override with --force.")


def _print_steps(steps: Sequence[Step], cwd: str, *, dry_run: bool) -> None:
    shown = steps if dry_run else steps[:MAX_LISTED]
    for step in shown:
        verb = "restore" if step.target else "remove"
        action = f"Would {verb}" if dry_run else f"{verb.capitalize()}d"
        print_line(f"{action} {_nearby(step.path, cwd)}{', keeping changes by others' if step.is_merged else ''}")
    if len(steps) > len(shown):
        print_line(f"... and {len(steps) - len(shown):,} more")


def _print_commits(commits: Sequence[Commit], cwd: str) -> None:
    for checkout in dict.fromkeys(commit.checkout for commit in commits):
        print_line(f"No branch is moved. These commits were made in {_nearby(checkout, cwd)} while the calls ran:")
        print_table([(c.id[:10], c.subject) for c in commits if c.checkout == checkout], indent="  ")


def _complain(message: str) -> None:
    click.echo(f"hookd: {printable(message)}", err=True)


def _is_copy(change: PathChange) -> bool:
    """Whether it is about a file, whose earlier content was kept."""
    if change.before and change.before.is_file:
        return not change.before.is_unread
    return bool(change.after and change.after.is_file) or change.before == change.after


def _as_copy(call: PastCall, change: PathChange) -> dict[str, Any]:
    return {
        "id": call.id if change.first < 0 else f"{call.id}.{change.first}",  # A migrated copy keeps its id.
        "call": call.id,
        "entry": call.project.entry_about(call, change.path),
        "time": call.time,
        "path": _text(change.path),
        "existed": change.before is not None,
        "cause": call.command if change.first < 0 else f"`{_label(call)}`",
    }


def _reasons(by_path: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"path": _text(path), "reason": _text(reason)} for path, reason in sorted(by_path.items())]


def _files_of(call: PastCall, cwd: str) -> str:
    files = [c.path for c in call.changes if any(s and not s.is_folder for s in (c.before, c.after))]
    first, *others = dict.fromkeys(files or [change.path for change in call.changes])
    return _cell(_nearby(first, cwd)) + (f" and {len(others):,} more" if others else "")


def _label(call: PastCall) -> str:
    return (call.command or call.tool).strip().partition("\n")[0]


def _cell(text: str) -> str:
    return shorten(text, CELL_CHARACTERS)


def _nearby(path: str, cwd: str) -> str:
    return path.removeprefix(f"{cwd}/")


def _text(name: str) -> str:
    """JSON cannot hold the bytes of a name that is not UTF-8."""
    return name.encode(errors="replace").decode()
