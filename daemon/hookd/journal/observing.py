"""A call's recorded changes, as the policies get to see them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

from hookd.host import Host
from hookd.journal.attribution import Recorded
from hookd.journal.contents import StoredContent
from hookd.journal.lost_work import lost_work
from hookd.journal.open_calls import OpenCall
from hookd.journal.states import State
from hookd.model.effects import Action
from hookd.model.observed import CallInFlight, Change, Observation, Version

if TYPE_CHECKING:
    from hookd.journal.recording import Recording

# Past this many, only the guarded and the predicted files are handed on, so that judging ends in time.
MAX_CHANGES = 2000


def observation_of(
    recording: Recording,
    own: OpenCall | None,
    found: Sequence[tuple[OpenCall, list[Recorded]]],
    candidates: Sequence[CallInFlight],
    host: Host,
) -> Observation:
    """`found` has each call that changed something, with its changes."""
    ends: dict[str, tuple[State | None, State | None]] = {}
    for _, recorded in found:
        for change in recorded:
            if not change.is_reported:
                before = ends[change.path][0] if change.path in ends else _as_file(change.before)
                ends[change.path] = before, _as_file(change.after)
    paths = sorted(path for path, (before, after) in ends.items() if before != after)
    if len(paths) > MAX_CHANGES:
        predicted = own.flight.predicted if own else frozenset()
        in_turns = chain.from_iterable(recording.tracker.in_turns(paths))
        paths = [path for path in in_turns if path in predicted or recording.tracker.tree.coverage.is_guarded(path)]

    # A read-only call that overlapped another is no candidate, so a change then gets only a warning.
    is_candidate = own is not None and (own.flight.may_write or not found or any(call is own for call, _ in found))
    others = {id(flight): flight for flight in candidates if not (own and flight is own.flight)}
    return Observation(
        changes=tuple(_change(path, *ends[path], recording.folder) for path in paths),
        own=own.flight if own and is_candidate else None,
        others=tuple(others.values()) if paths else (),
        is_complete=bool(own and not own.flight.is_exact and (own.flight.may_write or recording.tracker.is_watched)),
        call_ids=tuple(call.id for call, _ in found),
        losses=tuple(loss for call, recorded in found for loss in lost_work(recording, call, recorded, host)),
    )


def _as_file(state: State | None) -> State | None:
    return state if state and state.is_file else None


def _change(path: str, before: State | None, after: State | None, folder: str) -> Change:
    if before is None:
        return Change(path, Action.CREATE)
    version = Version(before.mode, before.size, None if before.is_unread else StoredContent(folder, before.content))
    if after is None:
        return Change(path, Action.DELETE, version)
    return Change(path, Action.CHANGE_MODE if before.content == after.content else Action.EDIT, version)
