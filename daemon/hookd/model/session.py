"""What hookd remembers about one session. Judging reads it; only the daemon's loop changes it."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct


class Fact(StrEnum):
    READ = "read"  # the agent has seen this file
    CREATED = "created"  # the session made this file or folder
    MOVED_IN = "moved-in"  # someone else's work is here, though the session moved or changed it
    RAN = "ran"  # a call that may write ran between these two times
    NOTED = "noted"  # whatever a policy wants
    IN_CONTEXT = "in-context"  # the same, for as long as the agent's context lasts
    TOLD = "told"  # the session has had this notice
    GRANTED = "granted"  # by `hookd allow --for-session`


LOST_IN_COMPACTION = (Fact.READ, Fact.IN_CONTEXT)


class Remember(Struct, frozen=True):
    fact: Fact
    subject: str
    agent: str = ""


class Forget(Struct, frozen=True):
    note: Remember


class Summary(Struct):
    id: str
    project: str = ""
    folder: str = ""  # at its last event
    started: float = 0.0
    last_seen: float = 0.0
    last_event: str = ""
    ended: bool = False
    subagents: dict[str, str] = {}  # id to type
    decisions: dict[str, int] = {}
    environment: dict[str, str] = {}  # the few variables that the shim forwards
    fired: dict[str, int] = {}  # findings by rule
    compacted: dict[str, float] = {}  # agent to time
    client: str = ""


class Session(Struct):
    summary: Summary
    facts: set[Remember] = set()

    def knows(self, fact: Fact, subject: str, agent: str = "") -> bool:
        return Remember(fact, subject, agent) in self.facts

    def learn(self, changes: Iterable[Remember | Forget]) -> tuple[set[Remember], set[Remember]]:
        """Returns the facts that are new, and those that are gone. Remembering wins over forgetting."""
        remembered, forgotten = set[Remember](), set[Remember]()
        for change in changes:
            if isinstance(change, Forget):
                forgotten.add(change.note)
            else:
                remembered.add(change)
        new, gone = remembered - self.facts, (forgotten - remembered) & self.facts
        self.facts -= gone
        self.facts |= new
        return new, gone


def short_id(session: str) -> str:
    """As much of its start as tells it from others. A random UUID differs early, and other ids begin with the time."""
    return session[:8] if session[13:15] == "-4" else session[:13]
