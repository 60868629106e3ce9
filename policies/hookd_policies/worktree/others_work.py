"""Calls that would stash, revert, delete or commit what another live session has changed and not committed."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from hookd.analysis.losses import loss_of
from hookd.api import Action, Call, Decision, Discard, Discarded, Effect, FileEffect, Finding
from hookd.host import Host
from hookd.host.repository import CannotTell, Repository
from hookd.host.trees import changed_paths
from hookd.host.work import Work
from hookd.model.effects import Bookkeeping, Cause, GitOperation, GitStep, TreeChange, TreeOperation
from hookd.model.observed import PastChange
from hookd.model.paths import parent, relative, upwards
from hookd.model.text import printable

REMEDY = "Name only the files that you changed, or ask the user."
PATHS_IN_A_QUESTION = 200
SESSION_CHARACTERS = 8

_STEP_VERBS = {Bookkeeping.COMMIT: "commit", Bookkeeping.STASH: "stash", Bookkeeping.STASH_STAGED: "stash"}
_REVERTING = (TreeOperation.RESET, TreeOperation.OVERLAY)


def others_work(call: Call) -> Iterator[Finding]:
    steps = [(effect, verb) for effect in call.effects if (verb := _verb_of(effect))] if call.authors else []
    if not (call.authors and steps):
        return
    live = {other.id for other in call.others}
    theirs = call.authors.paths_changed_by(live)
    if not theirs:
        return
    taken: dict[str, tuple[Effect, str]] = {}  # each path with the first step that takes it
    for effect, verb in steps:
        call.host.budget.check()
        with suppress(CannotTell):
            for path in _taken_by(effect, call):
                taken.setdefault(path, (effect, verb))
    takers = {path: taken[above] for path in sorted(theirs) for above in upwards(path) if above in taken}
    committed = _committed_versions(filter(call.covers, takers), call.host)

    groups: dict[tuple[str, str, str], list[str]] = {}
    for path, changes in call.authors.changes_to(committed).items():
        if session := _author(changes, committed[path], live, call.event.session):
            effect, verb = takers[path]
            groups.setdefault((effect.source or effect.program, verb, session), []).append(path)
    for (source, verb, session), paths in groups.items():
        author = f"another live session ({printable(session[:SESSION_CHARACTERS])})"
        problem = f"`{call.quote(source)}` would {verb} {call.show_some(paths)}, which {author} changed"
        yield Finding(paths[0], problem, REMEDY, Decision.ASK, also=tuple(paths[1:]))


def _verb_of(effect: Effect) -> str | None:
    match effect:
        case GitStep():
            return _STEP_VERBS.get(effect.operation.kind)
        case Discard(what=Discarded.UNTRACKED | Discarded.WORKTREE) | FileEffect(action=Action.DELETE):
            return "delete"
        case Discard(what=Discarded.UNSTAGED | Discarded.UNCOMMITTED | Discarded.OVERLAID):
            return "revert"
        case Discard(what=Discarded.MERGE | Discarded.REBASE):
            return "revert"
        case TreeChange() if effect.operation in _REVERTING:
            return "revert"
        case FileEffect(cause=Cause.GIT, action=Action.OVERWRITE | Action.CREATE):
            return "revert"
    return None


def _taken_by(effect: Effect, call: Call) -> Iterable[str]:
    """A folder stands for all that it holds."""
    match effect:
        case GitStep():
            steps = [step for step in call.effects if isinstance(step, GitStep)]
            position = next(number for number, step in enumerate(steps) if step is effect)
            return _saved_by(effect.operation, [step.operation for step in steps[:position]], call.host)
        case Discard():
            loss = loss_of(call.host, effect)
            return (*loss.unsaved, *loss.conflicted, *loss.ignored) if loss else ()
        case TreeChange():
            return changed_paths(call.host, effect) or ()
        case FileEffect() if effect.subtree or not call.host.files.is_folder(effect.path):
            return (effect.path,)
    return ()


def _saved_by(step: GitOperation, earlier: Sequence[GitOperation], host: Host) -> set[str]:
    """The files of a commit or a stash."""
    work = Work(Repository(host, step.place), earlier, with_deletions=True)
    changed = work.staged | work.modified if step.kind is Bookkeeping.STASH else work.staged
    return work.chosen(changed, step.place, step.selection).union(*work.strays(step.place, step.selection))


def _committed_versions(paths: Iterable[str], host: Host) -> dict[str, str | None]:
    """The files that differ from HEAD, each with its id there. One that HEAD lacks has none."""
    by_checkout: dict[str | None, list[str]] = {}
    for path in paths:
        by_checkout.setdefault(host.checkout_of(parent(path)), []).append(path)
    versions: dict[str, str | None] = {}
    for checkout, own in by_checkout.items():
        in_head: dict[str, str] = {}
        unchanged: set[str] = set()
        if checkout:
            with suppress(CannotTell):  # as before the first commit
                repository = Repository.at(host, checkout)
                in_head = dict(_ids_in_head(own, repository))
                work = Work(repository, with_deletions=True)
                unchanged = in_head.keys() - work.modified - work.staged - work.conflicted
        present = (path for path in own if path in in_head or host.files.status(path))
        versions |= {path: in_head.get(path) for path in present if path not in unchanged}
    return versions


def _ids_in_head(paths: Sequence[str], repository: Repository) -> Iterator[tuple[str, str]]:
    checkout = repository.place.checkout
    for start in range(0, len(paths), PATHS_IN_A_QUESTION):
        names = [f":(literal){relative(path, checkout)}" for path in paths[start : start + PATHS_IN_A_QUESTION]]
        for entry in repository.names("ls-tree", paths=["HEAD", *names]):
            details, _, name = entry.partition("\t")
            yield repository.absolute([name])[0], details.rpartition(" ")[2]


def _author(changes: Iterable[PastChange], committed: str | None, live: Collection[str], own: str) -> str | None:
    """The last of the live sessions to change a file since it was as HEAD has it."""
    for change in changes:
        if change.after == committed:
            break
        if own not in change.sessions and (authors := change.sessions.intersection(live)):
            return min(authors)
        if change.before == committed:
            break
    return None
