import os
import signal
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import click
from msgspec.structs import replace

from hookd.cli.control import Send, control_requests, current_folder
from hookd.cli.history import open_history, selected_calls, selection_of, session_option, warn
from hookd.cli.output import json_option
from hookd.cli.times import since_option
from hookd.cli.undo_output import MAX_COPIES, print_listing, print_outcome
from hookd.journal.history import History, PastCall, Selection, UnknownId
from hookd.journal.layout import KEPT_COPY, released_copies_folder
from hookd.journal.undo.checkouts import reconnect
from hookd.journal.undo.commits import commits_during
from hookd.journal.undo.intent import Intent
from hookd.journal.undo.plan import Plan
from hookd.journal.undo.planning import Planner, without_sound_copy
from hookd.journal.undo.restoring import Restorer
from hookd.journal.undo.timelines import timelines_of
from hookd.journal.undo.versions import Versions
from hookd.model.errors import HookdError
from hookd.model.findings import new_id
from hookd.model.places import Places
from hookd.model.text import counted, printable

MANY_PATHS = 500  # From here on, a terminal shows progress.


@click.command()
@click.argument("operands", metavar="[ID] [PATH...]", nargs=-1)
@session_option
@since_option
@click.option("--dry-run", is_flag=True, help="Say what would be put back, and change nothing.")
@click.option("--force", is_flag=True, help="Also where that drops someone else's change.")
@json_option
def undo(operands: tuple[str, ...], session: str, since: str | None, dry_run: bool, force: bool, as_json: bool) -> None:
    """Put back what a call, a ledger entry, a session or a time changed, or only some paths of that.

    With --session or --since, all operands are paths. With no argument, it lists this project's calls.
    Other people's changes are kept. What is replaced is kept too, so an undo can be undone.

    \b
    Examples:
      hookd undo 3fa85f6457
      hookd undo --session 7c1e src/
      hookd undo --since 2h --dry-run
    """
    if "" in operands:
        raise HookdError("an operand is empty. Give an ID or a path.")
    with control_requests(needs_install=False) as send:
        _await_migration(send)
        with open_history() as history:
            if not (operands or session or since):
                print_listing(selected_calls(history, Selection(), MAX_COPIES), as_json=as_json)
                return
            name, paths = ("", operands) if session or since else (operands[0], operands[1:])
            selection = selection_of(id_=name, session=session, since=since, paths=paths)
            calls, cwd = _calls(history, selection), current_folder()
            os.chdir("/")  # The undo may remove the folder.
            plan, entry = _undo(calls, send, dry_run=dry_run, force=force)
            if entry:
                _note_in_ledger(send, plan, entry, name or session or f"the calls since {since}", cwd)
            times = _times_of(selection, calls[0].session, send)
            commits = list(commits_during(calls, times, history.host.at("/", history.host.budget)))
            print_outcome(plan, calls, commits, entry, cwd, dry_run=dry_run, as_json=as_json)
    sys.exit(1 if plan.conflicts or plan.left else 0)


def _calls(history: History, selection: Selection) -> list[PastCall]:
    """`CALL.NUMBER` is one change of a call, as `--json` lists it."""
    id_, _, number = selection.id.partition(".")
    if selection.id and not (id_.isalnum() and (number.isdigit() or not number)):
        raise UnknownId(f"{selection.id!r} is no ID. To undo some paths, give an ID, --session or --since too.")
    calls = selected_calls(history, replace(selection, id=id_))
    if not id_:  # A migrated copy does not say whose the changes after it were, so only its own ID selects it.
        calls = [call for call in calls if call.tool != KEPT_COPY]
    for call in calls if number else ():
        call.changes = [change for change in call.changes if str(change.first) == number]
    if not any(call.changes for call in calls):
        raise HookdError("no recorded change matches that. `hookd changes` lists them.")
    return [call for call in calls if call.changes]


