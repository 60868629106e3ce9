"""Moves the copies of hookd 0.1 into the journals: the `copies` table of state.db, and the files in `copies/`.

Each copy becomes a call with the copy's id. A row leaves state.db only once a journal has it, and a second move of
the same row does nothing, so the daemon may be killed at any point.
"""

import asyncio
import hashlib
import math
import os
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hookd.analysis.redaction import mask_cause
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.journal.journal import Journal
from hookd.journal.layout import KEPT_COPY, released_copies_folder
from hookd.journal.recording import Recording
from hookd.journal.roots import root_of
from hookd.journal.space import Space
from hookd.journal.states import State, columns_of, content_id
from hookd.model.paths import parent
from hookd.model.places import Places
from hookd.model.text import printable
from hookd.store.ledger import PROJECT_FOLDER

# An event in the same project waits for one batch at most.
BATCH_ROWS = 100
BATCH_BYTES = 8 << 20
BEFORE_ALL_TRANSITIONS = -(1 << 40)


class OldCopy(NamedTuple):
    rowid: int
    id: str
    entry: str | None
    time: float
    path: bytes
    digest: str | None  # None if the file did not exist
    mode: int
    cause: str


async def migrate(journal: Journal, host: Host) -> None:
    """Raises `OSError` or `sqlite3.Error`, and what is left is moved at the daemon's next start."""
    places = host.places
    if not os.path.isdir(released_copies_folder(places)):
        return
    while batch := await asyncio.to_thread(_next_batch, host.at("/", Budget(math.inf))):
        for root, copies in batch.items():
            await asyncio.wrap_future(journal.project_at(root).submit(partial(_add, copies, journal.space), host))
            await asyncio.to_thread(_delete_rows, places, copies)
    await asyncio.to_thread(_finish, places)


def _next_batch(host: Host) -> dict[str | None, list[OldCopy]]:
    """By the project's root."""
    batch, size = defaultdict[str | None, list[OldCopy]](list), 0
    with closing(sqlite3.connect(host.places.database)) as database:
        rows = database.execute("SELECT rowid, * FROM copies ORDER BY rowid LIMIT ?", (BATCH_ROWS,)).fetchall()
    for copy in map(OldCopy._make, rows):
        at_file = host.at(parent(os.fsdecode(copy.path)), host.budget)
        project = at_file.checkout_of(at_file.cwd) or at_file.folder_with(PROJECT_FOLDER, at_file.cwd)
        batch[root_of(at_file, project or "")].append(copy)
        with suppress(OSError):
            size += os.path.getsize(f"{released_copies_folder(host.places)}/{copy.digest}")
        if size > BATCH_BYTES:
            break
    return batch


def _add(copies: Sequence[OldCopy], space: Space, recording: Recording, host: Host) -> None:
    database = recording.database
    for copy in copies:
        if database.execute("SELECT 1 FROM calls WHERE id = ?", (copy.id,)).fetchone():
            continue
        before = _keep(copy, space, recording, host.places)
        call = database.execute(
            """INSERT INTO calls (id, time, ended, client, session, agent, tool, command)
            VALUES (?, ?, ?, ?, '', '', ?, ?)""",
            (copy.id, copy.time, copy.time, host.client.name, KEPT_COPY, printable(mask_cause(copy.cause))),
        ).lastrowid
        # What followed a copy was not recorded. The next copy, or else the file as it is now, comes closest.
        order = BEFORE_ALL_TRANSITIONS + copy.rowid
        database.execute(
            """UPDATE changes SET after_mode = ?, after_size = ?, after_content = ?
            WHERE rowid = (SELECT rowid FROM changes WHERE path = ? AND first < ? ORDER BY first DESC LIMIT 1)""",
            (*columns_of(before), copy.path, order),
        )
        row = (call, copy.path, order, order, *columns_of(before), *columns_of(_as_it_is(copy.path)))
        database.execute("INSERT INTO changes VALUES (?, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?)", row)
        if copy.entry:
            database.execute("INSERT INTO findings VALUES (?, ?, ?)", (copy.entry, call, copy.path))


def _keep(copy: OldCopy, space: Space, recording: Recording, places: Places) -> State | None:
    """The state is unread if the old copy is gone or damaged."""
    if copy.digest is None:
        return None
    try:
        data = Path(released_copies_folder(places), copy.digest).read_bytes()
    except FileNotFoundError:
        return State(copy.mode)
    if hashlib.sha256(data).hexdigest() != copy.digest:
        return State(copy.mode)
    id_, contents = content_id(len(data), [data]), recording.contents
    if not contents.has_copy(id_):
        if not space.take(len(data), recording.database, contents, is_urgent=True):
            raise OSError("the journal has no room for the copies of an earlier hookd")
        contents.add(id_, data)
    return State(copy.mode, len(data), id_)


def _as_it_is(path: bytes) -> State | None:
    with suppress(OSError):
        state = State.unread(os.lstat(path))
        return state if state.is_file else None
    return None


def _delete_rows(places: Places, copies: Sequence[OldCopy]) -> None:
    with closing(sqlite3.connect(places.database)) as database, database:
        database.execute("PRAGMA secure_delete = 1")  # A cause may hold a credential.
        database.executemany("DELETE FROM copies WHERE rowid = ?", [(copy.rowid,) for copy in copies])


def _finish(places: Places) -> None:
    os.sync()  # The journals' last commits have to outlast a power cut before the only other copy goes.
    with closing(sqlite3.connect(places.database, timeout=0)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # Only this overwrites the deleted rows in the file.
    shutil.rmtree(released_copies_folder(places))
