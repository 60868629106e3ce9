"""The `files` table: each covered path as it was last seen."""

import os
import sqlite3
from collections.abc import Container, Iterable, Iterator

from msgspec import Struct

from hookd.host.stamps import is_settled, stamp_of
from hookd.journal.states import State
from hookd.model.paths import child

_COLUMNS = "name, mode, size, content, stamp, inode, is_copy"
_INT64 = (1 << 63) - 1


class Entry(Struct, frozen=True, gc=False):
    state: State
    stamp: int | None
    inode: int
    is_copy: bool = False

    @classmethod
    def seen(cls, status: os.stat_result, state: State, *, is_copy: bool = False) -> "Entry":
        return cls(state, stamp_number(status) if is_settled(status) else None, inode_number(status), is_copy)


def stamp_number(status: os.stat_result) -> int:
    return hash(stamp_of(status))


def inode_number(status: os.stat_result) -> int:
    return status.st_ino & _INT64


class Manifest:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, path: str) -> Entry | None:
        query = f"SELECT {_COLUMNS} FROM files WHERE folder = ? AND name = ?"
        row = self._database.execute(query, _key(path)).fetchone()
        return row and _entry(*row[1:])

    def inside(self, folder: str) -> dict[str, Entry]:
        """By name."""
        rows = self._database.execute(f"SELECT {_COLUMNS} FROM files WHERE folder = ?", (os.fsencode(folder),))
        return {os.fsdecode(name): _entry(*rest) for name, *rest in rows}

    def below(self, folder: str) -> Iterator[tuple[str, Entry]]:
        top = os.fsencode(folder)
        query = f"SELECT folder, {_COLUMNS} FROM files WHERE folder = ? OR (folder > ? AND folder < ?)"
        # "0" is the character after "/".
        for above, name, *rest in self._database.execute(query, (top, top + b"/", top + b"0")).fetchall():
            yield child(os.fsdecode(above), os.fsdecode(name)), _entry(*rest)

    def with_inodes(self, inodes: set[int]) -> list[str]:
        """This reads the whole table."""
        rows = self._database.execute(f"SELECT folder, name FROM files WHERE inode IN ({','.join(map(str, inodes))})")
        return [child(os.fsdecode(folder), os.fsdecode(name)) for folder, name in rows]

    def with_copy(self, id_: bytes) -> list[tuple[str, Entry]]:
        rows = self._database.execute(f"SELECT folder, {_COLUMNS} FROM files WHERE content = ? AND is_copy", (id_,))
        return [(child(os.fsdecode(folder), os.fsdecode(name)), _entry(*rest)) for folder, name, *rest in rows]

    def all(self) -> list[tuple[str, Entry]]:
        rows = self._database.execute(f"SELECT folder, {_COLUMNS} FROM files")
        return [(child(os.fsdecode(folder), os.fsdecode(name)), _entry(*rest)) for folder, name, *rest in rows]

    def left_to_git(self) -> list[bytes]:
        """The ids of the contents that have no copy. This reads the whole table."""
        rows = self._database.execute("SELECT content FROM files WHERE NOT is_copy AND length(content) = 20")
        return [content for (content,) in rows]

    def with_contents(self, ids: Container[bytes]) -> list[tuple[str, Entry]]:
        """Among those that have no copy. This reads the whole table."""
        rows = self._database.execute(f"SELECT content, folder, {_COLUMNS} FROM files WHERE NOT is_copy")
        found = (row[1:] for row in rows if row[0] in ids)
        return [(child(os.fsdecode(folder), os.fsdecode(name)), _entry(*rest)) for folder, name, *rest in found]

    def outside(self, root: str) -> list[str]:
        top = os.fsencode(root)
        query = "SELECT folder, name FROM files WHERE folder < ?1 OR (folder > ?1 AND folder < ?2) OR folder >= ?3"
        rows = self._database.execute(query, (top, top + b"/", top + b"0"))
        return [path for folder, name in rows if (path := child(os.fsdecode(folder), os.fsdecode(name))) != root]

    def put(self, entries: Iterable[tuple[str, Entry]]) -> None:
        rows = (
            (
                *_key(path),
                entry.state.mode,
                entry.state.size,
                entry.state.content,
                entry.stamp,
                entry.inode,
                entry.is_copy,
            )
            for path, entry in entries
        )
        self._database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def remove(self, paths: Iterable[str]) -> None:
        self._database.executemany("DELETE FROM files WHERE folder = ? AND name = ?", map(_key, paths))


def _key(path: str) -> tuple[bytes, bytes]:
    folder, _, name = os.fsencode(path).rpartition(b"/")
    return folder or b"/", name


def _entry(mode: int, size: int, content: bytes, stamp: int | None, inode: int, is_copy: int) -> Entry:
    return Entry(State(mode, size, content), stamp, inode, bool(is_copy))
