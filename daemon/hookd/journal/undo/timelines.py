"""Each path's selected changes, in order."""

import os
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from hookd.journal.history import PastCall, PathChange
from hookd.journal.layout import KEPT_COPY

_RIVALS = """
    SELECT id, session FROM changes AS own
    JOIN changes AS other ON other.path = own.path AND other.first <= own.last AND other.last >= own.first
    JOIN calls ON number = other.call
    WHERE own.call = ? AND own.path = ? AND own.first = ? AND other.claim >= own.claim
"""


class Timeline(Struct):
    call: PastCall  # the last that changed the path
    changes: list[PathChange]  # newest first
    rival: str | None = None  # a call of another session that may as well have made one of them
    is_copy: bool = False  # It starts with a migrated copy, after which nothing is known.


def timelines_of(calls: Sequence[PastCall]) -> dict[str, Timeline]:
    by_path = defaultdict[str, list[tuple[PastCall, PathChange]]](list)
    for call in calls:
        for change in call.changes:
            by_path[change.path].append((call, change))
    selected = {call.id for call in calls}
    return {path: _timeline(rows, selected) for path, rows in sorted(by_path.items())}


def _timeline(rows: list[tuple[PastCall, PathChange]], selected: set[str]) -> Timeline:
    in_one_journal = len({call.project for call, _ in rows}) == 1
    rows.sort(key=lambda row: (0 if in_one_journal else row[0].time, row[1].first))
    changes: list[PathChange] = []
    for _, change in rows:
        if not (changes and in_one_journal and change.first <= changes[-1].last):
            changes.append(change)
        elif change.last > changes[-1].last:  # Calls that ran together share one change.
            changes[-1] = replace(changes[-1], last=change.last, after=change.after)
    rival = next(filter(None, (_rival(call, change, selected) for call, change in rows)), None)
    return Timeline(rows[-1][0], changes[::-1], rival, is_copy=rows[0][0].tool == KEPT_COPY)


def _rival(call: PastCall, change: PathChange, selected: set[str]) -> str | None:
    if selected.issuperset(change.shared_with):
        return None
    rows = call.project.database.execute(_RIVALS, (call.number, os.fsencode(change.path), change.first))
    return next((id_ for id_, session in rows if id_ not in selected and session != call.session), None)
