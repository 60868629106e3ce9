"""The list of kept copies: which file each was, and what replaced it."""

import os
import time
from collections.abc import Iterable, Sequence

from msgspec import Struct

from hookd.host.copies import MAX_AGE_SECONDS
from hookd.model.findings import new_id
from hookd.model.observed import Version
from hookd.store.database import Database, tolerating_failure


class Copy(Struct, frozen=True):
    id: str
    entry: str | None  # the ledger entry that tells of the change
    time: float
    path: str
    digest: str | None  # None: the file did not exist
    mode: int
    cause: str

    @classmethod
    def of(cls, path: str, version: Version | None, cause: str, entry: str | None = None) -> "Copy":
        digest, mode = (version.digest, version.mode) if version else (None, 0)
        return cls(new_id(), entry, time.time(), path, digest, mode, cause)


class Copies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, copies: Iterable[Copy]) -> bool:
        """Whether they could be listed."""
        rows = [(c.id, c.entry, c.time, os.fsencode(c.path), c.digest, c.mode, c.cause) for c in copies]
        with tolerating_failure(), self._database.transaction() as database:
            database.executemany("INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            database.commit()
            return True
        return False

    def newest(self, limit: int) -> list[Copy]:
        return self._select("ORDER BY rowid DESC LIMIT ?", limit)

    def named(self, name: str) -> list[Copy]:
        """One copy, or those of one ledger entry."""
        return self._select("WHERE id = ?1 OR entry = ?1", name)

    def drop(self, digests: Iterable[str]) -> None:
        """Those whose content has left the store, and those that are too old."""
        with tolerating_failure(), self._database.transaction() as database:
            database.executemany("DELETE FROM copies WHERE digest = ?", [(digest,) for digest in digests])
            database.execute("DELETE FROM copies WHERE time < ?", (time.time() - MAX_AGE_SECONDS,))

    def remove(self, copies: Sequence[Copy]) -> None:
        with tolerating_failure(), self._database.transaction() as database:
            database.executemany("DELETE FROM copies WHERE digest = ? AND id = ?", [(c.digest, c.id) for c in copies])

    def unlisted(self, digests: Iterable[str]) -> set[str]:
        """Those that no copy has. Where the list cannot be read, none."""
        with tolerating_failure(), self._database.transaction() as database:
            query = "SELECT 1 FROM copies WHERE digest = ?"
            return {digest for digest in digests if not database.execute(query, (digest,)).fetchone()}
        return set()

    def _select(self, clause: str, value: str | int) -> list[Copy]:
        with self._database.transaction() as database:
            rows = database.execute(f"SELECT * FROM copies {clause}", (value,)).fetchall()
        return [Copy(id_, entry, kept, os.fsdecode(path), *rest) for id_, entry, kept, path, *rest in rows]
