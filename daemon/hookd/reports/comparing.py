"""Both versions of each changed file, read in batches. The content of a secret file goes no further than this."""

import re
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum

from msgspec import Struct

from hookd.analysis.secret_files import MAX_BYTES_SEARCHED, secret_kind
from hookd.journal.history import ProjectHistory
from hookd.journal.states import State
from hookd.reports.changes import FileChange
from hookd.reports.hunks import Hunk, hunks_between

BATCH_FILES = 1000
BATCH_BYTES = 32 << 20
# A list or a page reads no larger file than this.
OVERVIEW_BYTES = 2 << 20
BINARY_TEST_BYTES = 8000  # as in git

# A whole key, in a file of any name. Code that only mentions the header has no key material after it.
_KEY = re.compile(
    rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?s:.{0,300}?)[A-Za-z0-9+/]{40}"
    rb"|PuTTY-User-Key-File-\d: |AGE-SECRET-KEY-1[A-Z0-9]{20}"
)


class Withheld(StrEnum):
    SECRET = "secret"
    NO_COPY = "no copy"
    LARGE = "large"

    @property
    def reason(self) -> str:
        return {
            Withheld.SECRET: "it holds secrets",
            Withheld.NO_COPY: "the journal has no copy of one version",
            Withheld.LARGE: "it is too large",
        }[self]


class Comparison(Struct, frozen=True):
    change: FileChange
    before: bytes = b""
    after: bytes = b""
    withheld: Withheld | None = None  # then both versions are empty

    @property
    def is_binary(self) -> bool:
        return any(b"\0" in version[:BINARY_TEST_BYTES] for version in (self.before, self.after))

    @property
    def label(self) -> str | None:
        """Why it has no lines to show."""
        return self.withheld or ("binary" if self.is_binary else None)

    def hunks(self) -> list[Hunk]:
        return [] if self.label else hunks_between(self.before, self.after)


def count_lines(hunks: Iterable[Hunk]) -> tuple[int, int]:
    """The added and the removed ones."""
    signs = [sign for hunk in hunks for sign, _ in hunk.lines]
    return signs.count("+"), signs.count("-")


def describe_modes(change: FileChange) -> str | None:
    """How the file's type or permissions changed."""
    before, after = (state and _mode_name(state.mode) for state in (change.before, change.after))
    if before and after:
        return f"{before} to {after}" if before != after else None
    return "symlink" if "symlink" in (before, after) else None


def compare(changes: Iterable[FileChange], max_bytes: int) -> Iterator[Comparison]:
    """In the same order, and no further ahead than one batch."""
    secret_content: dict[tuple[ProjectHistory, bytes], bool] = {}

    def is_secret(change: FileChange, state: State, content: bytes) -> bool:
        """A renamed or copied `.env` is as secret as the first."""
        key = change.project, state.content
        if key not in secret_content:
            twins = change.project.paths_with(state.content) if content.strip() else ()
            secret_content[key] = bool(_KEY.search(content)) or any(_is_named_secret(p, content) for p in twins)
        return secret_content[key] or _is_named_secret(change.path, content)

    for batch in _batches(changes, max_bytes):
        contents = _read(batch, max_bytes)
        for change in batch:
            states = _states(change)
            if _is_named_secret(change.path, b""):
                yield Comparison(change, withheld=Withheld.SECRET)
            elif not _needs_content(change):
                yield Comparison(change)
            elif any(state.size > max_bytes for state in states):
                yield Comparison(change, withheld=Withheld.LARGE)
            elif any(state.content not in contents for state in states):
                yield Comparison(change, withheld=Withheld.NO_COPY)
            elif any(is_secret(change, state, contents[state.content]) for state in states):
                yield Comparison(change, withheld=Withheld.SECRET)
            else:
                before, after = (contents[state.content] if state else b"" for state in (change.before, change.after))
                yield Comparison(change, before, after)


def _mode_name(mode: int) -> str:
    return "symlink" if stat.S_ISLNK(mode) else f"mode {stat.S_IMODE(mode):o}"


def _is_named_secret(path: str, content: bytes) -> bool:
    return secret_kind(path, lambda: content[:MAX_BYTES_SEARCHED]) is not None


def _states(change: FileChange) -> list[State]:
    return [state for state in (change.before, change.after) if state]


def _needs_content(change: FileChange) -> bool:
    """Not where only its permissions changed."""
    return len({(stat.S_IFMT(state.mode), state.content) for state in _states(change)}) == len(_states(change))


def _wanted(change: FileChange, max_bytes: int) -> list[State]:
    states = _states(change)
    is_readable = all(state.size <= max_bytes and not state.is_unread for state in states)
    return states if is_readable and _needs_content(change) else []


def _batches(changes: Iterable[FileChange], max_bytes: int) -> Iterator[list[FileChange]]:
    batch, size = [], 0
    for change in changes:
        batch.append(change)
        size += sum(state.size for state in _wanted(change, max_bytes))
        if len(batch) >= BATCH_FILES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _read(batch: list[FileChange], max_bytes: int) -> dict[bytes, bytes]:
    wanted = defaultdict[ProjectHistory, list[bytes]](list)
    for change in batch:
        wanted[change.project] += [state.content for state in _wanted(change, max_bytes)]
    return {id_: content for project, ids in wanted.items() for id_, content in project.contents.read(ids)}
