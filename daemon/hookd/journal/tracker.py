"""Brings the manifest up to date with as much of the disk as a call can reach, before it and after it."""

import math
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import TypeVar

from hookd.config.journal import MEGABYTE
from hookd.config.layers import Layers
from hookd.host import Host
from hookd.journal.contents import Contents
from hookd.journal.detector import Detector
from hookd.journal.guards import Guards, InForce, guarded_outside, settings_files
from hookd.journal.keeper import Keeper
from hookd.journal.lane import MayPass
from hookd.journal.manifest import Manifest
from hookd.journal.open_calls import OpenCall, OpenCalls
from hookd.journal.repositories import Repositories
from hookd.journal.space import Space
from hookd.journal.transitions import Transitions
from hookd.journal.tree import Deadline, Tree
from hookd.model.observed import CallInFlight
from hookd.model.paths import is_within

# How long calls wait, in all, for a project that has just been opened or whose coverage has changed.
STARTING_SECONDS = 0.6
# After a restart in mid-call, the whole project has to be listed before that call's changes are known.
RESUMING_SECONDS = 2.5
ITEMS_IN_A_TURN = 100

Item = TypeVar("Item")


class Tracker:
    def __init__(
        self,
        root: str,
        has_tree: bool,
        contents: Contents,
        database: sqlite3.Connection,
        calls: OpenCalls,
        layers: Layers,
        space: Space,
        give_way: Callable[[MayPass], None],
    ) -> None:
        """Without `has_tree`, as in the home folder, it covers only the files that calls name and guarded ones."""
        self.keeper = Keeper(contents, space, database)
        self.guards = Guards(root if has_tree else None, layers)
        self.manifest = Manifest(database)
        self.transitions = Transitions(database, max((call.since for call in calls), default=0))
        self.transitions.is_wanted = bool(calls)
        self.detector: Detector | None = None  # until the settings are known
        self._repositories = Repositories(contents.mirrors)
        self.tree = Tree(
            root, self.manifest, self.keeper, self.transitions, self._repositories, self._watch, self._unwatch
        )
        self._root = root
        self._has_tree = has_tree
        self._contents = contents
        self._calls = calls
        self._space = space
        self._give_way = give_way
        self._patience = Deadline(0)
        self._settings_files: set[str] = set()

    @property
    def is_watched(self) -> bool:
        return bool(self.detector and self.detector.watcher)

    @property
    def covers_all(self) -> bool:
        settings = self.guards.settings
        return self._has_tree and settings.action != "off" and not settings.exclude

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
        self._contents.mirrors.max_bytes = self.guards.settings.max_links_mb * MEGABYTE
        self.tree.coverage = self.guards.coverage(host)
        if self.detector is None or watched != self.guards.settings.watch:
            self._start(host)
        elif is_changed and self._has_tree:
            was_settled = not self.tree.has_backlog
            self.tree.relist_all(is_coverage_new=True)
            if was_settled:
                self._patience = self.tree.deadline_in(STARTING_SECONDS)
        return in_force

    def look_before(
        self, flight: CallInFlight, session: str, keeps: Sequence[str], host: Host
    ) -> tuple[set[str], bool]:
        """Note how things are before a call. Returns the files to compare wherever they are, and if all is known."""
        in_force = self.prepare(flight, host)
        is_complete = self._catch_up(flight)
        if self.tree.postponed.files and not self._may_overtake(flight, session, keeps):
            self._read_postponed(0, self.transitions.last)
        if self.tree.has_profile_news:  # One that was just found may guard files that are not covered yet.
            self.prepare(flight, host)
            is_complete = self._catch_up(flight)
        named = {*keeps, *self._files_elsewhere(flight, in_force, host)}
        self._sync_named(flight.predicted if flight.is_exact else (), named)
        self.tree.fill(keeps, is_urgent=True)
        if self.detector and flight.may_write and not flight.is_exact:
            self.detector.update_mirrors()
        return named, is_complete

    def look(self, calls: Sequence[OpenCall], host: Host) -> int:
        """Bring up to date all that these calls may have changed. Returns the last transition that may be theirs."""
        for call in calls:
            in_force = self.prepare(call.flight, host)
            if not self._catch_up(call.flight) and self.tree.unlisted:
                call.is_partial = True
            if call.is_opaque:
                # The search before the call missed only new ones.
                call.named = call.named.union(guarded_outside(in_force, host))
            self._sync_named(call.flight.predicted if call.flight.is_exact else (), set(call.named))
        until = self.transitions.last
        self._read_postponed(min((call.since for call in calls if self._may_get_postponed(call)), default=until), until)
        return until

    def let_go(self, call: OpenCall) -> None:
        """Of the files outside the tree that only this call, now closed, had named."""
        still_wanted = self._settings_files.union(*(other.named for other in self._calls))
        self._drop_elsewhere(call.named - still_wanted)

    def close(self) -> None:
        if self.detector:
            self.detector.close()

    def _start(self, host: Host) -> None:
        self.close()
        self.detector = Detector(
            self._repositories, self._note_clash, watches=self._has_tree and self.guards.settings.watch
        )
        self.detector.tree = self.tree
        self._patience = self.tree.deadline_in(RESUMING_SECONDS if self._calls else STARTING_SECONDS)
        if self._has_tree:
            self.tree.sync_root(is_watched=True)
            self.tree.relist_all()
            self._repositories.add_if_outside(host.git_folder(self._root), self._root)
        wanted = {path for call in self._calls for path in call.named}
        self._drop_elsewhere(set(self.manifest.outside(self._root)) - wanted)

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
        watched = {path for call in self._calls for path in call.named}
        for path in forced.union(predicted):
            self.tree.sync_named(path, is_forced=path in forced, was_known=path in watched)
        self.tree.flush()
        self.tree.fill(predicted, is_urgent=True)

    def _read_postponed(self, after: int, until: int) -> None:
        for paths in self.in_turns(self.tree.postponed.between(after, until)):
            if self.detector:
                self.detector.read_postponed(paths)

    def _may_get_postponed(self, call: OpenCall) -> bool:
        """A file tool's files never wait, and a read-only call would lose to an older one that may write."""
        if call.flight.may_write:
            return not call.flight.is_exact
        return not any(other.since <= call.since and other.is_opaque for other in self._calls)

    def _may_pass(self, session: str, other: str) -> bool:
        """Not with an older call. That has more to record, and the other could not go on until it was done."""
        oldest = next((call.session for call in self._calls if call.session in (session, other)), None)
        return oldest != session

    def _may_overtake(self, flight: CallInFlight, session: str, keeps: Sequence[str]) -> bool:
        """Whether the postponed files are all the work of another session's call, and out of this one's known reach."""
        postponed = self.tree.postponed
        if flight.tree_operations or postponed.first_place_among([*flight.predicted, *keeps]) < math.inf:
            return False
        first = min(waiting.place for waiting in postponed.files.values())
        others = (call for call in self._calls if call.session != session)
        return any(
            call.since < first and call.is_opaque and not (call.in_background or call.is_asked) for call in others
        )

    def _note_clash(self, place: float) -> None:
        """If a call overtook a file that has now changed again, nothing can tell which call did what to it."""
        opaque = [call for call in self._calls if call.is_opaque]
        for call in opaque if any(call.since >= place for call in opaque) else ():
            if not call.is_partial:
                call.is_partial = True
                self._calls.save(call)

    def _drop_elsewhere(self, paths: Iterable[str]) -> None:
        """A file outside the tree is held only for the calls that name it."""
        for path in paths:
            if not (self._has_tree and is_within(path, self._root)) and (entry := self.manifest.get(path)):
                self.manifest.remove([path])
                self.transitions.released.add(entry.state.content)
