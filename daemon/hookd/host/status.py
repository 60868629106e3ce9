"""Run `git status` and parse its answer."""

from collections.abc import Sequence

from msgspec import Struct

from hookd.host.lfs import held_by_lfs
from hookd.host.repository import Repository

_FIELDS_BEFORE_NAME = {"1": 8, "u": 10, "?": 1, "!": 1}


class Status(Struct):
    """Paths are absolute. The last three fields need the option `--branch`."""

    changed: dict[str, tuple[str, str]] = {}  # git's letters for the index and for the disk; "." means unchanged
    conflicted: list[str] = []
    untracked: list[str] = []
    ignored: list[str] = []
    upstream: str = ""
    ahead: int = 0
    behind: int = 0


def status_of(repository: Repository, *options: str, paths: Sequence[str] = ()) -> Status:
    """Raises `CannotTell`."""
    status = Status()
    edited: dict[str, str] = {}  # the id in the index of each file whose content seems to differ
    for entry in repository.names("status", "--porcelain=v2", "--no-renames", *options, paths=paths):
        repository.host.budget.check()
        match entry.split(" ", _FIELDS_BEFORE_NAME.get(entry[0], -1)):
            case ["#", "branch.upstream", name]:
                status.upstream = name
            case ["#", "branch.ab", ahead, behind]:
                status.ahead, status.behind = int(ahead), -int(behind)
            case ["1", letters, _, _, index_mode, disk_mode, _, index_id, name]:
                (path,) = repository.absolute([name])
                status.changed[path] = letters[0], letters[1]
                if letters[1] == "M" and index_mode == disk_mode:
                    edited[path] = index_id
            case ["u", *_, name]:
                status.conflicted += repository.absolute([name])
            case ["?", name]:
                status.untracked += repository.absolute([name])
            case ["!", name]:
                status.ignored += repository.absolute([name])
    for path in held_by_lfs(repository, edited):
        in_index, _ = status.changed.pop(path)
        if in_index != ".":
            status.changed[path] = in_index, "."
    return status
