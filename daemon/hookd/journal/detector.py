"""Finds the paths that may have changed: from inotify's events where it can, and otherwise by a scan."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from itertools import islice

from hookd.journal.manifest import stamp_number
from hookd.journal.repositories import Repositories
from hookd.journal.tree import LARGE_FILE_BYTES, Tree
from hookd.journal.watcher import Watcher, WatchLimit
from hookd.model.paths import is_within

SCAN_SECONDS = 0.1
PATHS_IN_A_SLICE = 100


class Detector:
    tree: Tree

    def __init__(self, repositories: Repositories, on_clash: Callable[[float], None], *, watches: bool) -> None:
        """`on_clash` hears of postponed files that have changed again, by the first place among them."""
        self._on_clash = on_clash
        self.met_watch_limit = False
        self.watcher: Watcher | None = None
        self._repositories = repositories
        self._dirty: dict[str, bool] = {}
        self._large: dict[str, bool] = {}  # dirty too, but left for the next call
        if watches:
            try:
                self.watcher = Watcher()
            except WatchLimit:
                self.met_watch_limit = sys.platform == "linux"

    @property
    def has_news(self) -> bool:
        return bool(self._dirty or self.tree.postponed.files or (self.watcher and self.watcher.has_news))

    def watch(self, folder: str) -> None:
        try:
            if self.watcher:
                self.watcher.watch(folder)
        except WatchLimit:
            self.close()
            self.met_watch_limit = True

    def unwatch(self, folder: str) -> None:
        if self.watcher:
            self.watcher.unwatch(folder)

    def close(self) -> None:
        if self.watcher:
            self.watcher.close()
            self.watcher = None

    def catch_up(self, *, scans: bool) -> bool:
        """Take in all that has changed until now, and say whether that succeeded. Without inotify it takes a scan.

        Where many files have changed, most are only postponed.
        """
        tree, was_watching = self.tree, self.watcher is not None
        self._take_events()
        tree.sync_root(is_watched=not self.watcher or self.watcher.is_watching(tree.root))
        self._dirty |= self._large
        self._large = {}
        self._sync_dirty(len(self._dirty), skips_large=False)
        for path in list(tree.hard_links) if scans else ():
            tree.sync(path)
        is_complete = True
        if self.watcher and self.watcher.has_overflowed:
            self.watcher.has_overflowed = False
            self._scan(float("inf"))
        elif not self.watcher and (scans or was_watching):
            is_complete = self._scan(SCAN_SECONDS)
        tree.flush()
        tree.refill_lost()
        return is_complete

    def work_ahead(self, *, skips_large: bool) -> None:
        """Take in a slice of the events between barriers. A large file that keeps changing would wear out the disk."""
        if not self._dirty:
            self._take_events()
        if self.watcher and self.watcher.has_overflowed:
            self.catch_up(scans=True)
        self._sync_dirty(PATHS_IN_A_SLICE, skips_large=skips_large)
        self.read_postponed(islice(self.tree.postponed.files, PATHS_IN_A_SLICE))

    def read_postponed(self, paths: Iterable[str]) -> None:
        tree = self.tree
        waiting = {path: tree.postponed.files[path] for path in paths if path in tree.postponed.files}
        for path, one in waiting.items():
            tree.sync(path, arrived=one.arrived)
        tree.flush()
        if waiting:
            self._take_events()  # What was just read may have been a later version.
            tree.postponed.remove(waiting)

    def update_mirrors(self) -> None:
        for folder in self._repositories.update():
            self.watch(folder)
        self.tree.refill_lost()

    def _take_events(self) -> None:
        events, postponed = self.watcher.take() if self.watcher else {}, self.tree.postponed
        if postponed.files:
            knows_all = self.watcher and not self.watcher.has_overflowed
            self._on_clash(postponed.first_place_among(events if knows_all else [self.tree.root]))
        for path, is_new in events.items():
            path = self._repositories.owner_of(path) or path
            self._dirty[path] = is_new or self._dirty.get(path, False)

    def _sync_dirty(self, count: int, *, skips_large: bool) -> None:
        # Git folders go first, so that the files which git has just written are known to be held.
        for git_folder in self._dirty.keys() & self._repositories.git_folders:
            del self._dirty[git_folder]
            self._sync_repository(git_folder)
        tree = self.tree
        with tree.postponed.allowed() if self.watcher else nullcontext():
            for path in list(self._dirty)[:count]:
                is_new = self._dirty.pop(path)
                if skips_large and _size_of(path) > LARGE_FILE_BYTES:
                    self._large[path] = is_new
                elif is_new or path in tree.folders or not tree.postponed.takes(path):
                    tree.sync(path, is_new=is_new)

    def _sync_repository(self, git_folder: str) -> None:
        if is_within(git_folder, self.tree.root):
            self.tree.sync_repository(git_folder)
        else:  # that of a worktree's main checkout
            self._repositories.entry_for(git_folder)

    def _scan(self, seconds: float) -> bool:
        """Each folder whose entries changed or that holds guarded files, and then the others for so long."""
        tree, rest = self.tree, []
        for git_folder in list(self._repositories.git_folders):
            self._sync_repository(git_folder)
        for path, is_due in list(self._folders_due()):
            if is_due:
                tree.list_folder(path)
            else:
                rest.append(path)
        deadline = tree.deadline_in(seconds)
        for done, path in enumerate(rest):
            if tree.is_past(deadline):
                tree.unlisted = dict.fromkeys(rest[done:], False) | tree.unlisted
                return False
            tree.list_folder(path)
        return True

    def _folders_due(self) -> Iterator[tuple[str, bool]]:
        for path, folder in self.tree.folders.items():
            # One that was away when its turn came is neither listed nor waiting, and may be back.
            if folder.was_listed or path not in self.tree.unlisted:
                with suppress(OSError):
                    yield path, folder.has_guarded or folder.stamp != stamp_number(os.lstat(path))


def _size_of(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0
