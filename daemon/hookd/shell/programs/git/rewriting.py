"""Record that git rewrites files: as a `TreeChange` for a whole checkout, and file by file for a part of one."""

from collections.abc import Sequence
from typing import Any

from hookd.host.repository import CannotTell
from hookd.host.trees import changed_paths
from hookd.model.effects import HOLE, Action, Bookkeeping, Selection, TreeChange, TreeOperation
from hookd.model.paths import parent
from hookd.shell.programs.git.command import EVERYTHING, GitCommand, is_excluding, is_pattern, select
from hookd.shell.values import swept


def change_tree(git: GitCommand, operation: TreeOperation, *revisions: str, selection: Selection = EVERYTHING) -> None:
    if git.place:
        change = TreeChange(*git.run.common, operation, git.place, tuple(map(str, revisions)), selection)
        git.run.shell.effects.append(change)


def change_paths(
    git: GitCommand, operation: TreeOperation, revisions: Sequence[str], pathspecs: Sequence[str], **details: Any
) -> None:
    selection = select(pathspecs, **details)
    if git.is_whole_tree(pathspecs):
        git.run.shell.met_hole |= HOLE in "".join(pathspecs)
        change_tree(git, operation, *revisions, selection=selection)
    elif git.place:
        change = TreeChange(*git.run.common, operation, git.place, tuple(revisions), selection)
        changes = None if git.repository.is_new else changed_paths(git.run.shell.host, change)
        apply_changes(git, changes or {}, pathspecs)
        if changes is None or (selection.tracked and _has_shifted(git, revisions)):
            action = Action.DELETE if operation is TreeOperation.CLEAN else Action.OVERWRITE
            with git.run.perhaps():
                change_matches(git, pathspecs, action, tracked=selection.tracked)


def change_matches(git: GitCommand, pathspecs: Sequence[str], action: Action, *, tracked: bool = True) -> None:
    """Every tracked file that the pathspecs match or, where git cannot list them, whatever they may stand for."""
    try:
        found = git.repository.files(pathspecs) if tracked else []
    except CannotTell:
        found = []
    apply_changes(git, dict.fromkeys(found, action), pathspecs)
    for word in () if found else pathspecs:
        if is_excluding(word):
            continue
        if is_pattern(word):
            start = git.repository.place.checkout if word.startswith(":") else "."
            git.run.change_below(start, action)
        elif git.run.is_folder(word):
            git.run.change_below(word, action)
        else:
            _apply(git, word, action)


def apply_changes(git: GitCommand, changes: dict[str, Action], pathspecs: Sequence[str]) -> None:
    named = set(git.named_files(pathspecs))
    sweep = next((getattr(word, "sweep", word) for word in pathspecs if not git.named_files([word])), git.run.label)
    for path, action in changes.items():
        git.run.shell.budget.check()
        _apply(git, path if path in named else swept(path, sweep), action)


def _apply(git: GitCommand, path: str, action: Action) -> None:
    if action is Action.DELETE:
        git.run.delete(path, recursive=True)
        _drop_empty_folders(git, parent(path))
    else:
        git.run.write(path, follow=False)


def _drop_empty_folders(git: GitCommand, folder: str) -> None:
    files = git.run.files
    while folder not in (git.run.cwd, "/") and files.is_folder(folder) and files.is_empty(folder):
        files.remove(folder)
        folder = parent(folder)


def _has_shifted(git: GitCommand, revisions: Sequence[str]) -> bool:
    """Whether an earlier step changes the comparison that git made before the command."""
    shifting = Bookkeeping.COMMIT if revisions else Bookkeeping.UNSTAGE
    return git.has_done(Bookkeeping.REWRITE, Bookkeeping.APPLY_STASH, shifting)
