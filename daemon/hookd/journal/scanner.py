"""Find the guarded files and note their versions. A folder or file whose stamp is unchanged costs one `stat`."""

import os
import stat
from itertools import filterfalse, islice
from time import monotonic

from msgspec import Struct

from hookd.config.scope import Scope
from hookd.host import Host
from hookd.host.copies import MAX_CALL_BYTES, MAX_CALL_FILES
from hookd.host.files import Kind, list_folder
from hookd.host.stamps import Stamp, is_settled, stamp_of
from hookd.journal.keeper import Keeper
from hookd.model.caching import BoundedDict, cached_property
from hookd.model.observed import Version
from hookd.model.paths import all_upwards, child

MAX_FOLDERS = 20_000
MAX_FILES = 50_000
MAX_CACHED = 100_000
COPYING_SECONDS = 1.5
BARREN_SECONDS = 600
MAX_WALKS = 64

Snapshot = dict[str, Version]


class Search(Struct, frozen=True):
    scope: Scope
    start: str
    skipped: frozenset[str] = frozenset()  # folders


class Guarded(Struct, frozen=True):
    searches: tuple[Search, ...] = ()
    files: tuple[str, ...] = ()


class _Listing(Struct, frozen=True, gc=False):
    stamp: Stamp | None  # None while the folder could still change without changing it
    files: tuple[str, ...]
    folders: tuple[str, ...]
    is_covered: bool  # the folder itself


class _Walk:
    """A search that skipped nothing."""

    def __init__(self, folders: list[str], listings: dict[str, _Listing]) -> None:
        self.ended = monotonic()
        self._folders = folders
        self._listings = listings

    @cached_property
    def barren(self) -> frozenset[str]:
        return frozenset(self._folders) - all_upwards(filter(self._is_fruitful, self._folders))

    def _is_fruitful(self, folder: str) -> bool:
        listing = self._listings.get(folder)
        return listing is None or bool(listing.files) or listing.is_covered


class Scanner:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self._listings: dict[Scope, dict[str, _Listing]] = {}
        self._walks = BoundedDict[tuple[Scope, str], _Walk](MAX_WALKS)
        self._listed = 0
        self._versions: Snapshot = {}

    def scan(self, guarded: Guarded, host: Host) -> tuple[Snapshot, bool]:
        """The versions, and whether there were too many files to see them all."""
        paths, is_truncated = list(filter(host.files.status, guarded.files)), False
        for search in guarded.searches:
            files, folders = self.find(search, host)
            paths += files[:MAX_FILES]
            is_truncated |= len(folders) > MAX_FOLDERS or len(files) > MAX_FILES
            if folders and not search.skipped:
                self._walks[search.scope, search.start] = _Walk(folders, self._listings.get(search.scope, {}))
        return self.versions(paths, host), is_truncated

    def versions(self, paths: list[str], host: Host) -> Snapshot:
        """New content is copied, as far as one call's allowance goes. The rest has its turn in later scans."""
        if len(self._versions) > MAX_CACHED:
            self._versions = {}
        snapshot, known, check = {}, self._versions, host.budget.check
        room, files_left, deadline = MAX_CALL_BYTES, MAX_CALL_FILES, monotonic() + COPYING_SECONDS
        for path in paths:
            check()
            try:
                status = os.lstat(path)
            except (OSError, ValueError):
                continue
            version = known.get(path)
            if version is None or not version.is_settled or version.stamp != stamp_of(status):
                if stat.S_ISDIR(status.st_mode):
                    continue
                if status.st_size <= room and files_left and monotonic() < deadline:
                    host.budget.before_reading(status.st_size)
                    version = known[path] = self._keeper.keep(path, status)
                    room, files_left = room - (status.st_size if version.digest else 0), files_left - 1
                else:
                    version = Version(stamp_of(status), status.st_mode, None, False)
            snapshot[path] = version
        return snapshot

    def barren(self, scope: Scope, start: str) -> frozenset[str]:
        """The folders in and below which a recent search found nothing."""
        walk = self._walks.get((scope, start))
        return walk.barren if walk and monotonic() < walk.ended + BARREN_SECONDS else frozenset()

    def find(self, search: Search, host: Host) -> tuple[list[str], list[str]]:
        """The covered files, and the folders that were met. It stops once either is over its limit."""
        scope, start, skipped = search.scope, search.start, search.skipped
        if not host.files.is_folder(start):
            return [start] if scope.covers(start, False, host) else [], []
        files, folders, listings, check = list[str](), [start], self._listings_of(scope), host.budget.check
        for folder in islice(folders, MAX_FOLDERS):
            check()
            try:
                status = os.lstat(folder)
            except OSError:
                continue
            listing = listings.get(folder)
            if listing is None or listing.stamp != stamp_of(status):
                listing = listings[folder] = _list(folder, status, scope, host)
                self._listed += 1
            files += listing.files
            folders += filterfalse(skipped.__contains__, listing.folders) if skipped else listing.folders
            if len(files) > MAX_FILES:
                break
        return files, folders

    def forget(self, digests: set[str]) -> None:
        self._versions = {path: kept for path, kept in list(self._versions.items()) if kept.digest not in digests}

    def _listings_of(self, scope: Scope) -> dict[str, _Listing]:
        if self._listed > MAX_CACHED:
            self._listings, self._listed = {}, 0
            self._walks.clear()
        return self._listings.setdefault(scope, {})


def _list(folder: str, status: os.stat_result, scope: Scope, host: Host) -> _Listing:
    stamp, files, folders = stamp_of(status) if is_settled(status) else None, [], []
    for name, kind in list_folder(folder, host.budget).items():
        host.budget.check()
        path = child(folder, name)
        if kind is Kind.FOLDER:
            if scope.may_cover_below(path, host):
                folders.append(path)
        elif scope.covers(path, False, host):
            files.append(path)
    return _Listing(stamp, tuple(files), tuple(folders), scope.covers(folder, True, host))
