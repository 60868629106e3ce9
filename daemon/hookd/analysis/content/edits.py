"""A quick and rough comparison of two texts. It may call more lines changed than are, but never fewer."""

from typing import NamedTuple

from hookd.model.text import unchanged_ends

MAX_STRETCHES = 20
MAX_LINES_REMOVED = 100  # at one place, if the comparison is to find its way back


class Stretch(NamedTuple):
    row: int  # in the new text, from 0
    removed: list[bytes]
    added: list[bytes]


def changed_stretches(old: list[bytes], new: list[bytes]) -> list[Stretch] | None:
    """In order. None if the texts have little in common."""
    shared = set(old).intersection(new)
    if sum(map(shared.__contains__, new)) < len(new) / 2:
        return None
    stretches: list[Stretch] = []
    row = 0
    while old != new:
        head, tail = unchanged_ends(old, new)
        row, old, new = row + head, old[head : len(old) - tail], new[head : len(new) - tail]
        removed, added = _meeting_point(old, new, shared) if len(stretches) < MAX_STRETCHES else (len(old), len(new))
        stretches.append(Stretch(row, old[:removed], new[:added]))
        row, old, new = row + added, old[removed:], new[added:]
    return stretches


def _meeting_point(old: list[bytes], new: list[bytes], shared: set[bytes]) -> tuple[int, int]:
    """How many lines of each come before the next one that they share. A blank line or a bracket would mislead."""
    near = old[:MAX_LINES_REMOVED]
    for added, line in enumerate(new):
        if line in shared and len(line.strip()) > 1 and line in near:
            return near.index(line), added
    return len(old), len(new)
