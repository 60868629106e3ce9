"""The copies of one project, each stored once under its id. Small ones are rows, since a file each costs far more."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct

from hookd.host.budget import Budget
from hookd.host.saving import make_private_folder, write_atomically
from hookd.journal.layout import database_path
from hookd.journal.mirrors import Mirrors
from hookd.journal.states import content_id
from hookd.model.caching import cached_property

MAX_ROW_BYTES = 64 << 10

_IS_USED = """
    SELECT 1 FROM files WHERE content = ?1 AND is_copy
    UNION ALL SELECT 1 FROM changes WHERE before_content = ?1
    UNION ALL SELECT 1 FROM changes WHERE after_content = ?1
    UNION ALL SELECT 1 FROM transitions WHERE before_content = ?1
    UNION ALL SELECT 1 FROM transitions WHERE after_content = ?1
"""

# The large copies, and the reflinks whose file has changed.
_SIZE = """
    SELECT file_bytes + (
        SELECT TOTAL(size) FROM contents
        WHERE is_clone AND NOT EXISTS (SELECT 1 FROM files WHERE content = contents.id AND is_copy)
    ) FROM totals
"""


class Contents:
    def __init__(self, folder: str, database: sqlite3.Connection) -> None:
        self.mirrors = Mirrors(folder)
        self.folder = folder
        self.pinned: set[bytes] = set()  # copies that this transaction is about to refer to
        self._database = database

    def path_of(self, id_: bytes) -> str:
        """Where a large copy is."""
        return f"{self.folder}/copies/{id_.hex()}"

    def has_copy(self, id_: bytes) -> bool:
        row = self._database.execute("SELECT data IS NULL FROM contents WHERE id = ?", (id_,)).fetchone()
        return row is not None and (not row[0] or os.path.exists(self.path_of(id_)))

    def size(self) -> int:
        """The bytes that count against the cap, the database's own among them."""
        pages = self._number("PRAGMA page_count") - self._number("PRAGMA freelist_count")
        return pages * self._page_bytes + self._number(_SIZE)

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
            make_private_folder(f"{self.folder}/copies")
            write_atomically(self.path_of(id_), data, 0o600)
        self._insert(id_, len(data), False, data if is_small else None)

    def add_clone(self, id_: bytes, size: int, clone: str) -> None:
        """Take over a reflinked file."""
        os.replace(clone, self.path_of(id_))
        self._insert(id_, size, True, None)

    def remove(self, id_: bytes) -> None:
        row = self._database.execute("SELECT data IS NULL FROM contents WHERE id = ?", (id_,)).fetchone()
        self._database.execute("DELETE FROM contents WHERE id = ?", (id_,))
        if row and row[0]:
            Path(self.path_of(id_)).unlink(missing_ok=True)

    def remove_unused(self, ids: Iterable[bytes]) -> None:
        for id_ in filter(self.has_copy, ids):
            if not self._database.execute(_IS_USED, (id_,)).fetchone():
                self.remove(id_)

    def remove_strays(self) -> list[bytes]:
        """Delete the files that have no row. Returns the ids of the rows that have no file."""
        missing = {id_.hex(): id_ for (id_,) in self._database.execute("SELECT id FROM contents WHERE data IS NULL")}
        for file in list(Path(self.folder, "copies").glob("*")):
            if missing.pop(file.name, None) is None:
                file.unlink()
        return list(missing.values())

    def shrink(self) -> None:
        """Give the database's free pages back to the disk."""
        for _ in range(self._number("PRAGMA freelist_count")):  # Python runs one step, which frees one page.
            self._database.execute("PRAGMA incremental_vacuum(1)").fetchall()

    def _insert(self, id_: bytes, size: int, is_clone: bool, data: bytes | None) -> None:
        self._database.execute("DELETE FROM contents WHERE id = ?", (id_,))  # REPLACE would skip the trigger.
        self._database.execute("INSERT INTO contents VALUES (?, ?, ?, ?)", (id_, size, is_clone, data))
        self.pinned.add(id_)

    @cached_property
    def _page_bytes(self) -> int:
        return self._number("PRAGMA page_size")

    def _number(self, query: str) -> int:
        return int(self._database.execute(query).fetchone()[0])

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
