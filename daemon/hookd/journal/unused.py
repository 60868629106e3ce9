"""Copies that were kept for a call which then never ran.

No event says that a person or another hook refused a call. It is known once the call's agent has ended its turn with
no word of the call's end. Time says nothing: a prompt may be accepted after hours. An interrupted call has no end
either, so a copy is unused only if its file is still as it was.
"""

import os

from hookd.host.stamps import stamp_of
from hookd.model.caching import BoundedDict
from hookd.model.events import Event, Moment
from hookd.model.observed import Version
from hookd.store.copies import Copy

MAX_SESSIONS = 256
MAX_CALLS = 100  # in one session

Kept = list[tuple[Copy, Version]]


class AwaitedCalls:
    """A call that is forgotten here, by a limit or a restart, keeps its copies."""

    def __init__(self) -> None:
        self._sessions = BoundedDict[str, BoundedDict[tuple[str, str], Kept]](MAX_SESSIONS)  # by agent and call

    def add(self, event: Event, kept: Kept) -> None:
        if kept and event.call_id and event.has_ending:
            if event.session not in self._sessions:
                self._sessions[event.session] = BoundedDict(MAX_CALLS)
            self._sessions[event.session][event.agent, event.call_id] = kept

    def never_ran(self, event: Event) -> Kept:
        """The copies of the calls that this event shows to be over, though they never ended."""
        calls = self._sessions.get(event.session)
        if not calls:
            return []
        if event.moment is Moment.AFTER_CALL:
            calls.pop((event.agent, event.call_id), None)
        is_last = event.moment is Moment.SESSION_END
        over = [key for key in calls if is_last or (event.ends_turn and key[0] == event.agent)]
        return [kept for key in over for kept in calls.pop(key)]


def unchanged(kept: Kept) -> list[Copy]:
    return [copy for copy, version in kept if _stamp(copy.path) == version.stamp]


def _stamp(path: str) -> tuple[int, ...] | None:
    try:
        return stamp_of(os.lstat(path))
    except OSError:
        return None
