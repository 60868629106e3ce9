"""One git command, as the model of its subcommand sees it."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from hookd.host.repository import BRANCHES, Repository
from hookd.host.work import MAX_STEPS
from hookd.model.caching import cached_property
from hookd.model.effects import HOLE, Bookkeeping, Discard, Discarded, GitOperation, GitPlace, GitStep, Run, Selection
from hookd.model.paths import child, is_within, name_of, parent, upwards
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed
from hookd.shell.programs.text import line_end
from hookd.shell.values import sweep_of, swept

EVERYTHING = Selection()
UNKNOWN_PLACE = GitPlace(HOLE, HOLE)
PATHSPEC_FILE = "pathspec-from-file= pathspec-file-nul"

_PATTERN = re.compile(r"^:|[*?\[\\]")
_EXCLUDING = re.compile(r":(/?[!^]|\([^)]*exclude)")
_WHOLE_TREE = frozenset({":/", ":/.", ":/*", ":(top)", ":(top)."})
_SAVING = frozenset(Bookkeeping) - {Bookkeeping.APPLY_STASH, Bookkeeping.DROP_STASH, Bookkeeping.DROP_BRANCH}
_SAVING -= {Bookkeeping.UNSTAGE, Bookkeeping.SWITCH, Bookkeeping.REWRITE}


class GitCommand:
    def __init__(self, run: Invocation, options: Parsed, name: str, args: list[str]) -> None:
        self.run = run
        self.options = options  # git's own, from before the subcommand
        self.name = name
        self.args = args

    @cached_property
    def place(self) -> GitPlace | None:
        """Where git runs, or None outside a repository."""
        run, folder = self.run, self.run.path(".")
        git_folder = self.options.value("git-dir") or run.variable("GIT_DIR")
        tree = self.options.value("work-tree") or run.variable("GIT_WORK_TREE")
        if folder is None or HOLE in f"{git_folder}{tree}":
            return UNKNOWN_PLACE
        found = next(filter(run.files.is_checkout, upwards(folder)), None)
        if run.shell.machine and not found:
            return UNKNOWN_PLACE
        if not git_folder and not (tree and found):
            return GitPlace(found, folder) if found else None
        checkout = run.path(tree or ".") or HOLE
        git_folder = run.path(git_folder or f"{found}/.git")
        folder = folder if is_within(folder, checkout) else checkout
        return GitPlace(checkout, folder, None if git_folder == child(checkout, ".git") else git_folder)

    @cached_property
    def repository(self) -> Repository:
        return Repository(self.run.shell.host, self.place or UNKNOWN_PLACE)

    @property
    def git_folder(self) -> str:
        place = self.repository.place
        return HOLE if place.checkout == HOLE else place.git_folder or self.run.shell.host.git_folder(place.checkout)

    @property
    def common_folder(self) -> str:
        """The git folder that all worktrees of the repository share."""
        own = self.git_folder
        return parent(parent(own)) if name_of(parent(own)) == "worktrees" else own

    def branch(self) -> str:
        """The one that is checked out at this point of the command; empty if none is."""
        if len(self.run.shell.git_steps) > MAX_STEPS:
            return HOLE
        for step in reversed(self.earlier()):
            if step.kind is Bookkeeping.SWITCH:
                return "".join(step.names)
        return self.initial_branch()

    def initial_branch(self) -> str:
        """The one that is checked out before the command."""
        head = self.run.contents(f"{self.git_folder}/HEAD").text().strip()
        if HOLE in head or head.endswith("/.invalid"):  # a reftable keeps HEAD elsewhere
            return HOLE
        return head.partition(BRANCHES)[2]

    def pathspecs(self, words: Sequence[str], options: Parsed | None = None) -> list[str]:
        """`words` and those of --pathspec-from-file, with the magic that a global option gives them."""
        if options and (listing := options.value("pathspec-from-file")):
            (stream,) = self.run.inputs([listing], shown=False)
            lines = stream.text().split(line_end(options, "pathspec-file-nul"))
            words = [swept(line, stream.sweep or listing) for line in lines if line]
        for option, magic in (("literal", "literal"), ("noglob", "literal"), ("glob", "glob"), ("icase", "icase")):
            if self.options.has(f"{option}-pathspecs") or self.run.variable(f"GIT_{option.upper()}_PATHSPECS"):
                return [swept(f":({magic}){word}", sweep_of([word])) for word in words]
        return list(words)

    def is_whole_tree(self, pathspecs: Sequence[str]) -> bool:
        included = [word for word in pathspecs if not is_excluding(word)]
        return not included or any(map(self._is_top, included))

    def _is_top(self, pathspec: str) -> bool:
        path = self.run.path("." if pathspec == "*" else pathspec, follow=False)
        return pathspec in _WHOLE_TREE or path == self.repository.place.checkout

    def named_files(self, pathspecs: Sequence[str]) -> tuple[str, ...]:
        """The files that the pathspecs spell out one by one."""
        words = [word for word in pathspecs if not (is_pattern(word) or sweep_of([word]) or self.run.shell.sweep)]
        paths = [self.run.path(word, follow=False) for word in words]
        return tuple(path for path in paths if path and not self.run.files.is_folder(path))

    def note(self, kind: Bookkeeping, *names: str, selection: Selection = EVERYTHING) -> None:
        """Remember a step for the later parts of the command."""
        if self.place is None or (kind in _SAVING and self.run.variable("GIT_INDEX_FILE")):
            return
        shell, step = self.run.shell, GitOperation(kind, self.place, tuple(map(str, names)), selection)
        shell.git_steps.append((step, shell.doubt if kind in _SAVING and not self._follows_git() else 0))
        shell.effects.append(GitStep(*self.run.common, step))

    def switch_to(self, *branch: str, may_fail: bool = False) -> None:
        """Note a switch to one branch, or with none to a detached HEAD."""
        shell = self.run.shell
        self.note(Bookkeeping.SWITCH, *branch)
        doubt = shell.doubt + 1 if may_fail else shell.doubt
        shell.git_session.switch(self.repository.place.checkout, "".join(branch), doubt)

    def track(self, branch: str, start: str) -> None:
        """Note that `branch` gets `start` as its upstream, if that is a remote's branch."""
        remote, _, name = start.removeprefix("refs/").removeprefix("remotes/").partition("/")
        if name and self.run.kind(f"{self.common_folder}/refs/remotes/{remote}"):
            session, checkout = self.run.shell.git_session, self.repository.place.checkout
            session.configure(checkout, f"branch.{branch}.remote", remote)
            session.configure(checkout, f"branch.{branch}.merge", BRANCHES + name)

    def earlier(self, *, doubtful: bool = False) -> tuple[GitOperation, ...]:
        """The steps so far in this checkout. Work does not count as saved by a step that may have been skipped."""
        shell, checkout = self.run.shell, self.repository.place.checkout
        steps = shell.git_steps[: MAX_STEPS + 1]
        if len(steps) > MAX_STEPS:
            return tuple(step for step, _ in steps)
        return tuple(
            step for step, doubt in steps if step.place.checkout == checkout and (doubtful or doubt <= shell.doubt)
        )

    def has_done(self, *kinds: Bookkeeping) -> bool:
        """Whether an earlier step may have been of one of these kinds."""
        steps = self.earlier(doubtful=True)
        return len(steps) > MAX_STEPS or any(step.kind in kinds for step in steps)

    def discard(
        self, what: Discarded, *names: str, place: GitPlace | None = None, revision: str | None = None, **details: Any
    ) -> None:
        self.run.shell.met_hole |= HOLE in "".join(names)
        if place := place or self.place:
            earlier = self.earlier(doubtful=what is Discarded.STASHES)
            details |= {"names": tuple(map(str, names)), "revision": revision and str(revision), "earlier": earlier}
            self.run.shell.effects.append(Discard(*self.run.common, what, place, **details))

    def _follows_git(self) -> bool:
        """In `git add -A && git commit` and `git diff --quiet || git stash`, the condition lets the step through."""
        programs = [effect.arguments[0] for effect in self.run.shell.effects[-12:] if type(effect) is Run]
        return programs[-2:] == ["git", "git"]


Model = Callable[[GitCommand], None]
MODELS: dict[str, Model] = {}


def subcommand(*names: str) -> Callable[[Model], Model]:
    def register(model: Model) -> Model:
        MODELS.update(dict.fromkeys(names, model))
        return model

    return register


def is_pattern(pathspec: str) -> bool:
    return _PATTERN.search(pathspec) is not None


def is_excluding(pathspec: str) -> bool:
    return _EXCLUDING.match(pathspec) is not None


def revision_of(word: str) -> str:
    """`-` is the branch that was checked out before."""
    return "@{-1}" if word == "-" else word


def select(pathspecs: Sequence[str], **details: Any) -> Selection:
    return Selection(tuple(map(str, pathspecs)), **details)