def _undo(calls: Sequence[PastCall], send: Send, *, dry_run: bool, force: bool) -> tuple[Plan, str | None]:
    """With the id that reverses it, if anything was done."""
    with tempfile.TemporaryDirectory(prefix="hookd-undo-") as scratch:
        versions = Versions([project.contents for project in {call.project for call in calls}], scratch)
        timelines = timelines_of(calls)
        intent = Intent(timelines)
        if not dry_run:
            intent.clear_drafts()
        with _progress("Comparing", len(timelines)) as advance:
            plan = Planner(versions, force=force, intent=intent).plan(timelines, advance)
        if plan.conflicts:
            plan.steps.clear()
        if dry_run or plan.conflicts:
            plan.settle_unheld({path for path, step in plan.steps.items() if step.replaces_unread}, force=force)
            return plan, None
        entry = new_id()
        try:
            intent.save(plan)
        except OSError as error:
            warn(f"if this undo is killed, it may not be able to resume: {error.strerror}")
        if plan.steps:
            _carry_out(plan, versions, entry, send, force=force)
        intent.close()
        reconnect(timelines, plan)
        return plan, entry if plan.steps else None


def _carry_out(plan: Plan, versions: Versions, entry: str, send: Send, *, force: bool) -> None:
    by_root = defaultdict[str, list[str]](list)
    for path, step in plan.steps.items():
        by_root[step.call.project.root].append(path)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)  # so that the journal's call is ended
    with ExitStack() as calls:
        unheld: set[str] = set()
        for root, paths in by_root.items():
            unheld.update(calls.enter_context(_own_call(send, entry, root, paths)))
        plan.settle_unheld(without_sound_copy(plan, versions, unheld), force=force)
        with _progress("Restoring", len(plan.steps)) as advance:
            Restorer(plan, versions, advance).run()


def _note_in_ledger(send: Send, plan: Plan, entry: str, subject: str, cwd: str) -> None:
    files = [path for path, step in plan.steps.items() if not step.is_about_folders]
    what = f"a person puts back {counted(len(files), 'file')} of {printable(subject)}"
    try:
        send("undo", cwd=printable(cwd), id=entry, what=what, paths=_spelled((files or list(plan.steps))[:1]))
    except HookdError as error:
        warn(f"the undo is not in the ledger: {error}")


def _times_of(selection: Selection, session: str, send: Send) -> list[float]:
    """The start and the end of what was selected, where that is more than the recorded calls."""
    if selection.session:
        with suppress(HookdError):
            return [max(moment, selection.since) for moment in send("session-times", id=session)["times"]]
    return [] if selection.id or selection.session else [time.time()]


@contextmanager
def _own_call(send: Send, entry: str, root: str, paths: Sequence[str]) -> Iterator[list[str]]:
    """Gives the paths whose content the journal does not hold."""
    fields = {"id": entry, "journals": _spelled([root]), "paths": _spelled(paths)}
    try:
        answer = _until_done(send, "undo-begin", **fields)
    except HookdError as error:
        raise HookdError(f"what would be replaced cannot be kept, so nothing was put back: {error}") from error
    try:
        yield [os.fsdecode(bytes.fromhex(spelled)) for spelled in answer["unheld"]]
    finally:
        try:
            _until_done(send, "undo-end", **fields)
        except HookdError as error:
            warn(f"the undo may not be fully recorded: {error}")


def _await_migration(send: Send) -> None:
    if os.path.isdir(released_copies_folder(Places.from_environment())):
        try:
            _until_done(send, "migrate")
        except HookdError as error:
            warn(f"some copies of an earlier hookd are not in the journal yet: {error}")


def _until_done(send: Send, name: str, **fields: Any) -> Any:
    while (answer := send(name, **fields)).get("pending"):
        pass  # The daemon waits before it answers so.
    return answer


def _spelled(paths: Sequence[str]) -> list[str]:
    return [os.fsencode(path).hex() for path in paths]


@contextmanager
def _progress(label: str, count: int) -> Iterator[Callable[[], None]]:
    is_hidden = count < MANY_PATHS or not sys.stderr.isatty()
    with click.progressbar(length=count, label=label, file=sys.stderr, hidden=is_hidden) as bar:
        yield lambda: bar.update(1)
