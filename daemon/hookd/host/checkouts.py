"""How a checkout stands, by what git already knows. Nothing is fetched."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from hookd.host import Host
from hookd.host.repository import BRANCHES, CannotTell, Repository, default_branches_in
from hookd.host.status import status_of
from hookd.model.paths import child

_MARKERS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am")


class Standing(Struct):
    uncommitted: list[str] = []  # changed or untracked
    conflicted: list[str] = []
    unfinished: str = ""  # such as "merge"
    upstream: str = ""
    ahead: int = 0
    behind: int = 0

    @property
    def is_clean(self) -> bool:
        return not (self.uncommitted or self.conflicted or self.unfinished)


def standing_of(host: Host, checkout: str) -> Standing | None:
    """None when git cannot tell."""
    repository, git_folder = Repository.at(host, checkout), host.git_folder(checkout)
    try:
        status = status_of(repository, "--branch", "--ahead-behind", "-unormal")
    except CannotTell:
        return None
    under_way = (name for marker, name in _MARKERS.items() if host.files.exists(child(git_folder, marker)))
    return Standing(
        uncommitted=[*status.changed, *status.untracked],
        conflicted=status.conflicted,
        unfinished=next(under_way, ""),
        upstream=status.upstream,
        ahead=status.ahead,
        behind=status.behind,
    )


def line_counts(host: Host, checkout: str) -> Iterator[tuple[str, int]]:
    """Of the tracked text files; none if git takes too long."""
    fields = (host.git.ask(checkout, "grep", "-z", "-I", "--count", "-e", "") or "").split("\0")
    name = fields[0]
    for field in fields[1:]:
        host.budget.check()
        count, _, following = field.partition("\n")
        yield child(checkout, name), int(count)
        name = following


def merged_into(host: Host, worktree: str) -> str | None:
    """The default branch that holds all of a worktree's work. One in which nothing was committed has no work."""
    repository = Repository.at(host, worktree)
    with suppress(CannotTell):
        trunks, branch = _trunks(repository), repository.branch()
        own = BRANCHES + branch if branch else "HEAD"
        if own not in trunks and any(step.startswith(_MAKES_A_COMMIT) for _, step in repository.reflog(own)):
            return next((trunk.split("/", 2)[2] for trunk in trunks if _holds_head(repository, trunk)), None)
    return None


def _trunks(repository: Repository) -> list[str]:
    """The refs of the default branch, the local one first."""
    refs = repository.refs()
    names = default_branches_in(refs, "origin")
    candidates = [prefix + name for prefix in (BRANCHES, "refs/remotes/origin/") for name in names]
    return [ref for ref in candidates if ref in refs]


def _holds_head(repository: Repository, trunk: str) -> bool:
    """After a squash or a rebase the commits differ, but the files that they changed do not."""
    base = repository.merge_base(trunk, "HEAD")
    if base == repository.resolve("HEAD"):
        return True
    changed = repository.changes([base, "HEAD"])
    return bool(changed) and changed.keys().isdisjoint(repository.changes(["HEAD", trunk]))
