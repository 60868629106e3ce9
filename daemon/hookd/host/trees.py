"""Which files a git operation on many of them would change."""

from collections.abc import Iterable

from hookd.host import Host
from hookd.host.repository import CannotTell, Repository
from hookd.host.work import Work
from hookd.model.effects import HOLE, Action, TreeChange, TreeOperation


def changed_paths(host: Host, change: TreeChange) -> dict[str, Action] | None:
    """Each path with `OVERWRITE` or `DELETE`, as things stand before the call. None when git cannot tell."""
    repository = Repository(host, change.place)
    if change.operation is TreeOperation.REMOVE_WORKTREE or repository.is_new:
        return {}
    try:
        return _changes(repository, change)
    except CannotTell:
        return None


def _changes(repository: Repository, change: TreeChange) -> dict[str, Action]:
    revisions, selection = change.revisions, change.selection
    if HOLE in "".join((*revisions, *selection.pathspecs)):
        raise CannotTell

    def differences(*sides: str) -> dict[str, Action]:
        return repository.changes(sides, selection.pathspecs)

    def since_fork(base: str, tip: str) -> dict[str, Action]:
        base, tip = repository.resolve(base), repository.resolve(tip)
        return differences(repository.merge_base(base, tip), tip)

    match change.operation:
        case TreeOperation.SWITCH:
            return differences("HEAD", repository.resolve(revisions[0]))
        case TreeOperation.RESET:
            return differences(*map(repository.resolve, revisions))
        case TreeOperation.OVERLAY:
            found = differences(*map(repository.resolve, revisions))
            return {path: action for path, action in found.items() if action is not Action.DELETE}
        case TreeOperation.MERGE:
            return {path: action for tip in revisions for path, action in since_fork("HEAD", tip).items()}
        case TreeOperation.REBASE:
            upstream, base, branch = map(repository.resolve, revisions)
            return differences("HEAD", branch) | since_fork(branch, upstream) | differences(upstream, base)
        case TreeOperation.PICK:
            options = ("--no-walk", "--name-only", "--no-renames", "--root", "--diff-merges=first-parent")
            return _written(repository.absolute(repository.names("log", *options, revisions=revisions)))
        case TreeOperation.APPLY_STASH:
            work = Work(repository)
            stash = work.stash_at(revisions[0])
            return _written(set.union(*work.files_of(stash)) if stash else ())
        case TreeOperation.STASH | TreeOperation.CLEAN:
            strays = set.union(*Work(repository).strays(change.place, selection))
            return (differences("HEAD") if selection.tracked else {}) | dict.fromkeys(sorted(strays), Action.DELETE)
    raise CannotTell


def _written(paths: Iterable[str]) -> dict[str, Action]:
    return dict.fromkeys(sorted(paths), Action.OVERWRITE)
