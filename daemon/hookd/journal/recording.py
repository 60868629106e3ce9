"""One project's journal at work: what happens as a call begins and ends. It runs on the project's lane."""

import math
import sqlite3
import time
from collections import deque
from collections.abc import Callable
from itertools import takewhile

from msgspec import Struct, field
from msgspec.structs import replace

from hookd.config.layers import Layers
from hookd.host import Host
from hookd.journal.attribution import Attribution, Recorded
from hookd.journal.contents import Contents
from hookd.journal.lane import MayPass
from hookd.journal.observing import observation_of
from hookd.journal.open_calls import OpenCall, OpenCalls
from hookd.journal.provenance import found_as
from hookd.journal.space import Space
from hookd.journal.tracker import Tracker
from hookd.model.events import Event, Moment, RunShell
from hookd.model.findings import Finding, new_id
from hookd.model.observed import CallInFlight, EndedCall, Observation

# The longest that a client is taken to need between a call's end and the event that reports it.
REPORT_SECONDS = 0.5
RESTART_SECONDS = 2.0  # the same, where that event had to start the daemon
CLOCK_TICK_SECONDS = 0.02
# A prompt may stay open for long, but the client lets no call run longer than this in the foreground.
PROMPT_SECONDS = 7 * 24 * 3600
RUNNING_SECONDS = 600
# The moments at which a call may turn out to have been stopped while it ran.
_CUT_SHORT = (Moment.SESSION_START, Moment.SESSION_END, Moment.INTERRUPT)
# Nothing tells of the end of `command &`, or of a skill's command.
LINGER_SECONDS = 600
BACKGROUND_SECONDS = 12 * 3600
MAX_OPEN = 500
MAX_CANDIDATES = 20


class Beginning(Struct, frozen=True, kw_only=True):
    event: Event
    flight: CallInFlight
    id: str = field(default_factory=new_id)
    keeps: tuple[str, ...] = ()  # files to hold, wherever they are
    findings: tuple[Finding, ...] = ()
    is_asked: bool = False
    patience: float = math.inf  # by the monotonic clock; past it the call has gone ahead without this


class Begun(Struct, frozen=True):
    id: str
    unheld: frozenset[str]  # those of `keeps` whose content is not held
    is_partial: bool


