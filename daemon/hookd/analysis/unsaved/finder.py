"""Find what exists only at or below a path: unsaved files, ignored ones that are not build output, and history."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from hookd.analysis.losses import Loss, history_of, tracked_in, unsaved_in, unwatched_in
from hookd.analysis.unsaved.build_output import BuildOutput
from hookd.analysis.unsaved.signs import PLACEHOLDERS
from hookd.analysis.zones import Zones
from hookd.host import Host
from hookd.host.files import Kind
from hookd.model.effects import GitOperation
from hookd.model.paths import all_upwards, child, is_within, name_of, parent, upwards

MAX_FILES = 20_000
MAX_SINGLE_PATH_QUERIES = 3
# Up to this size, a copy costs less than asking git whether one is needed.
SMALL_FILE_BYTES = 1 << 20

_SUBMODULE_PATH = re.compile(r'^\s*path\s*=\s*"?(.+?)"?\s*$', re.MULTILINE)
# The parts of `.git` without which git cannot find the history.
_REPOSITORY_CORE = ("HEAD", "config", "index", "objects", "packed-refs", "reftable", "refs/heads", "refs/stash", "logs")


class Unsaved(Struct):
    """The files, commits and stashes that exist nowhere else."""

    files: list[str] = []
    commits: list[str] = []
    stashes: list[str] = []
    repositories: list[str] = []  # the checkouts that those commits and stashes are in
    is_certain: bool = True  # False where git could not tell
    spares_checkouts: bool = False  # as `git clean` does with a single `-f`
    is_wanted: Callable[[str], bool] | None = None  # only such files are listed

    @property
    def is_cut_short(self) -> bool:
        """Whether there may be more files than are listed."""
        return len(self.files) >= MAX_FILES

    def wants(self, file: str) -> bool:
        return self.is_wanted is None or self.is_wanted(file)

    def add_history(self, checkout: str, history: Loss | None) -> None:
        self.is_certain &= history is not None
        if history:
            self.repositories.append(checkout)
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


class UnsavedFinder:
    """Finds unsaved work for one command, and caches git's answers."""

    def __init__(self, host: Host, zones: Zones) -> None:
        self._host = host
        self._zones = zones
        self._output = BuildOutput(host.files)
        self._outputs_above: dict[tuple[str, bool], str | None] = {}
        self._tracked_folders: dict[str, set[str] | None] = {}
        self._ignored: set[str] = set()  # git lists a folder as ignored only if it tracks nothing in it
        self._statuses: dict[tuple[str, int], _Status | None] = {}
        self._unwatched: dict[str, list[str]] = {}
        self._histories: dict[str, Loss | None] = {}
        self._found: dict[tuple[str, int], Unsaved] = {}

    def below(self, path: str, earlier: Sequence[GitOperation]) -> Unsaved:
        """The unsaved work at or below `path` after the `earlier` git steps, which may only grow between calls."""
        key = path, len(earlier)
        if key in self._found:
            return self._found[key]
        found = Unsaved()
        if checkout := self.repository_broken_by(path):
            found.add_history(checkout, self._history(checkout))
        elif "/.git/" not in path and self._host.files.exists(path):
            self._add(path, earlier, found)
        self._found[key] = found
        return found

    def files_below(self, path: str, earlier: Sequence[GitOperation], is_wanted: Callable[[str], bool]) -> Unsaved:
        """Like `below`, but other files than the wanted ones do not count against `MAX_FILES`."""
        found = Unsaved(is_wanted=is_wanted)
        if self._host.files.exists(path):
            self._add(path, earlier, found)
        return found

    def among(self, unsaved: Iterable[str], ignored: Sequence[str], *, spares_checkouts: bool = False) -> Unsaved:
        """The unsaved work among paths that git listed. A folder stands for all that it holds."""
        found = Unsaved(spares_checkouts=spares_checkouts)
        self._ignored.update(ignored)
        for paths, is_ignored in ((unsaved, False), (ignored, True)):
            for path in paths:
                self._add_listed(path, (), found, is_ignored=is_ignored)
        return found

    def repository_broken_by(self, path: str) -> str | None:
        """The checkout that would lose its history if `path` were removed, if there is one."""
        checkout, dot_git, inner = f"{path}/".partition("/.git/")
        is_core = inner in ("", "refs/") or any(inner.startswith(f"{part}/") for part in _REPOSITORY_CORE)
        if not (dot_git and is_core) or path.endswith(".lock"):
            return None
        files = self._host.files
        is_spare = inner.count("/") > 1 and files.is_folder(path) and not files.entries(path)  # git makes it again
        return None if is_spare else checkout

    def is_small(self, path: str) -> bool:
        status = self._host.files.status(path)
        return status is not None and status.st_size <= SMALL_FILE_BYTES and not self._host.files.is_folder(path)

    def may_be_output(self, file: str) -> bool:
        """Whether it would be build output if git ignored it. This asks git nothing."""
        folders = self._folders_in_project(parent(file))
        return self._output.is_output_file(file, is_ignored=True) or any(
            self._output.is_output_folder(folder, is_ignored=True) for folder in folders
        )

    def _folders_in_project(self, folder: str) -> list[str]:
        """The folders from just below the project's top down to `folder`. Higher ones say nothing of its files."""
        host = self._host
        tops = (top for top in (*self._zones.projects, host.places.home) if is_within(folder, top))
        top = host.checkout_of(folder) or max(tops, key=len, default="/")
        return [above for above in upwards(folder) if len(above) > len(top)][::-1]

    def _output_at_or_above(self, folder: str, *, is_ignored: bool) -> str | None:
        """The outermost build output folder that holds `folder`.

        Where a rule such as `dist/*` ignores a folder's entries, git lists those and not the folder.
        """
        if (folder, is_ignored) not in self._outputs_above:
            outputs = (
                above
                for above in self._folders_in_project(folder)
                if self._output.is_output_folder(above, is_ignored=is_ignored) and not self._holds_tracked_files(above)
            )
            self._outputs_above[folder, is_ignored] = next(outputs, None)
        return self._outputs_above[folder, is_ignored]

    def _holds_tracked_files(self, folder: str) -> bool:
        checkout = self._host.checkout_of(folder)
        if checkout is None or not self._ignored.isdisjoint(upwards(folder)):
            return False
        is_narrow = folder in self._tracked_folders or len(self._tracked_folders) < MAX_SINGLE_PATH_QUERIES
        asked = folder if is_narrow else checkout
        if asked not in self._tracked_folders:
            tracked = tracked_in(self._host, checkout, asked)
            contents = (file for file in tracked or () if name_of(file) not in PLACEHOLDERS)
            self._tracked_folders[asked] = None if tracked is None else all_upwards(contents)
        folders = self._tracked_folders[asked]
        return folders is None or folder in folders

    def _is_tools_clone(self, checkout: str) -> bool:
        if self._output.is_users_checkout(checkout):
            return False
        return self._output_at_or_above(parent(checkout), is_ignored=False) is not None

    def _is_checkout(self, folder: str) -> bool:
        return self._host.checkout_of(folder) == folder

    def _checkout_of(self, path: str) -> str | None:
        """The checkout that holds `path`. A symlink to a checkout is not one."""
        return self._host.checkout_of(path if self._host.files.is_folder(path) else parent(path))

    def _add(self, path: str, earlier: Sequence[GitOperation], found: Unsaved) -> None:
        checkout = self._checkout_of(path)
        if checkout == path:
            if found.spares_checkouts or self._is_tools_clone(path):
                return
            found.add_history(checkout, self._history(checkout))
        status = self._status(checkout, path, earlier) if checkout else None
        if status is None:
            found.is_certain &= checkout is None
            self._add_untracked(path, earlier, found, is_ignored=False)
            return
        for entry in status.at(path):
            self._add_listed(entry, earlier, found, is_ignored=not status.ignored.isdisjoint(upwards(entry)))
        if checkout:
            self._add_unlisted(checkout, path, earlier, found)

    def _add_unlisted(self, checkout: str, path: str, earlier: Sequence[GitOperation], found: Unsaved) -> None:
        """`git status` says nothing of submodules, or of files that git was told not to look at.

        The journal holds the small ones among those, which are often unchanged.
        """
        files = self._host.files
        for name in _SUBMODULE_PATH.findall(files.read_text(child(checkout, ".gitmodules")) or ""):
            submodule = files.resolve(name, checkout)
            if submodule != checkout and is_within(submodule, path) and self._is_checkout(submodule):
                self._add(submodule, earlier, found)
        if files.is_folder(path) or not self.is_small(path):
            if checkout not in self._unwatched:
                self._unwatched[checkout] = unwatched_in(self._host, checkout)
            inside = (file for file in self._unwatched[checkout] if is_within(file, path) and found.wants(file))
            found.files += (file for file in inside if files.is_file(file) and not self.is_small(file))

    def _add_listed(self, path: str, earlier: Sequence[GitOperation], found: Unsaved, *, is_ignored: bool) -> None:
        is_folder = self._host.files.is_folder(path)
        if is_folder and self._is_checkout(path):
            self._add(path, earlier, found)
        elif is_ignored or is_folder:
            self._add_untracked(path, earlier, found, is_ignored=is_ignored)
        elif found.wants(path) and self._host.files.exists(path):
            found.files.append(path)

    def _add_untracked(self, start: str, earlier: Sequence[GitOperation], found: Unsaved, *, is_ignored: bool) -> None:
        """Add the files at or below `start`, of which git holds no version, except build output."""
        files = self._host.files
        pending = [start]
        while pending and not found.is_cut_short:
            files.budget.check()
            path = pending.pop()
            kind = files.kind(path)
            if kind is not Kind.FOLDER:
                is_wanted = kind in (Kind.FILE, Kind.LINK) and found.wants(path)
                if is_wanted and not self._is_output(path, is_ignored=is_ignored):
                    found.files.append(path)
            elif path != start and self._is_checkout(path):
                self._add(path, earlier, found)
            elif output := self._output_at_or_above(path, is_ignored=is_ignored):
                self._add_users_paths(output, path, earlier, found)
            else:
                pending += [child(path, name) for name in sorted(files.entries(path), reverse=True) if name != ".git"]

    def _is_output(self, file: str, *, is_ignored: bool) -> bool:
        if self._output.is_output_file(file, is_ignored=is_ignored):
            return True
        output = self._output_at_or_above(parent(file), is_ignored=is_ignored)
        return output is not None and not self._output.is_users(file, output)

    def _add_users_paths(self, output: str, start: str, earlier: Sequence[GitOperation], found: Unsaved) -> None:
        for path in sorted(self._output.users_paths(output, start)):
            if not self._host.files.is_folder(path):
                if found.wants(path):
                    found.files.append(path)
            elif self._is_checkout(path):
                self._add(path, earlier, found)

    def _status(self, checkout: str, path: str, earlier: Sequence[GitOperation]) -> _Status | None:
        """`git status` for the path. The first few paths get a query each, which is far quicker in a large checkout."""
        is_narrow = not earlier and path != checkout and len(self._statuses) < MAX_SINGLE_PATH_QUERIES
        key = path if is_narrow else checkout, len(earlier)
        if key not in self._statuses:
            loss = unsaved_in(self._host, checkout, earlier, path if is_narrow else None)
            self._statuses[key] = None if loss is None else _Status(loss)
            self._ignored.update(loss.ignored if loss else ())
        return self._statuses[key]

    def _history(self, checkout: str) -> Loss | None:
        if checkout not in self._histories:
            self._histories[checkout] = history_of(self._host, checkout)
        return self._histories[checkout]
