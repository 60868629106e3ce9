"""The unsaved work that a call destroyed without naming it.

The tests go from cheap to dear, so git is started only for a file that all the others call lost.
"""

from __future__ import annotations

import re
import stat
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from msgspec import Struct

from hookd.analysis.redaction import label_of
from hookd.analysis.unsaved.build_output import SAMPLE_BYTES, was_scratch
from hookd.host import Host
from hookd.journal.attribution import Recorded
from hookd.journal.in_git import Blobs, committed_by_size
from hookd.journal.open_calls import OpenCall
from hookd.journal.provenance import found_as
from hookd.journal.states import State, content_id
from hookd.model.caching import cached_property
from hookd.model.effects import Action
from hookd.model.observed import MAX_TEXT_BYTES, Fate, LostWork
from hookd.model.paths import is_within, name_of, parent, relative, upwards

if TYPE_CHECKING:
    from hookd.journal.recording import Recording

PATHS_IN_A_QUESTION = 200
_LAYOUT = re.compile(rb"""[\s'",;()\\]+""")  # what a formatter adds and removes


class _Candidate(Struct, frozen=True, gc=False):
    path: str
    before: State
    fate: Fate


def lost_work(recording: Recording, call: OpenCall, changes: Sequence[Recorded], host: Host) -> list[LostWork]:
    """A file tool changes only what it names."""
    if call.flight.is_exact or all(change.before is None or change.is_reported for change in changes):
        return []
    search = _Search(recording, call, changes, host)
    return [*search.repositories(), *search.files()]


