"""A change may not remove a listed text or pattern from a file that has it.

    [[keep-text.entries]]
    paths = ["src/pages/"]
    text = "Registered in England and Wales"

    [[keep-text.entries]]
    pattern = "Copyright \\\\d{4}"
    reason = "The licence requires it."

Stops an Edit, a Write, a heredoc or a deletion that would drop the text. When the result cannot be known, as with
`sed -i`, the file is checked after the call. Moving the file to another governed path passes.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import re2
from msgspec import Struct

from hookd.analysis.results import with_plain_newlines
from hookd.api import Audience, Call, Decision, Finding, Moment, Need, NeedsText, PathSettings, policy
from hookd.model.text import shorten

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.max_mem = 64 << 20


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    paths: tuple[str, ...] | None = None
    text: str = ""
    pattern: str = ""
    reason: str = ""

    def __post_init__(self) -> None:
        if bool(self.text) == bool(self.pattern):
            raise ValueError("an entry needs either `text` or `pattern`")
        try:
            re2.compile(self.regex, _OPTIONS)
        except re2.error as error:
            raise ValueError(f"`pattern` is not an RE2 expression: {error.args[0].decode()}") from None

    @property
    def regex(self) -> str:
        return f"(?m){self.pattern}" if self.pattern else str(re2.escape(with_plain_newlines(self.text)))

    def __str__(self) -> str:
        return f'"{shorten(self.text, 80)}"' if self.text else f"the text that matches /{shorten(self.pattern, 80)}/"


class Settings(PathSettings, frozen=True):
    entries: tuple[Entry, ...] = ()

    def summary(self) -> str:
        return "keep " + ", ".join(map(str, self.entries))

    def needs(self) -> Iterator[Need]:
        return (NeedsText(self.paths_of(entry), entry.regex, str(entry)) for entry in self.entries)

    def patterns(self) -> tuple[str, ...] | None:
        lines: list[str] = []
        for entry in self.entries:
            paths = self.paths if entry.paths is None else entry.paths
            if paths is None:
                return None
            lines += [line for line in paths if not line.startswith("!")]
        return tuple(dict.fromkeys(lines))

    def paths_of(self, entry: Entry) -> tuple[str, ...]:
        return entry.paths or self.paths or ("*",)


class Rewrite(NamedTuple):
    path: str
    old: str | None
    new: str | None
    is_gone: bool


@policy("keep-text", guards_files=True)
def keep_text(call: Call, settings: Settings) -> Iterator[Finding]:
    files, results = call.host.files, call.results
    paths = dict.fromkeys(path for change in call.changes for path in call.files_reached(change))
    rewrites = [Rewrite(path, files.read_text(path), results.text(path), results.is_gone(path)) for path in paths]
    for entry, affected in _losses(rewrites, call, settings):
        problem = f"`{results.steps(affected[0])[-1].program}` would remove {entry} from {call.show_some(affected)}"
        yield Finding(affected[0], problem, "Keep that text.", also=tuple(affected[1:]), reason=entry.reason)


@policy("keep-text", at=Moment.CHANGE_SEEN)
def keep_text_afterwards(call: Call, settings: Settings) -> Iterator[Finding]:
    files, rewrites = call.host.files, []
    changes = {change.path: change for change in call.observed()}
    for change in changes.values():
        is_gone = not files.exists(change.path)
        old = change.before.text(call.host.budget) if change.before else None
        rewrites.append(Rewrite(change.path, old, "" if is_gone else files.read_text(change.path), is_gone))
    by_git = any(candidate.tree_operations for candidate in call.observation.calls)
    for entry, affected in _losses(rewrites, call, settings):
        blame = call.blame([changes[path] for path in affected])
        yield Finding(
            affected[0],
            f"{blame}, and {entry} is gone",
            "Put that text back.",
            Decision.WARN if by_git else Decision.DENY,
            audience=Audience.BOTH,
            also=tuple(affected[1:]),
            reason=entry.reason,
        )


def _losses(rewrites: list[Rewrite], call: Call, settings: Settings) -> Iterator[tuple[Entry, list[str]]]:
    """Each entry with the files that lose its text. A deleted file does not count if a new file has the text."""
    affected: dict[Entry, list[Rewrite]] = {}
    in_new_files: Counter[Entry] = Counter()
    for rewrite in rewrites:
        if rewrite.new is None:
            continue
        before, after = (_entries_in(rewrite.path, text, call, settings) for text in (rewrite.old, rewrite.new))
        for entry in before - after:
            affected.setdefault(entry, []).append(rewrite)
        if rewrite.old is None:
            in_new_files.update(after)
    for entry, lost in affected.items():
        has_moved = sum(rewrite.is_gone for rewrite in lost) <= in_new_files[entry]
        if paths := [rewrite.path for rewrite in lost if not (rewrite.is_gone and has_moved)]:
            yield entry, paths


def _entries_in(path: str, text: str | None, call: Call, settings: Settings) -> set[Entry]:
    content = (with_plain_newlines(text) or "").encode(errors="replace")
    call.host.budget.before_processing(len(content))
    entries = (settings.entries[index] for index in _searcher(settings.entries).Match(content) or ())
    return {entry for entry in entries if call.matches(settings.paths_of(entry), path)}


@lru_cache(maxsize=64)
def _searcher(entries: tuple[Entry, ...]) -> Any:
    """An RE2 set that finds all the entries in one pass over a text."""
    searcher = re2.Set.SearchSet(_OPTIONS)
    for entry in entries:
        searcher.Add(entry.regex)
    searcher.Compile()
    return searcher
