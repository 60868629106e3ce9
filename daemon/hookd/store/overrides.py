"""A person's overrides: the pauses, and the refused calls that `hookd allow` can let through."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from hookd.model.errors import HookdError
from hookd.model.events import Event
from hookd.model.findings import Finding
from hookd.model.text import some_of
from hookd.store.database import Database, tolerating_failure
from hookd.store.fingerprints import fingerprint, grants_for
from hookd.store.ledger import Entry
from hookd.store.pauses import Pauses

REFUSAL_SECONDS = 7 * 24 * 3600
ALLOW_SECONDS = 24 * 3600


class Refusal(NamedTuple):
    """One finding of a refused call."""

    entry: Entry
    rules: list[str]  # of all the call's findings
    grants: list[str]  # what lifts them all for a session; version 1 of the format had none


class Overrides:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.pauses = Pauses(database)

    def note_refusal(self, event: Event, findings: Sequence[Finding], entries: Mapping[str, Entry]) -> None:
        rules = " ".join(finding.rule for finding in findings)
        grants = " ".join(grant for finding in findings for grant in grants_for(finding, event))
        shared = (time.time(), fingerprint(event), rules, os.fsencode(event.cwd), grants)
        rows = [(finding.id, msgspec.json.encode(entries[finding.id]), *shared) for finding in findings]
        columns = "id, entry, time, call, rules, folder, grants"
        with tolerating_failure(), self._database.transaction() as database:
            database.executemany(f"INSERT OR REPLACE INTO refusals ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def refusal_named(self, start: str) -> Refusal:
        """The one whose id begins with `start`."""
        query = "SELECT id, entry, rules, grants FROM refusals WHERE instr(id, ?) = 1 AND NOT spent"
        with self._database.transaction() as connection:
            rows = connection.execute(query, (start,)).fetchall()
        if not rows:
            raise HookdError(f"no refused call waits under the id {start!r}. An id serves once, for a week.")
        if len(rows) > 1:
            raise HookdError(f"{len(rows)} ids start with {start!r}: {some_of([row[0] for row in rows])}.")
        return _refusal(*rows[0][1:])

    def last_refusal(self, is_wanted: Callable[[str], bool]) -> Refusal:
        """The last that came from a wanted folder, or whose ledger line is in a wanted project."""
        query = "SELECT folder, spent, entry, rules, grants FROM refusals ORDER BY time DESC, rowid"
        with self._database.transaction() as connection:
            rows = connection.execute(query).fetchall()
        for folder, spent, *fields in rows:
            refusal = _refusal(*fields)
            if is_wanted(refusal.entry.line.project) or (folder and is_wanted(os.fsdecode(folder))):
                if spent:  # The person has not seen the one before it.
                    raise HookdError("this project's last refused call has been let through. Name another by its id.")
                return refusal
        raise HookdError("no call has been refused in this project for a week. Name another's by its id.")

    def allow(self, refusal: str) -> None:
        with self._database.transaction() as connection:
            connection.execute("UPDATE refusals SET allowed = ? WHERE id = ?", (time.time(), refusal))

    def use_allow(self, event: Event, rules: set[str]) -> bool:
        """Spend the `allow` for this very call, unless it now breaks a rule that the person did not see."""
        call = fingerprint(event)
        with tolerating_failure(), self._database.transaction() as database:
            query = "SELECT rules FROM refusals WHERE call = ? AND allowed BETWEEN ? AND ?"
            allowed = database.execute(query, (call, time.time() - ALLOW_SECONDS, time.time()))
            if any(rules <= set(seen.split()) for (seen,) in allowed):
                database.execute("UPDATE refusals SET allowed = NULL, spent = 1 WHERE call = ?", (call,))
                database.commit()
                return True
        return False

    def expire(self) -> None:
        with tolerating_failure(), self._database.transaction() as database:
            database.execute("DELETE FROM refusals WHERE time < ?", (time.time() - REFUSAL_SECONDS,))


def _refusal(entry: bytes, rules: str, grants: str | None) -> Refusal:
    return Refusal(msgspec.json.decode(entry, type=Entry), rules.split(), (grants or "").split())
