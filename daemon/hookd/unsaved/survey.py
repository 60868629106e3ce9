"""Find what exists only at or below a path: unsaved files, ignored ones that are not build output, and history."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from msgspec import Struct

from hookd.common.paths import child, is_within, name_of, parent, relative, upwards
from hookd.host import Host
from hookd.host.copies import MAX_CALL_FILES
from hookd.host.files import Kind
from hookd.host.losses import Loss, history_of, unsaved_in
from hookd.model.effects import Step
from hookd.unsaved.build_output import is_compiled, looks_built
from hookd.unsaved.territory import Territory

MAX_NARROW_QUESTIONS = 3

# The parts of `.git` without which git cannot find the history.
_REPOSITORY_CORE = ("HEAD", "config", "index", "objects", "packed-refs", "reftable", "refs/heads", "refs/stash", "logs")


class Found(Struct):
    files: list[str] = []
    commits: list[str] = []
    stashes: list[str] = []
    is_certain: bool = True  # False where git could not tell

    def add_history(self, history: Loss | None) -> None:
        self.is_certain &= history is not None
        if history:
            self.commits += history.commits
            self.stashes += history.stashes


class _Status:
    """What one `git status` says, arranged so that each of many paths is a quick look-up."""

    def __init__(self, loss: Loss) -> None:
        self.ignored = frozenset(loss.ignored)
        self._all = self.ignored.union(loss.unsaved, loss.conflicted)
        self._sorted = sorted(self._all)

    def at(self, path: str) -> list[str]:
        if not self._all.isdisjoint(upwards(path)):
            return [path]
        # "0" is the character after "/".
        return self._sorted[bisect_left(self._sorted, f"{path}/") : bisect_left(self._sorted, f"{path}0")]


class Survey:
    def __init__(self, host: Host, territory: Territory) -> None:
        self._host = host
        self._territory = territory
        self._statuses: dict[tuple[str, int], _Status | None] = {}
        self._histories: dict[str, Loss | None] = {}
        self._found: dict[tuple[str, int], Found] = {}

    def below(self, path: str, earlier: Sequence[Step]) -> Found:
        """`earlier` may only grow from one call to the next."""
        key = path, len(earlier)
        if key in self._found:
            return self._found[key]
        found = Found()
        if checkout := self.repository_broken_by(path):
            found.add_history(self._history(checkout))
        elif "/.git/" not in path and self._host.files.exists(path):
            self._add(path, earlier, found)
        self._found[key] = found
        return found

    def among(self, unsaved: Iterable[str], ignored: Iterable[str]) -> Found:
        """For git's own lists, where a folder stands for all that it holds."""
        found = Found()
        for paths, is_ignored in ((unsaved, False), (ignored, True)):
            for path in paths:
                self._add_listed(path, (), found, is_ignored=is_ignored)
        return found

    def repository_broken_by(self, path: str) -> str | None:
        checkout, dot_git, inner = f"{path}/".partition("/.git/")
        is_core = inner in ("", "refs/") or any(inner.startswith(f"{part}/") for part in _REPOSITORY_CORE)
        if not (dot_git and is_core) or path.endswith(".lock"):
            return None
        files = self._host.files
        is_spare = inner.count("/") > 1 and files.is_folder(path) and not files.entries(path)  # git makes it again
        return None if is_spare else checkout

    def looks_built(self, path: str, *, is_ignored: bool) -> bool:
        """The folders above a project say nothing about its files."""
        host = self._host
        tops = (top for top in (*self._territory.projects, host.places.home) if is_within(path, top))
        top = self._checkout_of(path) or max(tops, key=len, default="/")
        return looks_built(relative(path, top), is_ignored=is_ignored)

    def _checkout_of(self, path: str) -> str | None:
        """A symlink to a checkout is not one."""
        return self._host.checkout_of(path if self._host.files.is_folder(path) else parent(path))

    def _add(self, path: str, earlier: Sequence[Step], found: Found) -> None:
        checkout = self._checkout_of(path)
        if checkout == path:
            found.add_history(self._history(checkout))
        status = self._status(checkout, path, earlier) if checkout else None
        if status is None:
            found.is_certain &= checkout is None
            self._add_loose(path, earlier, found, is_ignored=False)
            return
        for entry in status.at(path):
            self._add_listed(entry, earlier, found, is_ignored=not status.ignored.isdisjoint(upwards(entry)))

    def _add_listed(self, path: str, earlier: Sequence[Step], found: Found, *, is_ignored: bool) -> None:
        is_folder = self._host.files.is_folder(path)
        if is_folder and self._host.files.exists(child(path, ".git")):
            if not (is_ignored and looks_built(name_of(path), is_ignored=True)):
                self._add(path, earlier, found)
        elif is_ignored or is_folder:
            self._add_loose(path, earlier, found, is_ignored=is_ignored)
        elif self._host.files.exists(path):
            found.files.append(path)

    def _add_loose(self, start: str, earlier: Sequence[Step], found: Found, *, is_ignored: bool) -> None:
        """Files that git holds no version of."""
        files = self._host.files
        pending = [] if self.looks_built(start, is_ignored=is_ignored) else [(start, files.kind(start))]
        while pending and len(found.files) < MAX_CALL_FILES:
            files.budget.check()
            path, kind = pending.pop()
            if kind is not Kind.FOLDER:
                if kind in (Kind.FILE, Kind.LINK) and not (is_ignored and is_compiled(path, files)):
                    found.files.append(path)
            elif path != start and ".git" in files.entries(path):
                self._add(path, earlier, found)
            else:
                pending += [
                    (child(path, name), kind)
                    for name, kind in sorted(files.entries(path).items(), reverse=True)
                    if name != ".git" and not looks_built(name, is_ignored=is_ignored)
                ]

    def _status(self, checkout: str, path: str, earlier: Sequence[Step]) -> _Status | None:
        """Most commands name a path or two, and git answers for one far sooner than for a large checkout."""
        is_narrow = not earlier and path != checkout and len(self._statuses) < MAX_NARROW_QUESTIONS
        key = path if is_narrow else checkout, len(earlier)
        if key not in self._statuses:
            loss = unsaved_in(self._host, checkout, earlier, path if is_narrow else None)
            self._statuses[key] = None if loss is None else _Status(loss)
        return self._statuses[key]

    def _history(self, checkout: str) -> Loss | None:
        if checkout not in self._histories:
            self._histories[checkout] = history_of(self._host, checkout)
        return self._histories[checkout]
