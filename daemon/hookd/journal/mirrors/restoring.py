"""Puts a deleted repository back from its mirror."""

import os
import shutil
from contextlib import suppress

from hookd.host.saving import write_atomically
from hookd.journal.mirrors.git_folder import ALTERNATES, alternates_naming, files_below, is_repository
from hookd.journal.mirrors.mirror import Mirror, Part
from hookd.journal.mirrors.objects import draft_of
from hookd.journal.mirrors.unpushed import RECORD
from hookd.model.paths import child, parent


class CannotRestore(Exception):
    """Its text is for the user."""


def restore(mirror: Mirror, git_folder: str, module: str = "") -> list[str]:
    """All of it, or the part `module`. Returns a sentence for each thing that is missing.

    What a half-finished deletion left stays as it is.
    """
    source = mirror.git + module
    parts = {path.removeprefix(module): part for path, part in mirror.about.parts.items() if _is_in(path, module)}
    if is_repository(git_folder):
        raise CannotRestore("another repository is there")
    if os.path.islink(git_folder) or os.path.isfile(git_folder):
        raise CannotRestore("a file is in its place")
    if not is_repository(source):
        raise CannotRestore("its mirror is incomplete")
    # HEAD comes last: until then the folder is no repository, so an interrupted restore can be run again.
    names = sorted((name for name, _ in files_below(source)), key=lambda name: name == "HEAD")
    objects = tuple(f"{path}/{kind}/"[1:] for path in parts for kind in ("objects", "lfs"))
    missing = []
    try:
        for path, part in parts.items():
            missing += _prepare(git_folder + path, part, own=f"{mirror.about.git_folder}{module}{path}/objects")
        for name in names:
            if not name.endswith((RECORD, ".lock")) and not os.path.lexists(target := child(git_folder, name)):
                _put(child(source, name), target, is_object=name.startswith(objects))
    except OSError as error:
        raise CannotRestore(error.strerror or str(error)) from error
    return missing


def _is_in(path: str, module: str) -> bool:
    return f"{path}/".startswith(f"{module}/")


def _prepare(git_folder: str, part: Part, own: str) -> list[str]:
    for name in ("objects/info", "objects/pack", "refs/heads", "refs/tags"):
        os.makedirs(child(git_folder, name), exist_ok=True)
    borrowed = [folder for folder in part.unlinked if folder != own and os.path.isdir(folder)]
    if borrowed:
        write_atomically(child(git_folder, ALTERNATES), alternates_naming(borrowed), 0o644)
    missing = []
    if len(borrowed) < len(part.unlinked):
        if part.lacks_pushed:
            missing.append(f"{git_folder} lacks the commits that a remote has: `git fetch --all --refetch` gets them")
        if part.problem:
            missing.append(f"{git_folder} may lack commits that no remote has, since {part.problem}")
    if part.lacks_lfs:
        missing.append(f"{git_folder} lacks its LFS objects: `git lfs fetch --all` gets those that were pushed")
    return missing


def _put(source: str, target: str, *, is_object: bool) -> None:
    os.makedirs(parent(target), exist_ok=True)
    if is_object:
        with suppress(OSError):
            os.link(source, target)
            return
    os.replace(shutil.copy2(source, draft_of(target), follow_symlinks=False), target)
