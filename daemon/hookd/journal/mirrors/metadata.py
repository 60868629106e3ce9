"""All of a git folder but its objects: refs, config, index, logs, hooks, and those of worktrees and submodules.

These follow the latest state. Most are copied, since a write in place would reach the mirror through a link.
"""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field

from hookd.host.stamps import Stamp, is_settled
from hookd.journal.mirrors.git_folder import METADATA_FOLDERS, content_of, entries_of, has_current_branch, is_repository
from hookd.journal.mirrors.objects import draft_of, replace_with_link
from hookd.model.paths import child, name_of, parent

# A larger file is linked. Where that fails it is copied, up to the second size.
LINK_FROM_BYTES = 256 << 10
MAX_COPY_BYTES = 64 << 20
_NEVER_REMOVED = ("config", "index", "packed-refs")  # by git, so their absence is damage


@dataclass(slots=True)
class Listing:
    """Paths are from the git folder, and start with a slash."""

    files: dict[str, Stamp] = field(default_factory=dict)
    unsettled: set[str] = field(default_factory=set)  # files that could still change and keep their stamp
    folders: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)  # submodules' git folders, which are not entered


def listing_of(git_folder: str) -> Listing:
    listing = Listing(folders=[""])
    for folder in listing.folders:
        for entry in entries_of(git_folder + folder):
            path = f"{folder}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                if _is_among_modules(folder) and _is_module(entry.path):
                    listing.modules.append(path)
                elif folder or entry.name in METADATA_FOLDERS:
                    listing.folders.append(path)
            elif not _is_transient(path) and (entry.is_symlink() or entry.is_file()):
                with suppress(OSError):
                    status = entry.stat(follow_symlinks=False)
                    listing.files[path] = status.st_mtime_ns, status.st_size, status.st_mode
                    if not is_settled(status):
                        listing.unsettled.add(path)
    return listing


class Metadata:
    """That of one git folder. A submodule has its own."""

    def __init__(self, source: str, target: str) -> None:
        self._source = source
        self._target = target
        self._held = listing_of(target)

    def follow(self, listing: Listing) -> bool:
        """Says whether anything had changed. Raises `OSError`."""
        held = self._held
        changed = {path for path, stamp in listing.files.items() if held.files.get(path) != stamp}
        due = changed | (held.unsettled & listing.files.keys())
        if not due or self._is_damaged():
            return False
        # Files that only disappear are what `rm -rf` looks like half way, so they stay until git writes again.
        for path in held.files.keys() - listing.files.keys() if changed else ():
            if name_of(path) not in _NEVER_REMOVED or parent(path) != "/":
                self._remove(path)
        os.makedirs(f"{self._target}/refs", exist_ok=True)
        os.makedirs(f"{self._target}/objects", exist_ok=True)
        for path in due:
            with suppress(FileNotFoundError, PermissionError):
                self._take(path, size=listing.files[path][1])
                held.files[path] = listing.files[path]
        held.unsettled = listing.unsettled
        return True

    def _is_damaged(self) -> bool:
        if not is_repository(self._source):
            return True
        head, held = (content_of(child(folder, "HEAD")) for folder in (self._source, self._target))
        is_branch_gone = head == held and not has_current_branch(self._source) and has_current_branch(self._target)
        return is_branch_gone or not head

    def _take(self, path: str, size: int) -> None:
        source, target = self._source + path, self._target + path
        os.makedirs(parent(target), exist_ok=True)
        if size > LINK_FROM_BYTES:
            with suppress(OSError):
                replace_with_link(source, target)
                return
        if size <= MAX_COPY_BYTES:
            os.replace(shutil.copy2(source, draft_of(target), follow_symlinks=False), target)

    def _remove(self, path: str) -> None:
        del self._held.files[path]
        with suppress(OSError):
            os.unlink(self._target + path)
            os.removedirs(parent(self._target + path))  # A branch may take the name of an empty folder.


def _is_transient(path: str) -> bool:
    return path.endswith(".lock") or path in ("/gc.pid", "/packed-refs.new", "/objects")


def _is_among_modules(folder: str) -> bool:
    parts = folder.split("/")
    return parts[1:2] == ["modules"] or (parts[1:2] == ["worktrees"] and parts[3:4] == ["modules"])


def _is_module(folder: str) -> bool:
    """Half of one counts. Other folders there are parts of a name such as `vendor/lib`."""
    return (
        os.path.isfile(f"{folder}/HEAD")
        or os.path.isfile(f"{folder}/config")
        or os.path.isdir(f"{folder}/objects/pack")
    )
