"""The work in a checkout that no commit holds, now or after the earlier steps of a command."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from hookd.host.gitignore import Gitignore
from hookd.host.repository import CannotTell, Repository
from hookd.host.status import status_of
from hookd.model.caching import cached_property
from hookd.model.effects import HOLE, Bookkeeping, GitOperation, GitPlace, Selection
from hookd.model.paths import all_upwards, child, relative, upwards

MAX_STEPS = 100


class Stash(Struct):
    title: str
    commit: str | None = None  # None for one that the command itself makes
    tracked: set[str] = set()
    untracked: set[str] = set()
    is_applied: bool = False


class Work:
    """Costs one `git status`. An ignored folder stands for all that it holds.

    A deleted file is no work, except `with_deletions`.
    With no `earlier` steps, it is enough to look `within` some paths, or for questions about history within none.
    """

    def __init__(
        self,
        repository: Repository,
        earlier: Sequence[GitOperation] = (),
        within: Sequence[str] | None = None,
        *,
        with_deletions: bool = False,
    ) -> None:
        if len(earlier) > MAX_STEPS:
            raise CannotTell
        self.repository = repository
        self._letters = "MATD" if with_deletions else "MAT"
        self.modified: set[str] = set()
        self.staged: set[str] = set()
        self.conflicted: set[str] = set()
        self.untracked: set[str] = set()
        self.ignored: set[str] = set()
        self.added: set[str] = set()  # staged, and not in HEAD
        self.committed: dict[str | None, set[str]] = {}  # by the command itself, on each branch
        self.held: list[str] = []
        self._merging: tuple[str, ...] = ()  # held by the next commit
        self.dropped_branches: set[str] = set()
        if earlier or within is None:
            self._read_status(())
        elif within:
            self._read_status(within)
        for step in earlier:
            if step.place.checkout == repository.place.checkout:
                self._replay(step)

    @cached_property
    def branch(self) -> str | None:
        return self.repository.branch()

    @cached_property
    def stashes(self) -> list[Stash]:
        if "refs/stash" not in self.repository.refs():
            return []
        return [Stash(title, commit) for commit, title in self.repository.reflog("refs/stash")]

    def stash_at(self, name: str) -> Stash | None:
        number = name.removeprefix("refs/").removeprefix("stash").removeprefix("@{").removesuffix("}") or "0"
        if not number.isdecimal() or len(number) > 9:
            raise CannotTell
        return self.stashes[int(number)] if int(number) < len(self.stashes) else None

    def files_of(self, stash: Stash) -> tuple[set[str], set[str]]:
        """The tracked and the untracked ones."""
        if stash.commit is None:
            return stash.tracked, stash.untracked
        tracked = self.repository.changes([f"{stash.commit}^", stash.commit])
        untracked = self.repository.object_id(f"{stash.commit}^3")
        return set(tracked), self.repository.files_in(untracked) if untracked else set()

    def chosen(self, paths: Iterable[str], place: GitPlace, selection: Selection) -> set[str]:
        """Those of `paths` that the pathspecs match."""
        paths = set(paths)
        if paths and selection.pathspecs:
            repository = Repository(self.repository.host, place)
            return paths.intersection(repository.files(selection.pathspecs, "-c", "-o", "--exclude-standard"))
        return paths

    def strays(self, place: GitPlace, selection: Selection) -> tuple[set[str], set[str]]:
        """The untracked and the ignored files that a selection takes."""
        if not selection.untracked and not selection.ignored:
            return set(), set()
        repository, files = Repository(self.repository.host, place), self.repository.host.files
        untracked, ignored = self.chosen(self.untracked, place, selection), set(self.ignored)
        if ignored and selection.ignored and selection.pathspecs:
            found = repository.files(selection.pathspecs, "--others", "--ignored", "--exclude-standard")
            ignored = {path for path in found if not self.ignored.isdisjoint(upwards(path))}
        excludes = _ignore_rules(selection.excludes)
        # Folders that hold no tracked file, where the selection stays out of those.
        loose = set() if selection.folders else set(filter(files.is_folder, repository.files((), "-o", "--directory")))
        mixed = all_upwards(self.untracked) if loose else set()

        def is_taken(path: str, *, is_ignored: bool) -> bool:
            files.budget.check()
            verdict = excludes.ignores(relative(path, place.checkout), files.is_folder(path)) if excludes else None
            if selection.untracked and selection.ignored:
                return not verdict
            return (is_ignored if verdict is None else verdict) == selection.ignored

        def is_reached(path: str) -> bool:
            if not selection.repositories and files.is_folder(path) and files.exists(child(path, ".git")):
                return False
            inside = loose.intersection(upwards(path))
            # `clean -X` still looks for ignored files in a folder that holds other untracked ones.
            return not inside or (not selection.untracked and not files.is_folder(path) and inside <= mixed)

        return (
            {path for path in untracked if is_taken(path, is_ignored=False) and is_reached(path)},
            {path for path in ignored if is_taken(path, is_ignored=True) and is_reached(path)},
        )

    def _read_status(self, within: Sequence[str]) -> None:
        place = self.repository.place
        top = Repository(self.repository.host, GitPlace(place.checkout, place.checkout, place.git_folder))
        paths = [f":(literal){relative(path, place.checkout)}" for path in within]
        status = status_of(top, "-uall", "--ignored=matching", paths=paths)
        self.conflicted.update(status.conflicted)
        self.untracked.update(status.untracked)
        self.ignored.update(status.ignored)
        for path, (in_index, on_disk) in status.changed.items():
            if in_index in self._letters:
                self.staged.add(path)
            if on_disk in self._letters:
                self.modified.add(path)
            if "A" in (in_index, on_disk):
                self.added.add(path)

    def _replay(self, step: GitOperation) -> None:
        self.repository.host.budget.check()
        if HOLE in "".join(step.selection.pathspecs):
            return
        if step.kind not in (Bookkeeping.STAGE, Bookkeeping.COMMIT):
            self._merging = ()
        match step.kind:
            case Bookkeeping.STAGE:
                changed = self.chosen(self.modified | self.conflicted, step.place, step.selection)
                new = self._take_strays(step)
                self.modified -= changed
                self.conflicted -= changed
                self.staged |= changed | new
                self.added |= new
            case Bookkeeping.UNSTAGE:
                unstaged = self.chosen(self.staged, step.place, step.selection)
                self.staged -= unstaged
                self.untracked |= unstaged & self.added
                self.modified = (self.modified | unstaged) - self.untracked
                self.added -= unstaged
            case Bookkeeping.COMMIT:
                saved = self.chosen(self.staged, step.place, step.selection)
                self.staged -= saved
                self.added -= saved
                self.committed.setdefault(self.branch, set()).update(saved)
                self.held += () if step.selection.pathspecs else self._merging
            case Bookkeeping.PREPARE_MERGE:
                self._merging = step.names
            case Bookkeeping.STASH | Bookkeeping.STASH_STAGED:
                self._stash(step)
            case Bookkeeping.APPLY_STASH if stash := self.stash_at(step.names[0]):
                tracked, untracked = self.files_of(stash)
                self.modified |= tracked
                self.untracked |= untracked
                stash.is_applied = True
            case Bookkeeping.DROP_STASH:
                dropped = [self.stash_at(name) for name in step.names] if step.names else self.stashes
                self.stashes = [stash for stash in self.stashes if not any(stash is other for other in dropped)]
            case Bookkeeping.SWITCH:
                self.branch = step.names[0] if step.names else None
            case Bookkeeping.HOLD:
                for name in step.names:
                    revision = (self.branch or name) if name == "HEAD" else name
                    self.held.append(revision)
                    self.committed.pop(revision, None)
            case Bookkeeping.DROP_BRANCH:
                self.dropped_branches.update(step.names)

    def _take_strays(self, step: GitOperation) -> set[str]:
        untracked, ignored = self.strays(step.place, step.selection)
        self.untracked -= untracked
        self.ignored -= ignored
        return untracked | ignored

    def _stash(self, step: GitOperation) -> None:
        changed = self.staged if step.kind is Bookkeeping.STASH_STAGED else self.staged | self.modified
        tracked, untracked = self.chosen(changed, step.place, step.selection), self._take_strays(step)
        if not tracked and not untracked:
            return
        if step.kind is not Bookkeeping.STASH_STAGED:
            self.modified -= tracked
        # With --keep-index the staged changes stay, but the stash holds them too.
        self.staged -= tracked
        self.stashes.insert(0, Stash("made earlier in this command", None, tracked, untracked))


def _ignore_rules(patterns: Sequence[str]) -> Gitignore | None:
    try:
        return Gitignore(patterns) if patterns else None
    except ValueError:
        raise CannotTell from None
