"""Whether a session has changed anything, as a revision that is replaced whenever it may have.

It is kept in memory alone: calls may have run while no daemon did, so a new daemon is sure of nothing before its start.
"""

from msgspec import Struct

from hookd.engine.verdict import Verdict
from hookd.model.caching import BoundedDict
from hookd.model.effects import FileEffect, GitStep
from hookd.model.events import Event, Moment
from hookd.model.findings import new_id
from hookd.model.observed import FIRST_REVISION, Observation
from hookd.model.paths import is_within


class _Session(Struct):
    revision: str
    running: dict[str, bool] = {}  # by the client's id, each call with whether it may write


class Activity:
    def __init__(self, max_sessions: int) -> None:
        self._sessions = BoundedDict[str, _Session](max_sessions)

    def revision_of(self, session: str) -> str | None:
        known = self._sessions.get(session)
        return known.revision if known else None

    def start(self, session: str) -> None:
        """For a session that has no past."""
        self._sessions[session] = _Session(FIRST_REVISION)

    def begin(self, event: Event, verdict: Verdict, root: str) -> None:
        if event.session not in self._sessions:
            self._sessions[event.session] = _Session(new_id())
        session, flight = self._sessions[event.session], verdict.call
        assert flight
        session.running[event.call_id] = flight.may_write
        if flight.may_write and not all(is_within(run.folder, root) for run in flight.runs):
            session.revision = new_id()
        self.note_effects(event, verdict, root)

    def note_effects(self, event: Event, verdict: Verdict, root: str) -> None:
        """What prediction shows, and the journal may not record: a commit, or a change to build output."""
        changes = (effect for effect in verdict.effects if isinstance(effect, FileEffect) and effect.changes)
        uses_git = any(isinstance(effect, GitStep) for effect in verdict.effects)
        session = self._sessions.get(event.session)
        if session and (uses_git or any(is_within(change.path, root) for change in changes)):
            session.revision = new_id()

    def observe(self, event: Event, observation: Observation) -> None:
        session = self._sessions.get(event.session)
        if session is None:
            return
        is_sure = not observation.call_ids
        if event.moment is Moment.AFTER_CALL and event.is_journaled:
            may_write = session.running.pop(event.call_id, None)
            is_recorded = observation.ended is not None and observation.ended.is_fully_recorded
            is_sure &= may_write is False or (may_write is True and is_recorded)
        elif event.moment is Moment.FINISH:  # A call that reported no end may have been stopped half-way.
            is_sure &= not any(session.running.values())
            session.running.clear()
        if not is_sure:
            session.revision = new_id()
