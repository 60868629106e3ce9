"""The zone that a path lies in: the session's project, a temp folder, or the home and system folders."""

import re
from collections.abc import Iterable, Sequence

from hookd.catalogue.caches import CACHES_BY_NAME
from hookd.host import Host
from hookd.model.caching import cached_property
from hookd.model.effects import HOLE, Action, FileEffect, Step, Unknown
from hookd.model.paths import child, is_within, name_of, parent

TEMP_FOLDERS = ("/tmp", "/var/tmp")
KERNEL_FOLDERS = ("/dev/", "/proc/", "/sys/")
# A user's own temp folder on macOS, where `mktemp` goes even if TMPDIR is not set.
_MACOS_TEMP = re.compile(r"(?:/private)?/var/folders/[^/]+/[^/]+/T(?=/)")

_LINUX = "bin boot dev etc home lib lib32 lib64 media mnt nix opt proc root run sbin snap srv sys tmp usr var"
_MACOS = "Applications Library System Users Volumes private private/etc private/tmp private/var"
SYSTEM_FOLDERS = frozenset(f"/{name}" for name in f"{_LINUX} {_MACOS}".split())

WIPING = frozenset({Action.DELETE, Action.MOVE, Action.CHANGE_MODE})

# From the group of a step to its effect and the folder.
Wipes = dict[int, tuple[FileEffect | Unknown, str]]


class Zones:
    def __init__(self, host: Host, session_project: str) -> None:
        self._host = host
        self._session_project = session_project
        self._caches: dict[str, list[str]] = {}

    @cached_property
    def temp_folders(self) -> set[str]:
        host, chosen = self._host, self._host.environment.get("TMPDIR", "")
        own = {host.files.resolve(chosen)} if chosen.startswith("/") else set()
        return {*map(host.files.resolve, TEMP_FOLDERS), *(folder for folder in own if not self.is_vital(folder))}

    @cached_property
    def projects(self) -> set[str]:
        """The current folder's project and the session's own. For a worktree, its main checkout counts too."""
        host = self._host
        starts = (host.project_of(host.cwd), self._session_project, host.start_folder)
        folders = {host.files.resolve(start) for start in starts if start}
        checkouts = {host.checkout_of(folder) or folder for folder in folders}
        return {*checkouts, *map(host.main_checkout, checkouts)} - self.temp_folders - {"/"}

    @cached_property
    def root(self) -> str | None:
        """The folder whose journal covers the call. The home, a system or a temp folder is never covered as a whole."""
        host = self._host

        def is_project(folder: str | None) -> bool:
            return bool(
                folder and is_within(host.cwd, folder) and not self.is_vital(folder) and folder not in self.temp_folders
            )

        start = host.start_folder and host.files.resolve(host.start_folder)
        # The last is for a project below a home folder that is itself a checkout.
        candidates = (
            self._session_project,
            host.checkout_of(host.cwd),
            host.profile_folder(host.cwd),
            start,
        )
        root = next(filter(is_project, candidates), None)
        # A submodule, or a worktree inside its main checkout, shares the journal of the checkout around it.
        while root and host.files.is_file(child(root, ".git")) and is_project(outer := host.checkout_of(parent(root))):
            root = outer
        return root

    def is_in_project(self, path: str) -> bool:
        """Whether the path is in one of the projects, or in a worktree of one."""
        if any(is_within(path, project) for project in self.projects):
            return True
        checkout = self._host.checkout_of(path)
        return checkout is not None and self._host.main_checkout(checkout) in self.projects

    def is_in_added_folder(self, path: str) -> bool:
        """Whether the path is below a folder that the user has added to the session."""
        return any(path != folder and is_within(path, folder) for folder in self._added_folders)

    @cached_property
    def _added_folders(self) -> list[str]:
        return [folder for folder in self._host.client.added_folders(self._host) if not self.is_vital(folder)]

    def is_disposable(self, path: str) -> bool:
        """Whether the path is in a temp folder or a package cache, and neither in nor above a project there."""
        if self._is_in_package_cache(path):
            return not any(
                is_within(path, project) or is_within(project, path)
                for project in self.projects - {self._host.places.home}
            )
        on_macos = _MACOS_TEMP.match(path)
        for folder in [on_macos[0]] if on_macos else self.temp_folders:
            if path != folder and is_within(path, folder):
                projects_inside = (project for project in self.projects if is_within(project, folder))
                return not any(is_within(path, project) or is_within(project, path) for project in projects_inside)
        return False

    def is_worthless(self, path: str) -> bool:
        """Whether nothing there needs a copy."""
        return path.startswith(KERNEL_FOLDERS) or self.is_disposable(path)

    def is_vital(self, path: str) -> bool:
        """Whether the path is the root, a system folder, the home folder or a folder above the home."""
        return path in SYSTEM_FOLDERS or is_within(self._host.places.home, path)

    def wipes(self, effects: Iterable[FileEffect | Unknown]) -> Wipes:
        """Each step that deletes, moves or changes the mode of a vital folder, or of all that is in one."""
        found: list[tuple[FileEffect | Unknown, str]] = []
        sweeps: dict[tuple[Step, str], list[FileEffect]] = {}
        for effect in (effect for effect in effects if effect.action in WIPING):
            if isinstance(effect, Unknown):
                folder, _, name = (effect.target or "").rpartition("/")
                is_any_entry = name == HOLE and effect.target != HOLE
                if effect.subtree and is_any_entry and self._has_vital_contents(folder or "/"):
                    found.append((effect, folder or "/"))
                continue
            if self.is_vital(effect.path) and (effect.subtree or effect.action is not Action.CHANGE_MODE):
                found.append((effect, effect.path))
            if effect.sweep and self._has_vital_contents(parent(effect.path)):
                sweeps.setdefault((effect.step, parent(effect.path)), []).append(effect)
        found += [(group[0], folder) for (_, folder), group in sweeps.items() if self._is_everything(group, folder)]
        outermost_last = sorted(found, key=lambda wipe: -len(wipe[1]))
        return {effect.step.group: (effect, folder) for effect, folder in outermost_last}

    def _is_in_package_cache(self, path: str) -> bool:
        names = CACHES_BY_NAME.keys() & path.split("/")
        return any(is_within(path, cache) for name in names for cache in self._caches_called(name))

    def _caches_called(self, name: str) -> list[str]:
        """A cache that is itself a symlink may lead anywhere, so it is not followed."""
        if name not in self._caches:
            files, home = self._host.files, self._host.places.home
            self._caches[name] = [files.resolve(cache, home, follow=False) for cache in CACHES_BY_NAME[name]]
        return self._caches[name]

    def _has_vital_contents(self, folder: str) -> bool:
        return self.is_vital(folder) and folder not in self.temp_folders

    def _is_everything(self, members: Sequence[FileEffect], folder: str) -> bool:
        """Whether a glob's matches are all that `*` or `.*` matches. A glob with no match stays as written."""
        if members[0].action is Action.CHANGE_MODE and not any(member.subtree for member in members):
            return False
        names, entries = {name_of(member.alias or member.path) for member in members}, self._host.files.entries(folder)
        hidden = {name for name in entries if name.startswith(".")}
        return "*" in names or any(group and group <= names for group in (hidden, entries.keys() - hidden))
