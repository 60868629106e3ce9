"""The machine, as one judgement sees it. Nothing here changes it."""

from collections.abc import Mapping

from hookd.common.caching import cached_property
from hookd.common.paths import child, is_within, name_of, parent, relative, upwards
from hookd.common.places import PROFILE_NAME, Places
from hookd.host.budget import Budget
from hookd.host.copies import copy_path
from hookd.host.files import Files
from hookd.host.git import Git

# Folders that tools fill. A search for a project's own files stays out of them.
TOOL_FOLDERS = frozenset(
    {
        ".git",
        ".hg",
        ".jj",
        "node_modules",
        ".venv",
        "__pycache__",
        ".tox",
        ".mypy_cache",
        ".pytest_cache",
        ".ruff_cache",
    }
)


class Host:
    def __init__(
        self, places: Places, environment: Mapping[str, str], cwd: str, budget: Budget, files: Files | None = None
    ) -> None:
        self.places = places
        self.environment = environment  # the few variables that the shim forwards
        self.budget = budget
        self.files = files or Files(budget)
        self._holders: dict[tuple[str, str], str | None] = {}
        self.cwd = self.files.resolve_working_folder(cwd)

    @cached_property
    def git(self) -> Git:
        return Git(self.budget, self.places.home, parent(self.places.config))

    def expand_home(self, path: str) -> str:
        return self.places.home + path[1:] if path == "~" or path.startswith("~/") else path

    def resolve(self, path: str, folder: str) -> str:
        return self.files.resolve(self.expand_home(path), folder)

    def kept_text(self, digest: str | None) -> str | None:
        return self.files.read_text(copy_path(self.places, digest)) if digest else None

    def folder_with(self, name: str, path: str) -> str | None:
        """The nearest folder at or above `path` that has an entry called `name`."""
        passed, holder = [], None
        for folder in upwards(path):
            if (name, folder) in self._holders:
                holder = self._holders[name, folder]
                break
            passed.append((name, folder))
            if self.files.probe(child(folder, name)):
                holder = folder
                break
        self._holders.update(dict.fromkeys(passed, holder))
        return holder

    def checkout_of(self, path: str) -> str | None:
        return self.folder_with(".git", path)

    def git_folder(self, checkout: str) -> str:
        """`.git`, or the folder that it points to in a worktree or a submodule."""
        dot_git = self.files.resolve(".git", checkout)
        pointer = self.files.read_text(dot_git) or ""
        return self.files.resolve(pointer.removeprefix("gitdir:").strip(), checkout) if pointer else dot_git

    def main_checkout(self, checkout: str) -> str:
        """The checkout that a worktree was made from, or else `checkout` itself."""
        git_folder = self.git_folder(checkout)
        common = parent(parent(git_folder))
        # Any folder can claim to be a worktree, so the repository has to point back at it.
        claimed = (self.files.read_text(child(git_folder, "gitdir")) or "").strip()
        is_worktree = claimed and parent(self.files.resolve(claimed, git_folder, follow=False)) == checkout
        return parent(common) if is_worktree and name_of(common) == ".git" else checkout

    def project_of(self, path: str) -> str:
        """The checkout that holds `path`, or else the folder of its profile, the session's folder or the root."""
        fallback = self.cwd if is_within(path, self.cwd) else "/"
        return self.checkout_of(path) or self.folder_with(PROFILE_NAME, path) or fallback

    def show(self, path: str) -> str:
        """A path as a message spells it."""
        for folder, prefix in ((self.project_of(self.cwd), ""), (self.places.home, "~/")):
            if folder != "/" and path != folder and is_within(path, folder):
                return prefix + relative(path, folder)
        return path
