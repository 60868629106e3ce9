"""Puts back the git folder of a linked worktree. Branches belong to the repository, and stay as they are."""

import os
import shutil
from contextlib import suppress

from hookd.journal.mirrors.git_folder import common_folder, content_of, entries_of, pointer_in
from hookd.journal.mirrors.objects import draft_of
from hookd.journal.mirrors.reader import lines_from
from hookd.journal.mirrors.restoring import CannotRestore


def is_of_checkout(kept: str, git_folder: str, git_file: str) -> bool:
    """A later worktree may have had the same name."""
    return os.path.isfile(f"{kept}/HEAD") and pointer_in(f"{kept}/gitdir", git_folder) == os.path.realpath(git_file)


def restore_worktree(kept: str, git_folder: str) -> list[str]:
    """Returns a sentence for each thing that is not as it was."""
    try:
        # HEAD comes last, so an interrupted restore can be run again.
        left_out = {"HEAD", "modules"}
        shutil.copytree(kept, git_folder, ignore=lambda at, _: left_out if at == kept else (), dirs_exist_ok=True)
        os.replace(shutil.copy2(f"{kept}/HEAD", draft_of(head := f"{git_folder}/HEAD")), head)
    except OSError as error:
        raise CannotRestore(error.strerror or str(error)) from error
    return _differences(git_folder)


def _differences(git_folder: str) -> list[str]:
    head, common = content_of(f"{git_folder}/HEAD"), common_folder(git_folder)
    name = os.fsdecode(head).removeprefix("ref: ").strip()
    reflog = content_of(f"{git_folder}/logs/HEAD").splitlines()
    last = os.fsdecode(b"".join(reflog[-1].split()[1:2])) if reflog else ""
    found, commit = [], ""
    with suppress(OSError):
        commit = lines_from(git_folder, "rev-parse", "--verify", "HEAD^{commit}")[0]
    if not commit or (last and commit != last):
        found.append(f"{name} has moved or is gone" + (f", and the worktree was at {last}" if last else ""))
    others = {common, *(entry.path for entry in entries_of(f"{common}/worktrees"))} - {git_folder}
    is_branch = name.startswith("refs/") and not name.endswith("/.invalid")  # as HEAD reads beside a reftable
    if is_branch and any(content_of(f"{other}/HEAD") == head for other in others):
        found.append(f"{name} is checked out in another worktree too")
    return found
