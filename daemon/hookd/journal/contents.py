"""The copies of one project, each stored once under its id. Small ones are rows, since a file each costs far more."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct

from hookd.host.budget import Budget
from hookd.host.saving import write_atomically
from hookd.journal.layout import database_path
from hookd.journal.mirrors import Mirrors
from hookd.journal.states import content_id

MAX_ROW_BYTES = 64 << 10

_IS_USED = """
    SELECT 1 FROM files WHERE content = ?1 AND is_copy
    UNION ALL SELECT 1 FROM changes WHERE before_content = ?1
    UNION ALL SELECT 1 FROM changes WHERE after_content = ?1
    UNION ALL SELECT 1 FROM transitions WHERE before_content = ?1
    UNION ALL SELECT 1 FROM transitions WHERE after_content = ?1
"""


class Contents:
    def __init__(self, folder: str, database: sqlite3.Connection) -> None:
        self.mirrors = Mirrors(folder)
        self._folder = folder
        self._database = database

    def path_of(self, id_: bytes) -> str:
        """Where a large copy is."""
        return f"{self._folder}/copies/{id_.hex()}"

    def has_copy(self, id_: bytes) -> bool:
        return self._database.execute("SELECT 1 FROM contents WHERE id = ?", (id_,)).fetchone() is not None

    def held(self, ids: Iterable[bytes]) -> set[bytes]:
        """Those that can be read, from a copy or from git."""
        wanted = set(ids)
        copied = set(filter(self.has_copy, wanted))
        return copied | self.mirrors.holding(wanted - copied)

    def read(self, ids: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
        """Each id with its content, in any order. One that is gone, or does not match its id, is left out."""
        from_git = []
        for id_ in dict.fromkeys(ids):
            data = self._read_copy(id_)
            if data is not None and content_id(len(data), [data]) == id_:
                yield id_, data
            else:
                from_git.append(id_)
        yield from ((id_, data) for id_, data in self.mirrors.read(from_git) if content_id(len(data), [data]) == id_)

    def add(self, id_: bytes, data: bytes) -> None:
        """Raises `OSError`."""
        is_small = len(data) <= MAX_ROW_BYTES
        if not is_small:
            write_atomically(self.path_of(id_), data, 0o600)
        row = (id_, len(data), data if is_small else None)
        self._database.execute("INSERT OR REPLACE INTO contents VALUES (?, ?, 0, ?)", row)

    def add_clone(self, id_: bytes, size: int, clone: str) -> None:
        """Take over a reflinked file."""
        os.replace(clone, self.path_of(id_))
        self._database.execute("INSERT OR REPLACE INTO contents VALUES (?, ?, 1, NULL)", (id_, size))

    def remove(self, id_: bytes) -> int:
        """Returns the bytes that the copy took."""
        row = self._database.execute("SELECT size, data IS NULL FROM contents WHERE id = ?", (id_,)).fetchone()
        if row is None:
            return 0
        self._database.execute("DELETE FROM contents WHERE id = ?", (id_,))
        size, is_file = row
        if is_file:
            with suppress(FileNotFoundError):
                os.unlink(self.path_of(id_))
        return int(size)

    def remove_unused(self, ids: Iterable[bytes]) -> int:
        """Returns the bytes that this freed."""
        copies = filter(self.has_copy, ids)
        return sum(self.remove(id_) for id_ in copies if not self._database.execute(_IS_USED, (id_,)).fetchone())

    def _read_copy(self, id_: bytes) -> bytes | None:
        row = self._database.execute("SELECT data FROM contents WHERE id = ?", (id_,)).fetchone()
        with suppress(OSError):
            if row:
                return Path(self.path_of(id_)).read_bytes() if row[0] is None else bytes(row[0])
        return None


class StoredContent(Struct, frozen=True):
    """Lets a policy read an earlier version of a file, in whichever thread or process it runs."""

    folder: str
    id: bytes

    def read(self, budget: Budget) -> bytes | None:
        budget.wait()
        with suppress(sqlite3.Error), closing(read_only(self.folder)) as database:
            return dict(Contents(self.folder, database).read([self.id])).get(self.id)
        return None


def read_only(folder: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{Path(database_path(folder)).as_uri()}?mode=ro", uri=True)
