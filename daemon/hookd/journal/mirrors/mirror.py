"""One repository's mirror: `git/` is laid out like its git folder, and `about.json` says which repository that is."""

import json
import os
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec import Struct

from hookd.host.saving import write_atomically
from hookd.journal.mirrors.git_folder import (
    LFS_OBJECTS,
    content_of,
    entries_of,
    is_repository,
    is_sha256,
    object_folders,
    refs_of,
    witnesses_of,
)
from hookd.journal.mirrors.metadata import Metadata
from hookd.journal.mirrors.objects import ObjectLinks
from hookd.journal.mirrors.unpushed import NoRoom, copy_unpushed, has_remote_refs
from hookd.model.paths import is_within, name_of

# A copy that takes longer goes on in the background.
COPY_WAIT_SECONDS = 0.5
RETRY_SECONDS = 60.0
_UNWATCHED = ("/logs", "/rr-cache")  # These change only together with something else.
NO_ROOM = "there is no room within `max_links_mb` and the disk"


class Part(Struct):
    """The repository itself, or one of its submodules."""

    is_sha256: bool = False
    unlinked: list[str] = []  # the folders of objects that are read where they are
    lacks_pushed: bool = True  # the copies leave out what a remote has
    lacks_lfs: bool = False
    problem: str = ""  # why its unpushed commits have no copy


class About(Struct):
    git_folder: str
    witnesses: frozenset[str] = frozenset()
    parts: dict[str, Part] = {}  # by path from the git folder, which is "" or starts with a slash
    v: int = 1


