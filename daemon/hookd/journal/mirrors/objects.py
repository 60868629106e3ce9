"""Links to a repository's objects. They accumulate, so they outlast a repack, a prune and the repository itself."""

import os
import re
from contextlib import suppress

from hookd.host.stamps import Stamp, is_settled, stamp_of
from hookd.journal.mirrors.git_folder import entries_of
from hookd.model.paths import child

# Indexes that span packs, such as the commit graph, are left out: git does without them.
_FOLDER = re.compile(r"[0-9a-f]{2}|pack")
_OBJECT = re.compile(r"[0-9a-f]{38,64}|(?!tmp_|\.).*\.(pack|idx|promisor|mtimes)")


class ObjectLinks:
    """From one folder of objects, git's or LFS's. It lists only the folders whose stamp has changed."""

    def __init__(self, source: str, target: str) -> None:
        self._source = source
        self._target = target
        self._listed: dict[str, tuple[Stamp | None, list[str]]] = {}  # each folder's stamp, and the folders in it

    def link_new(self) -> None:
        """Raises `OSError` if links cannot be made."""
        pending = [""]
        while pending:
            folder = pending.pop()
            try:
                status = os.stat(self._source + folder)
            except (FileNotFoundError, NotADirectoryError):
                continue
            stamp, inner = self._listed.get(folder, (None, []))
            if stamp != stamp_of(status):
                stamp = stamp_of(status) if is_settled(status) else None
                inner = self._link_folder(folder)
                self._listed[folder] = stamp, inner
            pending += inner

    def _link_folder(self, folder: str) -> list[str]:
        entries, target = entries_of(self._source + folder), self._target + folder
        objects = [entry for entry in entries if _OBJECT.fullmatch(entry.name) and entry.is_file(follow_symlinks=False)]
        if objects:
            os.makedirs(target, exist_ok=True)
            linked = {entry.name: entry for entry in entries_of(target)}
            # Git takes a pack to be there once its index is.
            for entry in sorted(objects, key=lambda entry: entry.name.endswith(".idx")):
                with suppress(FileNotFoundError):
                    _link(entry, linked.get(entry.name), child(target, entry.name))
        is_inner = (entry for entry in entries if _FOLDER.fullmatch(entry.name) and entry.is_dir(follow_symlinks=False))
        # Packs are looked at last, so that a repack under way cannot move an object past the search.
        return sorted((f"{folder}/{entry.name}" for entry in is_inner), reverse=True)


def _link(entry: os.DirEntry[str], old: os.DirEntry[str] | None, target: str) -> None:
    if old is None:
        os.link(entry.path, target)
    elif old.inode() != entry.inode() and old.stat().st_size == entry.stat().st_size:
        replace_with_link(entry.path, target)  # Git wrote the same file again, and the old one would take up room.


def replace_with_link(source: str, target: str) -> None:
    draft = draft_of(target)
    os.link(source, draft)
    os.replace(draft, target)
    draft_of(target)  # A rename between two links to one file leaves both.


def draft_of(path: str) -> str:
    """A free name beside it, which git passes over."""
    with suppress(FileNotFoundError):
        os.unlink(f"{path}.lock")
    return f"{path}.lock"
