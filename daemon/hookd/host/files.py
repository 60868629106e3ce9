"""A read-only view of the file system. It serves for one moment, and asks the disk each question once."""

import os
import re
import stat
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from itertools import islice

from hookd.host.budget import Budget
from hookd.model.paths import child, name_of, parent

MAX_READ_BYTES = 4 << 20
MAX_SEARCHED_BYTES = 512 << 20
MAX_SYMLINK_HOPS = 40
ENTRIES_BETWEEN_CHECKS = 100


class Kind(Enum):
    FILE = "file"
    FOLDER = "folder"
    LINK = "link"
    SPECIAL = "special"


_OWN_FOLDER = re.compile(r"/proc/(?:self|thread-self)/(cwd|root)(?=/|$)")
_KINDS = {stat.S_IFREG: Kind.FILE, stat.S_IFDIR: Kind.FOLDER, stat.S_IFLNK: Kind.LINK}


def fold(name: str) -> str:
    """A name as a case-insensitive file system compares it."""
    return unicodedata.normalize("NFC", name).casefold()


@lru_cache(maxsize=4096)
def _stored_path(path: str, inode: int, changed: int) -> str:
    """With its name as its folder spells it. A rename changes `changed`, and so leaves the cache."""
    folder, name = parent(path), name_of(path)
    if name.isascii() and not os.path.lexists(child(folder, name.swapcase())):
        return path
    try:
        names = os.listdir(folder)
    except OSError:
        return path
    return path if name in names else child(folder, next((other for other in names if fold(other) == fold(name)), name))


