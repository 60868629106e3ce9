"""The `transitions` table: each difference that was found while some call was open."""

import os
import sqlite3

from msgspec import Struct

from hookd.journal.states import State, columns_of, state_from


class Transition(Struct, frozen=True, gc=False):
    id: int
    time: float  # by the file's own clock
    path: str
    before: State | None
    after: State | None
    claim: int
    is_reported: bool


class Transitions:
    def __init__(self, database: sqlite3.Connection, last_reserved: int) -> None:
        """`last_reserved` is the greatest id that an open call knows of. It may never have been used."""
        self.is_wanted = False  # With no call open, a change is nobody's.
        self.released: set[bytes] = set()  # ids of content that nothing may need any more
        self._database = database
        row = database.execute("SELECT seq FROM sqlite_sequence WHERE name = 'transitions'").fetchone()
        self.last: int = max(row[0] if row else 0, last_reserved)
        self._reserved: dict[str, int] = {}
        self._dropped_until = -1

    def reserve(self, path: str) -> int:
        """Set an id aside for the path's next transition."""
        self._reserved[path] = self._reserved.get(path) or self._next_id()
        return self._reserved[path]

    def cancel(self, path: str) -> None:
        self._reserved.pop(path, None)

    def add(self, path: str, before: State | None, after: State | None, time: float) -> None:
        id_ = self._reserved.pop(path, None)
        if self.is_wanted:
            row = (id_ or self._next_id(), time, os.fsencode(path), *columns_of(before), *columns_of(after))
            self._database.execute("INSERT INTO transitions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0)", row)
        elif before:
            self.released.add(before.content)

    def ids_by_path(self, after: int, until: int) -> list[list[int]]:
        ids: dict[bytes, list[int]] = {}
        query = "SELECT id, path FROM transitions WHERE id > ? AND id <= ? ORDER BY id"
        for id_, path in self._database.execute(query, (after, until)) if after < until else ():
            ids.setdefault(path, []).append(id_)
        return list(ids.values())

    def get(self, id_: int) -> Transition:
        row = self._database.execute("SELECT * FROM transitions WHERE id = ?", (id_,)).fetchone()
        return Transition(row[0], row[1], os.fsdecode(row[2]), state_from(*row[3:6]), state_from(*row[6:9]), *row[9:])

    def mark(self, claims: list[tuple[int, bool, int]]) -> None:
        """Each is a claim, whether the change is now reported, and the transition's id."""
        statement = "UPDATE transitions SET claim = ?, is_reported = is_reported OR ? WHERE id = ?"
        self._database.executemany(statement, claims)

    def drop_until(self, last: int) -> None:
        if last > self._dropped_until:
            query = "SELECT before_content, after_content FROM transitions WHERE id <= ?"
            self.released.update(id_ for row in self._database.execute(query, (last,)) for id_ in row if id_)
            self._database.execute("DELETE FROM transitions WHERE id <= ?", (last,))
            self._dropped_until = last

    def _next_id(self) -> int:
        self.last += 1
        return self.last
