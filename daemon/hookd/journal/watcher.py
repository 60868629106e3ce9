"""inotify on a project's folders. The kernel queues an event before a write returns, so a drained queue is complete."""

import errno
import sys
from contextlib import suppress

from hookd.model.paths import child

if sys.platform == "linux":
    from inotify_simple import INotify, flags

    _ARRIVALS = flags.CREATE | flags.MOVED_TO
    _EVENTS = _ARRIVALS | flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.MOVED_FROM | flags.DELETE
    _OPTIONS = flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK


class WatchLimit(Exception):
    """The system allows no more watches."""


class Watcher:
    def __init__(self) -> None:
        """Raises `WatchLimit`, also on a system without inotify."""
        if sys.platform != "linux":
            raise WatchLimit
        try:
            self._inotify = INotify(nonblocking=True)
        except OSError as error:
            raise WatchLimit from error
        self.has_overflowed = False
        self._folders: dict[int, str] = {}
        self._descriptors: dict[str, int] = {}
        # A folder may be renamed before its events are taken, so they stay under its descriptor until then.
        self._pending: dict[tuple[int, str], bool] = {}

    def fileno(self) -> int:
        return int(self._inotify.fileno())

    @property
    def has_news(self) -> bool:
        return bool(self._pending) or self.has_overflowed

    def is_watching(self, folder: str) -> bool:
        return self._folders.get(self._descriptors.get(folder, -1)) == folder

    def watch(self, folder: str) -> None:
        """Raises `WatchLimit`. A folder that is gone or cannot be read is passed over."""
        try:
            descriptor = self._inotify.add_watch(folder, _EVENTS | _OPTIONS)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                raise WatchLimit from error
            return
        if self._descriptors.get(folder, descriptor) != descriptor:
            self.unwatch(folder)
        self._folders[descriptor], self._descriptors[folder] = folder, descriptor

    def unwatch(self, folder: str) -> None:
        if self.is_watching(folder):  # Otherwise it has moved, and is watched under its new name.
            del self._folders[self._descriptors[folder]]
            with suppress(OSError):
                self._inotify.rm_watch(self._descriptors[folder])
        self._descriptors.pop(folder, None)

    def drain(self) -> bool:
        """Says whether the kernel had any events."""
        pending, events = self._pending, self._inotify.read(timeout=0)
        for descriptor, mask, _, name in events:
            if name:
                key = descriptor, name
                pending[key] = bool(mask & _ARRIVALS and mask & flags.ISDIR) or pending.get(key, False)
            elif mask & flags.Q_OVERFLOW:
                self.has_overflowed = True
            elif mask & flags.IGNORED:
                self._folders.pop(descriptor, None)
        return bool(events)

    def take(self) -> dict[str, bool]:
        """The paths that have had events, each with whether a folder arrived under that name."""
        self.drain()
        pending, self._pending, folders = self._pending, {}, self._folders
        return {child(folders[key], name): is_new for (key, name), is_new in pending.items() if key in folders}

    def close(self) -> None:
        self._inotify.close()
