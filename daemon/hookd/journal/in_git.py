"""Whether git holds what a file contained."""

import mmap
import os
import re
import struct
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import suppress

from hookd.host import Host
from hookd.journal.mirrors.git_folder import object_folders
from hookd.model.paths import child, parent, relative

# Where a file's content is after a commit, a switch or a stash. A stash's third parent has its untracked files.
_REVISIONS = ("HEAD", "HEAD@{1}", "refs/stash", "refs/stash^3")
MAX_PATHSPECS = 100
MAX_POINTER_BYTES = 200

# A pack's index, version 2: a header, 256 running counts by first byte, and the sorted ids. See gitformat-pack(5).
_INDEX_HEADER = b"\377tOc\0\0\0\2"
_COUNT_AT = len(_INDEX_HEADER) + 255 * 4
_IDS_AT = _COUNT_AT + 4
_ID_BYTES = 20


class Blobs:
    """Looks ids up in the repositories as they are now. It starts no git, so any call can afford it."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._folders: dict[str, list[str]] = {}
        self._indexes: dict[str, list[mmap.mmap]] = {}

    def has(self, id_: bytes, path: str) -> bool:
        """Whether the repository around the path has that blob."""
        checkout = self._host.checkout_of(parent(path))
        if checkout is None or len(id_) != _ID_BYTES:
            return False
        if checkout not in self._folders:
            folders = self._folders[checkout] = object_folders(self._common_folder(checkout))
            self._indexes[checkout] = [index for folder in folders for index in self._indexes_in(f"{folder}/pack")]
        name = f"{id_[:1].hex()}/{id_[1:].hex()}"
        is_loose = any(os.path.exists(child(folder, name)) for folder in self._folders[checkout])
        return is_loose or any(_lists(index, id_) for index in self._indexes[checkout])

    def _common_folder(self, checkout: str) -> str:
        files, git_folder = self._host.files, self._host.git_folder(checkout)
        return files.resolve((files.read_text(child(git_folder, "commondir")) or ".").strip(), git_folder)

    def _indexes_in(self, folder: str) -> Iterator[mmap.mmap]:
        for name in self._host.files.entries(folder):
            if name.endswith(".idx") and self._host.files.is_file(child(folder, name)):
                with suppress(OSError, ValueError), open(child(folder, name), "rb") as file:
                    index = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                    if len(index) > _IDS_AT and index[: len(_INDEX_HEADER)] == _INDEX_HEADER:
                        yield index


def _lists(index: mmap.mmap, id_: bytes) -> bool:
    def id_at(place: int) -> bytes:
        return index[_IDS_AT + place * _ID_BYTES : _IDS_AT + (place + 1) * _ID_BYTES]

    (count,) = struct.unpack_from(">I", index, _COUNT_AT)
    return id_at(bisect_left(range(count), id_, key=id_at)) == id_


def committed_by_size(sizes: Mapping[str, int], unread: set[str], host: Host) -> set[str]:
    """The files that a recent commit has at that size: in LFS, or for those whose id is not known as a blob."""
    by_checkout: dict[str, list[str]] = {}
    for path in sizes:
        if checkout := host.checkout_of(parent(path)):
            by_checkout.setdefault(checkout, []).append(path)
    found = set()
    for checkout, paths in by_checkout.items():
        uses_lfs = host.files.is_folder(child(host.git_folder(host.main_checkout(checkout)), "lfs"))
        wanted = {path for path in paths if uses_lfs or path in unread}
        for path, id_, size in _recent_blobs(checkout, wanted, host):
            pointer = host.git.ask(checkout, "cat-file", "blob", id_) if uses_lfs and size < MAX_POINTER_BYTES else ""
            if (path in unread and size == sizes[path]) or f"\nsize {sizes[path]}\n" in (pointer or ""):
                found.add(path)
    return found


def _recent_blobs(checkout: str, paths: set[str], host: Host) -> Iterator[tuple[str, str, int]]:
    """The path, id and size of each version."""
    pathspecs = [f":(literal){relative(path, checkout)}" for path in paths] if len(paths) <= MAX_PATHSPECS else []
    for revision in _REVISIONS if paths else ():
        for line in host.git.names(checkout, "ls-tree", "-r", "-l", revision, "--", *pathspecs) or ():
            entry = re.fullmatch(r"\d+ blob (\w+) +(\d+)\t(.*)", line, re.DOTALL)
            if entry and (path := child(checkout, entry[3])) in paths:
                yield path, entry[1], int(entry[2])