class Recording:
    def __init__(
        self,
        root: str,
        has_tree: bool,
        folder: str,
        database: sqlite3.Connection,
        layers: Layers,
        space: Space,
        give_way: Callable[[MayPass], None],
    ) -> None:
        self.root = root
        self.folder = folder
        self.database = database
        self.contents = Contents(folder, database)
        self.calls = OpenCalls(database)
        self.tracker = tracker = Tracker(root, has_tree, self.contents, database, self.calls, layers, space, give_way)
        self._transitions = tracker.transitions
        self._attribution = Attribution(root, database, tracker.transitions, tracker.tree.checkout_of, tracker.in_turns)
        self._being_observed: set[str] = set()  # sessions
        self._ended: deque[tuple[float, CallInFlight]] = deque(maxlen=MAX_OPEN)

    def begin(self, beginning: Beginning, host: Host) -> Begun:
        event, flight = beginning.event, beginning.flight
        # A call that has gone ahead without this may already have changed files. Their times then have to tell.
        is_late, earlier = time.monotonic() > beginning.patience, self._transitions.last
        self._transitions.is_wanted |= is_late
        named, is_complete = self.tracker.look_before(flight, event.session, beginning.keeps, host)

        self._note_moving_on(event)
        self._leave_behind(event, host)
        call = replace(
            self._new_call(beginning.id, event, flight, host),
            since=earlier if is_late else self._transitions.last,
            named=frozenset(named),
            is_asked=beginning.is_asked,
            has_ending=event.has_ending,
            in_background=not event.has_ending,
            is_partial=is_late or not is_complete,
            lifetime=PROMPT_SECONDS if event.has_ending else LINGER_SECONDS,
        )
        self.calls.add(call, host.client.name, event.tool)
        self.calls.link(beginning.findings, [call.id])
        self._transitions.is_wanted = True
        unheld = (path for path in beginning.keeps if self._is_unheld(path) and not self._is_own(path, event.session))
        return Begun(call.id, frozenset(unheld), call.is_partial)

    def observe(self, event: Event, host: Host, ended: float) -> Observation:
        """Record the call that this event ends, and what the session's background calls have done so far."""
        self.expire()
        self._being_observed.add(event.session)
        if event.opens_prompt:
            self._note_prompt(event, host)
        mine = [call for call in self.calls if call.session == event.session]
        # Newest first: where calls have no ids, an earlier one with the same input may never have run.
        ending = (call for call in reversed(mine) if call.call_id == event.call_id and not call.in_background)
        own = next(ending, None) if event.moment is Moment.AFTER_CALL else None
        if own is None and event.moment is Moment.AFTER_CALL and event.is_journaled:
            own = self._missed(event, host, ended)
        due = [*([own] if own else []), *(call for call in mine if call.in_background)]
        if own and own.flight.is_exact:  # Another hook may have pointed it at another file.
            own.flight = own.flight.also_changing(host.resolve(path, host.cwd) for path in event.named_files)
        if own:
            own.left_at = None  # It has only run beside the later calls.
        may_have_run = event.ends_turn and not host.client.capabilities.reports_every_end
        ending_turn = self._unended(event) if may_have_run else []
        unended = [call for call in mine if call.left_at is not None or call in ending_turn]
        until = self.tracker.look(mine if event.moment in _CUT_SHORT or may_have_run else due + unended, host)

        stored_since = {call.id: call.since for call in mine}
        found: list[tuple[OpenCall, list[Recorded]]] = []
        for call in due:
            # What a read-only call seems to have done is more likely another call's work, and that one will report it.
            reports = call.flight.may_write or call.in_background or not self._overlapping(call)
            earliest = self._start_of_run(call, event if call is own else None, ended)
            changes = self._attribution.record(call, until, (earliest, math.inf), is_final=True, reports=reports)
            if reports and changes:
                found.append((call, changes))
        found += [(call, changes) for call in unended if (changes := self._news_of(call))]
        others = [flight for call, _ in found for flight in (call.flight, *self._overlapping(call))]
        observation = observation_of(self, own, found, others[:MAX_CANDIDATES], host)

        if own:
            observation = replace(observation, ended=self._account_of(own, event, ended))
            self._end(own, event)
        for call in mine:
            if call is not own:
                self._close_if_over(call, event, stored_since[call.id], host)
        self._being_observed.remove(event.session)
        return observation

    def record_so_far(self, host: Host) -> None:
        """Let a person see, and undo, what the calls that have not ended have done."""
        running = [call for call in self.calls if not call.is_asked or call.in_background]
        self.tracker.look(running, host)
        for call in running:
            self._record_unfinished(call, is_final=False)

    def mark_asked(self, id_: str) -> None:
        for call in self.calls:
            if call.id == id_:
                call.is_asked = True
                self.calls.save(call)

    def end_own(self, call_id: str, host: Host) -> None:
        """End a call that hookd or a person made, whose changes no policy has to hear of."""
        for call in self.calls:
            if call.call_id == call_id:
                until = self.tracker.look([call], host)
                self._attribution.record(call, until, (-math.inf, math.inf), is_final=True, reports=True)
                self._ended.append((time.monotonic(), call.flight))
                self._close(call)

    def expire(self) -> None:
        calls = list(self.calls)
        for rank, call in enumerate(reversed(calls)):
            if (call.age > call.lifetime or rank >= MAX_OPEN) and call.session not in self._being_observed:
                self._give_up_on(call)

    def tidy_up(self) -> None:
        """Let go of what no open call needs."""
        self._transitions.is_wanted = bool(self.calls)
        self._transitions.drop_until(min((call.since for call in self.calls), default=self._transitions.last))
        released, self._transitions.released = self._transitions.released, set()
        self.contents.remove_unused(released)

    def _missed(self, event: Event, host: Host, ended: float) -> OpenCall | None:
        """A call that a person let run while no daemon answered. The files' times tell what it changed."""
        if not (event.outcome and event.outcome.seconds < math.inf and self.tracker.detector is None):
            return None
        command = event.request.command if isinstance(event.request, RunShell) else event.tool
        is_exact = bool(event.named_files)
        flight = CallInFlight(
            command=command, started=ended - event.outcome.seconds - RESTART_SECONDS, is_exact=is_exact
        )
        call = replace(self._new_call(new_id(), event, flight, host), is_partial=True)
        self.calls.add(call, host.client.name, event.tool)
        self._transitions.is_wanted = True
        return call

    def _new_call(self, id_: str, event: Event, flight: CallInFlight, host: Host) -> OpenCall:
        return OpenCall(
            id=id_,
            session=event.session,
            agent=event.agent,
            call_id=event.call_id,
            flight=flight,
            cwd=host.cwd,
            is_shell=isinstance(event.request, RunShell),
            since=self._transitions.last,
            uptime=time.monotonic(),
        )

    def _is_unheld(self, path: str) -> bool:
        entry = self.tracker.manifest.get(path)
        if entry is None:
            return self.tracker.tree.coverage.host.files.is_file(path)
        return entry.state.is_unread or (entry.is_copy and not self.contents.has_copy(entry.state.content))

    def _is_own(self, path: str, session: str) -> bool:
        entry = self.tracker.manifest.get(path)
        return entry is not None and found_as(self.database, session, path, entry.state) is None

    def _start_of_run(self, call: OpenCall, ending: Event | None, ended: float) -> float:
        """What changed while a call waited at a prompt is not its work. Nor is what a partial look before it missed."""
        earliest = call.flight.started - CLOCK_TICK_SECONDS if call.is_partial else -math.inf
        return max(earliest, _end_of_wait(call, ending, ended) or -math.inf)

    def _account_of(self, call: OpenCall, ending: Event, ended: float) -> EndedCall:
        goes_on = call.flight.lingers or bool(ending.outcome and ending.outcome.in_background)
        has_company = any(other is not call and other.may_be_running for other in self.calls)
        doubt = None
        if goes_on:
            doubt = "goes on in the background"
        elif call.is_asked or call.is_prompted or _end_of_wait(call, ending, ended):
            doubt = "waited at a prompt"
        elif has_company or (self._ended and self._ended[-1][0] > call.uptime):
            doubt = "overlapped another"
        elif call.is_partial:
            doubt = "is only partly recorded"
        return EndedCall(call.id, self.root, self.tracker.covers_all and not (call.is_partial or goes_on), doubt)

    def _overlapping(self, call: OpenCall) -> list[CallInFlight]:
        running = (other for other in self.calls if other is not call and not other.seems_refused)
        ended = list(takewhile(lambda one: one[0] > call.uptime, reversed(self._ended)))
        flights = [other.flight for other in running] + [flight for _, flight in reversed(ended)]
        return [flight for flight in flights if flight.is_hookds or (flight.may_write and not flight.is_exact)]

    def _note_moving_on(self, event: Event) -> None:
        for call in self.calls:
            if call.is_asked and (call.session, call.agent) == (event.session, event.agent):
                call.seems_refused = not call.in_background

    def _note_prompt(self, event: Event, host: Host) -> None:
        """The event names no call, and none follows with the answer. Only a call's end shows that it was a yes."""
        for call in self._unended(event):
            call.is_prompted, call.is_asked = True, host.client.capabilities.reports_every_end
            self.calls.save(call)

    def _unended(self, event: Event) -> list[OpenCall]:
        """This agent's calls that may have run, or still run, and have reported no end."""
        own = (call for call in self.calls if (call.session, call.agent) == (event.session, event.agent))
        return [call for call in own if not (call.in_background or call.is_asked or call.flight.is_hookds)]

    def _leave_behind(self, event: Event, host: Host) -> None:
        """A call whose end may never be reported gives way to its agent's next one."""
        if host.client.capabilities.reports_every_end or event.request is None:
            return
        if calls := [call for call in self._unended(event) if call.left_at is None]:
            until = self.tracker.look(calls, host)
            for call in calls:
                call.left_at = until
                self.calls.save(call)

    def _news_of(self, call: OpenCall) -> list[Recorded]:
        """What a call that has reported no end has changed since it was last looked at."""
        changes = self._record_unfinished(call, is_final=False)
        news = [change for change in changes if change.last > call.reported_until]
        if news:
            call.reported_until = max(change.last for change in news)
            self.calls.save(call)
        return news if call.flight.may_write else []

    def _end(self, call: OpenCall, event: Event) -> None:
        is_launch = event.outcome is not None and event.outcome.in_background
        if is_launch or call.flight.lingers:
            call.in_background, call.seems_refused = True, False
            call.call_id = (event.outcome and event.outcome.launched_as) or call.call_id
            call.uptime, call.lifetime = time.monotonic(), BACKGROUND_SECONDS if is_launch else LINGER_SECONDS
            self.calls.save(call)
        else:
            self._ended.append((time.monotonic(), call.flight))
            self._close(call)

    def _close_if_over(self, call: OpenCall, event: Event, since: int, host: Host) -> None:
        """`since` is as it was stored."""
        if call.in_background:
            moves_on = event.moment in (Moment.AFTER_CALL, Moment.PROMPT)
            if event.moment is Moment.SESSION_END or (
                call.call_id == event.finished_call if call.has_ending else moves_on
            ):
                self._close(call)
            elif call.since != since:
                self.calls.save(call)
        elif event.moment is Moment.INTERRUPT and not event.is_refusal:
            call.is_asked = call.seems_refused  # Any prompt of the call that was running has been answered.
            self._give_up_on(call)
        elif event.moment in (Moment.SESSION_START, Moment.SESSION_END) and not event.compacted:
            self._give_up_on(call)  # Its client was killed, or the turn's end would have closed it.
        elif event.ends_turn and call.agent == event.agent:
            if host.client.capabilities.reports_every_end:
                self._attribution.forget(call)
                self._close(call)
            else:
                self._give_up_on(call)

    def _give_up_on(self, call: OpenCall) -> None:
        if call.in_background or not call.is_asked:
            self._record_unfinished(call, is_final=True)
        self._close(call)

    def _record_unfinished(self, call: OpenCall, *, is_final: bool) -> list[Recorded]:
        latest = math.inf if call.in_background else call.flight.started + RUNNING_SECONDS
        times = self._start_of_run(call, None, 0), latest
        return self._attribution.record(call, self._transitions.last, times, is_final=is_final)

    def _close(self, call: OpenCall) -> None:
        self.calls.close(call)
        self.tracker.let_go(call)


def _end_of_wait(call: OpenCall, ending: Event | None, ended: float) -> float | None:
    """When it began to run, if it was open for longer than the client says that it ran."""
    if not (ending and ending.outcome) or ending.outcome.in_background:
        return None
    ran = ending.outcome.seconds + REPORT_SECONDS
    waited = call.age - (time.time() - ended) - ran
    return ended - ran if waited > 0 else None
