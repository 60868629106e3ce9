"""The daemon's SQLite file. When it fails, hookd forgets things across restarts, but decides as before."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import structlog

from hookd.common.errors import HookdError

FORMAT_VERSION = 1

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -256;
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, last_seen REAL, summary BLOB);
CREATE INDEX IF NOT EXISTS sessions_by_age ON sessions (last_seen);
CREATE TABLE IF NOT EXISTS facts (
    session TEXT, fact TEXT, agent TEXT, subject BLOB, PRIMARY KEY (session, fact, agent, subject)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS copies (id TEXT, entry TEXT, time REAL, path BLOB, digest TEXT, mode INTEGER, cause TEXT);
CREATE INDEX IF NOT EXISTS copies_by_digest ON copies (digest);
CREATE TABLE IF NOT EXISTS refusals (id TEXT PRIMARY KEY, time REAL, call TEXT, rules TEXT, entry BLOB, allowed REAL);
CREATE INDEX IF NOT EXISTS refusals_by_call ON refusals (call, allowed);
CREATE TABLE IF NOT EXISTS pause (until REAL);
PRAGMA user_version = {FORMAT_VERSION};
"""

log = structlog.get_logger()


class Database:
    def __init__(self, path: str) -> None:
        self._path = path
        try:
            self.connection = _open(path)
        except sqlite3.DatabaseError as error:
            self.connection = _start_over(path, error)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """A failure is logged, and ends the block quietly. A file that turns out to be corrupt is set aside."""
        try:
            with self.connection:
                yield self.connection
        except (sqlite3.Error, ValueError, TypeError) as error:
            log.error("state could not be read or saved", cause=str(error))
            if _is_corruption(error):
                self.connection.close()
                self.connection = _start_over(self._path, error)


def _open(path: str) -> sqlite3.Connection:
    # The loop must not wait for a lock that some other program holds.
    connection = sqlite3.connect(path, timeout=0.05)
    if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
        raise HookdError(f"{path} was written by a newer hookd. Upgrade hookd, or move that file away.")
    connection.executescript(_SCHEMA)
    return connection


def _is_corruption(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _start_over(path: str, error: Exception) -> sqlite3.Connection:
    log.error("state could not be opened", cause=str(error))
    if _is_corruption(error):
        with suppress(OSError, sqlite3.DatabaseError):
            os.replace(path, f"{path}.corrupt")
            return _open(path)
    return _open(":memory:")
