"""All of a git folder but its objects: refs, config, index, logs, hooks, and those of worktrees and submodules.

These follow the latest state. Most are copied, since a write in place would reach the mirror through a link.
"""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field

from hookd.host.stamps import Stamp, is_settled, stamp_of
from hookd.journal.mirrors.git_folder import METADATA_FOLDERS, content_of, entries_of, is_repository
from hookd.journal.mirrors.objects import draft_of, replace_with_link
from hookd.model.paths import child, parent

# A larger file is linked. Where that fails it is copied, up to the second size.
LINK_FROM_BYTES = 256 << 10
MAX_COPY_BYTES = 64 << 20
MANY_REFS = 50
_NEVER_REMOVED = ("/config", "/index", "/packed-refs")  # by git, so their absence is damage


@dataclass(slots=True)
class Listing:
    """Paths are from the git folder, and start with a slash."""

    files: dict[str, Stamp] = field(default_factory=dict)
    unsettled: set[str] = field(default_factory=set)  # files that could still change and keep their stamp
    folders: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)  # submodules' git folders, which are not entered


class Lister:
    """Lists one git folder. A large folder of refs or of their logs is listed again only when its stamp has changed."""

    def __init__(self, git_folder: str) -> None:
        self._git_folder = git_folder
        self._large: dict[str, tuple[Stamp, Listing]] = {}

    def listing(self) -> Listing:
        whole = Listing(folders=[""])
        for folder in whole.folders:
            stamp = self._stamp(folder)
            known, inside = self._large.pop(folder, (None, None))
            if inside is None or known != stamp:
                inside = self._inside(folder)
            if stamp and len(inside.files) >= MANY_REFS and not inside.unsettled:
                self._large[folder] = stamp, inside
            whole.files |= inside.files
            whole.unsettled |= inside.unsettled
            whole.folders += inside.folders
            whole.modules += inside.modules
        return whole

    def _stamp(self, folder: str) -> Stamp | None:
        """Git appends to a log in place, but only while it holds a lock file beside the ref."""
        refs = folder.removeprefix("/logs")
        with suppress(OSError):
            if refs.startswith("/refs/"):
                own, of_refs = os.stat(self._git_folder + folder), os.stat(self._git_folder + refs)
                return stamp_of(own) + stamp_of(of_refs) if is_settled(own) and is_settled(of_refs) else None
        return None

    def _inside(self, folder: str) -> Listing:
        listing = Listing()
        for entry in entries_of(self._git_folder + folder):
            path = f"{folder}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                if _is_among_modules(folder) and _is_module(entry.path):
                    listing.modules.append(path)
                elif folder or entry.name in METADATA_FOLDERS:
                    listing.folders.append(path)
            elif not _is_left_out(path) and (entry.is_symlink() or entry.is_file()):
                with suppress(OSError):
                    status = entry.stat(follow_symlinks=False)
                    listing.files[path] = status.st_mtime_ns, status.st_size, status.st_mode
                    if not is_settled(status):
                        listing.unsettled.add(path)
        return listing


class Metadata:
    """That of one git folder. A submodule has its own."""

    def __init__(self, source: str, target: str, removed: str) -> None:
        self._removed = removed  # where the folders of removed worktrees go
        self._source = source
        self._target = target
        self._held = Lister(target).listing()
        self.lister = Lister(source)

    def follow(self, listing: Listing) -> bool:
        """Says whether anything had changed. Raises `OSError`."""
        held = self._held
        changed = {path for path, stamp in listing.files.items() if held.files.get(path) != stamp}
        due = changed | (held.unsettled & listing.files.keys())
        if not due or self._is_damaged():
            return False
        # Files that only disappear are what `rm -rf` looks like half way, so they stay until git writes again.
        gone = held.files.keys() - listing.files.keys() if changed else set()
        for path in gone:
            if parent(parent(path)) == "/worktrees" and path.endswith("/HEAD"):
                self._keep_worktree(parent(path))
        for path in gone:
            if path not in _NEVER_REMOVED:
                self._remove(path)
        for path in due:
            with suppress(FileNotFoundError, PermissionError):
                self._take(path, size=listing.files[path][1])
                held.files[path] = listing.files[path]
        held.unsettled = listing.unsettled
        for name in ("refs", "objects"):
            if not os.path.lexists(folder := child(self._target, name)):
                os.makedirs(folder)
        return True

    def _is_damaged(self) -> bool:
        """The current branch tells: git never empties its file, and removes it only to pack it."""
        head = content_of(f"{self._source}/HEAD")
        if not (head and is_repository(self._source)):
            return True
        if not head.startswith(b"ref: ") or head != content_of(f"{self._target}/HEAD"):
            return False
        branch = os.fsdecode(head.removeprefix(b"ref: ").strip())
        if os.path.lexists(child(self._source, branch)):
            return not content_of(child(self._source, branch))
        packed, held = (content_of(f"{folder}/packed-refs") for folder in (self._source, self._target))
        ending = b" %s\n" % os.fsencode(branch)
        if ending in packed and packed != held:
            return False
        loose = content_of(child(self._target, branch)).strip()
        return loose + ending not in packed if loose else ending in held and ending not in packed

    def _take(self, path: str, size: int) -> None:
        source, target = self._source + path, self._target + path
        os.makedirs(parent(target), exist_ok=True)
        if size > LINK_FROM_BYTES:
            with suppress(OSError):
                replace_with_link(source, target)
                return
        if size <= MAX_COPY_BYTES:
            os.replace(shutil.copy2(source, draft_of(target), follow_symlinks=False), target)

    def _keep_worktree(self, path: str) -> None:
        kept = child(self._removed, os.path.basename(path))
        shutil.rmtree(kept, ignore_errors=True)
        with suppress(OSError):
            shutil.copytree(self._target + path, kept, symlinks=True, ignore=shutil.ignore_patterns("objects"))

    def _remove(self, path: str) -> None:
        del self._held.files[path]
        with suppress(OSError):
            os.unlink(self._target + path)
            os.removedirs(parent(self._target + path))  # A branch may take the name of an empty folder.


def _is_left_out(path: str) -> bool:
    """Git's temporary files, and symlinks to the objects, through which the mirror would write into them."""
    return path.endswith(".lock") or path in ("/gc.pid", "/packed-refs.new", "/objects", "/lfs")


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
