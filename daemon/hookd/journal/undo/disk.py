"""What a path holds now."""

import os
import stat
from collections.abc import Collection
from contextlib import suppress

from msgspec import Struct

from hookd.host.stamps import stamp_of
from hookd.journal.reading import OPEN_FLAGS, id_of
from hookd.journal.states import State, content_id

# A larger file is read only if its size says that it may be one of the recorded versions.
MAX_READ_BYTES = 32 << 20


class Present(Struct, frozen=True, gc=False):
    state: State | None = None
    stamp: object = None  # differs once the file has changed
    identity: bytes = b""  # what the journal calls its content if it has not read it


def look_at(path: str, recorded: Collection[State] = ()) -> Present:
    """In the terms of the path's `recorded` states. Raises `OSError` if it cannot be seen."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return Present()
    if stat.S_ISDIR(status.st_mode):
        return Present(State(status.st_mode))
    state = unread = State.unread(status)
    may_match = status.st_size <= MAX_READ_BYTES or any(known.size == status.st_size for known in recorded)
    if may_match and not any(known.content == unread.content for known in recorded):
        if stat.S_ISLNK(status.st_mode):
            target = os.fsencode(os.readlink(path))
            state = State(status.st_mode, len(target), content_id(len(target), [target]))
        elif stat.S_ISREG(status.st_mode) and (id_ := id_of_file(path)):
            state = State(status.st_mode, status.st_size, id_)
    return Present(state, stamp_of(status), unread.content)


def id_of_file(path: str) -> bytes | None:
    with suppress(OSError), open(os.open(path, OPEN_FLAGS), "rb") as file:
        return id_of(file, os.fstat(file.fileno()).st_size)
    return None


def id_of_unreadable(path: str, mode: int) -> bytes | None:
    """Its owner may read it for a moment."""
    with suppress(OSError):
        os.chmod(path, mode | stat.S_IRUSR)
        try:
            return id_of_file(path)
        finally:
            os.chmod(path, mode)
    return None
