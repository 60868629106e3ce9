"""One project's journal at work: what happens as a call begins and ends. It runs on the project's lane."""

import math
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import filterfalse, takewhile
from typing import TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from hookd.config.journal import MEGABYTE
from hookd.config.layers import Layers
from hookd.host import Host
from hookd.journal.attribution import Attribution, Recorded
from hookd.journal.contents import Contents
from hookd.journal.detector import Detector
from hookd.journal.guards import Guards, InForce, guarded_outside, settings_files
from hookd.journal.keeper import Keeper
from hookd.journal.lane import MayPass
from hookd.journal.manifest import Manifest
from hookd.journal.observing import observation_of
from hookd.journal.open_calls import OpenCall, OpenCalls
from hookd.journal.provenance import found_as
from hookd.journal.repositories import Repositories
from hookd.journal.space import Space
from hookd.journal.transitions import Transitions
from hookd.journal.tree import Deadline, Tree
from hookd.model.events import Event, Moment, RunShell
from hookd.model.findings import Finding, new_id
from hookd.model.observed import CallInFlight, EndedCall, Observation
from hookd.model.paths import is_within

# How long calls wait, in all, for a project that has just been opened or whose coverage has changed.
STARTING_SECONDS = 0.6
# After a restart in mid-call, the whole project has to be listed before that call's changes are known.
RESUMING_SECONDS = 2.5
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
ITEMS_IN_A_TURN = 100

