"""Where each project's journal is, and the format of its database."""

import hashlib
import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.store.database import Database

LOCK_SECONDS = 2.0
# The tools of the calls that no agent made.
UNDO, KEPT_COPY = "hookd undo", "kept copy"

# Paths are bytes. A state takes three columns, which are NULL where nothing is there.
MIGRATIONS = (
    """
    CREATE TABLE project (root BLOB);

    -- The manifest: each covered path as it was last seen.
    CREATE TABLE files (
        folder BLOB, name BLOB, mode INTEGER, size INTEGER, content BLOB,
        stamp INTEGER,  -- NULL for a file that has to be read again, and for a folder that was never listed
        inode INTEGER,
        is_copy INTEGER,  -- its content is in `contents`, and not left to git
        PRIMARY KEY (folder, name)
    ) WITHOUT ROWID;
    CREATE INDEX files_by_copy ON files (content) WHERE is_copy;

    -- `data` is NULL for a copy that is a file of its own.
    CREATE TABLE contents (id BLOB PRIMARY KEY, size INTEGER, is_clone INTEGER, data BLOB);
    CREATE INDEX large_contents ON contents (id) WHERE data IS NULL;
    CREATE INDEX clones ON contents (id, size) WHERE is_clone;

    -- The bytes of the copies that are files, reflinks aside.
    CREATE TABLE totals AS SELECT 0 AS file_bytes;
    CREATE TRIGGER file_added AFTER INSERT ON contents WHEN new.data IS NULL AND NOT new.is_clone
    BEGIN UPDATE totals SET file_bytes = file_bytes + new.size; END;
    CREATE TRIGGER file_removed AFTER DELETE ON contents WHEN old.data IS NULL AND NOT old.is_clone
    BEGIN UPDATE totals SET file_bytes = file_bytes - old.size; END;

    -- Files that a person has had forgotten, as `State.unread` names them. They get no copy until they change.
    CREATE TABLE forgotten (identity BLOB PRIMARY KEY) WITHOUT ROWID;

    -- At each sweep, the seconds that have certainly passed for this journal; and by that count, each call's end.
    CREATE TABLE clock (seconds REAL, wall REAL, uptime REAL, last_call INTEGER, last_used REAL);
    CREATE TABLE ages (call INTEGER PRIMARY KEY, ended REAL);

    -- Each difference that was found while a call was open. They go when no open call is older.
    CREATE TABLE transitions (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, path BLOB,
        before_mode INTEGER, before_size INTEGER, before_content BLOB,
        after_mode INTEGER, after_size INTEGER, after_content BLOB,
        claim INTEGER DEFAULT 0,  -- the strongest that a call has made
        is_reported INTEGER DEFAULT 0
    );
    CREATE INDEX transitions_by_before ON transitions (before_content);
    CREATE INDEX transitions_by_after ON transitions (after_content);

    CREATE TABLE calls (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time REAL, ended REAL,
        client TEXT, session TEXT, agent TEXT, tool TEXT, command TEXT,
        in_background INTEGER DEFAULT 0,  -- a person's edits in that time cannot be told from its own
        is_partial INTEGER DEFAULT 0,  -- it may have changed more than is recorded
        open TEXT  -- until it has ended, the rest of its record
    );
    CREATE INDEX calls_by_session ON calls (session);
    CREATE INDEX open_calls ON calls (number) WHERE open IS NOT NULL;

    -- `first` and `last` are transitions' ids. They order all changes, and overlap where calls share one.
    CREATE TABLE changes (
        call INTEGER, path BLOB, first INTEGER, last INTEGER, claim INTEGER,
        before_mode INTEGER, before_size INTEGER, before_content BLOB,
        after_mode INTEGER, after_size INTEGER, after_content BLOB
    );
    CREATE INDEX changes_by_call ON changes (call);
    CREATE INDEX changes_by_path ON changes (path, first);
    CREATE INDEX changes_by_before ON changes (before_content);
    CREATE INDEX changes_by_after ON changes (after_content);

    -- The ledger's entries about a call, with each path that they name.
    CREATE TABLE findings (id TEXT, call INTEGER, path BLOB);
    CREATE INDEX findings_by_id ON findings (id);
    CREATE INDEX findings_by_call ON findings (call, path);
    """,
)


def journals_folder(places: Places) -> str:
    return f"{places.state}/journal"


def folder_of(root: str, places: Places) -> str:
    return f"{journals_folder(places)}/{hashlib.sha256(os.fsencode(root)).hexdigest()[:20]}"


def all_folders(places: Places) -> list[str]:
    with suppress(OSError), os.scandir(journals_folder(places)) as entries:
        return sorted(entry.path for entry in entries if os.path.exists(database_path(entry.path)))
    return []


def database_path(folder: str) -> str:
    return f"{folder}/journal.db"


def open_database(folder: str) -> Database:
    """What is deleted from it is overwritten, since it holds the content of files."""
    return Database(database_path(folder), MIGRATIONS, lock_seconds=LOCK_SECONDS, erases=True)


def writable(folder: str) -> sqlite3.Connection:
    """A second connection to a journal that exists. It waits for no reader for long."""
    connection = sqlite3.connect(f"{Path(database_path(folder)).as_uri()}?mode=rw", timeout=0.05, uri=True)
    connection.execute("PRAGMA secure_delete = 1")
    return connection


def require_known_format(database: sqlite3.Connection, folder: str) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise HookdError(f"{database_path(folder)} was written by a newer hookd. Upgrade hookd.")


def released_copies_folder(places: Places) -> str:
    """Where hookd kept copies before it had a journal."""
    return f"{places.state}/copies"
