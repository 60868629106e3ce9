"""The names inside tar and zip files. Nothing is unpacked."""

import stat
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hookd.host.files import Files, Kind

MAX_ARCHIVE_BYTES = 32 << 20
MAX_UNPACKED_BYTES = 128 << 20
MAX_MEMBERS = 20_000
# Decompression cannot be interrupted, and a small file can hold a great deal.


class Member(NamedTuple):
    name: str
    kind: Kind
    target: str | None = None  # of a symlink, if it is known


def list_members(files: Files, path: str) -> list[Member] | None:
    """None for a file that is too large, damaged or in another format."""
    status = files.status(path)
    if status is None or not stat.S_ISREG(status.st_mode) or status.st_size > MAX_ARCHIVE_BYTES:
        return None
    files.budget.load("tarfile", "zipfile")
    files.budget.wait()
    files.budget.before_processing(status.st_size)
    members = []
    try:
        for member in islice(_read(path), MAX_MEMBERS + 1):
            files.budget.check()
            members.append(member)
    except Exception:  # each decompressor has errors of its own, with no common base
        return None
    return members if len(members) <= MAX_MEMBERS else None


def _read(path: str) -> Iterator[Member]:
    import tarfile
    import zipfile

    if not tarfile.is_tarfile(path):
        with zipfile.ZipFile(path) as zipped:
            for item in zipped.infolist():
                kind = Kind.LINK if stat.S_ISLNK(item.external_attr >> 16) else Kind.FILE
                yield Member(item.filename, Kind.FOLDER if item.is_dir() else kind)
        return
    with tarfile.open(path) as archive:
        for entry in archive:
            if entry.offset_data + entry.size > MAX_UNPACKED_BYTES:
                raise OverflowError(path)
            kind = Kind.FOLDER if entry.isdir() else Kind.LINK if entry.issym() else Kind.FILE
            yield Member(entry.name, kind, entry.linkname)
