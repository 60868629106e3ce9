"""How large the store is, and how much of one project it covers. It needs no daemon, and writes nothing."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress

from msgspec import Struct

from hookd.config.journal import MEGABYTE, journal_settings
from hookd.config.layers import Layer
from hookd.host import Host
from hookd.journal.contents import Contents, read_only
from hookd.journal.layout import all_folders, database_path, folder_of, journals_folder, released_copies_folder
from hookd.journal.mirrors import Mirrors
from hookd.journal.roots import root_of
from hookd.model.places import Places
from hookd.model.text import counted, printable, size_of

# How the daemon finds a project's changes.
WATCHED, SCANNED, AT_WATCH_LIMIT = "watched", "scanned", "scanned at the watch limit"

# The mode is that of a file or a symlink, and an id of 20 bytes is that of content which was read.
_FILES = """
    SELECT TOTAL(length(content) = 20), TOTAL(length(content) != 20 AND size > ?1),
        TOTAL(length(content) != 20 AND size <= ?1)
    FROM files WHERE mode & 0xF000 IN (0x8000, 0xA000)
"""


class Usage(Struct, kw_only=True):
    project: str | None  # None where only the files that calls name are covered
    is_on: bool
    method: str | None  # None while the daemon does not have the project open
    bytes: int  # the copies and records of all projects
    max_bytes: int
    links_bytes: int
    max_links_bytes: int
    project_bytes: int
    files_held: int = 0
    files_too_large: int = 0
    files_without_copy: int = 0  # for want of room, or forgotten, unreadable or not read yet
    not_linked: tuple[str, ...] = ()
    set_aside: str | None = None  # a corrupt database
    fault: str | None = None

    @property
    def size_line(self) -> str:
        return (
            f"{size_of(self.bytes)} of {size_of(self.max_bytes)} used, {size_of(self.project_bytes)} of it here; "
            f"links to git's objects take {size_of(self.links_bytes)} of {size_of(self.max_links_bytes)}"
        )

    @property
    def coverage_line(self) -> str:
        if not self.is_on:
            return 'switched off by `action = "off"`, so only guarded files are covered'
        if self.project is None:
            return "this folder is no project, so only guarded files and those that a call names are covered"
        counts = [f"{counted(self.files_held, 'file')} held"]
        if self.files_too_large:
            counts.append(f"{self.files_too_large} too large")
        if self.files_without_copy:
            counts.append(f"{self.files_without_copy} without a copy")
        return f"this project is {self.method or 'not in use'}: {', '.join(counts)}"


def usage(host: Host, layers: Iterable[Layer], methods: Mapping[str, str]) -> Usage:
    """For the project around `host`'s folder. `methods` is the daemon's, by the journal's folder name."""
    places, settings = host.places, journal_settings(layers)
    root = root_of(host, host.project_of(host.cwd))
    folder = folder_of(root or places.home, places)
    links = {one: Mirrors(one).usage() for one in all_folders(places)}
    corrupt = f"{database_path(folder)}.corrupt"
    found = Usage(
        project=root and printable(root),
        is_on=settings.action != "off",
        method=methods.get(os.path.basename(folder)),
        bytes=sum(map(_copies_bytes, links)),
        max_bytes=int(min(settings.max_bytes, 1 << 62)),
        links_bytes=sum(one.bytes for one in links.values()),
        max_links_bytes=int(min(settings.max_links_mb * MEGABYTE, 1 << 62)),
        project_bytes=_copies_bytes(folder),
        not_linked=tuple(map(printable, links[folder].gaps)) if folder in links else (),
        set_aside=corrupt if os.path.exists(corrupt) else None,
    )
    if folder in links:
        try:
            with closing(read_only(folder)) as database:
                counts = database.execute(_FILES, (settings.max_file_mb * MEGABYTE,)).fetchone()
            found.files_held, found.files_too_large, found.files_without_copy = map(int, counts)
        except sqlite3.Error as error:
            found.fault = f"{database_path(folder)} cannot be read ({error})"
    return found


def store_bytes(places: Places) -> int:
    """What erasing it all would free. A file that git has too is not counted."""
    folders = (journals_folder(places), released_copies_folder(places))
    return sum(status.st_size for folder in folders for status in _statuses(folder) if status.st_nlink == 1)


def _copies_bytes(folder: str) -> int:
    """As they count against the cap."""
    with suppress(sqlite3.Error), closing(read_only(folder)) as database:
        return Contents(folder, database).size()
    return 0


def _statuses(folder: str) -> Iterator[os.stat_result]:
    for above, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                yield os.lstat(os.path.join(above, name))
