"""The pauses that a person has started: of everything, of one project or of one session."""

import os
import time
from typing import NamedTuple

from msgspec import Struct

from hookd.model.errors import HookdError
from hookd.model.session import short_id
from hookd.model.text import printable
from hookd.store.database import Database, tolerating_failure

MAX_PAUSE_SECONDS = 24 * 3600


class PauseScope(Struct, frozen=True):
    """At most one field is set."""

    project: str = ""  # a main checkout, or a folder outside git
    session: str = ""

    @property
    def phrase(self) -> str:
        """What follows "paused" in a sentence."""
        if self.project:
            return f" in {printable(self.project)}"
        return f" for session {short_id(self.session)}" if self.session else ""


EVERYWHERE = PauseScope()


class _Timer(NamedTuple):
    until: float
    seconds: float
    uptime: float  # the monotonic clock at its start

    @property
    def is_running(self) -> bool:
        """Both clocks have to agree: the wall clock can be set back, and the other stops while the machine sleeps."""
        return time.time() < self.until and 0 <= time.monotonic() - self.uptime < self.seconds


class Pauses:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._timers: dict[PauseScope, _Timer] = {}
        with tolerating_failure(), database.transaction() as connection:
            rows = connection.execute("SELECT until, seconds, uptime, project, session FROM pause")
            for until, seconds, uptime, project, session in rows:
                # Version 1 of the format had only `until`.
                left = min(until - time.time(), MAX_PAUSE_SECONDS)
                timer = _Timer(until, seconds, uptime) if uptime else _Timer(until, left, time.monotonic())
                self._timers[PauseScope(os.fsdecode(project), session)] = timer

    @property
    def active(self) -> dict[PauseScope, float]:
        """Each with the time of its end."""
        return {scope: timer.until for scope, timer in self._timers.items() if timer.is_running}

    def start(self, scope: PauseScope, seconds: float) -> None:
        """It takes the place of an earlier pause of the same scope."""
        if not 0 < seconds <= MAX_PAUSE_SECONDS:
            raise HookdError(f"a pause lasts {MAX_PAUSE_SECONDS // 3600} hours at most.")
        self._save(self._timers | {scope: _Timer(time.time() + seconds, seconds, time.monotonic())})

    def end(self, scope: PauseScope) -> list[PauseScope]:
        """`EVERYWHERE` ends them all. Returns those that ended."""
        ended = [other for other in self.active if scope in (other, EVERYWHERE)]
        self._save({other: timer for other, timer in self._timers.items() if other not in ended})
        return ended

    def _save(self, timers: dict[PauseScope, _Timer]) -> None:
        timers = {scope: timer for scope, timer in timers.items() if timer.is_running}
        rows = [(*timer, os.fsencode(scope.project), scope.session) for scope, timer in timers.items()]
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM pause")
            connection.executemany("INSERT INTO pause VALUES (?, ?, ?, ?, ?)", rows)
        self._timers = timers
