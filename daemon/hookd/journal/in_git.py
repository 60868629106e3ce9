"""Whether git holds what a file contained."""

import os
import re
import struct
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import suppress

from msgspec import Struct

from hookd.host import Host
from hookd.host.stamps import Stamp, is_settled, stamp_of
from hookd.journal.mirrors.git_folder import common_folder, object_folders
from hookd.journal.reading import OPEN_FLAGS
from hookd.model.caching import BoundedDict
from hookd.model.paths import child, parent, relative

# Where a file's content is after a commit, a switch or a stash. A stash's third parent has its untracked files.
_REVISIONS = ("HEAD", "HEAD@{1}", "refs/stash", "refs/stash^3")
MAX_CHECKOUTS = 64
MAX_PATHSPECS = 100
MAX_POINTER_BYTES = 200

# A pack's index, version 2: a header, 256 running counts by first byte, and the sorted ids. See gitformat-pack(5).
_INDEX_HEADER = b"\377tOc\0\0\0\2"
_COUNTS_AT = len(_INDEX_HEADER)
_IDS_AT = _COUNTS_AT + 256 * 4
_ID_BYTES = 20


class _ObjectStore(Struct, frozen=True):
    """Where a checkout's objects are."""

    folders: list[str]
    indexes: list[str]  # of its packs
    stamps: dict[str, Stamp]  # of the paths that this was read from


_known_stores = BoundedDict[str, _ObjectStore](MAX_CHECKOUTS)


class Blobs:
    """Looks ids up in the repositories as they are now. It starts no git, so any call can afford it."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._stores: dict[str, _ObjectStore] = {}

    def has(self, id_: bytes, path: str) -> bool:
        """Whether the repository around the path has that blob."""
        checkout = self._host.checkout_of(parent(path))
        if checkout is None or len(id_) != _ID_BYTES:
            return False
        store = self._stores[checkout] = self._stores.get(checkout) or _store_of(checkout, self._host)
        name = f"{id_[:1].hex()}/{id_[1:].hex()}"
        is_loose = any(os.access(child(folder, name), os.F_OK) for folder in store.folders)
        return is_loose or any(_lists(index, id_) for index in store.indexes)


def _store_of(checkout: str, host: Host) -> _ObjectStore:
    files, known = host.files, _known_stores.get(checkout)
    if known and all(stamp_of(files.status(path)) == stamp for path, stamp in known.stamps.items()):
        return known
    folders = object_folders(common_folder(host.git_folder(checkout)))
    packs = [files.resolve("pack", folder) for folder in folders]
    sources = [child(checkout, ".git"), *packs, *(f"{folder}/info/alternates" for folder in folders)]
    stamps = {path: stamp_of(files.status(path)) for path in sources}
    may_keep = all(is_settled(files.status(path)) for path in sources)
    indexes = [child(pack, name) for pack in packs for name in files.entries(pack) if name.endswith(".idx")]
    store = _ObjectStore(folders, list(filter(files.is_file, indexes)), stamps)
    if may_keep:
        _known_stores[checkout] = store
    return store


def _lists(index: str, id_: bytes) -> bool:
    def id_at(place: int) -> bytes:
        return os.pread(descriptor, _ID_BYTES, _IDS_AT + place * _ID_BYTES)

    with suppress(OSError):
        descriptor = os.open(index, OPEN_FLAGS)
        try:
            head = os.read(descriptor, _IDS_AT)
            if len(head) == _IDS_AT and head.startswith(_INDEX_HEADER):
                start, end = struct.unpack_from(">II", head, _COUNTS_AT + (id_[0] - 1) * 4)
                return id_at(bisect_left(range(end), id_, start if id_[0] else 0, key=id_at)) == id_
        finally:
            os.close(descriptor)
    return False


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
