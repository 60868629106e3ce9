"""What one path would hold without the selected changes, and with everyone else's."""

import stat
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from hookd.journal.history import PathChange
from hookd.journal.states import State

# From the base, ours and theirs to the merged file, if the merge is clean.
Merge = Callable[[State, State, State], State | None]


class Conflict(Exception):
    """Someone else's change is in the way. Its text says which."""


def rewind(changes: Sequence[PathChange], now: State | None, merge: Merge, *, force: bool) -> State | None:
    """`changes` are newest first. With `force`, a change in the way is dropped. Without, it raises `Conflict`."""
    state, position = now, 0
    while position < len(changes):
        if state == changes[position].after:
            state, position = changes[position].before, position + 1
        elif (resumed := _already_undone(changes, position, state)) is not None:
            position = resumed
        else:
            end = _end_of_run(changes, position)
            before = changes[end - 1].before
            try:
                state = _revert(before, changes[position].after, state, merge)
            except Conflict:
                if not force:
                    raise
                state = before
            position = end
    return state


def _already_undone(changes: Sequence[PathChange], position: int, state: State | None) -> int | None:
    """Where to go on if the path is back at an earlier point."""
    for index in range(position, len(changes)):
        if changes[index].after == state:
            return index
        if changes[index].before == state:
            return index + 1
    return None


def _end_of_run(changes: Sequence[PathChange], position: int) -> int:
    """Changes with nobody else's between them take one merge."""
    end = position + 1
    while end < len(changes) and changes[end].after == changes[end - 1].before:
        end += 1
    return end


def _revert(before: State | None, after: State | None, now: State | None, merge: Merge) -> State | None:
    if before == after:
        return now
    if now is None:
        if before and before.is_file and not (after and after.content == before.content):
            raise Conflict("someone else has deleted it")
        return None
    if _kind(now) != _kind(after):
        if now.is_folder and before and before.is_folder:
            return now
        raise Conflict("someone else has put something there")
    assert after
    if _kind(before) != _kind(after):
        if now.content != after.content:
            raise Conflict("someone else has changed it")
        return before
    assert before
    changed_bits = before.mode ^ after.mode
    mode = now.mode & ~changed_bits | before.mode & changed_bits
    if now.content == after.content:
        return replace(before, mode=mode)
    if before.content in (after.content, now.content):
        return replace(now, mode=mode)
    merged = merge(after, now, before) if stat.S_ISREG(now.mode) else None
    if merged is None:
        raise Conflict("someone else has changed it, and the two changes cannot be merged")
    return replace(merged, mode=mode)


def _kind(state: State | None) -> int | None:
    return stat.S_IFMT(state.mode) if state else None
