"""`hookd forget`: erase what the journals hold, so that no byte of it stays in the state folder."""

import asyncio
import os
import shutil
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct

from hookd.journal.ageing import remove_calls
from hookd.journal.contents import Contents
from hookd.journal.eviction import mark_unread, reconcile
from hookd.journal.journal import Journal
from hookd.journal.layout import database_path, journals_folder, released_copies_folder, writable
from hookd.journal.manifest import Manifest
from hookd.journal.space import Space
from hookd.journal.states import State
from hookd.model.errors import HookdError
from hookd.model.paths import is_within
from hookd.model.places import Places
from hookd.store.database import Database

WAIT_SECONDS = 4.0


class Forgotten(Struct):
    copies: int = 0
    changes: int = 0
    still_there: int = 0  # files that exist, and now have no copy
    unlinked: int = 0  # projects whose links to git's objects are gone


async def forget(journal: Journal, state: Database, places: Places, paths: Sequence[str] | None) -> Forgotten:
    """With no paths, everything. Projects close for it, and start again at their next call."""

    def is_named(path: str | bytes) -> bool:
        return paths is None or any(is_within(os.fsdecode(path), named) for named in paths)

    space, done = journal.space, Forgotten()
    if not space.may_open.is_set():
        raise HookdError("another `hookd forget` is under way. Try again when it has ended.")
    space.may_open.clear()
    try:
        await journal.close()
        _erase_released(state, places, is_named, done)
        await asyncio.to_thread(_erase_journals, space, places, paths, is_named, done)
    except TimeoutError as error:
        raise HookdError("a project's journal is busy, so not everything is erased. Try again.") from error
    finally:
        space.may_open.set()
    return done


def _erase_journals(
    space: Space, places: Places, paths: Sequence[str] | None, is_named: Callable[[str | bytes], bool], done: Forgotten
) -> None:
    if not space.upkeep.acquire(timeout=WAIT_SECONDS):
        raise TimeoutError
    try:
        for folder in list(map(str, Path(journals_folder(places)).glob("*/"))):
            if paths is None or not _erase_part(folder, space, is_named, paths, done):
                _erase_whole(folder, space)
    finally:
        space.upkeep.release()


def _erase_part(
    folder: str, space: Space, is_named: Callable[[str | bytes], bool], paths: Sequence[str], done: Forgotten
) -> bool:
    """False for what is left of a corrupt journal, since nothing can tell what that holds."""
    try:
        _erase_in(folder, space, is_named, paths, done)
    except sqlite3.DatabaseError:
        if os.path.exists(database_path(folder)):
            raise
        return False
    Path(f"{database_path(folder)}.corrupt").unlink(missing_ok=True)
    return True


def _erase_whole(folder: str, space: Space) -> None:
    with space.holding(folder, WAIT_SECONDS) as share:
        # A reader takes no lock, and would put SQLite's side files into a folder that is being emptied.
        shutil.rmtree(Path(folder).rename(f"{folder}.erased"))
        share.size = share.committed_size = 0


def _erase_released(state: Database, places: Places, is_named: Callable[[bytes], bool], done: Forgotten) -> None:
    """Those of the named files, and any that no row accounts for."""
    with state.transaction() as database:
        rows = database.execute("SELECT rowid, path, digest FROM copies").fetchall()
        named = [(row, digest) for row, path, digest in rows if is_named(path)]
        database.executemany("DELETE FROM copies WHERE rowid = ?", [(row,) for row, _ in named])
    wanted = {digest for _, _, digest in rows} - {digest for _, digest in named}
    for copy in list(Path(released_copies_folder(places)).glob("*")):
        if copy.name not in wanted:
            copy.unlink()
            done.copies += 1


def _erase_in(
    folder: str, space: Space, is_named: Callable[[str | bytes], bool], paths: Sequence[str], done: Forgotten
) -> None:
    with space.visit(folder, WAIT_SECONDS) as (database, contents):
        reconcile(database, contents)
        ids = _erase_history(database, contents, is_named, done)
        manifest = Manifest(database)
        files = [(path, entry) for path, entry in manifest.all() if entry.state.is_file]
        ids |= {entry.state.content for path, entry in files if is_named(path) and entry.state.size}
        # The same bytes under another name are the same secret.
        present = [(path, entry) for path, entry in files if is_named(path) or entry.state.content in ids]
        mark_unread(manifest, [(path, entry) for path, entry in present if not entry.state.is_unread])
        for path, _ in present:
            with suppress(OSError):
                database.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", (State.unread(os.lstat(path)).content,))
                done.still_there += 1
        for id_ in filter(contents.has_copy, ids):
            contents.remove(id_)
            done.copies += 1
        # A version that was replaced a moment ago may be here still, with nothing to say whose it was.
        contents.remove_unused([id_ for (id_,) in database.execute("SELECT id FROM contents").fetchall()])
        roots = [os.fsdecode(root) for (root,) in database.execute("SELECT root FROM project")]
        checkouts = [*roots, *contents.mirrors.worktrees()]
        # A journal that was set aside no longer knows its root.
        if ids or not roots or any(is_named(top) or is_within(path, top) for top in checkouts for path in paths):
            _erase_links(database, contents, space, ids, done)
    _empty_log(folder)


def _erase_history(
    database: sqlite3.Connection, contents: Contents, is_named: Callable[[bytes], bool], done: Forgotten
) -> set[bytes]:
    """Returns the ids of the versions in it. A call's command goes too, since it may spell out the content."""
    ids: set[bytes] = set()
    calls: set[int] = set()
    for table, call in (("changes", "call"), ("transitions", "NULL")):
        query = f"SELECT rowid, path, {call}, before_size, before_content, after_size, after_content FROM {table}"
        rows = [row for row in database.execute(query) if is_named(row[1])]
        ids |= {id_ for row in rows for size, id_ in (row[3:5], row[5:7]) if size}
        calls |= {row[2] for row in rows if row[2] is not None}
        done.changes += sum(row[2] is not None for row in rows)
        database.executemany(f"DELETE FROM {table} WHERE rowid = ?", [row[:1] for row in rows])
    database.executemany("UPDATE calls SET command = NULL WHERE number = ?", [(number,) for number in calls])
    query = "SELECT number FROM calls WHERE open IS NULL AND number NOT IN (SELECT call FROM changes)"
    remove_calls(database, contents, [number for (number,) in database.execute(query) if number in calls])
    return ids


def _erase_links(
    database: sqlite3.Connection, contents: Contents, space: Space, forgotten: set[bytes], done: Forgotten
) -> None:
    """Any commit may hold the file. Other files' recorded versions that only the links hold become copies first."""
    query = "SELECT before_content FROM changes UNION SELECT after_content FROM changes"
    wanted = {id_ for (id_,) in database.execute(query) if id_ and not contents.has_copy(id_)} - forgotten
    for id_, data in contents.read(contents.held(wanted)):
        if space.take(len(data), database, contents, is_urgent=False):
            contents.add(id_, data)
    done.unlinked += contents.mirrors.usage().bytes > 0
    contents.mirrors.erase()


def _empty_log(folder: str) -> None:
    """SQLite's write-ahead log holds old pages, and cannot be emptied while another program reads it."""
    with closing(writable(folder)) as database:
        is_busy, _, _ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise HookdError(f"another program is reading {database_path(folder)}. End it, and try again.")
