"""The file system as the earlier parts of a command leave it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from hookd.host.files import MAX_READ_BYTES, Files, Kind
from hookd.model.effects import HOLE
from hookd.model.paths import child, parent, upwards
from hookd.shell.values import Stream


class Entry(Struct, frozen=True):
    kind: Kind | None
    content: Stream | None = None
    target: str = ""  # of a symlink
    origin: str | None = None  # the path on disk that this is a copy of
    twin: str | None = None  # the other name of a hard link


GONE = Entry(None)
_PLAIN = (Kind.FILE, None)  # no path leads through these


class Overlay(Files):
    def __init__(self, disk: Files) -> None:
        self.disk, self.budget, self.is_reshaped = disk, disk.budget, False
        self._status, self._entries, self._folders = disk._status, disk._entries, dict(disk._folders)
        self._changes: dict[str, Entry] = {}
        self._touched_below: dict[str, set[str]] = {}
        self.removals: list[tuple[str, Entry]] = []

    def entry(self, path: str) -> Entry:
        if path in self._changes:
            return self._changes[path]
        origin = self._origin(path) if self.is_reshaped else path
        return Entry(self.disk.kind(origin), origin=origin) if origin else GONE

    def kind(self, path: str) -> Kind | None:
        if path in self._changes:
            return self._changes[path].kind
        origin = self._origin(path) if self.is_reshaped else path
        return self.disk.kind(origin) if origin else None

    def _origin(self, path: str) -> str | None:
        """The path on disk behind one that was not changed itself. A folder above it may have been."""
        folder = path
        while folder != "/":
            folder = folder.rpartition("/")[0] or "/"
            if found := self._changes.get(folder):
                return found.origin and found.origin + path[len(folder) :]
        return path

    def link_target(self, path: str) -> str:
        entry = self.entry(path)
        return self.disk.link_target(entry.origin) if entry.origin else entry.target

    def entries(self, folder: str) -> dict[str, Kind]:
        origin = self.entry(folder).origin
        found = self.disk.entries(origin) if origin else {}
        if folder not in self._touched_below:
            return found
        names = [*found, *sorted(self._touched_below[folder])]
        return {name: kind for name in names if (kind := self.kind(child(folder, name)))}

    def read_bytes(self, path: str, limit: int = MAX_READ_BYTES) -> bytes | None:
        """Text that the command itself writes may hold a HOLE."""
        entry = self.entry(path)
        if entry.content:
            return entry.content.text().encode(errors="surrogateescape")
        return self.disk.read_bytes(entry.origin, limit) if entry.origin else None

    def lacks(self, path: str, text: bytes) -> bool:
        entry = self.entry(path)
        return entry.content is None and entry.origin is not None and self.disk.lacks(entry.origin, text)

    def contents(self, path: str) -> Stream:
        """What the file holds at this point of the command."""
        entry = self.entry(path)
        if entry.content:
            return entry.content.copy()

        def from_disk() -> str:
            text = self.disk.read_text(entry.origin) if entry.origin else None
            return HOLE if text is None else text

        return Stream(from_disk)

    def may_exist(self, path: str) -> bool:
        """A quick way to rule out a file that is probably missing."""
        return bool(self._changes or self.disk.status(path))

    def is_empty(self, folder: str) -> bool:
        origin = self.entry(folder).origin
        # From the end, since files are usually removed in the order that they are listed.
        names = chain(reversed(self.disk.entries(origin)) if origin else (), self._touched_below.get(folder, ()))
        return not any(self.kind(child(folder, name)) for name in names)

    def is_checkout(self, folder: str) -> bool:
        marker = child(folder, ".git")
        return self.disk.is_checkout(folder) if self.is_as_on_disk(marker) else self.exists(marker)

    def is_as_on_disk(self, path: str) -> bool:
        return self.entry(path).origin == path

    def put(self, path: str, entry: Entry) -> None:
        if self.kind(path) not in _PLAIN or entry.kind not in _PLAIN:
            # Any other spelling may lead through `path`.
            self._folders = {"": "/"} | {folder: folder for folder in upwards(parent(path))}
            self._forget_below(path)
            self.is_reshaped = True
        self._changes[path] = entry
        while path:
            path, _, name = path.rpartition("/")
            names = self._touched_below.setdefault(path or "/", set())
            if not name or name in names:
                break
            names.add(name)

    def remove(self, path: str) -> None:
        self.removals.append((path, self.entry(path)))
        self.put(path, GONE)

    @contextmanager
    def without(self, file: str | None) -> Iterator[None]:
        if file:
            entry = self.entry(file)
            self.put(file, GONE)
        yield
        if file:
            self.put(file, entry)

    def doubt_removals(self, since: int) -> None:
        """What a branch removed may still be there after it."""
        for path, entry in reversed(self.removals[since:]):
            if self.kind(path) is None:
                self.put(path, entry)
        del self.removals[since:]

    def copy(self, source: str, destination: str) -> None:
        entries = [(source, self.entry(source)), *self._changes_below(source)]
        for path, entry in entries:
            content = entry.content and entry.content.copy()
            self.put(destination + path[len(source) :], replace(entry, content=content))

    def _changes_below(self, folder: str) -> list[tuple[str, Entry]]:
        found = []
        for name in self._touched_below.get(folder, ()):
            self.budget.check()
            path = child(folder, name)
            found += [(path, self._changes[path])] if path in self._changes else []
            found += self._changes_below(path)
        return found

    def _forget_below(self, folder: str) -> None:
        for name in self._touched_below.pop(folder, ()):
            self._changes.pop(child(folder, name), None)
            self._forget_below(child(folder, name))
