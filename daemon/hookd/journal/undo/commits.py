"""The commits that calls made. An undo moves no branch, so it names them."""

import math
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hookd.host import Host
from hookd.journal.history import PastCall
from hookd.model.paths import child, parent

# A line of HEAD's reflog: the old and the new commit, who, when, and what git did.
_MADE = re.compile(
    r"^\w+ (\w+) .*> (\d+) [-+]\d+\t"
    r"(?:commit|cherry-pick|revert|am|rebase \((?:pick|reword|squash|fixup|continue)\)"
    r"|(?:merge|pull)(?=.*: Merge made))"
    r"[^:\n]*: (.*)$",
    re.MULTILINE,
)
_MOVED = re.compile(r"> (\d+) [-+]\d+\t(.*)$", re.MULTILINE)


class Commit(Struct, frozen=True):
    checkout: str
    id: str
    subject: str


def commits_during(calls: Sequence[PastCall], times: Sequence[float], host: Host) -> Iterator[Commit]:
    """Oldest first. A call that only commits is not recorded, so `times` widen the span, as to a whole session."""
    start = math.floor(min([*times, *(call.time for call in calls)]))
    end = max([*times, *map(_end_of, calls)])
    folders = {call.project.root for call in calls} | {parent(c.path) for call in calls for c in call.changes}
    for checkout in sorted({checkout for folder in folders if (checkout := host.checkout_of(folder))}):
        reflog = host.files.read_text(child(host.git_folder(checkout), "logs/HEAD")) or ""
        for id_, when, subject in _MADE.findall(reflog):
            if start <= int(when) <= end:
                yield Commit(checkout, id_, subject)


def has_switched_since(start: float, checkout: str, host: Host) -> bool:
    """Whether git has moved HEAD other than by a commit, as a checkout, a pull, a reset or a stash does."""
    path = child(host.git_folder(checkout), "logs/HEAD")
    status = host.files.status(path)
    if status is None or status.st_mtime < start:
        return False
    moves = _MOVED.findall(host.files.read_text(path) or "")
    # The reflog has whole seconds, so an entry from just before `start` may count too.
    return any(int(when) >= math.floor(start) and not action.startswith("commit") for when, action in moves)


def _end_of(call: PastCall) -> float:
    row = call.project.database.execute("SELECT ended FROM calls WHERE number = ?", (call.number,)).fetchone()
    return (row and row[0]) or math.inf
