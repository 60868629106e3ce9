"""A SQLite file with a versioned format, and the format of `state.db`."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from hookd.model.errors import HookdError
from hookd.model.log import logger

# The loop must not wait long for a lock that some other program holds.
LOCK_SECONDS = 0.05
# One large transaction would otherwise leave the write-ahead log at its size.
MAX_IDLE_LOG_BYTES = 4 << 20

# Each takes the format to its next version.
MIGRATIONS = (
    """
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, last_seen REAL, summary BLOB);
    CREATE INDEX IF NOT EXISTS sessions_by_age ON sessions (last_seen);
    CREATE TABLE IF NOT EXISTS facts (
        session TEXT, fact TEXT, agent TEXT, subject BLOB, PRIMARY KEY (session, fact, agent, subject)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS copies (
        id TEXT, entry TEXT, time REAL, path BLOB, digest TEXT, mode INTEGER, cause TEXT
    );
    CREATE INDEX IF NOT EXISTS copies_by_digest ON copies (digest);
    CREATE TABLE IF NOT EXISTS refusals (
        id TEXT PRIMARY KEY, time REAL, call TEXT, rules TEXT, entry BLOB, allowed REAL
    );
    CREATE INDEX IF NOT EXISTS refusals_by_call ON refusals (call, allowed);
    CREATE TABLE IF NOT EXISTS pause (until REAL);
    """,
    """
    ALTER TABLE pause ADD COLUMN seconds REAL;
    ALTER TABLE pause ADD COLUMN uptime REAL;
    """,
    """
    ALTER TABLE pause ADD COLUMN project BLOB NOT NULL DEFAULT x'';
    ALTER TABLE pause ADD COLUMN session TEXT NOT NULL DEFAULT '';
    ALTER TABLE refusals ADD COLUMN folder BLOB;
    ALTER TABLE refusals ADD COLUMN grants TEXT;
    ALTER TABLE refusals ADD COLUMN spent INTEGER NOT NULL DEFAULT 0;
    """,
)


class Database:
    """It is opened again at each use for as long as that fails."""

    def __init__(
        self,
        path: str,
        migrations: Sequence[str] = MIGRATIONS,
        *,
        lock_seconds: float = LOCK_SECONDS,
        erases: bool = False,
    ) -> None:
        self.fault: str | None = None  # why the last write failed
        self.was_replaced = False  # a corrupt file has been set aside
        self._path = path
        self._migrations = migrations
        self._lock_seconds = lock_seconds
        self._erases = erases
        self._connection: sqlite3.Connection | None = None
        with tolerating_failure(), self.transaction():
            pass

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Raises `sqlite3.Error`. A file that turns out to be corrupt is set aside, and the next use starts anew."""
        try:
            connection = self._connection = self._connection or self._open()
            changes = connection.total_changes
            with connection:
                yield connection
        except sqlite3.Error as error:
            self.fault = str(error)
            if _is_corruption(error):
                self._set_aside()
            raise
        if connection.total_changes > changes:
            self.fault = None

    def check(self) -> str | None:
        """Why the file cannot be written just now, if it cannot."""
        with suppress(sqlite3.Error), self.transaction() as connection:
            connection.execute("BEGIN IMMEDIATE")
            self.fault = None
        return self.fault

    def check_integrity(self) -> None:
        """Read the whole file, and set it aside if it is corrupt."""
        is_sound = True
        with suppress(sqlite3.Error), self.transaction() as connection:
            is_sound = connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
        if not is_sound:
            self._set_aside()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _open(self) -> sqlite3.Connection:
        if not os.path.lexists(self._path):
            with suppress(OSError):  # SQLite then names the cause
                os.close(os.open(self._path, os.O_CREAT, 0o600))
        connection = sqlite3.connect(self._path, timeout=self._lock_seconds)
        try:
            _migrate(connection, self._path, self._migrations)
            connection.execute(f"PRAGMA secure_delete = {int(self._erases)}")
            connection.execute(f"PRAGMA journal_size_limit = {MAX_IDLE_LOG_BYTES}")
        except BaseException:
            connection.close()
            raise
        self.fault = None
        return connection

    def _set_aside(self) -> None:
        self.close()
        with suppress(OSError):
            os.replace(self._path, f"{self._path}.corrupt")
            self.fault, self.was_replaced = None, True


@contextmanager
def tolerating_failure() -> Iterator[None]:
    """A failure of the database, or a damaged row, is logged and ends the block."""
    try:
        yield
    except (sqlite3.Error, ValueError, TypeError) as error:
        logger().error("state could not be read or saved", cause=str(error))


def _migrate(connection: sqlite3.Connection, path: str, migrations: Sequence[str]) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > len(migrations):
        raise HookdError(f"{path} was written by a newer hookd. Upgrade hookd, or move that file away.")
    if version == 0:
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL")  # so that freed space can go back to the disk
    # With NORMAL a power cut can lose the last commits, and cannot corrupt the file.
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256")
    for number, script in enumerate(migrations[version:], version + 1):
        connection.executescript(f"BEGIN IMMEDIATE; {script} PRAGMA user_version = {number}; COMMIT")


def _is_corruption(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