class Files:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.is_reshaped = False  # folders and symlinks may differ from those on disk
        self._status: dict[str, os.stat_result | None] = {}
        self._entries: dict[str, dict[str, Kind]] = {}
        self._folders: dict[str, str] = {"": "/", "/": "/"}

    def status(self, path: str) -> os.stat_result | None:
        """What `lstat` says of the entry on disk."""
        if path not in self._status:
            self.budget.check()
            try:
                self._status[path] = os.lstat(path)
            except (OSError, ValueError):
                self._status[path] = None
        return self._status[path]

    def kind(self, path: str) -> Kind | None:
        if self._entries:
            folder, _, name = path.rpartition("/")
            if folder in self._entries and (listed := self._entries[folder].get(name)):
                return listed
        status = self.status(path)
        return status and (_KINDS.get(stat.S_IFMT(status.st_mode)) or Kind.SPECIAL)

    def link_target(self, path: str) -> str:
        try:
            return os.readlink(path)
        except OSError:
            return ""

    def entries(self, folder: str) -> dict[str, Kind]:
        if folder not in self._entries:
            self._entries[folder] = list_folder(folder, self.budget)
        return self._entries[folder]

    def read_bytes(self, path: str, limit: int = MAX_READ_BYTES) -> bytes | None:
        """The content of a regular file of at most `limit` bytes."""
        status = self.status(path)
        return None if status is None or status.st_size > limit else self.read_start(path, limit)

    def read_start(self, path: str, limit: int) -> bytes | None:
        """The first `limit` bytes of a regular file."""
        status = self.status(path)
        if status is None or not stat.S_ISREG(status.st_mode):
            return None
        size = min(status.st_size, limit)
        self.budget.before_reading(size)
        try:
            # Files in /proc are regular and empty to `stat`, and reading some of them blocks.
            with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                return file.read(size)
        except OSError:
            return None

    def lacks(self, path: str, text: bytes) -> bool:
        """Whether a regular file surely does not contain the text. It is read in pieces, so it may be a large one."""
        status = self.status(path)
        if status is None or not stat.S_ISREG(status.st_mode) or status.st_size > MAX_SEARCHED_BYTES:
            return False
        self.budget.before_reading(status.st_size)
        with suppress(OSError), open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            for start in range(0, status.st_size, MAX_READ_BYTES):
                self.budget.check()
                if text in os.pread(file.fileno(), MAX_READ_BYTES + len(text), start):
                    return False
            return True
        return False

    def read_text(self, path: str) -> str | None:
        content = self.read_bytes(path)
        return None if content is None else content.decode(errors="surrogateescape")

    def resolve(self, path: str, cwd: str = "/", *, follow: bool = True) -> str:
        """The real path, whether or not it exists. Without `follow`, a final symlink stands for itself."""
        if path.startswith("/proc/") and (own := _OWN_FOLDER.match(path)):
            path = (cwd if own[1] == "cwd" else "") + path[own.end() :]
        return self._resolve(path if path.startswith("/") else child(cwd, path), follow, 0)

    def locate(self, path: str, cwd: str, *, follow: bool = True) -> tuple[str, str | None]:
        """The real path and, when a symlink leads there, the path as it is spelled."""
        real = self.resolve(path, cwd, follow=follow)
        spelled = path if path.startswith("/") else child(cwd, path)
        if spelled != real:
            spelled = self.resolve(spelled, follow=False) if ".." in spelled else os.path.normpath(spelled)
        return real, None if spelled == real else spelled

    def _resolve(self, path: str, follow: bool, hops: int) -> str:
        head, _, name = path.rpartition("/")
        folder = self._folders.get(head) or self._resolve_folder(head, hops)
        return self._step(folder, name, follow, hops)

    def _resolve_folder(self, path: str, hops: int) -> str:
        unresolved = []
        while path not in self._folders:
            unresolved.append(path)
            path = path.rpartition("/")[0]
        folder = self._folders[path]
        for path in reversed(unresolved):
            folder = self._folders[path] = self._step(folder, path.rpartition("/")[2], True, hops)
        return folder

    def _step(self, folder: str, name: str, follow: bool, hops: int) -> str:
        if name in ("", "."):
            return folder
        if name == "..":
            return parent(folder)
        path, is_link = child(folder, name), False
        if folder in self._entries and name in self._entries[folder]:
            is_link = self._entries[folder][name] is Kind.LINK
        elif self._status.get(folder, True) is None:  # nothing is on disk below a missing folder
            self._status[path] = None
        elif status := self.status(path):
            path, is_link = _stored_path(path, status.st_ino, status.st_ctime_ns), stat.S_ISLNK(status.st_mode)
        if self.is_reshaped:
            is_link = self.kind(path) is Kind.LINK
        # /dev/stdout and /proc/self would lead to the daemon's own descriptors.
        if follow and is_link and hops < MAX_SYMLINK_HOPS and folder not in ("/dev", "/proc"):
            self.budget.check()
            target = self.link_target(path)
            return self._resolve(target if target.startswith("/") else child(folder, target), True, hops + 1)
        return path

    def exists(self, path: str) -> bool:
        return self.kind(path) is not None

    def is_file(self, path: str) -> bool:
        return self.kind(path) is Kind.FILE

    def is_folder(self, path: str) -> bool:
        return self.kind(path) is Kind.FOLDER

    def is_checkout(self, folder: str) -> bool:
        """Sandboxes leave an empty `.git` behind, which git passes over too."""
        marker = child(folder, ".git")
        status = self.status(marker)
        if status and stat.S_ISLNK(status.st_mode):
            status = self.status(marker := self.resolve(marker))
        return bool(status and (self.status(child(marker, "HEAD")) if stat.S_ISDIR(status.st_mode) else status.st_size))

    def folds_case(self, path: str) -> bool:
        """Whether the folder that holds this existing file ignores letter case."""
        folder, _, name = path.rpartition("/")
        return self.resolve(f"{folder}/{name.swapcase()}", follow=False) == path

    def walk(self, folder: str, enter: Callable[[str], bool] = lambda _: True) -> Iterator[tuple[str, Kind]]:
        """Everything below a folder, nearest first. Symlinks are not followed."""
        pending = deque([folder])
        while pending:
            current = pending.popleft()
            for name, kind in self.entries(current).items():
                self.budget.check()
                path = child(current, name)
                yield path, kind
                if kind is Kind.FOLDER and enter(path):
                    pending.append(path)


def list_folder(folder: str, budget: Budget) -> dict[str, Kind]:
    """The names in a folder; none if it cannot be listed."""
    budget.check()
    found = {}
    with suppress(OSError, ValueError), os.scandir(folder) as listing:
        while batch := list(islice(listing, ENTRIES_BETWEEN_CHECKS)):
            budget.check()
            for entry in batch:
                found[entry.name] = _kind_of(entry)
    return found


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    if entry.is_file(follow_symlinks=False):
        return Kind.FILE
    if entry.is_dir(follow_symlinks=False):
        return Kind.FOLDER
    return Kind.LINK if entry.is_symlink() else Kind.SPECIAL
