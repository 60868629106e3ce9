"""Keeps the mirror of each repository in a project up to date, and notices when one is deleted or replaced."""

from hookd.journal.manifest import Entry, Manifest
from hookd.journal.mirrors import Mirrors
from hookd.journal.mirrors.git_folder import common_folder
from hookd.journal.states import REPOSITORY, State
from hookd.model.paths import is_within, parent

BATCH_IDS = 10_000  # Reading git's answer for so many holds the interpreter lock for a few milliseconds.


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
            if git_folder in self.git_folders:
                self.forget(git_folder)
            return None
        self.git_folders.add(git_folder)
        self.stale.add(git_folder)
        return Entry(State(REPOSITORY, 0, name.encode()), None, 0)

    def add_if_outside(self, git_folder: str, root: str) -> None:
        """The repository of a linked worktree, or of a submodule, holds the clean files of a project outside it."""
        if not is_within(common := common_folder(git_folder), root):
            self.entry_for(common)

    def forget(self, git_folder: str) -> None:
        self.git_folders.discard(git_folder)
        self.stale.discard(git_folder)
        self._mirrors.note_gone(git_folder)

    def owner_of(self, path: str) -> str | None:
        """The git folder in which this path has had an event."""
        return self._watched.get(parent(path))

    def update(self) -> list[str]:
        """Returns the folders to watch. Call it between calls, or a half-deleted repository would be mirrored."""
        found = {folder: git_folder for git_folder in self.stale for folder in self._mirrors.update(git_folder)}
        self._watched |= found
        self.stale = set(filter(self._mirrors.is_behind, self.stale))
        return list(found)

    def lost_files(self, manifest: Manifest) -> list[tuple[str, Entry]]:
        """The files that were left to git, and that no mirror holds any more. Each is given once."""
        if not self._mirrors.has_lost_blobs:
            return []
        lost = set()
        ids = manifest.left_to_git()
        for start in range(0, len(ids), BATCH_IDS):
            batch = ids[start : start + BATCH_IDS]
            lost |= set(batch) - self._mirrors.holding(batch)
        self._mirrors.note_checked()
        return manifest.with_contents(lost) if lost else []
