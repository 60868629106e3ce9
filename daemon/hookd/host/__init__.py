"""The machine, as one judgement sees it. Nothing here changes it."""

import math
from collections.abc import Callable, Mapping

from hookd.host.budget import Budget
from hookd.host.files import Files
from hookd.host.git import Git
from hookd.model.caching import cached_property
from hookd.model.client import Client
from hookd.model.paths import child, is_within, moved, name_of, parent, relative, upwards
from hookd.model.places import PROFILE_NAMES, Places


class Host:
    def __init__(
        self,
        client: Client,
        places: Places,
        environment: Mapping[str, str],
        cwd: str,
        budget: Budget,
        files: Files | None = None,
    ) -> None:
        self.client = client  # the one whose session this is
        self.places = places
        self.environment = environment  # the few variables that the shim forwards
        self.budget = budget
        self.files = files or Files(budget)
        self._holders: dict[tuple[str, str], str | None] = {}
        self._main_checkouts: dict[str, str] = {}
        self._spelled_cwd = cwd

    @cached_property
    def cwd(self) -> str:
        return self.files.resolve(self._spelled_cwd)

    @cached_property
    def git(self) -> Git:
        return Git(self.budget, self.places.home, parent(self.places.config))

    @property
    def start_folder(self) -> str | None:
        """Where the session started, if its client says."""
        return self.environment.get(self.client.project_variable)

    def at(self, cwd: str, budget: Budget) -> "Host":
        """A fresh look at the machine from another folder, for the same session."""
        return Host(self.client, self.places, self.environment, cwd, budget)

    def as_client(self, client: Client) -> "Host":
        """The same look at the machine, as a session of another client would have it."""
        return Host(client, self.places, self.environment, self._spelled_cwd, self.budget, self.files)

    def afresh(self) -> "Host":
        """The same from the same folder, with no time limit."""
        return self.at(self._spelled_cwd, Budget(math.inf))

    def expand_home(self, path: str) -> str:
        return self.places.home + path[1:] if path == "~" or path.startswith("~/") else path

    def resolve(self, path: str, folder: str) -> str:
        return self.files.resolve(self.expand_home(path), folder)

    def text_at(self, path: str) -> str:
        """Empty for a file that is missing or cannot be read."""
        return self.files.read_text(self.files.resolve(path, self.cwd)) or ""

    def folder_with(self, name: str, path: str) -> str | None:
        """The nearest folder at or above `path` that has an entry called `name`."""
        return self._nearest(name, path, lambda folder: self.files.status(child(folder, name)))

    def has_profile(self, folder: str) -> bool:
        return any(self.files.status(child(folder, name)) for name in PROFILE_NAMES)

    def profile_folder(self, path: str) -> str | None:
        """The nearest folder at or above `path` that has a profile."""
        return self._nearest("a/profile", path, self.has_profile)  # the slash keeps this mark apart from file names

    def checkout_of(self, path: str) -> str | None:
        return self._nearest(".git", path, self.files.is_checkout)

    def git_folder(self, checkout: str) -> str:
        """`.git`, or the folder that it points to in a worktree or a submodule."""
        dot_git = self.files.resolve(".git", checkout)
        pointer = self.files.read_text(dot_git) or ""
        return self.files.resolve(pointer.removeprefix("gitdir:").strip(), checkout) if pointer else dot_git

    def main_checkout(self, checkout: str) -> str:
        """The checkout that a worktree was made from, or else `checkout` itself."""
        if checkout not in self._main_checkouts:
            git_folder = self.git_folder(checkout)
            common = parent(parent(git_folder))
            # Any folder can claim to be a worktree, so the repository has to point back at it.
            claimed = name_of(common) == ".git" and (self.files.read_text(child(git_folder, "gitdir")) or "").strip()
            is_worktree = claimed and parent(self.files.resolve(claimed, git_folder, follow=False)) == checkout
            self._main_checkouts[checkout] = parent(common) if is_worktree else checkout
        return self._main_checkouts[checkout]

    def worktree_of(self, path: str) -> str | None:
        """The linked worktree that holds `path`, also where a submodule lies between them."""
        checkout = self.checkout_of(path)
        while checkout and self.main_checkout(checkout) == checkout:
            is_submodule = checkout != "/" and self.files.is_file(child(checkout, ".git"))
            checkout = self.checkout_of(parent(checkout)) if is_submodule else None
        return checkout

    def in_main_checkout(self, path: str) -> str:
        """The same place in the main checkout for a path in a linked worktree, or else the path itself."""
        worktree = self.worktree_of(path)
        return moved(path, worktree, self.main_checkout(worktree)) if worktree else path

    def beside(self, folder: str, path: str) -> str:
        """`folder` of a main checkout, as seen from `path`: at the same place in that checkout's worktree, if any."""
        worktree = self.worktree_of(path)
        if worktree and is_within(folder, main := self.main_checkout(worktree)) and not is_within(folder, worktree):
            return moved(folder, main, worktree)
        return folder

    def project_of(self, path: str) -> str:
        """The checkout that holds `path`, or else the folder of its profile, the session's folder or the root."""
        fallback = self.cwd if is_within(path, self.cwd) else "/"
        return self.checkout_of(path) or self.profile_folder(path) or fallback

    def show(self, path: str) -> str:
        """A path as a message spells it."""
        for folder, prefix in ((self.project_of(self.cwd), ""), (self.places.home, "~/")):
            if folder != "/" and path != folder and is_within(path, folder):
                return prefix + relative(path, folder)
        return path

    def _nearest(self, mark: str, path: str, has_mark: Callable[[str], object]) -> str | None:
        passed, holder = [], None
        for folder in upwards(path):
            if (mark, folder) in self._holders:
                holder = self._holders[mark, folder]
                break
            passed.append((mark, folder))
            if has_mark(folder):
                holder = folder
                break
        self._holders.update(dict.fromkeys(passed, holder))
        return holder
