"""The calls that are running, each with the guarded files as they were before it."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic

from hookd.journal.scanner import Guarded, Snapshot
from hookd.model.caching import BoundedDict
from hookd.model.effects import Action
from hookd.model.events import Event, Moment
from hookd.model.observed import CallInFlight, Change, Observation, Version

# A call that a person or another hook refuses never ends, and nothing tells of the end of `command &` or of a
# skill's command.
FOREGROUND_SECONDS = 3600
LINGER_SECONDS = 600
BACKGROUND_SECONDS = 12 * 3600
MAX_OPEN = 500
MAX_CANDIDATES = 20


@dataclass(eq=False)
class OpenCall:
    session: str
    call_id: str
    project: str
    in_flight: CallInFlight
    guarded: Guarded
    before: Snapshot
    since: float
    expires: float
    is_background: bool = False
    has_ending: bool = True
    seems_refused: bool = False  # it was put to a person, and its agent has moved on without ending it
    accepted: dict[str, Version | None] = field(default_factory=dict)


class OpenCalls:
    def __init__(self) -> None:
        self._foreground = BoundedDict[tuple[str, str], OpenCall](MAX_OPEN)
        self._last_asked = BoundedDict[tuple[str, str], tuple[str, str]](MAX_OPEN)  # each agent's, as a key above
        self._background: dict[str, list[OpenCall]] = {}
        self._ended: deque[tuple[float, str, CallInFlight]] = deque(maxlen=MAX_OPEN)
        self._programs: list[tuple[str, CallInFlight]] = []

    def __iter__(self) -> Iterator[OpenCall]:
        yield from self._foreground.values()
        for calls in self._background.values():
            yield from calls

    def open(
        self, event: Event, project: str, in_flight: CallInFlight, guarded: Guarded, before: Snapshot, *, is_asked: bool
    ) -> None:
        now, agent = monotonic(), (event.session, event.agent)
        call = OpenCall(
            event.session, event.call_id, project, in_flight, guarded, before, now, now + FOREGROUND_SECONDS
        )
        if agent in self._last_asked and (earlier := self._foreground.get(self._last_asked.pop(agent))):
            earlier.seems_refused = True
        if is_asked:
            self._last_asked[agent] = (event.session, event.call_id)
        self._foreground[event.session, event.call_id] = call
        if not event.has_ending:
            call.has_ending = False
            self._linger(call, LINGER_SECONDS)

    def due(self, event: Event) -> list[OpenCall]:
        """The calls to check at this event: the one that it ends, and the session's background calls."""
        own = self._foreground.get((event.session, event.call_id)) if event.moment is Moment.AFTER_CALL else None
        return ([own] if own else []) + self._background.get(event.session, [])

    def compare(self, event: Event, scans: list[tuple[OpenCall, Snapshot]], is_truncated: bool) -> Observation:
        changes: dict[str, Change] = {}
        others: dict[int, CallInFlight] = {}
        own = next((call for call, _ in scans if not call.is_background), None)
        for call, now in scans:
            lent = self._being_fixed(call)
            found = [change for change in _differences(call, now) if change.path not in lent]
            if found:
                others |= {id(candidate): candidate for candidate in (call.in_flight, *self._overlapping(call))}
                changes |= {change.path: change for change in found if change.path not in changes}
                self.accept({change.path: now.get(change.path) for change in found})
            call.before, call.accepted, call.since = now, {}, monotonic()
        if own:
            others.pop(id(own.in_flight), None)
            self._end(own, event)
        return Observation(
            tuple(changes.values()),
            own.in_flight if own else None,
            tuple(others.values())[:MAX_CANDIDATES],
            is_complete=bool(own and not own.in_flight.is_exact),
            is_truncated=is_truncated,
        )

    def accept(self, now: dict[str, Version | None]) -> None:
        """A change that has been reported, or that a person made, is not held against another call."""
        for call in self:
            call.accepted |= now

    @contextmanager
    def overlapped_by(self, project: str, programs: CallInFlight) -> Iterator[None]:
        self._programs.append((project, programs))
        try:
            yield
        finally:
            self._programs.remove((project, programs))
            self._ended.append((monotonic(), project, programs))

    def close_finished(self, event: Event) -> None:
        if event.moment is Moment.SESSION_END:
            for call in [call for call in self if call.session == event.session]:
                self._drop(call)
        for call in self._background.get(event.session, ()):
            moves_on = event.moment in (Moment.AFTER_CALL, Moment.PROMPT)
            if call.call_id == event.finished_call if call.has_ending else moves_on:
                self._drop(call)

    def expire(self) -> None:
        for call in [call for call in self if call.expires < monotonic()]:
            self._drop(call)

    def _being_fixed(self, call: OpenCall) -> set[str]:
        return {path for _, programs in self._programs for path in programs.predicted} - call.in_flight.predicted

    def _overlapping(self, call: OpenCall) -> Iterator[CallInFlight]:
        yield from (programs for project, programs in self._programs if project == call.project)
        for other in self:
            if other.project == call.project and not (other.in_flight.is_exact or other.seems_refused):
                yield other.in_flight
        yield from (
            candidate for time, project, candidate in self._ended if project == call.project and time > call.since
        )

    def _end(self, call: OpenCall, event: Event) -> None:
        if event.outcome and event.outcome.in_background:
            self._linger(call, BACKGROUND_SECONDS)
        elif call.in_flight.lingers:
            self._linger(call, LINGER_SECONDS)
        else:
            self._drop(call)
            if not call.in_flight.is_exact:
                self._ended.append((monotonic(), call.project, call.in_flight))

    def _linger(self, call: OpenCall, seconds: float) -> None:
        self._drop(call)
        call.is_background, call.seems_refused, call.expires = True, False, monotonic() + seconds
        self._background[call.session] = [*self._background.get(call.session, [])[-MAX_CANDIDATES:], call]

    def _drop(self, call: OpenCall) -> None:
        if not call.is_background:
            self._foreground.pop((call.session, call.call_id), None)
        elif rest := [other for other in self._background.pop(call.session, []) if other is not call]:
            self._background[call.session] = rest


def _differences(call: OpenCall, now: Snapshot) -> Iterator[Change]:
    before = call.before
    for path, version in call.accepted.items():
        if version is None:
            before.pop(path, None)
        elif path in before or path in now:
            before[path] = version
    for path, old in before.items():
        new = now.get(path)
        if new is None:
            yield Change(path, Action.DELETE, old)
        elif new is not old and not new.is_like(old):
            yield Change(path, Action.CHANGE_MODE if new.digest and new.digest == old.digest else Action.EDIT, old)
    yield from (Change(path, Action.CREATE) for path in sorted(now.keys() - before.keys()))
