"""One session as a page: its calls in order, each with its diff, its findings and the command that undoes it."""

import shlex
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

from msgspec import Struct

from hookd import clients
from hookd.analysis.redaction import without_values
from hookd.analysis.redaction.lines import holds_commands, redact_line
from hookd.analysis.redaction.passwords import passwords_in
from hookd.analysis.redaction.text import LOOKAHEAD, MASK
from hookd.journal.history import PastCall
from hookd.model.text import printable
from hookd.reports.changes import FileChange, file_changes, held_versions, is_restorable, notes_on, overall
from hookd.reports.comparing import OVERVIEW_BYTES, Comparison, compare, count_lines, describe_modes
from hookd.reports.hunks import Hunk
from hookd.reports.page import render
from hookd.reports.rows import Case, clean
from hookd.reports.times import NO_TIME, moment_of

# These keep the page small enough for a browser. `hookd diff` has the rest.
MAX_FILES_A_CALL = 100
MAX_LINES_A_FILE = 300
MAX_LINES = 100_000
MAX_LINE_CHARACTERS = 400
MAX_FILES_LISTED = 200
# Ledger entries that are this close in time, and about the same command, are of one call.
SAME_CALL_SECONDS = 0.05

_EVENTS_BEFORE_A_CALL = {clients.client(name).command_event("true", "/").name for name in clients.NAMES}
_STYLES = {" ": "same", "+": "added", "-": "removed"}


class ShownFile(Struct, kw_only=True):
    name: str
    kind: str
    remarks: list[str]
    is_restorable: bool
    added: int
    removed: int
    lines: list[tuple[str, str]]  # each with its style
    more_lines: int


class Step(Struct, kw_only=True):
    """A call that changed files, or one that only has findings."""

    time: float
    tool: str | None
    agent: str | None
    command: str | None
    id: str | None = None  # the journal's
    findings: list[Case] = []
    is_refused: bool = False
    notes: list[str] = []
    files: list[ShownFile] = []
    more_files: int = 0

    @property
    def clock(self) -> str:
        return "" if self.time == NO_TIME else time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(self.time))


def session_page(session: str, calls: Sequence[PastCall], cases: Sequence[Case], secrets: Collection[str]) -> str:
    """`calls` are oldest first. `secrets` are values to mask, beyond those that show what they are."""
    unplaced = dict(enumerate(cases))
    numbers = {case.id: number for number, case in unplaced.items()}
    steps = list(_steps_of_calls(calls, secrets))
    for call, step in zip(calls, steps, strict=True):
        own = sorted(numbers[id_] for id_ in call.project.entries_about(call) if id_ in numbers)
        step.findings = [cases[number] for number in own]
        for number in own:
            unplaced.pop(number, None)
    files = [file for file in overall(file_changes(calls)) if file.before != file.after]
    last_call = {change.path: call.id for call in calls for change in call.changes}
    return render(
        "session.html",
        session=printable(session),
        clients=sorted({*(printable(call.client) for call in calls), *filter(None, (c.client for c in cases))}),
        undo=f"hookd undo --session {printable(shlex.quote(session))}",
        projects=list(
            dict.fromkeys(filter(None, [*(clean(c.project.root) for c in calls), *(c.project for c in cases)]))
        ),
        steps=_in_order([*steps, *map(_step_of_entry, unplaced.values())]),
        calls=len(calls),
        findings=len(cases),
        file_count=len(files),
        files=[(clean(file.name), file.kind, last_call[file.path]) for file in files[:MAX_FILES_LISTED]],
    )


def _steps_of_calls(calls: Sequence[PastCall], secrets: Collection[str]) -> Iterator[Step]:
    changes = [file_changes([call]) for call in calls]
    shown = list(chain.from_iterable(changed[:MAX_FILES_A_CALL] for changed in changes))
    files = _shown_files(shown, secrets)
    for call, changed in zip(calls, changes, strict=True):
        yield Step(
            time=call.time,
            tool=printable(call.tool),
            agent=printable(call.agent) or None,
            command=call.command and without_values(call.command, secrets),
            id=call.id,
            notes=list(map(clean, notes_on(call))),
            files=list(islice(files, min(len(changed), MAX_FILES_A_CALL))),
            more_files=max(len(changed) - MAX_FILES_A_CALL, 0),
        )


def _shown_files(changes: list[FileChange], secrets: Collection[str]) -> Iterator[ShownFile]:
    held, room = held_versions(changes), MAX_LINES
    for comparison in compare(changes, OVERVIEW_BYTES):
        hunks = comparison.hunks()
        added, removed = count_lines(hunks)
        is_script = holds_commands(comparison.change.path, comparison.after or comparison.before)
        lines = list(
            islice(_masked_lines(hunks, comparison.change.path, is_script, secrets), min(MAX_LINES_A_FILE, room))
        )
        room -= len(lines)
        yield ShownFile(
            name=clean(comparison.change.name),
            kind=comparison.change.kind,
            remarks=_remarks(comparison),
            is_restorable=is_restorable(comparison.change, held),
            added=added,
            removed=removed,
            lines=lines,
            more_lines=sum(len(hunk.lines) + 1 for hunk in hunks) - len(lines),
        )


def _remarks(comparison: Comparison) -> list[str]:
    content = f"not shown, since {comparison.withheld.reason}" if comparison.withheld else comparison.label
    return list(filter(None, (describe_modes(comparison.change), content)))


def _masked_lines(
    hunks: Iterable[Hunk], path: str, is_script: bool, secrets: Collection[str]
) -> Iterator[tuple[str, str]]:
    for hunk in hunks:
        yield "hunk", hunk.header
        for sign, line in hunk.lines:
            text = line.decode(errors="replace").rstrip("\r\n")
            text = without_values(text, [secret for secret in secrets if secret in text])
            for password in passwords_in(text[: MAX_LINE_CHARACTERS + LOOKAHEAD], path):
                text = text.replace(password, MASK)
            text = redact_line(text, MAX_LINE_CHARACTERS, is_command=is_script)
            yield _STYLES[sign], sign + printable(text.expandtabs(4))


def _step_of_entry(case: Case) -> Step:
    # After a call, `deny` is an error that the model has to answer, and the call has run.
    is_refused = case.decision == "deny" and case.event in _EVENTS_BEFORE_A_CALL
    return Step(
        time=moment_of(case.time),
        tool=case.tool or case.event,
        agent=case.agent,
        command=case.command,
        findings=[case],
        is_refused=is_refused,
    )


def _in_order(steps: list[Step]) -> list[Step]:
    """By time, with each entry that names no changed file joined to the rest of its call."""
    joined: list[Step] = []
    for step in sorted(steps, key=lambda step: step.time):
        if joined and _is_one_call(last := joined[-1], step):
            main, other = (step, last) if step.id else (last, step)
            main.findings = [*last.findings, *step.findings]
            main.is_refused |= other.is_refused
            joined[-1] = main
        else:
            joined.append(step)
    return joined


def _is_one_call(one: Step, other: Step) -> bool:
    if (one.id and (other.id or other.is_refused)) or (other.id and one.is_refused):
        return False
    is_alike = (one.tool, one.agent, one.command) == (other.tool, other.agent, other.command)
    return is_alike and other.time - one.time < SAME_CALL_SECONDS
