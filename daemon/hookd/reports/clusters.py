"""Choose the folders that explain one rule's findings. No finding is in two clusters.

A deeper folder is more exact but explains fewer findings. When a folder is split into subfolders depends on its kind:

- A top-level folder, or any `src`, holds most of a project, so naming it says little. It is split as soon as its
  large subfolders hold `BROAD_SHARE` of its findings, and a few findings spread across it are no cluster.
- Any other folder is split only when one subfolder holds `NEARLY_ALL` of its findings.

The findings that are left over after a split form a cluster only if there are `MANY`.
"""

from collections.abc import Iterator

from msgspec import Struct

from hookd.reports.tally import Folder

MIN_COUNT = 3
MANY = 10
LARGE_SHARE = 0.1
BROAD_SHARE = 0.4
NEARLY_ALL = 0.9


class Group(Struct):
    prefix: str
    folders: list[Folder]
    is_rest: bool = False  # of a folder that has clusters below it


def groups_of(tree: Folder) -> Iterator[Group]:
    for folder in tree.below.values():
        yield from _groups(folder, is_top=True)


def count_in(folders: list[Folder]) -> int:
    return sum(sum(folder.counts) for folder in folders)


def _groups(folder: Folder, *, is_top: bool = False) -> Iterator[Group]:
    whole = list(folder.walk())
    total = count_in(whole)
    if total < MIN_COUNT:
        return
    is_broad = is_top or folder.prefix.endswith("/src")
    counts = {below: count_in(list(below.walk())) for below in folder.below.values()}
    least = max(MIN_COUNT, total * (LARGE_SHARE if is_broad else NEARLY_ALL))
    large = [below for below, count in counts.items() if count >= least]
    if sum(counts[below] for below in large) >= total * BROAD_SHARE:
        inner = [group for below in large for group in _groups(below)]
        taken = {member for group in inner for member in group.folders}
        yield from inner
        rest = [member for member in whole if member not in taken]
        if count_in(rest) >= MANY:
            yield Group(folder.prefix, rest, is_rest=bool(inner))
    elif not is_broad or total >= MANY or count_in([folder]) >= MIN_COUNT:
        yield Group(folder.prefix, whole)
