"""Keeps the mirror of each repository in a project up to date, and notices when one is deleted or replaced."""

from hookd.journal.manifest import Entry
from hookd.journal.mirrors import Mirrors
from hookd.journal.states import REPOSITORY, State
from hookd.model.paths import parent


class Repositories:
    def __init__(self, mirrors: Mirrors) -> None:
        self.git_folders: set[str] = set()
        self.stale: set[str] = set()  # git folders whose mirror is behind
        self._mirrors = mirrors
        self._watched: dict[str, str] = {}  # from a folder inside a git folder to that one

    def entry_for(self, git_folder: str) -> Entry | None:
        """The manifest's entry for what is there now."""
        name = self._mirrors.name_of(git_folder)
        if name is None:
            return None
        self.git_folders.add(git_folder)
        self.stale.add(git_folder)
        return Entry(State(REPOSITORY, 0, name.encode()), None, 0)

    def forget(self, git_folder: str) -> None:
        self.git_folders.discard(git_folder)
        self.stale.discard(git_folder)

    def owner_of(self, path: str) -> str | None:
        """The git folder in which this path has had an event."""
        return self._watched.get(parent(path))

    def update(self) -> list[str]:
        """Returns the folders to watch. Call it between calls, or a half-deleted repository would be mirrored."""
        found = {folder: git_folder for git_folder in self.stale for folder in self._mirrors.update(git_folder)}
        self._watched |= found
        self.stale.clear()
        return list(found)
