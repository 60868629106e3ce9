"""What a path holds at one time."""

import hashlib
import os
import stat
from collections.abc import Iterable

from msgspec import Struct

# The mode of a `.git` folder, as git itself marks a repository in a tree. Its content is the name of its mirror.
REPOSITORY = 0o160000
# Stands in for the id of content that was never read. It follows the file through a rename.
_UNREAD = b"?"
_ID_BYTES = 20


class State(Struct, frozen=True, gc=False):
    """`None` in its place says that nothing is there."""

    mode: int
    size: int = 0
    content: bytes = b""  # git's id for a blob of these bytes, or of a symlink's target

    @classmethod
    def unread(cls, status: os.stat_result) -> "State":
        identity = b"%d %d %d" % (status.st_ino, status.st_size, status.st_mtime_ns)
        return cls(status.st_mode, status.st_size, _UNREAD + hashlib.blake2b(identity, digest_size=8).digest())

    @property
    def is_file(self) -> bool:
        """A symlink counts as one."""
        return stat.S_ISREG(self.mode) or stat.S_ISLNK(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_repository(self) -> bool:
        return stat.S_IFMT(self.mode) == REPOSITORY

    @property
    def is_unread(self) -> bool:
        return self.is_file and len(self.content) != _ID_BYTES


Columns = tuple[int | None, int | None, bytes | None]


def columns_of(state: State | None) -> Columns:
    return (state.mode, state.size, state.content) if state else (None, None, None)


def state_from(mode: int | None, size: int | None, content: bytes | None) -> State | None:
    return None if mode is None else State(mode, size or 0, content or b"")


def content_id(size: int, chunks: Iterable[bytes]) -> bytes:
    """The id that git gives these bytes, so that what git already holds needs no copy."""
    digest = hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()
