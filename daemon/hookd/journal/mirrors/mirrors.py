"""The mirrors of one project."""

import math
import os
import secrets
import shutil
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from hookd.config.journal import DEFAULTS, MEGABYTE
from hookd.host.saving import make_private_folder
from hookd.journal.mirrors.git_folder import entries_of, is_repository, pointer_in, refs_of, witnesses_of
from hookd.journal.mirrors.mirror import About, Mirror
from hookd.journal.mirrors.pruning import Kind, Prunable, Usage, to_prune, usage_of
from hookd.journal.mirrors.reader import Reader, lines_from
from hookd.journal.mirrors.restoring import CannotRestore, restore
from hookd.journal.mirrors.trash import Trash
from hookd.journal.mirrors.worktrees import is_of_checkout, restore_worktree
from hookd.model.log import logger
from hookd.model.paths import child, is_within, name_of, parent

READER, TRASH = "reader", "trash"
SHARE_OF_FREE_SPACE = 0.25  # the most that one copy of unpushed commits may take


class Mirrors:
    """Any process may use `holding`, `read`, `has`, `restore` and `usage`.

    The rest is for the project's lane, or for a project that is not open.
    """

    def __init__(self, folder: str) -> None:
        self.max_bytes: float = DEFAULTS.max_links_mb * MEGABYTE
        self._folder = f"{folder}/mirrors"
        self._reader = Reader(child(self._folder, READER))
        self._trash = Trash(child(self._folder, TRASH))
        self._loss_marker = Path(folder, "lost-blobs")
        self._loaded: dict[str, Mirror] | None = None

    def name_of(self, git_folder: str) -> str | None:
        """The mirror of the repository that is there now, whose objects this links. Another repository gets a new one.

        None if the folder is no repository, or only part of one.
        """
        if not is_repository(git_folder):
            return None
        mirror = self._mirror_of(git_folder)
        if mirror.about.parts:
            mirror.link_objects()
            self._publish(mirror)
        else:
            self._update(mirror)
        return mirror.name

    def update(self, git_folder: str) -> list[str]:
        """Bring the mirror up to date, refs and all. Returns the folders in which a change makes it stale."""
        return self._update(self._mirror_of(git_folder)) if is_repository(git_folder) else []

    def is_behind(self, git_folder: str) -> bool:
        """Whether it needs another update, even if nothing changes."""
        return any(mirror.is_behind for mirror in self._mirrors.values() if mirror.about.git_folder == git_folder)

    def note_gone(self, git_folder: str) -> None:
        """The repository that was there has taken with it the objects that could not be linked."""
        for mirror in self._mirrors.values():
            if mirror.about.git_folder == git_folder and any(part.unlinked for part in mirror.about.parts.values()):
                self._note_loss()

    def holding(self, ids: Iterable[bytes]) -> set[bytes]:
        """Those of the blobs that a mirror has."""
        return self._reader.holding(ids)

    def read(self, ids: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
        """Each blob that a mirror has, with its content."""
        return self._reader.read(ids)

    def has(self, name: str) -> bool:
        """Whether `restore` has something to work from."""
        return is_repository(f"{self._folder}/{name}/git")

    def unpushed_commits(self, name: str) -> int:
        """Stashes count. Where the pushed history is not mirrored, so does only the last commit of each branch."""
        git = f"{self._folder}/{name}/git"
        with suppress(OSError):
            return int(lines_from(git, "rev-list", "--count", "--all", "--not", "--remotes")[0])
        refs = refs_of(git)
        pushed = {id_ for ref, id_ in refs.items() if ref.startswith("refs/remotes/")}
        return len({id_ for ref, id_ in refs.items() if ref.startswith(("refs/heads/", "refs/stash"))} - pushed)

    def restore(self, name: str, git_folder: str) -> list[str]:
        """Put a deleted repository back. Returns a sentence for each thing that it lacks.

        Raises `CannotRestore`, as it does if a repository is there.
        """
        mirror = Mirror.load(child(self._folder, name))
        if mirror is None:
            raise CannotRestore("its commits are no longer kept")
        return restore(mirror, git_folder)

    def restore_inner(self, git_folder: str, git_file: str) -> list[str]:
        """The same for the git folder of the submodule or linked worktree whose `.git` is `git_file`."""
        for mirror in self._stored():
            if is_within(git_folder, mirror.about.git_folder) and mirror.is_live:
                path = git_folder.removeprefix(mirror.about.git_folder)
                if path in mirror.about.parts:
                    return restore(mirror, git_folder, path)
                for kept in (mirror.git + path, child(mirror.removed, name_of(path))):
                    if is_of_checkout(kept, git_folder, git_file):
                        return restore_worktree(kept, git_folder)
        raise CannotRestore("no copy of it is kept")

    def worktrees(self) -> Iterator[str]:
        """The linked checkouts, removed ones too, whose git folder is kept."""
        for mirror in self._stored():
            for kept in (*entries_of(f"{mirror.git}/worktrees"), *entries_of(mirror.removed)):
                yield parent(pointer_in(f"{kept.path}/gitdir", f"{mirror.about.git_folder}/worktrees/{kept.name}"))

    def usage(self) -> Usage:
        return usage_of(self._stored())

    def prune(self, max_bytes: float, dropped_before: float, referenced: Container[str]) -> int:
        """Remove what git dropped before that time, and more until the rest fits. Returns the bytes that this freed.

        A deleted repository whose name a record still has is `referenced`: it does not expire, and it goes last.
        """
        self._update_all(max_bytes)  # Refs must not be left pointing at what is about to go.
        chosen = to_prune(list(self._mirrors.values()), max_bytes, dropped_before, referenced)
        if chosen:
            self._note_loss()
        for one in chosen:
            self._drop(one)
        for entry in entries_of(self._folder):
            if entry.is_dir() and entry.name not in (READER, TRASH, *self._mirrors):  # Its `about.json` is damaged.
                self._note_loss()
                self._trash.add(entry.path)
        self._trash.empty()
        if chosen:
            self._update_all(max_bytes)
        return sum(one.bytes for one in chosen)

    def erase(self) -> None:
        """Remove every mirror. The repositories themselves are not touched."""
        for mirror in list(self._mirrors.values()):
            self._remove(mirror)
        shutil.rmtree(self._folder, ignore_errors=True)
        self._note_loss()

    @property
    def has_lost_blobs(self) -> bool:
        """Whether some that `holding` named may have gone since `note_checked`, even under another daemon."""
        return os.access(self._loss_marker, os.F_OK)

    def note_checked(self) -> None:
        with suppress(OSError):
            self._loss_marker.unlink()

    @property
    def _mirrors(self) -> dict[str, Mirror]:
        if self._loaded is None:
            self._loaded = {mirror.name: mirror for mirror in self._stored()}
        return self._loaded

    def _stored(self) -> list[Mirror]:
        return [mirror for entry in entries_of(self._folder) if (mirror := Mirror.load(entry.path))]

    def _mirror_of(self, git_folder: str) -> Mirror:
        witnesses = witnesses_of(git_folder)
        here = (mirror for mirror in self._mirrors.values() if mirror.about.git_folder == git_folder)
        mirror = next((mirror for mirror in here if mirror.is_of(witnesses)), None)
        if mirror is None:
            self.note_gone(git_folder)
            mirror = self._returned(git_folder, witnesses) or self._new(git_folder)
            mirror.move_to(git_folder)
        mirror.about.witnesses = witnesses
        return mirror

    def _returned(self, git_folder: str, witnesses: frozenset[str]) -> Mirror | None:
        """The mirror of a repository that was moved here, or put back."""
        gone = [mirror for mirror in self._mirrors.values() if not mirror.is_live]
        gone.sort(key=lambda mirror: (mirror.about.git_folder != git_folder, -len(refs_of(mirror.git))))
        moved = next((mirror for mirror in gone if mirror.is_of(witnesses)), None)
        return moved or next((mirror for mirror in gone if mirror.is_restored_in(git_folder)), None)

    def _new(self, git_folder: str) -> Mirror:
        mirror = Mirror(child(self._folder, secrets.token_hex(6)), About(git_folder))
        self._mirrors[mirror.name] = mirror
        with suppress(OSError):
            make_private_folder(self._folder)
            mirror.save()  # first, so that no links are ever left where pruning cannot find them
        return mirror

    def _update_all(self, max_bytes: float) -> None:
        for mirror in self._mirrors.values():
            if mirror.is_live:
                self._update(mirror, max_bytes)
        self._publish()

    def _update(self, mirror: Mirror, max_bytes: float = math.inf) -> list[str]:
        try:
            return mirror.update(lambda: self._room(min(max_bytes, self.max_bytes)))
        except OSError as error:
            logger().warning("a mirror is behind", repository=mirror.about.git_folder, cause=str(error))
            return [mirror.about.git_folder]
        finally:
            self._publish(mirror)

    def _publish(self, *changed: Mirror) -> None:
        """Let other processes see them. On a full disk they see less, and so count on less."""
        with suppress(OSError):
            for mirror in changed:
                if mirror.has_lost_objects:
                    mirror.has_lost_objects = False
                    self._note_loss()
                mirror.save()
            self._reader.borrow([folder for mirror in self._mirrors.values() for folder in mirror.object_folders()])

    def _note_loss(self) -> None:
        with suppress(OSError):
            self._loss_marker.touch()

    def _drop(self, one: Prunable) -> None:
        if one.kind is Kind.DROPPED_OBJECTS:
            for path in one.files:
                self._trash.add(path)
        elif one.kind is Kind.DROPPED_MODULE:
            one.mirror.drop(one.part)
        elif one.kind is Kind.REMOVED_WORKTREE:
            self._trash.add(one.part)
        elif one.kind is Kind.COPIES:
            one.mirror.drop_copies(one.part)
        else:
            self._remove(one.mirror)

    def _remove(self, mirror: Mirror) -> None:
        mirror.wait()
        del self._mirrors[mirror.name]
        self._trash.add(mirror.folder)

    def _room(self, max_bytes: float) -> float:
        return min(max_bytes - self.usage().bytes, shutil.disk_usage(self._folder).free * SHARE_OF_FREE_SPACE)
