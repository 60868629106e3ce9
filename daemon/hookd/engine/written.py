"""The files that a call writes, each with its text before and after."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import sha256
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from hookd.analysis.results import with_plain_newlines
from hookd.model.effects import WRITES, Action, Cause, FileEffect
from hookd.model.observed import Change
from hookd.model.spots import Spot
from hookd.model.text import counted, some_of, unchanged_ends

if TYPE_CHECKING:
    from hookd.engine.call import Call

FILES_SHOWN = 3
LINES_SHOWN = 8

_WORD = re.compile(r"\w+")


class WrittenFile(Struct, frozen=True):
    path: str
    old: str  # empty for a new file; for a copy or a move, the text of its source
    new: str
    was_foreseen: bool  # `new` was known, and so judged, before the call
    is_copy: bool = False  # all of `new` comes from another governed file, or from git

    @property
    def line_count(self) -> int:
        return count_lines(self.new)

    def added(self, find: Callable[[str], Iterable[Spot]], *, quotes: bool = False) -> list[Spot]:
        """What `find` finds in the new text beyond what the old one had. Moving a thing adds nothing.

        `quotes` says that each spot's text is words of its line, which often saves a search of the old text.
        """
        if self.new == self.old:
            return []
        old, new = self.old.split("\n"), self.new.split("\n")
        head, tail = unchanged_ends(old, new)

        def in_changed_lines(text: str, lines: list[str]) -> list[Spot]:
            spots = (spot for spot in find(text) if spot.line <= len(lines) - tail)
            return [spot for spot in spots if (spot.last_line or spot.line + spot.text.count("\n")) > head]

        found = in_changed_lines(self.new, new)
        if not found or (quotes and _are_all_absent(found, "\n".join(old[head : len(old) - tail]))):
            return sorted(found)
        credit = Counter(spot.text for spot in in_changed_lines(self.old, old))
        known, added = set(old), []
        # The old ones are most likely those outside the change, and then those on lines that the old text has too.
        for spot in sorted(found, key=lambda spot: (spot.line > head, new[spot.line - 1] not in known)):
            credit[spot.text] -= 1
            if credit[spot.text] < 0:
                added.append(spot)
        return sorted(added)


def count_lines(text: str) -> int:
    return text.count("\n") + (text[-1:] not in ("", "\n"))


def show_lines(call: Call, found: Mapping[str, Iterable[Spot]]) -> str:
    """Such as "lines 3 and 9 of a.py; line 2 of b.py"."""
    places = []
    for path, spots in list(found.items())[:FILES_SHOWN]:
        lines = [str(line) for line in sorted({spot.line for spot in spots})]
        places.append(f"{'line' if len(lines) == 1 else 'lines'} {some_of(lines, LINES_SHOWN)} of {call.show(path)}")
    rest = len(found) - len(places)
    return "; ".join(places) + (f"; and in {counted(rest, 'more file')}" if rest else "")


def writes_of(changes: Iterable[FileEffect]) -> dict[str, FileEffect]:
    """The last write to each file. One that alters a copy keeps the copy's origin."""
    writes: dict[str, FileEffect] = {}
    for change in changes:
        if change.action in WRITES and not change.subtree:
            earlier = writes.get(change.path)
            writes[change.path] = replace(change, origin=change.origin or earlier.origin) if earlier else change
    return writes


def files_to_be_written(call: Call) -> Iterator[WrittenFile]:
    for path, write in writes_of(call.changes).items():
        text = call.results.text(path) if call.covers(path) and not call.results.is_gone(path) else None
        if _is_text(text):
            origin = _governed_origin(write, call)
            old, new = _plain(call.host.files.read_text(origin or path), call), _plain(text, call)
            yield WrittenFile(path, old, new, was_foreseen=True, is_copy=origin not in (None, path) and old == new)


def foreseen_texts(call: Call) -> frozenset[str]:
    """Fingerprints of the new texts that the rule is shown before the call."""
    return frozenset(_fingerprint(file.path, file.new) for file in files_to_be_written(call))


def files_written(call: Call) -> Iterator[WrittenFile]:
    """A file whose earlier text is not known counts as having had the same, so that nothing in it is new."""
    own = call.observation.own
    changes = {change.path: change for change in call.observation.changes}
    for path, write in writes_of(own.writes if own and own.writes else call.changes).items():
        text = call.host.files.read_text(path) if path in changes and call.covers(path) else None
        if not _is_text(text):
            continue
        new, origin = _plain(text, call), _governed_origin(write, call)
        is_from_git = write.cause is Cause.GIT
        if is_from_git:
            earlier = None
        elif origin:
            earlier = _kept(changes[origin], call) if origin in changes else call.host.files.read_text(origin)
        else:
            earlier = _text_before(changes[path], new, call)
        old = new if earlier is None else _plain(earlier, call)
        was_foreseen = bool(own and _fingerprint(path, new) in own.foreseen)
        yield WrittenFile(path, old, new, was_foreseen, is_copy=is_from_git or bool(origin and old == new))


def _governed_origin(write: FileEffect, call: Call) -> str | None:
    """Text that is copied from a governed file is not new. From anywhere else, it is."""
    return write.origin if write.origin and call.covers(write.origin) else None


def _kept(change: Change, call: Call) -> str | None:
    return change.before.text(call.host.budget) if change.before else None


def _text_before(change: Change, new: str, call: Call) -> str | None:
    outcome = call.event.outcome
    if outcome and outcome.original is not None:
        return outcome.original
    if (kept := _kept(change, call)) is not None:
        return kept
    if change.action is Action.CREATE or (outcome and outcome.created):
        return ""
    return _undone(call.results.steps(change.path), new)


def _undone(steps: list[FileEffect], text: str) -> str | None:
    """Work back from the result, which appends and replacements allow."""
    for step in reversed(steps):
        if step.action is Action.APPEND and step.content and text.endswith(step.content):
            text = text.removesuffix(step.content)
        elif step.replacements and all(replacement.new for replacement in step.replacements):
            for replacement in reversed(step.replacements):
                text = text.replace(replacement.new, replacement.old, -1 if replacement.everywhere else 1)
        else:
            return None
    return text


def _are_all_absent(spots: list[Spot], text: str) -> bool:
    words = set(_WORD.findall(text))
    return not any(words.issuperset(_WORD.findall(spot.text)) for spot in spots)


def _fingerprint(path: str, text: str) -> str:
    return sha256(f"{path}\0{text}".encode(errors="replace")).hexdigest()


def _is_text(content: str | None) -> bool:
    return content is not None and "\0" not in content


def _plain(content: str | None, call: Call) -> str:
    call.host.budget.before_processing(len(content or ""))
    return (with_plain_newlines(content) or "").removeprefix("\ufeff")
