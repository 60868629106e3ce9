"""Brings the manifest in step with the disk, one path or folder at a time. Each difference becomes a transition.

A folder that has never been listed gives no transitions. Its files are noted first and read later, in `fill`, so that
even a large project is soon watched.
"""

import os
import stat
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from hookd.host.stamps import is_settled
from hookd.journal.coverage import Coverage, Zone
from hookd.journal.keeper import BATCH_FILES, Found, Keeper
from hookd.journal.manifest import Entry, Manifest, inode_number, stamp_number
from hookd.journal.postponed import Postponed
from hookd.journal.repositories import Repositories
from hookd.journal.states import State
from hookd.journal.transitions import Transitions
from hookd.model.paths import child, is_within, name_of, parent, upwards
from hookd.model.places import PROFILE_NAMES

# So many changed files are likely git's doing, and asking it costs less than copying them.
MANY_FILES = 20
LARGE_FILE_BYTES = 1 << 20
MAX_HARD_LINKS = 2000
# No deadline passes before so many names are listed, so a small project is whole however busy the machine is.
MIN_NAMES = 500
LISTED = 1  # the stamp in a folder's entry, once it has been


@dataclass(slots=True)
class Folder:
    zone: Zone
    stamp: int | None = None  # None until it is listed, and while it could still change without changing that
    has_guarded: bool = False
    was_listed: bool = False  # since the daemon started


@dataclass(slots=True)
class _Changed:
    status: os.stat_result
    before: Entry | None
    time: float | None  # None at first sight, which is no transition
    is_guarded: bool


@dataclass(slots=True, frozen=True)
class Deadline:
    """It has passed once both are reached."""

    time: float  # by the monotonic clock
    names: int = 0  # listed since the daemon started


