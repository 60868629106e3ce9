"""Reads files, and sees to it that git or a copy holds what they contain."""

import fcntl
import os
import sqlite3
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import BinaryIO

from msgspec.structs import replace

from hookd.host.saving import make_private_folder
from hookd.host.stamps import is_settled
from hookd.journal.contents import Contents
from hookd.journal.eviction import LOST_SHARE
from hookd.journal.manifest import Entry
from hookd.journal.reading import OPEN_FLAGS, id_of, read_file
from hookd.journal.space import Space
from hookd.journal.states import State, content_id
from hookd.model.paths import parent

BATCH_FILES = 2000
BATCH_BYTES = 8 << 20
FICLONE = 0x40049409  # from linux/fs.h

Found = tuple[str, os.stat_result]


class Keeper:
    def __init__(self, contents: Contents, space: Space, database: sqlite3.Connection) -> None:
        self.ran_out_of_room = False
        self._contents = contents
        self._space = space
        self._database = database
        self._forgotten = {identity for (identity,) in database.execute("SELECT identity FROM forgotten")}

    def keep(
        self, files: Sequence[Found], *, asks_git: bool, is_urgent: bool, guarded: Container[str] = ()
    ) -> Iterator[tuple[str, Entry]]:
        """An entry for each file, which is unread if its content is not held."""
        for batch in _batches(files):
            unsettled = {path for path, status in batch if not is_settled(status)}  # before they are read
            read = [
                (path, status, None if self._is_forgotten(status) else read_file(path, status))
                for path, status in batch
            ]
            ids = {path: content_id(len(data), [data]) for path, _, data in read if data is not None}
            in_git = self._contents.mirrors.holding(ids.values()) if asks_git else set()
            for path, status, data in read:
                if data is None or not (ids[path] in in_git or self._copy(ids[path], data, is_urgent, path in guarded)):
                    yield path, Entry.seen(status, State.unread(status))
                else:
                    state = State(status.st_mode, len(data), ids[path])
                    entry = Entry.seen(status, state, is_copy=ids[path] not in in_git)
                    yield path, replace(entry, stamp=None) if path in unsettled else entry

    def keep_large(self, path: str, status: os.stat_result, is_tracked: Callable[[str], bool]) -> Entry:
        """A file past the cap is held only where that is free: by git, or as a reflink."""
        size = status.st_size
        with suppress(OSError), open(os.open(path, OPEN_FLAGS), "rb") as file:
            if is_tracked(path) and self._contents.mirrors.holding([id_ := id_of(file, size)]):
                return Entry.seen(status, State(status.st_mode, size, id_))
            # A reflink counts once the file has changed, and is of no use if it would be evicted then.
            if size <= self._space.settings.max_bytes * LOST_SHARE and not self._is_forgotten(status):
                return Entry.seen(status, State(status.st_mode, size, self._clone(file, size)), is_copy=True)
        return Entry.seen(status, State.unread(status))

    def _is_forgotten(self, status: os.stat_result) -> bool:
        return bool(self._forgotten) and State.unread(status).content in self._forgotten

    def _copy(self, id_: bytes, data: bytes, is_urgent: bool, is_guarded: bool) -> bool:
        if self._contents.has_copy(id_):
            self._contents.pinned.add(id_)
            return True
        if self._space.take(len(data), self._database, self._contents, is_urgent=is_urgent, is_guarded=is_guarded):
            with suppress(OSError):
                self._contents.add(id_, data)
                return True
        self.ran_out_of_room = True
        return False

    def _clone(self, file: BinaryIO, size: int) -> bytes:
        """Raises `OSError` where the file system has no reflinks."""
        draft = self._contents.path_of(b"draft")
        make_private_folder(parent(draft))
        try:
            with open(draft, "w+b", opener=partial(os.open, mode=0o600)) as clone:
                fcntl.ioctl(clone, FICLONE, file.fileno())
                id_ = id_of(clone, size)
        except OSError:
            os.unlink(draft)
            raise
        self._contents.add_clone(id_, size, draft)
        return id_


def _batches(files: Sequence[Found]) -> Iterator[list[Found]]:
    batch, size = [], 0
    for found in files:
        batch.append(found)
        size += found[1].st_size
        if len(batch) >= BATCH_FILES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
