"""Commits on a protected branch, and pushes to one."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from hookd.api import HOLE, Call, Finding, Run
from hookd.host.repository import BRANCHES, CannotTell, Repository
from hookd.model.effects import GitCall
from hookd.model.text import some_of
from hookd.shell.options import Parsed
from hookd_policies.git.options import options_of
from hookd_policies.git.pushes import Push

_UPSTREAM = ("@{u}", "@{upstream}", "FETCH_HEAD")


def protected_branches(call: Call, run: Run, git: GitCall, patterns: Sequence[str]) -> Iterator[Finding]:
    options = options_of(git)
    if options is None or git.place is None:
        return
    repository = Repository(call.host, git.place)
    if repository.is_new and set(git.branches) <= {"", HOLE}:
        return  # the command makes this repository itself

    def is_protected(branch: str) -> bool:
        return bool(branch) and HOLE not in branch and any(fnmatchcase(branch, pattern) for pattern in patterns)

    def may_be_protected(branch: str) -> bool:
        start, hole, _ = branch.partition(HOLE)
        starts = (pattern.partition("*") for pattern in patterns)
        return bool(hole) and any(
            fixed.startswith(start) or (star and start.startswith(fixed)) for fixed, star, _ in starts
        )

    outcomes = [_changed(repository, git, options, branch) for branch in git.branches]
    changed = sorted(set().union(*outcomes))
    script = f" (in {call.show(run.scripts[-1])})" if run.scripts else ""
    lead = f"`git {git.name}`{script}"
    verb = "push to" if git.name == "push" else "commit on"
    if hit := list(filter(is_protected, changed)):
        is_certain = all(any(map(is_protected, outcome)) for outcome in outcomes)
        noun = "branch" if len(hit) == 1 else "branches"
        problem = f"{lead} {'would' if is_certain else 'may'} {verb} the protected {noun} {some_of(hit)}"
        remedy = "Work on another branch (`git switch -c NAME`), and push that one by its name."
        yield Finding(None, problem, remedy, certain=is_certain)
    elif any(map(may_be_protected, changed)):
        problem = f"{lead} may {verb} a protected branch, as its branch is not known before the call"
        yield Finding(None, problem, "Spell out the branch, or switch in a call of its own.", certain=False)


def _changed(repository: Repository, git: GitCall, options: Parsed, current: str) -> set[str]:
    """The branches that the subcommand changes, if it runs with `current` checked out."""
    if git.name == "push":
        try:
            return Push(repository, git, options, current).branches()
        except CannotTell:
            return {HOLE}
    operands = options.operands
    if git.name == "rebase" and len(operands) > 1:
        current = operands[1]
    if options.has("continue", "skip"):
        return {current}
    match git.name:
        case "merge" | "pull" if options.has("squash") or (options.has("no-commit") and options.has("no-ff")):
            commits = False
        case "merge":
            commits = not all(_is_upstream(repository, tip, current) for tip in operands)
        case "pull":
            commits = any(refspec.partition(":")[0].removeprefix(BRANCHES) != current for refspec in operands[1:])
        case "rebase":
            is_plain = not options.has("i", "onto", "root")
            commits = not (is_plain and all(_is_upstream(repository, tip, current) for tip in operands[:1]))
        case _:
            commits = not options.has("no-commit")
    return {current} if commits else set()


def _is_upstream(repository: Repository, tip: str, branch: str) -> bool:
    """Whether `tip` is the same branch on a remote."""
    if tip.removeprefix(branch) in _UPSTREAM:
        return True
    remote, _, name = tip.removeprefix("refs/").removeprefix("remotes/").partition("/")
    try:
        return name == branch and f"remote.{remote}.url" in repository.settings()
    except CannotTell:
        return False
