"""The room that all projects' copies share."""

import sqlite3

from hookd.config.journal import DEFAULTS
from hookd.journal.contents import Contents
from hookd.model.places import Places


class Space:
    """Each project's lane calls it."""

    def __init__(self, places: Places) -> None:
        self.settings = DEFAULTS

    def take(self, size: int, database: sqlite3.Connection, contents: Contents, *, is_urgent: bool) -> bool:
        """Make room for a copy. One that `is_urgent` is of a file that is guarded, has just changed, or is about to."""
        return True

    def give_back(self, size: int) -> None:
        pass
