"""One repository's mirror: `git/` is laid out like its git folder, and `about.json` says which repository that is."""

import json
import os
import shutil
import threading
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
from hookd.journal.mirrors.metadata import Metadata, listing_of
from hookd.journal.mirrors.objects import ObjectLinks
from hookd.journal.mirrors.unpushed import NoRoom, copy_unpushed
from hookd.model.paths import name_of

# A copy that takes longer goes on in the background.
COPY_WAIT_SECONDS = 0.5
NO_ROOM = "there is no room within `max_links_mb` and the disk"


class Part(Struct):
    """The repository itself, or one of its submodules."""

    is_sha256: bool = False
    unlinked: list[str] = []  # the folders of objects that are read where they are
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
        self.about = about
        self.has_lost_objects = False  # of those that were read where they are
        self._saved = b""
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
        """Whether that folder has every ref that the mirror has, and the same config."""
        configs = f"{self.git}/config", f"{git_folder}/config"
        if content_of(configs[0]) != content_of(configs[1]):
            return False
        if refs := refs_of(self.git):
            return refs.items() <= refs_of(git_folder).items()
        with suppress(OSError):  # Without commits, only the time tells it from a new repository.
            return os.stat(configs[0]).st_mtime_ns == os.stat(configs[1]).st_mtime_ns
        return False

    def move_to(self, git_folder: str) -> None:
        self.about.git_folder = git_folder
        self._links.clear()
        self._metadata.clear()
        self._copied.clear()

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
            listing = listing_of(source)
            paths += (path + module for module in listing.modules)
            folders += (source + folder for folder in listing.folders if not folder.startswith(("/logs", "/rr-cache")))
            if path not in self._metadata:
                self._metadata[path] = Metadata(source, target)
                self.about.parts.setdefault(path, Part()).is_sha256 = is_sha256(source)
            has_changed = self._metadata[path].follow(listing)
            self._link_part(path, self.about.parts[path])  # second, so that no ref is newer than the objects
            if has_changed:
                self._copied.discard(path)
        self._start_copying(room)
        return folders

    def drop_copies(self) -> None:
        """The next update copies what is still unpushed."""
        self.wait()
        for path, part in self.about.parts.items():
            if part.unlinked:
                shutil.rmtree(f"{self.git}{path}/objects", ignore_errors=True)
                part.problem = NO_ROOM
        self.move_to(self.about.git_folder)

    def wait(self) -> None:
        if self._copier:
            self._copier.join()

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
        if due and not (self._copier and self._copier.is_alive()):
            self._copied.update(due)
            self._copier = threading.Thread(target=self._copy, args=(due, room), name="mirror", daemon=True)
            self._copier.start()
            self._copier.join(COPY_WAIT_SECONDS)

    def _copy(self, paths: list[str], room: Callable[[], float]) -> None:
        for path in paths:
            part, source = self.about.parts[path], self.about.git_folder + path
            try:
                if is_repository(source):
                    copy_unpushed(source, self.git + path, room())
                    part.problem = ""
            except OSError as error:
                self.has_lost_objects |= not part.problem
                part.problem = NO_ROOM if isinstance(error, NoRoom) else error.strerror or str(error)
