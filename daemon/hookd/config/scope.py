"""Which paths a rule governs."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from hookd.config.patterns import Patterns
from hookd.config.spelling import below, normalized
from hookd.host import Host
from hookd.host.files import Kind
from hookd.model.caching import BoundedDict
from hookd.model.file_names import TOOL_FOLDERS
from hookd.model.paths import child, is_within, name_of, parent, relative

MAX_ROOTS = 64


class Area:
    """The paths below a profile's folder that match its patterns, or all of them when `lines` is None.

    In user settings `root` is None: a pattern is then relative to each path's own project, or with `~/` to the home.
    In a worktree inside `root`, patterns start from the same place in that worktree.
    """

    def __init__(self, root: str | None, lines: Sequence[str] | None, *, folds_case: bool = False) -> None:
        self.root = root
        self._lines = None if lines is None else normalized(lines)
        self._folds_case = folds_case
        self._compiled = BoundedDict[str, Patterns](MAX_ROOTS)
        self._in_home: Patterns | None = None

    def holds(self, path: str, is_folder: bool, host: Host) -> bool:
        if self.root and not is_within(path, self.root):
            return False
        if self._lines is None:
            return True
        for start, prefix, patterns in self._starts(path, is_folder, host):
            if is_within(path, start) and patterns.match(prefix + relative(path, start), is_folder):
                return True
        return False

    def holding(self, folder: str, names: Collection[str], host: Host) -> set[str]:
        """`holds` for many files of one folder."""
        if self.root and not is_within(folder, self.root):
            return set()
        if self._lines is None:
            return set(names)
        held: set[str] = set()
        for start, prefix, patterns in self._starts(folder, True, host):
            if is_within(folder, start):
                above = f"{prefix}{relative(folder, start)}".rstrip("/")
                if patterns.may_match_below(above):
                    held.update(patterns.matching(above, names))
            elif parent(start) == folder and name_of(start) in names and patterns.match(prefix.rstrip("/"), False):
                held.add(name_of(start))
        return held

    def may_hold_below(self, folder: str, host: Host) -> bool:
        if self.root and not is_within(folder, self.root):
            return is_within(self.root, folder)
        if self._lines is None or not (self.root or host.checkout_of(folder)):
            return name_of(folder) not in TOOL_FOLDERS
        return any(
            patterns.may_match_below((prefix + relative(folder, start)).rstrip("/"))
            if is_within(folder, start)
            else is_within(start, folder)
            for start, prefix, patterns in self._starts(folder, True, host)
        )

    def search_starts(self, project: str | None, host: Host) -> Iterator[str]:
        """The folders to search for the area's files.

        A whole home or disk is never searched: outside the project, only what a pattern spells out is.
        """
        if self.root and self.root not in ("/", host.places.home) and not (project and is_within(project, self.root)):
            yield self.root
            return
        if project:
            yield project
        root = self.root or host.places.home
        if self._lines is not None and root != project:
            patterns = self.patterns_from(root, host) if self.root else self._home_patterns(host)
            yield from (host.files.resolve(anchor, root) for anchor in patterns.anchors)

    def patterns_from(self, root: str, host: Host) -> Patterns:
        if (patterns := self._compiled.get(root)) is None:
            lines = below(root, self._lines or (), host)
            patterns = self._compiled[root] = Patterns(lines, folds_case=self._folds_case)
        return patterns

    def _home_patterns(self, host: Host) -> Patterns:
        """The patterns that spell out a way into the home folder."""
        if self._in_home is None:
            lines = self._lines or ()
            changed = (new for old, new in zip(lines, below(host.places.home, lines, host), strict=True) if new != old)
            self._in_home = Patterns(list(changed), folds_case=self._folds_case)
        return self._in_home

    def _starts(self, path: str, is_folder: bool, host: Host) -> Iterator[tuple[str, str, Patterns]]:
        """Real folders that patterns start from, each with the relative path that it stands for."""
        root = host.beside(self.root, path if is_folder else parent(path)) if self.root else host.project_of(path)
        patterns = self.patterns_from(root, host)
        yield root, "", patterns
        for anchor in patterns.anchors:
            real = host.files.resolve(anchor, root)
            if real != child(root, anchor):
                yield real, anchor + ("/" if path != real else ""), patterns
        if self.root is None:
            yield host.places.home, "", self._home_patterns(host)


class Scope(Struct, frozen=True):
    """The paths in every one of `areas` and in none of `exceptions`."""

    areas: tuple[Area, ...] = ()
    exceptions: tuple[Area, ...] = ()

    def covers(self, path: str, is_folder: bool, host: Host) -> bool:
        for area in self.areas:
            if not area.holds(path, is_folder, host):
                return False
        return not (self.exceptions and any(area.holds(path, is_folder, host) for area in self.exceptions))

    def covering(self, folder: str, names: Collection[str], host: Host) -> Collection[str]:
        """`covers` for many files of one folder."""
        for area in self.areas:
            names = area.holding(folder, names, host)
        return [name for name in names if not any(a.holds(child(folder, name), False, host) for a in self.exceptions)]

    def files_below(self, folder: str, host: Host) -> Iterator[str]:
        for area in self.areas:
            if area.root and is_within(area.root, folder):
                folder = area.root

        if self.may_cover_below(folder, host):
            for path, kind in host.files.walk(folder, lambda path: self.may_cover_below(path, host)):
                if kind is not Kind.FOLDER and self.covers(path, False, host):
                    yield path

    def may_cover_below(self, folder: str, host: Host) -> bool:
        return all(area.may_hold_below(folder, host) for area in self.areas)

    def starts(self, project: str | None, host: Host) -> set[str]:
        """Where to search for the files that a call in `project` may reach."""
        return {start for area in self.areas for start in area.search_starts(project, host)}
