"""Which copies go first when the store is full."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from hookd.journal.contents import Contents
from hookd.journal.manifest import Entry, Manifest, stamp_number
from hookd.journal.reading import id_on_disk
from hookd.journal.states import State

# Lost files keep this share of the cap whatever else needs room, since a file that still exists is not lost yet.
LOST_SHARE = 0.5
BUSY_CHANGES = 3

# A transition that a call has claimed is among its changes already.
_STEPS = """
    SELECT path, first, time, before_content, after_content, 1 FROM changes LEFT JOIN calls ON call = number
    UNION ALL SELECT path, id, time, before_content, after_content, 0 FROM transitions WHERE NOT claim
    ORDER BY 1, 2
"""


class Rank(IntEnum):
    """A copy has the highest that any of its uses gives it."""

    UNUSED = 0
    MIDDLE = 1  # neither the first nor the last version of a busy file
    IDLE = 2  # of a file that still exists, in a project that nobody works in
    HISTORY = 3
    OVERWRITTEN = 4  # This and the next are the only copy of what a person made.
    DELETED = 5


class Candidate(Struct, frozen=True, order=True, gc=False):
    rank: Rank
    turn: float  # within its rank
    time: float
    folder: str
    id: bytes
    size: int


class _Step(NamedTuple):
    path: bytes
    first: int
    time: float | None
    before: bytes | None
    after: bytes | None
    is_calls: bool


def candidates(folder: str, database: sqlite3.Connection, *, is_idle: bool) -> Iterator[Candidate]:
    """A project that somebody works in keeps the copies of its present files."""
    is_idle = is_idle and not database.execute("SELECT 1 FROM calls WHERE open IS NOT NULL").fetchone()
    live = {id_ for (id_,) in database.execute("SELECT content FROM files WHERE is_copy")}
    uses = dict.fromkeys(live, (Rank.IDLE, 0.0))
    for _, steps in groupby(map(_Step._make, database.execute(_STEPS)), key=lambda step: step.path):
        for id_, rank, time in _uses(list(steps), live):
            uses[id_] = max(uses.get(id_, (rank, time)), (rank, time))
    query = "SELECT before_content FROM transitions UNION SELECT after_content FROM transitions"
    for (id_,) in database.execute(query):
        uses.setdefault(id_, (Rank.MIDDLE, 0.0))

    for id_, size, is_clone in database.execute("SELECT id, size, is_clone FROM contents").fetchall():
        if id_ not in live or (is_idle and not is_clone):
            rank, time = uses.get(id_, (Rank.UNUSED, 0.0))
            # Old history goes first. Elsewhere the largest do, so that the fewest files are left without a copy.
            yield Candidate(rank, time if rank is Rank.HISTORY else -size, time, folder, id_, size)


def choose(ranked: Sequence[Candidate], needed: float, cap: float, spare: float = 0) -> list[Candidate]:
    """The first that free so many bytes, or all that may go. What is to `spare` costs no higher rank."""
    lost = sum(one.size for one in ranked if one.rank >= Rank.OVERWRITTEN)
    chosen: list[Candidate] = []
    for one in ranked:
        if needed <= 0 and (needed + spare <= 0 or not chosen or one.rank != chosen[-1].rank):
            break
        if one.rank >= Rank.OVERWRITTEN:
            if lost <= cap * LOST_SHARE:
                break
            lost -= one.size
            spare = min(spare, one.size)
        chosen.append(one)
        needed -= one.size
    return chosen


def evict(database: sqlite3.Connection, contents: Contents, ids: Iterable[bytes]) -> bool:
    """Says whether a present file has lost its copy."""
    manifest, bereft = Manifest(database), []
    for id_ in ids:
        contents.remove(id_)
        bereft += manifest.with_copy(id_)
    mark_unread(manifest, bereft)
    return bool(bereft)


def mark_unread(manifest: Manifest, entries: Iterable[tuple[str, Entry]]) -> None:
    """These files' content is no longer held. They are read again like any that was only noted."""
    manifest.put([(path, _as_unread(path, entry)) for path, entry in entries])


def reconcile(database: sqlite3.Connection, contents: Contents) -> None:
    """Large copies are files, which a crash or a rollback leaves out of step with their rows."""
    evict(database, contents, contents.remove_strays())


def _uses(steps: list[_Step], live: set[bytes]) -> Iterator[tuple[bytes, Rank, float]]:
    """Each version in one path's history, with its worth."""
    made_by_calls = {step.after for step in steps if step.is_calls}
    # A person's file is still theirs after an agent has edited it. Its first version is theirs even if it came back.
    persons = [step for step in steps if step.before and (step is steps[0] or step.before not in made_by_calls)]
    deletions = [step for step in steps if step.before and not step.after] if persons else []
    # What a program rewrites between calls looks like a person's work, so only the ends of a long list count.
    for rank, lost in ((Rank.OVERWRITTEN, persons), (Rank.DELETED, deletions)):
        for step in (*lost[:1], *lost[-2:]):
            if step.before and step.before not in live:
                yield step.before, rank, step.time or 0
    for step in steps:
        rank = Rank.MIDDLE if len(steps) >= BUSY_CHANGES and step is not steps[-1] else Rank.HISTORY
        if step.before:
            yield step.before, Rank.HISTORY if step is steps[0] else rank, step.time or 0
        if step.after and step.after not in live:
            yield step.after, rank, step.time or 0


def _as_unread(path: str, entry: Entry) -> Entry:
    try:
        status = os.lstat(path)
    except OSError:
        status = None
    if status and (entry.stamp == stamp_number(status) or id_on_disk(path, status) == entry.state.content):
        return Entry.seen(status, replace(State.unread(status), mode=entry.state.mode))
    return Entry(replace(entry.state, content=b"?"), None, entry.inode)  # The next look will find the change.
