"""The journal's rows as a person thinks of them: the files that calls changed, and how sure that is."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from hookd.journal.history import PastCall, PathChange, ProjectHistory
from hookd.journal.states import State
from hookd.model.paths import is_within, relative
from hookd.model.text import some_of


class FileChange(Struct):
    """A folder counts as nothing here."""

    project: ProjectHistory
    path: str
    before: State | None
    after: State | None
    follows_gap: bool = False  # the file has an earlier change, and something that is not selected came between

    @property
    def kind(self) -> str:
        return "deleted" if not self.after else "modified" if self.before else "created"

    @property
    def name(self) -> str:
        return name_in(self.project.root, self.path)


def name_in(root: str, path: str) -> str:
    return relative(path, root) if is_within(path, root) else path


def file_changes(calls: Iterable[PastCall]) -> list[FileChange]:
    """By path. A file's changes become one, except where someone else's lies between them."""
    rows = defaultdict[tuple[str, ProjectHistory], list[PathChange]](list)
    for call in calls:
        for change in call.changes:
            rows[change.path, call.project].append(change)
    by_path = sorted(rows.items(), key=lambda item: item[0][0])
    return [change for (_, project), changes in by_path for change in _joined(project, changes)]


def overall(changes: Iterable[FileChange]) -> list[FileChange]:
    """One for each file, from its first state to its last."""
    files: dict[str, FileChange] = {}
    for change in changes:
        first = files.get(change.path, change)
        files[change.path] = FileChange(change.project, change.path, first.before, change.after)
    return list(files.values())


def held_versions(changes: Iterable[FileChange]) -> set[tuple[ProjectHistory, bytes]]:
    """Those of the files' earlier versions that the journals still have."""
    wanted = defaultdict[ProjectHistory, set[bytes]](set)
    for change in changes:
        if change.before and not change.before.is_unread:
            wanted[change.project].add(change.before.content)
    return {(project, id_) for project, ids in wanted.items() for id_ in project.contents.held(ids)}


def is_restorable(change: FileChange, held: set[tuple[ProjectHistory, bytes]]) -> bool:
    return change.before is None or (change.project, change.before.content) in held


def notes_on(call: PastCall) -> list[str]:
    """What the list of its files does not tell. Each goes on from the call as its subject."""
    notes = []
    for change in call.changes:
        name = name_in(call.project.root, change.path)
        if change.before and change.before.is_repository:
            notes.append(f"{'replaced' if change.after else 'deleted'} the repository {name}")
        elif change.after and change.after.is_repository:
            notes.append(f"created the repository {name}")
    if shared := [change for change in call.changes if change.shared_with]:
        others = some_of(sorted({id_ for change in shared for id_ in change.shared_with}))
        names = some_of(sorted({name_in(call.project.root, change.path) for change in shared}))
        notes.append(f"ran at the same time as {others}, and either may have changed {names}")
    if call.in_background:
        notes.append("ran in the background, so edits by a person in that time count as its own")
    elif call.is_open:
        notes.append("has not ended: it is still running, or its client was killed")
    if call.is_partial:
        notes.append("is only partly recorded, and may have changed more")
    return notes


def _joined(project: ProjectHistory, rows: Sequence[PathChange]) -> list[FileChange]:
    runs: list[FileChange] = []
    last = -math.inf
    for row in sorted(rows, key=lambda row: (row.first, row.last)):
        before, after = _as_file(row.before), _as_file(row.after)
        if row.last <= last:  # Another call has this very change.
            continue
        if runs and (row.first <= last or runs[-1].after == before):
            runs[-1].after = after
        else:
            runs.append(FileChange(project, row.path, before, after, follows_gap=bool(runs)))
        last = row.last
    return [run for run in runs if run.before != run.after]


def _as_file(state: State | None) -> State | None:
    return state if state and state.is_file else None
