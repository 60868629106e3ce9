"""Which paths are the project's code and documents."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import islice

from hookd.analysis.source_names import has_source_name
from hookd.clients.claude.rule_files import without_braces
from hookd.engine.call import Call
from hookd.host.files import Kind
from hookd.model.caching import cached_property
from hookd.model.effects import FileEffect
from hookd.model.file_names import THIRD_PARTY_FOLDERS
from hookd.model.paths import child, is_within, name_of, parent, relative

MAX_ENTRIES_SEARCHED = 20_000
MAX_PATHS_ASKED = 500
MAX_SAMPLES_ASKED = 20  # of a folder, where one source file is enough

_IGNORING_LINE = re.compile(r"[^:]+:\d+:[^!]")


class Sources:
    """The files to route. With `takes_all`, the table's own `paths` decide, and not a file's name."""

    def __init__(self, call: Call, *, takes_all: bool) -> None:
        self._call = call
        self._host = call.host
        self._takes_all = takes_all

    def among(self, paths: Iterable[str]) -> list[str]:
        """Git is asked what it ignores only when some path is left."""
        kept = list(islice(filter(self._is_governed, dict.fromkeys(paths)), MAX_PATHS_ASKED))
        ignored = self._ignored(kept)
        return [path for path in kept if path not in ignored]

    def has_any_below(self, folder: str, globs: Sequence[str], *, is_recursive: bool = True) -> bool:
        """Whether the folder holds one whose name matches one of the globs."""
        if not (self._is_in_project(folder) and self._is_outside_tools(folder)):
            return False
        wanted = without_braces([name_of(glob) for glob in globs if glob[:1] != "!"]) or ["*"]
        walk = self._host.files.walk(folder, lambda path: is_recursive and name_of(path) not in THIRD_PARTY_FOLDERS)
        files = (path for path, kind in islice(walk, MAX_ENTRIES_SEARCHED) if kind is Kind.FILE)
        named = (path for path in files if any(fnmatchcase(name_of(path), glob) for glob in wanted))
        return bool(self.among(islice(filter(self._is_governed, named), MAX_SAMPLES_ASKED)))

    def is_astray(self, effect: FileEffect) -> bool:
        """Whether it may lie in the project only for the case that a `cd` to some other place fails."""
        return not effect.certain and not effect.spelled_out and self._leaves_project

    @cached_property
    def _leaves_project(self) -> bool:
        return not all(map(self._is_in_project, {run.folder for run in self._call.runs}))

    def is_committed(self, path: str) -> bool:
        checkout = self._host.checkout_of(path)
        return bool(checkout and self._host.git.names(checkout, "ls-tree", "HEAD", "--", relative(path, checkout)))

    def _is_governed(self, path: str) -> bool:
        is_source = self._takes_all or has_source_name(path)
        if not (is_source and self._is_outside_tools(path) and self._is_in_project(path)):
            return False
        return self._call.covers(path) or self._call.covers(self._twin(path))

    def _is_outside_tools(self, path: str) -> bool:
        return THIRD_PARTY_FOLDERS.isdisjoint(relative(path, self._host.project_of(path)).split("/"))

    def _is_in_project(self, path: str) -> bool:
        """A profile speaks for its own folder wherever the session is. User settings speak for the session's."""
        zones, root = self._call.zones, self._call.rule.root
        is_profiled = root not in (None, self._host.places.home) and is_within(path, root or "/")
        return zones.is_in_project(path) or (is_profiled and not zones.is_disposable(path))

    def _twin(self, path: str) -> str:
        """The same file in the checkout of the profile, for one in another worktree."""
        host = self._host
        here, there = host.checkout_of(self._call.rule.root or host.cwd), host.checkout_of(parent(path))
        if here and there and host.main_checkout(here) == host.main_checkout(there):
            return child(here, relative(path, there))
        return path

    def _ignored(self, paths: Sequence[str]) -> set[str]:
        by_checkout: dict[str | None, list[str]] = {}
        for path in paths:
            by_checkout.setdefault(self._host.checkout_of(parent(path)), []).append(path)
        ignored = set()
        for checkout, members in by_checkout.items():
            # Git quotes unusual names, so have it print a line for each path, and go by their order.
            answer = checkout and self._host.git.ask(checkout, "check-ignore", "-v", "-n", "--", *members)
            lines = zip(members, (answer or "").split("\n"), strict=False)
            ignored |= {path for path, line in lines if _IGNORING_LINE.match(line)}
        return ignored
