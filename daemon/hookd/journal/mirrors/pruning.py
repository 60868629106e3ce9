"""What mirrors cost, and what goes first. A link is free until git drops its own."""

import os
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from enum import IntEnum

from msgspec import Struct

from hookd.journal.mirrors.git_folder import LFS_OBJECTS, entries_of, files_below, is_repository, object_folders
from hookd.journal.mirrors.mirror import Mirror


class Usage(Struct, frozen=True):
    bytes: int = 0  # that only the mirrors take
    repositories: int = 0
    gaps: tuple[str, ...] = ()  # a sentence for each thing that is not covered


class Kind(IntEnum):
    """In the order in which they give way to the budget."""

    UNUSED_MIRROR = 0  # of a repository that is gone, and that no record names
    DROPPED_OBJECTS = 1  # most are in a newer pack too
    DROPPED_MODULE = 2
    REMOVED_WORKTREE = 3
    COPIES = 4
    NEEDED_MIRROR = 5  # The only way back to a deleted repository. Half of one is no use, so it goes whole.


class Prunable(Struct, frozen=True):
    kind: Kind
    mirror: Mirror
    part: str
    files: dict[str, os.stat_result]

    @property
    def since(self) -> float:
        """Removing a link sets the ctime of the others, so this is when git dropped the last of the files."""
        return max((status.st_ctime for status in self.files.values()), default=0)

    @property
    def bytes(self) -> int:
        return _own_bytes(self.files.values()) + self.shared_bytes

    @property
    def shared_bytes(self) -> int:
        """Each worktree's journal has a link to what git dropped, and pays its share."""
        shared = (status for status in self.files.values() if status.st_nlink > 1)
        return sum(status.st_size // status.st_nlink for status in shared) if self.kind is Kind.DROPPED_OBJECTS else 0


def usage_of(mirrors: list[Mirror]) -> Usage:
    live = [mirror for mirror in mirrors if mirror.is_live]
    own = sum(_own_bytes(_files(mirror.folder).values()) for mirror in mirrors)
    shared = sum(one.shared_bytes for mirror in live for one in _prunable(mirror, is_needed=True))
    return Usage(own + shared, len(live), tuple(gap for mirror in live for gap in _gaps(mirror)))


def to_prune(mirrors: list[Mirror], max_bytes: float, dropped_before: float, needed: Container[str]) -> list[Prunable]:
    excess, chosen = usage_of(mirrors).bytes - max_bytes, []
    prunable = [one for mirror in mirrors for one in _prunable(mirror, is_needed=mirror.name in needed)]

    def is_expired(one: Prunable) -> bool:
        return one.kind < Kind.COPIES and one.since < dropped_before

    for one in sorted(prunable, key=lambda one: (not is_expired(one), one.kind, one.since)):
        if is_expired(one) or (excess > 0 and one.bytes):
            chosen.append(one)
            excess -= one.bytes
    return chosen


def _prunable(mirror: Mirror, *, is_needed: bool) -> Iterator[Prunable]:
    if not mirror.is_live:
        yield Prunable(Kind.NEEDED_MIRROR if is_needed else Kind.UNUSED_MIRROR, mirror, "", _files(mirror.folder))
        return
    for kept in entries_of(mirror.removed):
        yield Prunable(Kind.REMOVED_WORKTREE, mirror, kept.path, _files(kept.path))
    for path, part in mirror.about.parts.items():
        source, target = mirror.about.git_folder + path, mirror.git + path
        if path and not is_repository(source):
            yield Prunable(Kind.DROPPED_MODULE, mirror, path, _files(target))
            continue
        dropped = _dropped(f"{target}/{LFS_OBJECTS}", [f"{source}/{LFS_OBJECTS}"])
        if part.unlinked:
            yield Prunable(Kind.COPIES, mirror, path, _files(f"{target}/objects"))
        else:
            dropped += _dropped(f"{target}/objects", object_folders(source))
        yield from (Prunable(Kind.DROPPED_OBJECTS, mirror, path, files) for files in dropped)


def _dropped(folder: str, sources: list[str]) -> list[dict[str, os.stat_result]]:
    """The files that none of the sources has any more. A pack is grouped with its index."""
    in_git = {_stem(name) for source in sources for name, _ in files_below(source)}
    groups: dict[str, dict[str, os.stat_result]] = {}
    for name, entry in files_below(folder):
        if _stem(name) not in in_git:
            with suppress(OSError):
                groups.setdefault(_stem(name), {})[entry.path] = entry.stat(follow_symlinks=False)
    return list(groups.values())


def _gaps(mirror: Mirror) -> Iterator[str]:
    for path, part in mirror.about.parts.items():
        git_folder = mirror.about.git_folder + path
        if part.unlinked and part.problem:
            yield f"the commits of {git_folder} can be neither linked nor copied, since {part.problem}"
        elif part.unlinked:
            yield f"the objects of {git_folder} cannot be linked, so only those that no remote has are kept"
        if part.lacks_lfs:
            yield f"the LFS objects of {git_folder} cannot be linked, and are not kept"


def _files(folder: str) -> dict[str, os.stat_result]:
    found = {}
    for _, entry in files_below(folder):
        with suppress(OSError):
            found[entry.path] = entry.stat(follow_symlinks=False)
    return found


def _stem(name: str) -> str:
    return os.path.splitext(name)[0]


def _own_bytes(statuses: Iterable[os.stat_result]) -> int:
    return sum(status.st_size for status in statuses if status.st_nlink == 1)
