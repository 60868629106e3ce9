"""A project's files, by their paths from its root."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from posixpath import join

from hookd.config.patterns import Patterns
from hookd.host import Host
from hookd.model.file_names import TOOL_FOLDERS
from hookd.model.paths import name_of, relative

MAX_TEXT_BYTES = 1 << 20


@dataclass(frozen=True)
class Tree:
    host: Host
    folders: dict[str, list[str]]  # the names of the files in each; the root is ""

    @classmethod
    def of(cls, host: Host) -> "Tree":
        """What is at or below the current folder and not ignored."""
        folders: dict[str, list[str]] = {}
        for path in sorted(set(_list_files(host))):
            folder, _, name = path.rpartition("/")
            # Other names cannot be written as a pattern.
            if name and path.isprintable() and "\\" not in path:
                folders.setdefault(folder, []).append(name)
        return cls(host, folders)

    def paths(self) -> Iterator[str]:
        return (f"{folder}/{name}" if folder else name for folder, names in self.folders.items() for name in names)

    def named(self, *wanted: str) -> list[str]:
        return [join(folder, name) for folder, names in self.folders.items() for name in wanted if name in names]

    def matching(self, patterns: Iterable[str]) -> list[str]:
        matcher = Patterns(tuple(patterns))
        folders = filter(matcher.may_match_below, self.folders)
        return [join(folder, name) for folder in folders for name in matcher.matching(folder, self.folders[folder])]

    def without(self, is_unwanted: Callable[[str], bool]) -> "Tree":
        """The tree less the folders that `is_unwanted` picks."""
        return Tree(self.host, {folder: names for folder, names in self.folders.items() if not is_unwanted(folder)})

    def text(self, path: str, limit: int = MAX_TEXT_BYTES) -> str:
        """The start of a regular file. Empty for anything else."""
        return (self.host.files.read_start(join(self.host.cwd, path), limit) or b"").decode("utf-8-sig", "replace")


def _list_files(host: Host) -> list[str]:
    tracked = host.git.names(host.cwd, "ls-files", "--cached")
    if tracked is not None:
        return tracked + (host.git.names(host.cwd, "ls-files", "--others", "--exclude-standard") or [])
    found = (path for path, _ in host.files.walk(host.cwd, lambda folder: name_of(folder) not in TOOL_FOLDERS))
    return [relative(path, host.cwd) for path in found if host.files.is_file(path)]