Item = TypeVar("Item")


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
        """Without `has_tree`, as in the home folder, it covers only the files that calls name and guarded ones."""
        self.root = root
        self.folder = folder
        self.database = database
        self.contents = Contents(folder, database)
        self.calls = OpenCalls(database)
        self.keeper = Keeper(self.contents, space, database)
        self.guards = Guards(root if has_tree else None, layers)
        self.detector: Detector | None = None  # until the settings are known
        self._has_tree = has_tree
        self._layers = layers
        self._space = space
        self._manifest = Manifest(database)
        self._transitions = Transitions(database, max((call.since for call in self.calls), default=0))
        self._transitions.is_wanted = bool(self.calls)
        self._repositories = Repositories(self.contents.mirrors)
        self.tree = Tree(
            root, self._manifest, self.keeper, self._transitions, self._repositories, self._watch, self._unwatch
        )
        self._attribution = Attribution(root, database, self._transitions, self.tree.checkout_of, self.in_turns)
        self._give_way = give_way
        self._being_observed: set[str] = set()  # sessions
        self._patience = Deadline(0)
        self._ended: deque[tuple[float, CallInFlight]] = deque(maxlen=MAX_OPEN)
        self._settings_files: set[str] = set()

    @property
    def is_watched(self) -> bool:
        return bool(self.detector and self.detector.watcher)

    def in_turns(self, items: Sequence[Item]) -> Iterator[Sequence[Item]]:
        """In batches. Between them other sessions' calls begin and end, so leave no step half done."""
        for start in range(0, len(items), ITEMS_IN_A_TURN):
            if start:
                coverage = self.tree.coverage
                self._give_way(self._may_pass)
                self.tree.coverage = coverage
            yield items[start : start + ITEMS_IN_A_TURN]

    def prepare(self, flight: CallInFlight, host: Host) -> InForce:
        """Follow the settings, and start on the project if this is its first event."""
        in_force, watched = self.guards.in_force_for(flight, host), self.guards.settings.watch
        has_news, self.tree.has_profile_news = self.tree.has_profile_news, False
        is_changed = self.guards.follow(in_force, self.tree.profiles, host, have_changed=has_news)
        self._space.settings = self.guards.settings
        self.contents.mirrors.max_bytes = self.guards.settings.max_links_mb * MEGABYTE
        self.tree.coverage = self.guards.coverage(host)
        if self.detector is None or watched != self.guards.settings.watch:
            self._start(host)
        elif is_changed and self._has_tree:
            was_settled = not self.tree.has_backlog
            self.tree.relist_all(is_coverage_new=True)
            if was_settled:
                self._patience = self.tree.deadline_in(STARTING_SECONDS)
        return in_force

    def begin(self, beginning: Beginning, host: Host) -> Begun:
        event, flight = beginning.event, beginning.flight
        # A call that has gone ahead without this may already have changed files. Their times then have to tell.
        is_late, earlier = time.monotonic() > beginning.patience, self._transitions.last
        self._transitions.is_wanted |= is_late
        in_force = self.prepare(flight, host)
        is_complete = self._catch_up(flight)
        if self.tree.postponed.files and not self._may_overtake(beginning):
            self._read_postponed(0, self._transitions.last)
        if self.tree.has_profile_news:  # One that was just found may guard files that are not covered yet.
            self.prepare(flight, host)
            is_complete = self._catch_up(flight)
        named = {*beginning.keeps, *self._files_elsewhere(flight, in_force, host)}
        self._sync_named(flight.predicted if flight.is_exact else (), named)
        self.tree.fill(beginning.keeps, is_urgent=True)
        if self.detector and flight.may_write and not flight.is_exact:
            self.detector.update_mirrors()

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
        until = self._look(mine if event.moment in _CUT_SHORT or may_have_run else due + unended, host)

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
        self._look(running, host)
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
                until = self._look([call], host)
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

    def close(self) -> None:
        if self.detector:
            self.detector.close()

    def _missed(self, event: Event, host: Host, ended: float) -> OpenCall | None:
        """A call that a person let run while no daemon answered. The files' times tell what it changed."""
        if not (event.outcome and event.outcome.seconds < math.inf and self.detector is None):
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

    def _start(self, host: Host) -> None:
        self.close()
        self.detector = Detector(
            self._repositories, self._note_clash, watches=self._has_tree and self.guards.settings.watch
        )
        self.detector.tree = self.tree
        self._patience = self.tree.deadline_in(RESUMING_SECONDS if self.calls else STARTING_SECONDS)
        if self._has_tree:
            self.tree.sync_root(is_watched=True)
            self.tree.relist_all()
            self._repositories.add_if_outside(host.git_folder(self.root), self.root)
        wanted = {path for call in self.calls for path in call.named}
        self._drop_elsewhere(set(self._manifest.outside(self.root)) - wanted)

    def _watch(self, folder: str) -> None:
        if self.detector:
            self.detector.watch(folder)

    def _unwatch(self, folder: str) -> None:
        if self.detector:
            self.detector.unwatch(folder)

    def _catch_up(self, flight: CallInFlight) -> bool:
        """Whether every covered path is now known as it is."""
        if not (self._has_tree and self.detector):
            return True
        scans = flight.may_write and not flight.is_exact
        if scans or (self.detector.watcher and not flight.is_exact):
            self.tree.work_off_backlog(self._patience)
        is_complete = self.detector.catch_up(scans=scans)
        return flight.is_exact or (is_complete and not self.tree.has_backlog)

    def _files_elsewhere(self, flight: CallInFlight, in_force: InForce, host: Host) -> set[str]:
        """The guarded files that catching up with the tree does not see to."""
        if not flight.may_write:
            return set()
        self._settings_files = settings_files(in_force, host)
        if flight.is_exact:
            scopes = [scope for scope, _ in in_force.outside]
            return {
                path
                for path in flight.predicted
                if path in self._settings_files or any(scope.covers(path, False, host) for scope in scopes)
            }
        is_seen = (
            self.tree.is_covered_whole if self.is_watched and not self.guards.settings.exclude else lambda _: False
        )
        return {*filterfalse(is_seen, self._settings_files), *guarded_outside(in_force, host)}

    def _sync_named(self, predicted: Collection[str], forced: set[str]) -> None:
        watched = {path for call in self.calls for path in call.named}
        for path in forced.union(predicted):
            self.tree.sync_named(path, is_forced=path in forced, was_known=path in watched)
        self.tree.flush()
        self.tree.fill(predicted, is_urgent=True)

    def _look(self, calls: Sequence[OpenCall], host: Host) -> int:
        """Bring up to date all that these calls may have changed. Returns the last transition that may be theirs."""
        for call in calls:
            in_force = self.prepare(call.flight, host)
            if not self._catch_up(call.flight) and self.tree.unlisted:
                call.is_partial = True
            if call.flight.may_write and not call.flight.is_exact:
                call.named = call.named.union(
                    guarded_outside(in_force, host)
                )  # The search before missed only new ones.
            self._sync_named(call.flight.predicted if call.flight.is_exact else (), set(call.named))
        until = self._transitions.last
        self._read_postponed(min((call.since for call in calls if self._may_get_postponed(call)), default=until), until)
        return until

    def _read_postponed(self, after: int, until: int) -> None:
        for paths in self.in_turns(self.tree.postponed.between(after, until)):
            if self.detector:
                self.detector.read_postponed(paths)

    def _may_get_postponed(self, call: OpenCall) -> bool:
        """A file tool's files never wait, and a read-only call would lose to an older one that may write."""
        if call.flight.may_write:
            return not call.flight.is_exact
        return not any(other.since <= call.since and _is_opaque(other) for other in self.calls)

    def _may_pass(self, session: str, other: str) -> bool:
        """Not with an older call. That has more to record, and the other could not go on until it was done."""
        oldest = next((call.session for call in self.calls if call.session in (session, other)), None)
        return oldest != session

    def _may_overtake(self, beginning: Beginning) -> bool:
        """Whether the postponed files are all the work of another session's call, and out of this one's known reach."""
        flight, postponed = beginning.flight, self.tree.postponed
        if flight.tree_operations or postponed.first_place_among([*flight.predicted, *beginning.keeps]) < math.inf:
            return False
        first = min(waiting.place for waiting in postponed.files.values())
        others = (call for call in self.calls if call.session != beginning.event.session)
        return any(
            call.since < first and _is_opaque(call) and not (call.in_background or call.is_asked) for call in others
        )

    def _note_clash(self, place: float) -> None:
        """If a call overtook a file that has now changed again, nothing can tell which call did what to it."""
        opaque = list(filter(_is_opaque, self.calls))
        for call in opaque if any(call.since >= place for call in opaque) else ():
            if not call.is_partial:
                call.is_partial = True
                self.calls.save(call)

    def _is_unheld(self, path: str) -> bool:
        entry = self._manifest.get(path)
        if entry is None:
            return self.tree.coverage.host.files.is_file(path)
        return entry.state.is_unread or (entry.is_copy and not self.contents.has_copy(entry.state.content))

    def _is_own(self, path: str, session: str) -> bool:
        entry = self._manifest.get(path)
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
        elif call.is_asked or _end_of_wait(call, ending, ended):
            doubt = "waited at a prompt"
        elif has_company or (self._ended and self._ended[-1][0] > call.uptime):
            doubt = "overlapped another"
        elif call.is_partial:
            doubt = "is only partly recorded"
        settings = self.guards.settings
        covers_all = self._has_tree and settings.action != "off" and not settings.exclude
        return EndedCall(call.id, self.root, covers_all and not (call.is_partial or goes_on), doubt)

    def _overlapping(self, call: OpenCall) -> list[CallInFlight]:
        running = (other for other in self.calls if other is not call and not other.seems_refused)
        ended = list(takewhile(lambda one: one[0] > call.uptime, reversed(self._ended)))
        flights = [other.flight for other in running] + [flight for _, flight in reversed(ended)]
        return [flight for flight in flights if flight.is_hookds or (flight.may_write and not flight.is_exact)]

    def _note_moving_on(self, event: Event) -> None:
        for call in self.calls:
            if call.is_asked and (call.session, call.agent) == (event.session, event.agent):
                call.seems_refused = not call.in_background

    def _unended(self, event: Event) -> list[OpenCall]:
        """This agent's calls that may have run, or still run, and have reported no end."""
        own = (call for call in self.calls if (call.session, call.agent) == (event.session, event.agent))
        return [call for call in own if not (call.in_background or call.is_asked or call.flight.is_hookds)]

    def _leave_behind(self, event: Event, host: Host) -> None:
        """A call whose end may never be reported gives way to its agent's next one."""
        if host.client.capabilities.reports_every_end or event.request is None:
            return
        if calls := [call for call in self._unended(event) if call.left_at is None]:
            until = self._look(calls, host)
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
        still_wanted = self._settings_files.union(*(other.named for other in self.calls))
        self._drop_elsewhere(call.named - still_wanted)

    def _drop_elsewhere(self, paths: Iterable[str]) -> None:
        """A file outside the tree is held only for the calls that name it."""
        for path in paths:
            if not (self._has_tree and is_within(path, self.root)) and (entry := self._manifest.get(path)):
                self._manifest.remove([path])
                self._transitions.released.add(entry.state.content)


def _is_opaque(call: OpenCall) -> bool:
    return call.flight.may_write and not call.flight.is_exact


def _end_of_wait(call: OpenCall, ending: Event | None, ended: float) -> float | None:
    """When it began to run, if it was open for longer than the client says that it ran."""
    if not (ending and ending.outcome) or ending.outcome.in_background:
        return None
    ran = ending.outcome.seconds + REPORT_SECONDS
    waited = call.age - (time.time() - ended) - ran
    return ended - ran if waited > 0 else None
