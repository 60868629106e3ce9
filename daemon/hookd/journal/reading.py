"""Reading a project's files, which may change or turn into something else at any time."""

import os
import stat
from functools import partial
from typing import BinaryIO

from hookd.journal.states import content_id

CHUNK_BYTES = 1 << 20
OPEN_FLAGS = os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW


def read_file(path: str, status: os.stat_result) -> bytes | None:
    try:
        if stat.S_ISLNK(status.st_mode):
            return os.fsencode(os.readlink(path))
        descriptor = os.open(path, OPEN_FLAGS)
        try:
            return os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
    except OSError:
        return None


def id_of(file: BinaryIO, size: int) -> bytes:
    return content_id(size, iter(partial(file.read, CHUNK_BYTES), b""))


def id_on_disk(path: str, status: os.stat_result) -> bytes | None:
    if not stat.S_ISREG(status.st_mode):
        target = read_file(path, status) if stat.S_ISLNK(status.st_mode) else None
        return None if target is None else content_id(len(target), [target])
    try:
        with open(os.open(path, OPEN_FLAGS), "rb") as file:
            return id_of(file, status.st_size)
    except OSError:
        return None
