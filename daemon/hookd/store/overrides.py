"""A person's overrides: one refused call let through, or a pause."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from hookd.model.errors import HookdError
from hookd.model.events import Event
from hookd.store.database import Database, tolerating_failure
from hookd.store.fingerprints import fingerprint
from hookd.store.ledger import Entry

REFUSAL_SECONDS = 7 * 24 * 3600
ALLOW_SECONDS = 24 * 3600
MAX_PAUSE_SECONDS = 24 * 3600


class _Pause(NamedTuple):
    until: float = 0
    seconds: float = 0
    uptime: float = 0  # the monotonic clock at its start

    @property
    def is_on(self) -> bool:
        """Both clocks have to agree: the wall clock can be set back, and the other stops while the machine sleeps."""
        return time.time() < self.until and 0 <= time.monotonic() - self.uptime < self.seconds


class Overrides:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._pause = _Pause()
        with tolerating_failure(), database.transaction() as connection:
            for until, seconds, uptime in connection.execute("SELECT until, seconds, uptime FROM pause"):
                # Version 1 of the format had only `until`.
                left = min(until - time.time(), MAX_PAUSE_SECONDS)
                self._pause = _Pause(until, seconds, uptime) if uptime else _Pause(until, left, time.monotonic())

    @property
    def paused_until(self) -> float | None:
        return self._pause.until if self._pause.is_on else None

    def pause(self, seconds: float) -> None:
        """A pause of no length resumes."""
        if not 0 <= seconds <= MAX_PAUSE_SECONDS:
            raise HookdError(f"a pause lasts {MAX_PAUSE_SECONDS // 3600} hours at most.")
        pause = _Pause(time.time() + seconds, seconds, time.monotonic())
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM pause")
            connection.execute("INSERT INTO pause VALUES (?, ?, ?)", pause)
        self._pause = pause

    def note_refusal(self, event: Event, entries: Sequence[Entry]) -> None:
        call, rules = fingerprint(event), " ".join(entry.line.rule for entry in entries)
        rows = [(entry.line.id, time.time(), call, rules, msgspec.json.encode(entry)) for entry in entries]
        with tolerating_failure(), self._database.transaction() as database:
            database.executemany("INSERT OR REPLACE INTO refusals VALUES (?, ?, ?, ?, ?, NULL)", rows)

    def allow(self, refusal: str) -> Entry:
        with self._database.transaction() as connection:
            found = connection.execute("SELECT entry FROM refusals WHERE id = ?", (refusal,)).fetchone()
            if found is None:
                raise HookdError(f"no refused call waits under the id {refusal!r}. An id serves once, for a week.")
            connection.execute("UPDATE refusals SET allowed = ? WHERE id = ?", (time.time(), refusal))
        return msgspec.json.decode(found[0], type=Entry)

    def use_allow(self, event: Event, rules: set[str]) -> bool:
        """Spend the `allow` for this very call, unless it now breaks a rule that the person did not see."""
        call = fingerprint(event)
        with tolerating_failure(), self._database.transaction() as database:
            query = "SELECT rules FROM refusals WHERE call = ? AND allowed BETWEEN ? AND ?"
            allowed = database.execute(query, (call, time.time() - ALLOW_SECONDS, time.time()))
            if any(rules <= set(seen.split()) for (seen,) in allowed):
                database.execute("DELETE FROM refusals WHERE call = ?", (call,))
                database.commit()
                return True
        return False

    def expire(self) -> None:
        with tolerating_failure(), self._database.transaction() as database:
            database.execute("DELETE FROM refusals WHERE time < ?", (time.time() - REFUSAL_SECONDS,))
