"""Sessions: in memory while they are active, and in SQLite so that they outlive the daemon."""

import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from heapq import nlargest
from pathlib import Path

import msgspec

from hookd.model.events import Event, Moment
from hookd.model.findings import Finding, strictest
from hookd.model.session import LOST_IN_COMPACTION, Fact, Forget, Remember, Session, Summary
from hookd.model.text import printable
from hookd.store.database import Database, tolerating_failure

MAX_IN_MEMORY = 200
IDLE_SECONDS = 10 * 60
EXPIRY_SECONDS = 30 * 24 * 3600

_REMEMBER = "INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)"
_FORGET = "DELETE FROM facts WHERE session = ? AND fact = ? AND agent = ? AND subject = ?"


class Sessions:
    """In memory only."""

    def __init__(self, *sessions: Session) -> None:
        self._active = {session.summary.id: session for session in sessions}

    def get(self, session_id: str) -> Session:
        if session_id not in self._active:
            self._active[session_id] = self._load(session_id)
        return self._active[session_id]

    def record(
        self, event: Event, project: str, facts: Sequence[Remember | Forget], findings: Sequence[Finding]
    ) -> None:
        session = self.get(event.session)
        _update(session.summary, event, project, findings)
        if event.compacted:
            lost = (old for old in session.facts if old.fact in LOST_IN_COMPACTION and old.agent == event.agent)
            facts = [*facts, *map(Forget, lost)]
        if event.moment is Moment.SESSION_END:  # A resumed session has the same id.
            facts = [*facts, *(Forget(old) for old in session.facts if old.fact is Fact.GRANTED)]
        new, gone = session.learn(facts)
        self._store(session, new, gone, at_once=bool(new or gone or findings or event.compacted))

    def grant(self, session_id: str, grants: Sequence[str]) -> None:
        session = self.get(session_id)
        new, gone = session.learn(Remember(Fact.GRANTED, grant) for grant in grants)
        self._store(session, new, gone, at_once=True)

    def live(self) -> list[Summary]:
        """The sessions that have had an event lately, and have not ended."""
        return [session.summary for session in self._active.values() if not session.summary.ended]

    def look_up(self, session_id: str) -> Session:
        """Like `get`, but an idle session stays out of memory."""
        return self._active.get(session_id) or self._load(session_id)

    def _load(self, session_id: str) -> Session:
        return _new(session_id)

    def _store(self, session: Session, new: set[Remember], gone: set[Remember], *, at_once: bool) -> None:
        pass


class StoredSessions(Sessions):
    """Facts and decisions are on disk when `record` returns. A mere new time waits for `tidy`."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self._unsaved: set[str] = set()

    def named(self, start: str) -> set[str]:
        """The ids that begin with `start`, or only `start` if it is a whole one."""
        known = set(self._active)
        with tolerating_failure(), self._database.transaction() as database:
            known.update(session_id for (session_id,) in database.execute("SELECT id FROM sessions"))
        return {start} if start in known else {other for other in known if other.startswith(start)}

    def tidy(self) -> None:
        """Save what waited, let idle sessions leave memory, and delete expired ones."""
        now = time.time()
        with tolerating_failure(), self._database.transaction() as database:
            for session_id in list(self._unsaved):
                self._save(session_id, database)
            expired = database.execute(
                "SELECT id FROM sessions WHERE last_seen < ?", (now - EXPIRY_SECONDS,)
            ).fetchall()
            database.executemany("DELETE FROM facts WHERE session = ?", expired)
            database.executemany("DELETE FROM sessions WHERE id = ?", expired)
        latest = nlargest(MAX_IN_MEMORY, self._active.values(), key=lambda session: session.summary.last_seen)
        self._active = {kept.summary.id: kept for kept in latest if kept.summary.last_seen > now - IDLE_SECONDS}
        self._unsaved &= self._active.keys()

    def _load(self, session_id: str) -> Session:
        with tolerating_failure(), self._database.transaction() as database:
            return _read(database, session_id)
        return _new(session_id)

    def _store(self, session: Session, new: set[Remember], gone: set[Remember], *, at_once: bool) -> None:
        session_id = session.summary.id
        self._unsaved.add(session_id)
        if at_once:
            with tolerating_failure(), self._database.transaction() as database:
                for statement, changed in ((_FORGET, gone), (_REMEMBER, new)):
                    rows = [(session_id, known.fact, known.agent, os.fsencode(known.subject)) for known in changed]
                    database.executemany(statement, rows)
                self._save(session_id, database)

    def _save(self, session_id: str, database: sqlite3.Connection) -> None:
        summary = self._active[session_id].summary
        row = (session_id, summary.last_seen, msgspec.json.encode(summary))
        database.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", row)
        self._unsaved.discard(session_id)


def _update(summary: Summary, event: Event, project: str, findings: Sequence[Finding]) -> None:
    summary.project = summary.project or printable(project)
    if not (event.agent or (event.has_own_folder and summary.folder)):
        summary.folder = printable(event.cwd)
    summary.last_seen = time.time()
    summary.last_event = f"{event.name} {event.tool}".rstrip()
    summary.ended = event.moment is Moment.SESSION_END
    if event.agent_type:
        summary.subagents[event.agent] = event.agent_type
    if event.compacted:
        summary.compacted[event.agent] = summary.last_seen
    if findings and (decision := strictest(findings)):
        summary.decisions[decision] = summary.decisions.get(decision, 0) + 1
        for rule in {finding.rule for finding in findings}:
            summary.fired[rule] = summary.fired.get(rule, 0) + 1


def peek(path: str, session_id: str) -> Session:
    """A stored session, for a reader other than the daemon."""
    try:
        with _read_only(path) as database:
            return _read(database, session_id)
    except sqlite3.Error:
        return _new(session_id)


def open_sessions(path: str) -> list[str]:
    """The ids of the stored sessions that have not reported their end."""
    try:
        with _read_only(path) as database:
            rows = database.execute("SELECT summary FROM sessions")
            summaries = (msgspec.json.decode(summary, type=Summary) for (summary,) in rows)
            return [summary.id for summary in summaries if not summary.ended]
    except sqlite3.Error:
        return []


def _read_only(path: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True))


def _new(session_id: str) -> Session:
    now = time.time()
    return Session(Summary(session_id, started=now, last_seen=now))


def _read(database: sqlite3.Connection, session_id: str) -> Session:
    stored = database.execute("SELECT summary FROM sessions WHERE id = ?", (session_id,)).fetchone()
    if stored is None:
        return _new(session_id)
    rows = database.execute("SELECT fact, subject, agent FROM facts WHERE session = ?", (session_id,))
    facts = {Remember(Fact(fact), os.fsdecode(subject), agent) for fact, subject, agent in rows}
    return Session(msgspec.json.decode(stored[0], type=Summary), facts)
