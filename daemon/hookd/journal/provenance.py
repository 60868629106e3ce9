"""What a session has made itself, as the `changes` table tells it."""

import os
import sqlite3
import sys

from hookd.journal.states import State, state_from

_LATEST_CHANGE = """
    SELECT call, first, session, before_mode, before_size, before_content, after_mode, after_size, after_content
    FROM changes JOIN calls ON number = call WHERE path = ? AND first < ? ORDER BY first DESC LIMIT 1
"""
# The `+` keeps SQLite on the index of contents, since a call can have many thousands of changes.
_MOVED_FROM = """
    SELECT path, first FROM changes WHERE before_content = ?1 AND +call = ?2 AND after_content IS NOT ?1 LIMIT 1
"""


def found_as(
    database: sqlite3.Connection, session: str, path: str, state: State, until: int = sys.maxsize
) -> State | None:
    """The file as it was before the session's unbroken run of changes that led to `state`. None if it made the file.

    `until` is the id of a transition, before which the file was in that state. Renames are followed.
    """
    name = os.fsencode(path)
    while row := database.execute(_LATEST_CHANGE, (name, until)).fetchone():
        call, first, author = row[:3]
        before, after = state_from(*row[3:6]), state_from(*row[6:9])
        if author != session or after is None or not _is_same(after, state):
            break
        if state.size and (source := database.execute(_MOVED_FROM, (after.content, call)).fetchone()):
            name, until = source[0], min(source[1], until - 1)
        elif before is None:
            return None
        else:
            state, until = before, first
    return state


def _is_same(recorded: State, state: State) -> bool:
    """A large file is recorded unread, and may have been given its id since."""
    if recorded.is_unread and not state.is_unread:
        return recorded.size == state.size
    return recorded.content == state.content
