"""What git keeps where in a repository's folder. See gitrepository-layout(5)."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from hookd.model.paths import child

# The folders beside the objects that are worth having back. The rest are caches.
METADATA_FOLDERS = frozenset(
    {"refs", "reftable", "logs", "hooks", "info", "branches", "remotes", "worktrees", "modules"}
    | {"rebase-merge", "rebase-apply", "sequencer", "rr-cache"}
)
LFS_OBJECTS = "lfs/objects"
ALTERNATES = "objects/info/alternates"

# No use of git changes all of these at once, and a move changes none. A new repository or a copy has other ctimes.
_WITNESSES = ("description", "config", "HEAD", "info/exclude", "refs", "refs/tags", "objects/info", "logs/refs")
_SHA256 = re.compile(rb"^\s*objectformat\s*=\s*\"?sha256", re.IGNORECASE | re.MULTILINE)


def is_repository(folder: str) -> bool:
    """By git's own test, which a half-deleted one soon fails."""
    return os.path.isfile(f"{folder}/HEAD") and all(os.path.isdir(f"{folder}/{name}") for name in ("objects", "refs"))


def common_folder(folder: str) -> str:
    """For a linked worktree's git folder, the one that has the objects and refs."""
    pointer = os.fsdecode(content_of(f"{folder}/commondir").strip())
    return os.path.normpath(os.path.join(folder, pointer))


def pointer_in(file: str, folder: str | None = None) -> str:
    """Where a `.git` file or a worktree's `gitdir` points. A relative path starts at `folder`, or else at its own."""
    pointer = os.fsdecode(content_of(file).removeprefix(b"gitdir: ").partition(b"\0")[0].rstrip(b"\r\n"))
    return os.path.realpath(os.path.join(folder or os.path.dirname(file), pointer))


def is_sha256(folder: str) -> bool:
    return bool(_SHA256.search(content_of(f"{folder}/config")))


def witnesses_of(folder: str) -> frozenset[str]:
    """Two folders that share one of these are the same repository."""
    found = set()
    for name in _WITNESSES:
        with suppress(OSError):
            status = os.lstat(child(folder, name))
            found.add(f"{name} {status.st_ino} {status.st_ctime_ns}")
    return frozenset(found)


def refs_of(folder: str) -> dict[str, bytes]:
    """By name. A reftable is not parsed: the list of its tables stands for its refs."""
    packed = (line.partition(b" ") for line in content_of(f"{folder}/packed-refs").splitlines())
    refs = {os.fsdecode(name): id_ for id_, _, name in packed if name.startswith(b"refs/")}
    for name in (*(f"refs/{name}" for name, _ in files_below(f"{folder}/refs")), "reftable/tables.list"):
        if value := content_of(child(folder, name)).strip():
            refs[name] = value
    return refs


def object_folders(folder: str) -> list[str]:
    """Its own first, and then those that it borrows from."""
    found = [f"{folder}/objects"]
    for objects in found:
        for line in content_of(f"{objects}/info/alternates").splitlines():
            if line and not line.startswith(b"#") and b"\0" not in line:
                borrowed = os.path.realpath(os.path.join(objects, os.fsdecode(line)))
                if borrowed not in found and os.path.isdir(borrowed):
                    found.append(borrowed)
    return found


def alternates_naming(folders: list[str]) -> bytes:
    """The content of an alternates file. Git reads each line as a quoted C string."""
    escaped = (re.sub(rb'["\\\n]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path)) for path in folders)
    return b"".join(b'"%s"\n' % path for path in escaped)


def content_of(path: str) -> bytes:
    """Empty unless it is a regular file that can be read."""
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read()
    return b""


def entries_of(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return list(entries)
    return []


def files_below(folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each with its path from that folder."""
    pending = [""]
    while pending:
        above = pending.pop()
        for entry in entries_of(child(folder, above)):
            if entry.is_dir(follow_symlinks=False):
                pending.append(f"{above}{entry.name}/")
            else:
                yield above + entry.name, entry