class _Search:
    def __init__(self, recording: Recording, call: OpenCall, changes: Sequence[Recorded], host: Host) -> None:
        self._recording = recording
        self._contents = recording.contents
        self._call = call
        self._host = host
        self._blobs = Blobs(host)
        self._changes = [(change, change.before) for change in changes if change.before and not change.is_reported]
        self._left = {change.after.content for change in changes if change.after}
        self._new_sizes = {change.after.size for change in changes if change.after and not change.before}
        self._moved = {move.path for move in call.flight.moves if move.destination != "/dev/null"}
        writes = call.flight.writes
        self._edited = {write.path for write in writes if write.action is Action.EDIT and not write.cause.is_git}
        # A person has heard what hookd foresaw of this call, and let it run.
        self._is_approved = (call.is_asked and not call.is_prompted) or bool(call.flight.excused)

    def repositories(self) -> Iterator[LostWork]:
        mirrors = self._contents.mirrors
        for change, before in self._changes:
            if not before.is_repository or before.content in self._left or self._was_meant(change.path, before):
                continue
            name = before.content.decode()
            if self._found_as(change, before) and (commits := mirrors.unpushed_commits(name)):
                yield self._loss(change.path, Fate.DELETED, is_held=mirrors.has(name), commits=commits)

    def files(self) -> Iterator[LostWork]:
        candidates = self._less_scratch(list(self._candidates()))
        in_git = self._contents.mirrors.holding(candidate.before.content for candidate in candidates)
        candidates = [candidate for candidate in candidates if candidate.before.content not in in_git]
        sizes = {candidate.path: candidate.before.size for candidate in candidates}
        unread = {candidate.path for candidate in candidates if candidate.before.is_unread}
        committed = committed_by_size(sizes, unread, self._host)
        for candidate in candidates:
            if candidate.path not in committed:
                yield self._loss(
                    candidate.path, candidate.fate, is_held=self._contents.has_copy(candidate.before.content)
                )

    def _candidates(self) -> Iterator[_Candidate]:
        for change, before in chain.from_iterable(self._recording.tracker.in_turns(self._changes)):
            path = change.path
            if not stat.S_ISREG(before.mode) or before.size == 0 or self._was_moved(before):
                continue
            if not (before.is_unread or self._contents.has_copy(before.content)):
                continue  # The journal left it to git.
            fate = self._fate(change)
            if fate is None or self._was_meant(path, before) or self._is_saved(before, path):
                continue
            origin = self._found_as(change, before)
            if origin is None or (origin != before and self._is_saved(origin, path)):
                continue  # All that was unsaved in it was the session's.
            if not (fate is Fate.REVERTED and self._was_formatted(path, before)):
                yield _Candidate(path, before, fate)

    def _fate(self, change: Recorded) -> Fate | None:
        after = change.after
        if after is None or not stat.S_ISREG(after.mode):
            return Fate.DELETED
        if after.size == 0:
            return Fate.EMPTIED
        return Fate.REVERTED if self._blobs.has(after.content, change.path) else None

    def _was_moved(self, before: State) -> bool:
        """A file that was not read yet gets its id under its new name, so only its size tells."""
        return before.content in self._left or (before.is_unread and before.size in self._new_sizes)

    def _was_meant(self, path: str, before: State) -> bool:
        """To name a file is not enough if it had no copy: nobody was told that."""
        flight = self._call.flight
        if path in flight.expendable or not self._moved.isdisjoint(upwards(path)):
            return True
        if self._is_approved and (path in self._call.named or not flight.predicted.isdisjoint(upwards(path))):
            return True
        return path in flight.mentioned and before.is_file and not before.is_unread

    def _found_as(self, change: Recorded, before: State) -> State | None:
        return found_as(self._recording.database, self._call.session, change.path, before, change.first)

    def _is_saved(self, state: State, path: str) -> bool:
        """Git may hold a text with other line endings than the checkout's."""
        if self._blobs.has(state.content, path):
            return True
        data = self._data(state)
        plain = data.replace(b"\r\n", b"\n")
        return plain != data and self._blobs.has(content_id(len(plain), [plain]), path)

    def _was_formatted(self, path: str, before: State) -> bool:
        if path in self._edited:
            return True
        old, new = self._data(before), self._host.files.read_bytes(path, MAX_TEXT_BYTES) or b""
        is_reordered = sorted(filter(None, old.splitlines())) == sorted(filter(None, new.splitlines()))
        return bool(old) and (is_reordered or _LAYOUT.sub(b"", old) == _LAYOUT.sub(b"", new))

    def _less_scratch(self, candidates: list[_Candidate]) -> list[_Candidate]:
        kept, unless_ignored = [], []
        for candidate in candidates:
            path, root, start = candidate.path, self._recording.root, self._data(candidate.before)[:SAMPLE_BYTES]
            name = relative(path, root) if is_within(path, root) else name_of(path)
            # A tool that writes a tracked lock file again has lost nothing.
            is_rebuilt = candidate.fate is Fate.REVERTED and was_scratch(name_of(path), start, is_ignored=True)
            if not was_scratch(name, start, is_ignored=True):
                kept.append(candidate)
            elif not (is_rebuilt or was_scratch(name, start, is_ignored=False)):
                unless_ignored.append(candidate)
        ignored = self._ignored([candidate.path for candidate in unless_ignored])
        rest = (candidate for candidate in unless_ignored if candidate.path not in ignored)
        return sorted(chain(kept, rest), key=lambda candidate: candidate.path)

    def _ignored(self, paths: Sequence[str]) -> set[str]:
        by_checkout: dict[str, list[str]] = {}
        for path in paths:
            if checkout := self._host.checkout_of(parent(path)):
                by_checkout.setdefault(checkout, []).append(path)
        ignored = set()
        for checkout, own in by_checkout.items():
            for start in range(0, len(own), PATHS_IN_A_QUESTION):
                batch = own[start : start + PATHS_IN_A_QUESTION]
                # Git quotes odd names, so the answers are matched by their order. `::` says that no rule fits.
                answer = self._host.git.ask(checkout, "check-ignore", "--verbose", "--non-matching", "--", *batch)
                lines = (answer or "").split("\n")
                ignored |= {path for path, line in zip(batch, lines, strict=False) if re.match(r".+?:\d+:[^!]", line)}
        return ignored

    def _data(self, state: State) -> bytes:
        """Empty unless the journal has a copy that is quick to read."""
        if state.size > MAX_TEXT_BYTES or not self._contents.has_copy(state.content):
            return b""
        return dict(self._contents.read([state.content])).get(state.content, b"")

    def _loss(self, path: str, fate: Fate, *, is_held: bool, commits: int = 0) -> LostWork:
        return LostWork(self._call.id, self._label, path, fate, is_held, self._call.in_background, commits)

    @cached_property
    def _label(self) -> str:
        return label_of(self._call.flight)