class Mirror:
    def __init__(self, folder: str, about: About) -> None:
        self.name = name_of(folder)
        self.folder = folder
        self.git = f"{folder}/git"
        self.removed = f"{folder}/removed-worktrees"
        self.about = about
        self.has_lost_objects = False  # of those that were read where they are
        self.is_behind = False  # a copy was under way when it was last updated
        self._saved = b""
        self._retry_at = 0.0
        self._links: dict[tuple[str, str], ObjectLinks] = {}
        self._metadata: dict[str, Metadata] = {}
        self._packs: dict[str, set[str]] = {}  # in each folder that is not linked
        self._copied: set[str] = set()  # parts with nothing new to copy
        self._copier: threading.Thread | None = None

    @classmethod
    def load(cls, folder: str) -> "Mirror | None":
        with suppress(ValueError, TypeError, msgspec.ValidationError):
            return cls(folder, msgspec.convert(json.loads(content_of(f"{folder}/about.json")), About))
        return None

    def save(self) -> None:
        """Raises `OSError`. Unlike msgspec, `json` writes paths that are not UTF-8."""
        encoded = json.dumps(msgspec.to_builtins(self.about, order="deterministic")).encode()
        if encoded != self._saved:
            write_atomically(f"{self.folder}/about.json", encoded)
            self._saved = encoded

    @property
    def is_live(self) -> bool:
        """Whether its repository is still where it was last seen."""
        return is_repository(self.about.git_folder) and self.is_of(witnesses_of(self.about.git_folder))

    def is_of(self, witnesses: frozenset[str]) -> bool:
        return not witnesses.isdisjoint(self.about.witnesses)

    def is_restored_in(self, git_folder: str) -> bool:
        """Whether that folder has the mirror's config, refs and reflog. A new clone has a reflog of its own."""
        if content_of(f"{self.git}/config") != content_of(f"{git_folder}/config"):
            return False
        if not refs_of(self.git).items() <= refs_of(git_folder).items():
            return False
        if reflog := content_of(f"{self.git}/logs/HEAD"):
            return content_of(f"{git_folder}/logs/HEAD").startswith(reflog)
        with suppress(OSError):  # Without a reflog, only the time tells it from a new repository.
            return os.stat(f"{self.git}/config").st_mtime_ns == os.stat(f"{git_folder}/config").st_mtime_ns
        return False

    def move_to(self, git_folder: str) -> None:
        self.about.git_folder = git_folder
        self._start_over()

    def object_folders(self) -> list[str]:
        """Those in which a blob can be counted on."""
        found = []
        for path, part in self.about.parts.items():
            if not part.is_sha256:
                found += [f"{self.git}{path}/objects", *([] if part.problem else part.unlinked)]
        return found

    def link_objects(self) -> None:
        for path, part in self.about.parts.items():
            if is_repository(self.about.git_folder + path):
                self._link_part(path, part)

    def update(self, room: Callable[[], float]) -> list[str]:
        """Returns the folders to watch. Raises `OSError`."""
        folders: list[str] = []
        paths = [""]
        for path in paths:
            source, target = self.about.git_folder + path, self.git + path
            if not is_repository(source):
                continue
            if path not in self._metadata:
                self._metadata[path] = Metadata(source, target, self.removed)
            metadata, part = self._metadata[path], self.about.parts.setdefault(path, Part())
            listing = metadata.lister.listing()
            paths += (path + module for module in listing.modules)
            folders += (source + folder for folder in listing.folders if not folder.startswith(_UNWATCHED))
            self._link_part(path, part)  # after the listing, so that no listed ref is newer than the objects
            if metadata.follow(listing):
                part.is_sha256 = is_sha256(source)
                self._copied.discard(path)
        self._start_copying(room)
        return folders

    def drop(self, path: str) -> None:
        """Remove a submodule that is gone."""
        self.wait()
        shutil.rmtree(self.git + path, ignore_errors=True)
        self.about.parts = {inner: part for inner, part in self.about.parts.items() if not is_within(inner, path)}
        self._start_over()

    def drop_copies(self, path: str) -> None:
        """The next update copies what is still unpushed."""
        self.wait()
        for entry in entries_of(f"{self.git}{path}/objects"):
            shutil.rmtree(entry.path, ignore_errors=True)
        self.about.parts[path].problem = NO_ROOM
        self._start_over()

    def wait(self) -> None:
        if self._copier:
            self._copier.join()

    def _start_over(self) -> None:
        self._links.clear()
        self._metadata.clear()
        self._copied.clear()
        self._retry_at = 0.0

    def _link_part(self, path: str, part: Part) -> None:
        source, target = self.about.git_folder + path, self.git + path
        part.unlinked = [folder for folder in object_folders(source) if not self._link(folder, f"{target}/objects")]
        part.lacks_lfs = not self._link(f"{source}/{LFS_OBJECTS}", f"{target}/{LFS_OBJECTS}")
        for folder in part.unlinked:
            packs = {entry.name for entry in entries_of(f"{folder}/pack") if entry.name.endswith(".pack")}
            self.has_lost_objects |= not packs.issuperset(self._packs.get(folder, ()))
            self._packs[folder] = packs

    def _link(self, source: str, target: str) -> bool:
        if (source, target) not in self._links:
            self._links[source, target] = ObjectLinks(source, target)
        try:
            self._links[source, target].link_new()
        except OSError:
            return False
        return True

    def _start_copying(self, room: Callable[[], float]) -> None:
        due = [path for path, part in self.about.parts.items() if part.unlinked and path not in self._copied]
        was_busy = self._is_copying()
        if due and not was_busy and time.monotonic() >= self._retry_at:
            self._copied.update(due)
            self._copier = threading.Thread(target=self._copy, args=(due, room), name="mirror", daemon=True)
            self._copier.start()
            self._copier.join(COPY_WAIT_SECONDS)
        self.is_behind = was_busy or self._is_copying()

    def _is_copying(self) -> bool:
        return self._copier is not None and self._copier.is_alive()

    def _copy(self, paths: list[str], room: Callable[[], float]) -> None:
        for path in paths:
            part, source = self.about.parts[path], self.about.git_folder + path
            try:
                if is_repository(source):
                    copy_unpushed(source, self.git + path, room())
                    part.lacks_pushed = has_remote_refs(source)
                    part.problem = ""
            except OSError as error:
                was_counted_on = not part.problem
                part.problem = NO_ROOM if isinstance(error, NoRoom) else error.strerror or str(error)
                self.has_lost_objects |= was_counted_on
                self._copied.discard(path)
                self._retry_at = time.monotonic() + RETRY_SECONDS