class Tree:
    coverage: Coverage  # The project renews it for each task.

    def __init__(
        self,
        root: str,
        manifest: Manifest,
        keeper: Keeper,
        transitions: Transitions,
        repositories: Repositories,
        watch: Callable[[str], None],
        unwatch: Callable[[str], None],
    ) -> None:
        self.root = root
        self.folders: dict[str, Folder] = {}  # those that are entered
        self.unlisted: dict[str, bool] = {}  # folders that wait their turn, each with whether its coverage is new
        self.profiles: set[str] = set()
        self.has_profile_news = False
        self._checkouts: set[str] = set()
        self.hard_links: set[str] = set()  # A write through another name gives no event.
        self._names_listed = 0
        self.postponed = Postponed(transitions)
        self._root_identity: tuple[int, int] | None = None
        self._manifest = manifest
        self._keeper = keeper
        self._transitions = transitions
        self._repositories = repositories
        self._watch, self._unwatch = watch, unwatch
        self._changed: dict[str, _Changed] = {}  # files that `flush` has to read
        self._unfilled: deque[str] = deque()  # folders with unread files
        self._pending_lists: deque[tuple[str, float]] = deque()  # new folders, the first of which is being listed
        self._large: list[tuple[int, str]] = []  # Those are read last, so that they cannot crowd out the small ones.

    @property
    def has_backlog(self) -> bool:
        return bool(self.unlisted or self._unfilled or self._large)

    def deadline_in(self, seconds: float) -> Deadline:
        return Deadline(time.monotonic() + seconds, self._names_listed + MIN_NAMES)

    def is_past(self, deadline: Deadline) -> bool:
        return time.monotonic() > deadline.time and self._names_listed >= deadline.names

    def work_off_backlog(self, deadline: Deadline) -> None:
        while self.has_backlog and not self.is_past(deadline):
            if self.unlisted:
                self.list_folder(next(iter(self.unlisted)))
            elif self._unfilled:
                self.flush()
                self._fill_folders()
            elif time.monotonic() > deadline.time:
                break
            else:
                self._large.sort(reverse=True)
                self.fill([self._large.pop()[1]], is_urgent=False)
        self.flush()

    def is_covered_whole(self, path: str) -> bool:
        """Whether the folder that holds a path, or would hold it, is listed and has all of its files covered."""
        for above in upwards(parent(path)):
            if folder := self.folders.get(above):
                return folder.zone.is_whole and above not in self.unlisted
            if self.coverage.host.files.status(above):
                break
        return False

    def checkout_of(self, folder: str) -> str | None:
        return next((above for above in upwards(folder) if above in self._checkouts), None)

    def relist_all(self, *, is_coverage_new: bool = False) -> None:
        """The folders that are only partly covered go first, since new settings matter most there."""
        if self.root in self.folders:
            self.folders[self.root].zone = self.coverage.zone_of_root()
        partly_covered_first = sorted(self.folders, key=lambda path: self.folders[path].zone.is_whole)
        self.unlisted = {path: is_coverage_new or self.unlisted.get(path, False) for path in partly_covered_first}

    def sync_root(self, *, is_watched: bool) -> None:
        """No folder above it is watched."""
        status = _status(self.root)
        identity = status and (status.st_ino, status.st_mode)
        if is_watched and identity and identity == self._root_identity:
            return
        self._root_identity, entry = identity, self._manifest.get(self.root)
        if status is None or not stat.S_ISDIR(status.st_mode):
            if entry:
                self._remove(self.root, entry, time.time())
        elif entry is None or self.root not in self.folders:
            is_back = entry is None and self._transitions.is_wanted
            self._enter(self.root, status, entry, self.coverage.zone_of_root(), time.time() if is_back else None)
        elif not is_watched or entry.inode != inode_number(status) or entry.state.mode != status.st_mode:
            self._enter(self.root, status, entry, self.coverage.zone_of_root(), status.st_ctime, is_deep=True)

    def sync(self, path: str, *, is_new: bool = False, arrived: float = 0.0) -> None:
        """A path in the project. `is_new` says that a folder there may be another one than before."""
        folder = self.folders.get(parent(path))
        if folder is None:
            return
        if parent(path) in self.unlisted:
            self.list_folder(parent(path))
        with suppress(PermissionError):
            status, entry = _status(path), self._manifest.get(path)
            if status or entry:
                # A file that is already covered, and small enough, is treated alike either way.
                is_plain = entry and (not status or status.st_size <= self.coverage.max_bytes(is_guarded=False))
                is_guarded = not is_plain and self.coverage.is_guarded(path)
                self._compare(path, status, entry, folder, is_guarded, arrived, is_deep=is_new)

    def sync_named(self, path: str, *, is_forced: bool, was_known: bool) -> None:
        """A file that a call names, wherever it is. One that `is_forced` is covered from now on.

        Unless it `was_known` to be absent, a file that the manifest lacks is seen for the first time.
        """
        if self.coverage.is_hookds(path):
            return
        if is_within(path, self.root):
            for above in reversed(list(upwards(path))):
                if above == path or above not in self.folders:
                    self.sync(above)
                elif above in self.unlisted:
                    self.list_folder(above)
        if not is_forced or path in self._changed:
            return
        with suppress(PermissionError):
            status, entry = _status(path), self._manifest.get(path)
            if status and _is_file(status):
                is_guarded = self.coverage.is_guarded(path)
                self._compare_file(path, status, entry, is_guarded, 0.0 if entry or was_known else None)
            elif entry and entry.state.is_file:
                self._remove(path, entry, _time_of_removal(path))

    def list_folder(self, path: str, arrived: float = 0.0, *, is_deep: bool = False) -> None:
        """`arrived` is when a folder above it appeared, which the times of the files inside do not show."""
        is_coverage_new = self.unlisted.pop(path, False)
        folder, own = self.folders.get(path), self._manifest.get(path)
        if folder is None or own is None:
            return
        self._watch(path)  # first, or what arrives between the two would be missed
        try:
            own_status = os.lstat(path)
            stamp = stamp_number(own_status) if is_settled(own_status) else None
            names = os.listdir(path)
        except OSError:
            return  # The folder above it will tell if it is gone.
        self._names_listed += len(names)
        entries, guarded = self._manifest.inside(path), self.coverage.guarded_among(path, names)
        is_first, was_listed, folder.was_listed = own.stamp is None, folder.was_listed, True
        noted: list[tuple[str, Entry]] = []
        has_unread = folder.has_guarded = False
        may_wait = is_deep and self.postponed.is_allowed and not (is_first or is_coverage_new)
        may_be_postponed = _regular_files_in(path) - guarded if may_wait else set()
        for name in names:
            inner, entry = child(path, name), entries.pop(name, None)
            if name in may_be_postponed and inner not in self.folders and self.postponed.takes(inner, arrived):
                continue
            try:
                status = _status(inner)
            except PermissionError:
                continue
            is_first_sight = entry is None and (is_first or is_coverage_new)
            if status and is_first_sight and _is_file(status) and name not in guarded:
                if self.coverage.covers_file(inner, status.st_size, folder.zone):
                    noted.append((inner, Entry.seen(status, State.unread(status))))
                    self._note_hard_link(inner, status)
            elif status or entry:
                when = None if is_first_sight else arrived
                self._compare(inner, status, entry, folder, name in guarded, when, is_deep, is_coverage_new)
                has_unread |= entry is not None and entry.state.is_unread
        for name, entry in entries.items():
            self._remove(child(path, name), entry, max(own_status.st_ctime, arrived))
        if noted or (has_unread and not was_listed):
            self._unfilled.append(path)
        self._manifest.put([*noted, (path, replace(own, stamp=LISTED))] if is_first else noted)
        folder.stamp = stamp
        if len(self._changed) >= BATCH_FILES:
            self.flush()

    def flush(self) -> None:
        """Read the files that were found changed."""
        if not self._changed:
            return
        changed, self._changed = self._changed, {}
        readable: list[Found] = []
        entries = []
        for path, one in changed.items():
            if one.status.st_size <= self.coverage.max_bytes(is_guarded=one.is_guarded):
                readable.append((path, one.status))
            else:
                entries.append((path, Entry.seen(one.status, State.unread(one.status))))
        asks_git = len(readable) > MANY_FILES or any(changed[path].time is None for path, _ in readable)
        guarded = {path for path, _ in readable if changed[path].is_guarded}
        entries += self._keeper.keep(readable, asks_git=asks_git, is_urgent=True, guarded=guarded)
        self._manifest.put(entries)
        for path, entry in entries:
            one = changed[path]
            if one.time is not None and not _is_unchanged(one.before, entry, one.status):
                self._transitions.add(path, _state_of(one.before), entry.state, one.time)
        linked = (one.status for one in changed.values() if one.status.st_nlink > 1 and one.before is None)
        if (inodes := set(map(inode_number, linked))) and len(self.hard_links) < MAX_HARD_LINKS:
            self.hard_links.update(self._manifest.with_inodes(inodes)[:MAX_HARD_LINKS])

    def fill(self, paths: Iterable[str], *, is_urgent: bool) -> None:
        """Read files that were only noted, if they are still as they were then."""
        readable: list[Found] = []
        for path in paths:
            entry = self._manifest.get(path)
            with suppress(PermissionError):
                status = _status(path) if entry and entry.state.is_unread else None
                if entry is None or status is None or State.unread(status) != entry.state:
                    continue
                if status.st_size <= self.coverage.max_bytes(is_guarded=False):
                    readable.append((path, status))
                else:
                    self._manifest.put([(path, self._keeper.keep_large(path, status, self.coverage.is_tracked))])
        if readable:
            self._manifest.put(list(self._keeper.keep(readable, asks_git=True, is_urgent=is_urgent)))

    def refill_lost(self) -> None:
        """Read again the files that were left to git, and that no mirror holds any more."""
        unread = []
        for path, entry in self._repositories.lost_files(self._manifest):
            with suppress(PermissionError):
                if (status := _status(path)) and entry.stamp == stamp_number(status):
                    unread.append((path, Entry.seen(status, State.unread(status))))
                else:
                    self.sync(path)
        if unread:
            self._manifest.put(unread)
            at_once = 0 if self.unlisted else BATCH_FILES  # An unlisted folder may have a repository that holds them.
            self.fill((path for path, _ in unread[:at_once]), is_urgent=False)
            self._unfilled.extend({parent(path) for path, _ in unread[at_once:]})
        self.flush()

    def _fill_folders(self) -> None:
        readable: list[Found] = []
        limit = min(LARGE_FILE_BYTES, self.coverage.max_bytes(is_guarded=False))
        while self._unfilled and len(readable) < BATCH_FILES:
            folder = self._unfilled.popleft()
            for name, entry in self._manifest.inside(folder).items():
                path = child(folder, name)
                if entry.state.is_unread and entry.state.size > limit:
                    self._large.append((entry.state.size, path))
                elif entry.state.is_unread:
                    with suppress(OSError):
                        status = os.lstat(path)
                        if stamp_number(status) == entry.stamp or State.unread(status) == entry.state:
                            readable.append((path, status))
        self._manifest.put(list(self._keeper.keep(readable, asks_git=True, is_urgent=False)))

    def _compare(
        self,
        path: str,
        status: os.stat_result | None,
        entry: Entry | None,
        above: Folder,
        is_guarded: bool,
        arrived: float | None,
        is_deep: bool = False,
        is_coverage_new: bool = False,
    ) -> None:
        """`arrived` is None for what is seen for the first time."""
        is_folder = status is not None and stat.S_ISDIR(status.st_mode)
        if status and name_of(path) == ".git":
            self._checkouts.add(parent(path))
        if is_folder and name_of(path) == ".git":
            if above.zone.is_whole:
                self.sync_repository(path, is_first_sight=arrived is None)
            return
        is_file = status is not None and _is_file(status)
        if entry and not (is_folder if entry.state.is_folder else is_file and entry.state.is_file):
            self._remove(path, entry, max(_time_of_removal(path), arrived or 0))
            entry = None
        if status and is_file:
            above.has_guarded |= is_guarded
            if entry or is_guarded or self.coverage.covers_file(path, status.st_size, above.zone):
                self._compare_file(path, status, entry, is_guarded, arrived)
        elif status and is_folder:
            known = None if is_coverage_new or entry is None else self.folders.get(path)
            if zone := known.zone if known else self.coverage.zone_of(path, above.zone):
                when = None if arrived is None else max(arrived, status.st_ctime)
                self._enter(path, status, entry, zone, when, is_deep=is_deep, is_coverage_new=is_coverage_new)
            elif entry:
                self._remove(path, entry, None)

    def sync_repository(self, git_folder: str, *, is_first_sight: bool = False) -> None:
        old, new = self._manifest.get(git_folder), self._repositories.entry_for(git_folder)
        if new is None:
            if old:
                self._remove(git_folder, old, time.time())
        elif old is None or old.state != new.state:
            self._manifest.put([(git_folder, new)])
            if not is_first_sight:
                self._transitions.add(git_folder, _state_of(old), new.state, time.time())

    def _compare_file(
        self, path: str, status: os.stat_result, entry: Entry | None, is_guarded: bool, arrived: float | None
    ) -> None:
        if name_of(path) in PROFILE_NAMES and path not in self.profiles:
            self.profiles.add(path)
            self.has_profile_news = True
        self._note_hard_link(path, status)
        if entry is None or entry.stamp != stamp_number(status):
            when = None if arrived is None else max(arrived, status.st_ctime)
            self._changed[path] = _Changed(status, entry, when, is_guarded)
            self.has_profile_news |= name_of(path) in PROFILE_NAMES
        elif is_guarded and entry.state.is_unread and status.st_size <= self.coverage.max_bytes(is_guarded=True):
            self._changed[path] = _Changed(status, entry, None, is_guarded)

    def _enter(
        self,
        path: str,
        status: os.stat_result,
        entry: Entry | None,
        zone: Zone,
        when: float | None,
        *,
        is_deep: bool = False,
        is_coverage_new: bool = False,
    ) -> None:
        """A new or changed folder is listed at once, and any other waits for its turn."""
        state, known = State(status.st_mode), self.folders.get(path)
        is_changed = entry is None or entry.state != state or entry.inode != inode_number(status)
        if is_changed:
            # All that a new folder holds is new too, so it counts as listed while it was empty.
            stamp = entry.stamp if entry else None if when is None else LISTED
            self._manifest.put([(path, Entry(state, stamp, inode_number(status)))])
            if when is not None and zone.is_whole and (entry is None or entry.state != state):
                self._transitions.add(path, _state_of(entry), state, when)
        self.folders[path] = known if known and known.zone == zone else Folder(zone)
        if when is not None and (is_changed or is_deep):
            self._pending_lists.append((path, when))
            self._list_pending()
        elif known is None or known.zone != zone:
            self.unlisted[path] = is_coverage_new

    def _list_pending(self) -> None:
        """One loop serves a whole new subtree, which may be deeper than Python's stack."""
        if len(self._pending_lists) > 1:
            return
        while self._pending_lists:
            self.list_folder(*self._pending_lists[0], is_deep=True)
            self._pending_lists.popleft()

    def _remove(self, path: str, entry: Entry, when: float | None) -> None:
        """With no time, the path only leaves the journal's coverage."""
        gone = [(path, entry), *(self._manifest.below(path) if entry.state.is_folder else ())]
        self._manifest.remove(inner for inner, _ in gone)
        for inner, old in gone:
            self._changed.pop(inner, None)
            self.hard_links.discard(inner)
            self.has_profile_news |= inner in self.profiles
            self.profiles.discard(inner)
            self.unlisted.pop(inner, None)
            folder = self.folders.pop(inner, None)
            if folder:
                self._unwatch(inner)
            if old.state.is_repository:
                self._repositories.forget(inner)
            if when is None or (folder and not folder.zone.is_whole):
                self._transitions.released.add(old.state.content)
            else:
                self._transitions.add(inner, old.state, None, when)

    def _note_hard_link(self, path: str, status: os.stat_result) -> None:
        if status.st_nlink > 1 and len(self.hard_links) < MAX_HARD_LINKS:
            self.hard_links.add(path)


def _status(path: str) -> os.stat_result | None:
    """Raises `PermissionError`, since a file that cannot be seen is not gone."""
    try:
        return os.lstat(path)
    except PermissionError:
        raise
    except (OSError, ValueError):
        return None


def _regular_files_in(folder: str) -> set[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        return {entry.name for entry in entries if entry.is_file(follow_symlinks=False)}
    return set()


def _state_of(entry: Entry | None) -> State | None:
    return entry.state if entry else None


def _is_file(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)


def _time_of_removal(path: str) -> float:
    """No later than the last change of its folder."""
    with suppress(OSError, ValueError):
        return os.lstat(parent(path)).st_ctime
    return time.time()


def _is_unchanged(before: Entry | None, now: Entry, status: os.stat_result) -> bool:
    return before is not None and before.state in (now.state, State.unread(status))
