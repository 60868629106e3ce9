"""Content-addressed copies of files. Writing the same copy twice is harmless, so any thread may."""

import hashlib
import os
import stat
import time
from collections.abc import Set
from contextlib import suppress

from hookd.host.copies import MAX_AGE_SECONDS, MAX_FILE_BYTES, MAX_STORE_BYTES, copies_folder, copy_path
from hookd.host.saving import make_private_folder, write_atomically
from hookd.host.stamps import is_settled, stamp_of
from hookd.model.observed import Version
from hookd.model.places import Places


class Keeper:
    def __init__(self, places: Places) -> None:
        make_private_folder(copies_folder(places))
        self._places = places
        self.bytes_since_sweep = 0

    def keep(self, path: str, status: os.stat_result) -> Version:
        """Copy a file or symlink. The version has no digest if that cannot be done."""
        settled, digest = is_settled(status), None
        if status.st_size <= MAX_FILE_BYTES:
            try:
                digest = self._store(_content(path, status))
            except OSError:
                settled = False  # try again next time
        return Version(stamp_of(status), status.st_mode, digest, settled)

    def holds(self, version: Version) -> bool:
        return version.digest is not None and self.refresh(version.digest)

    def refresh(self, digest: str) -> bool:
        """Count a copy's age from now. False if it is gone."""
        try:
            os.utime(copy_path(self._places, digest))
        except OSError:
            return False
        return True

    def sweep(self, in_use: Set[str]) -> set[str]:
        """Delete the copies that are too old, and the oldest while the store is too large. Returns their digests."""
        self.bytes_since_sweep = 0
        copies, removed = [], set()
        with suppress(OSError), os.scandir(copies_folder(self._places)) as entries:
            for entry in entries:
                with suppress(OSError):
                    copies.append((entry.name in in_use, entry.stat().st_mtime, entry.stat().st_size, entry.name))
        size = sum(size for _, _, size, _ in copies)
        for is_used, kept, its_size, digest in sorted(copies):
            if size > MAX_STORE_BYTES or (not is_used and kept < time.time() - MAX_AGE_SECONDS):
                self.delete(digest)
                size -= its_size
                removed.add(digest)
        return removed

    def delete(self, digest: str) -> None:
        with suppress(OSError):
            os.unlink(copy_path(self._places, digest))

    def _store(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        if not self.refresh(digest):
            write_atomically(copy_path(self._places, digest), content, 0o600)
            self.bytes_since_sweep += len(content)
        return digest


def _content(path: str, status: os.stat_result) -> bytes:
    if stat.S_ISLNK(status.st_mode):
        return os.fsencode(os.readlink(path))
    if not stat.S_ISREG(status.st_mode):
        return b""
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
        return file.read(status.st_size)
