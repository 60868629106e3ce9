"""Which session changed which file, for a judgement. It can be sent to another process, and writes nothing."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter

from msgspec import Struct

from hookd.journal.contents import read_only
from hookd.journal.layout import database_path
from hookd.model.observed import PastChange

# A folder has no content.
_PATHS = """
    SELECT DISTINCT path FROM calls JOIN changes ON number = call
    WHERE session = ? AND (length(before_content) OR length(after_content))
"""
_CHANGES = """
    SELECT last, session, before_content, after_content FROM changes JOIN calls ON number = call
    WHERE path = ? ORDER BY last DESC, first
"""


class StoredAuthors(Struct, frozen=True):
    folder: str

    def paths_changed_by(self, sessions: Collection[str]) -> set[str]:
        if not os.path.exists(database_path(self.folder)):
            return set()
        with closing(read_only(self.folder)) as database:
            if database.execute("PRAGMA user_version").fetchone() == (0,):  # The daemon is still setting it up.
                return set()
            return {os.fsdecode(path) for session in sessions for (path,) in database.execute(_PATHS, (session,))}

    def changes_to(self, paths: Iterable[str]) -> dict[str, list[PastChange]]:
        with closing(read_only(self.folder)) as database:
            return {path: list(_changes_to(path, database)) for path in paths}


def _changes_to(path: str, database: sqlite3.Connection) -> Iterator[PastChange]:
    """Calls that ran together share a change."""
    for _, group in groupby(database.execute(_CHANGES, (os.fsencode(path),)), key=itemgetter(0)):
        rows = list(group)
        _, _, before, after = rows[0]
        yield PastChange(
            frozenset(row[1] for row in rows), before.hex() if before else None, after.hex() if after else None
        )
