"""What mirrors cost, and what goes first. A link is free until git drops its own."""

import os
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from enum import IntEnum

from msgspec import Struct

from hookd.journal.mirrors.git_folder import LFS_OBJECTS, files_below, object_folders
from hookd.journal.mirrors.mirror import Mirror


class Usage(Struct, frozen=True):
    bytes: int = 0  # that only the mirrors take
    repositories: int = 0
    gaps: tuple[str, ...] = ()  # a sentence for each thing that is not covered


class Kind(IntEnum):
    """In the order in which they give way to the budget."""

    UNUSED_MIRROR = 0  # of a repository that is gone, and that no record names
    DROPPED_OBJECTS = 1  # most are in a newer pack too
    COPIES = 2
    NEEDED_MIRROR = 3  # The only way back to a deleted repository. Half of one is no use, so it goes whole.


class Prunable(Struct, frozen=True):
    kind: Kind
    since: float
    bytes: int
    mirror: Mirror
    paths: tuple[str, ...] = ()


def usage_of(mirrors: list[Mirror]) -> Usage:
    live = [mirror for mirror in mirrors if mirror.is_live]
    gaps = tuple(gap for mirror in live for gap in _gaps(mirror))
    return Usage(sum(_bytes(_statuses(mirror.git).values()) for mirror in mirrors), len(live), gaps)


def to_prune(mirrors: list[Mirror], max_bytes: float, dropped_before: float, needed: Container[str]) -> list[Prunable]:
    excess, chosen = usage_of(mirrors).bytes - max_bytes, []
    prunable = [one for mirror in mirrors for one in _prunable(mirror, mirror.name in needed)]

    def is_expired(one: Prunable) -> bool:
        return one.kind <= Kind.DROPPED_OBJECTS and one.since < dropped_before

    for one in sorted(prunable, key=lambda one: (not is_expired(one), one.kind, one.since)):
        if is_expired(one) or (excess > 0 and one.bytes):
            chosen.append(one)
            excess -= one.bytes
    return chosen


def _prunable(mirror: Mirror, is_needed: bool) -> Iterator[Prunable]:
    if not mirror.is_live:
        statuses = _statuses(mirror.folder).values()
        kind = Kind.NEEDED_MIRROR if is_needed else Kind.UNUSED_MIRROR
        yield Prunable(kind, _last_change(statuses), _bytes(statuses), mirror)
        return
    for path, part in mirror.about.parts.items():
        source, target = mirror.about.git_folder + path, mirror.git + path
        if part.unlinked:
            yield Prunable(Kind.COPIES, 0, _bytes(_statuses(f"{target}/objects").values()), mirror)
        else:
            yield from _dropped(mirror, f"{target}/objects", object_folders(source))
        yield from _dropped(mirror, f"{target}/{LFS_OBJECTS}", [f"{source}/{LFS_OBJECTS}"])


def _dropped(mirror: Mirror, folder: str, sources: list[str]) -> Iterator[Prunable]:
    """A pack goes together with its index."""
    in_git = {_stem(name) for source in sources for name, _ in files_below(source)}
    groups: dict[str, dict[str, os.stat_result]] = {}
    for name, status in _statuses(folder).items():
        if _stem(name) not in in_git:
            groups.setdefault(_stem(name), {})[f"{folder}/{name}"] = status
    for group in groups.values():
        yield Prunable(Kind.DROPPED_OBJECTS, _last_change(group.values()), _bytes(group.values()), mirror, tuple(group))


def _gaps(mirror: Mirror) -> Iterator[str]:
    for path, part in mirror.about.parts.items():
        git_folder = mirror.about.git_folder + path
        if part.unlinked and part.problem:
            yield f"the commits of {git_folder} can be neither linked nor copied, since {part.problem}"
        elif part.unlinked:
            yield f"the objects of {git_folder} cannot be linked, so only those that no remote has are kept"
        if part.lacks_lfs:
            yield f"the LFS objects of {git_folder} cannot be linked, and are not kept"


def _statuses(folder: str) -> dict[str, os.stat_result]:
    found = {}
    for name, entry in files_below(folder):
        with suppress(OSError):
            found[name] = entry.stat(follow_symlinks=False)
    return found


def _stem(name: str) -> str:
    return os.path.splitext(name)[0]


def _bytes(statuses: Iterable[os.stat_result]) -> int:
    return sum(status.st_size for status in statuses if status.st_nlink == 1)


def _last_change(statuses: Iterable[os.stat_result]) -> float:
    """Removing a link sets the ctime of the others, so this is when git dropped the last of them."""
    return max((status.st_ctime for status in statuses), default=0)
