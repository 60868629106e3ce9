"""The lines in which two texts differ, by Myers's algorithm. difflib takes quadratic time on a file with many edits."""

import io
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from hookd.model.text import unchanged_ends

CONTEXT_LINES = 3
# After so many edits the search goes on from its best point. The result is still right, but may not be the shortest.
MAX_SEARCHED_EDITS = 400

# Where a run of equal lines starts in the old text and in the new one, and its length.
Match = tuple[int, int, int]
# The old text's lines from the first to the second give way to the new text's from the third to the fourth.
Edit = tuple[int, int, int, int]


class Hunk(Struct, frozen=True):
    old: range  # counted from 0
    new: range
    lines: list[tuple[str, bytes]]  # each is " ", "-" or "+", and the line with its newline if it has one

    @property
    def header(self) -> str:
        return f"@@ -{_span(self.old)} +{_span(self.new)} @@"


def hunks_between(before: bytes, after: bytes) -> list[Hunk]:
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    groups: list[list[Edit]] = []
    for edit in _edits(old, new):
        if groups and edit[0] - groups[-1][-1][1] <= 2 * CONTEXT_LINES:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return [_hunk(group, old, new) for group in groups]


def _span(lines: range) -> str:
    return str(lines.stop) if len(lines) == 1 else f"{lines.start + bool(lines)},{len(lines)}"


def _hunk(edits: list[Edit], old: list[bytes], new: list[bytes]) -> Hunk:
    lead, trail = min(CONTEXT_LINES, edits[0][0]), min(CONTEXT_LINES, len(old) - edits[-1][1])
    old_span = range(edits[0][0] - lead, edits[-1][1] + trail)
    lines, position = [], old_span.start
    for old_start, old_end, new_start, new_end in edits:
        lines += [(" ", line) for line in old[position:old_start]]
        lines += [("-", line) for line in old[old_start:old_end]]
        lines += [("+", line) for line in new[new_start:new_end]]
        position = old_end
    lines += [(" ", line) for line in old[position : old_span.stop]]
    return Hunk(old_span, range(edits[0][2] - lead, edits[-1][3] + trail), lines)


def _edits(old: list[bytes], new: list[bytes]) -> Iterator[Edit]:
    head, tail = unchanged_ends(old, new)
    old_end, new_end = len(old) - tail, len(new) - tail
    # A line that only one side has cannot match, and most edits are of that kind.
    common = set(old[head:old_end]).intersection(new[head:new_end])
    old_kept = [number for number in range(head, old_end) if old[number] in common]
    new_kept = [number for number in range(head, new_end) if new[number] in common]
    matches = _matches([old[number] for number in old_kept], [new[number] for number in new_kept])
    pairs = [(old_kept[x + step], new_kept[y + step]) for x, y, length in matches for step in range(length)]

    old_start = new_start = head
    for x, y in (*pairs, (old_end, new_end)):
        if x > old_start or y > new_start:
            yield old_start, x, new_start, y
        old_start, new_start = x + 1, y + 1


class _Path(Struct, gc=False):
    """A way through both texts up to their lines `x` and `y`, which ends with `length` equal lines."""

    x: int
    y: int
    length: int
    earlier: "_Path | None"

    def has_reached(self, old: Sequence[bytes], new: Sequence[bytes]) -> bool:
        return self.x >= len(old) and self.y >= len(new)


def _matches(old: Sequence[bytes], new: Sequence[bytes]) -> list[Match]:
    if len(old) + len(new) <= MAX_SEARCHED_EDITS or _search(old, new, 0, 0).has_reached(old, new):
        return _searched_matches(old, new)
    # The search cannot see past a long block that has moved, so it runs only between the anchors.
    matches: list[Match] = []
    x = y = 0
    for end_x, end_y in (*_anchors(old, new), (len(old), len(new))):
        matches += [(x + dx, y + dy, length) for dx, dy, length in _searched_matches(old[x:end_x], new[y:end_y])]
        matches.append((end_x, end_y, 1))
        x, y = end_x + 1, end_y + 1
    return matches[:-1]


def _anchors(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """As in patience diff: the most lines that each text has just once, and both in the same order."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {line: y for y, line in enumerate(new) if old_counts[line] == new_counts[line] == 1}
    ends: list[_Path] = []  # for each length, the chain of anchors that ends earliest
    for x, line in enumerate(old):
        if (y := places.get(line)) is not None:
            length = bisect_left(ends, y, key=lambda path: path.y)
            ends[length : length + 1] = [_Path(x, y, 0, ends[length - 1] if length else None)]
    anchors, path = [], ends[-1] if ends else None
    while path:
        anchors.append((path.x, path.y))
        path = path.earlier
    return anchors[::-1]


def _searched_matches(old: Sequence[bytes], new: Sequence[bytes]) -> list[Match]:
    matches: list[Match] = []
    x = y = 0
    while x < len(old) and y < len(new):
        end = _search(old, new, x, y)
        found, path = [], end
        while path.earlier:
            found.append((path.x - path.length, path.y - path.length, path.length))
            path = path.earlier
        matches += [(x, y, path.length), *reversed(found)]
        x, y = end.x, end.y
    return matches


def _search(old: Sequence[bytes], new: Sequence[bytes], start_x: int, start_y: int) -> _Path:
    """The path to both ends with the fewest edits, or else the one that gets furthest."""
    old_length, new_length = len(old), len(new)

    def follow(x: int, y: int, earlier: _Path | None) -> _Path:
        first = x
        while x < old_length and y < new_length and old[x] == new[y]:
            x, y = x + 1, y + 1
        return _Path(x, y, x - first, earlier)

    paths = [follow(start_x, start_y, None)]  # one for each diagonal that so many edits can reach
    for _ in range(MAX_SEARCHED_EDITS):
        for path in paths:
            if path.has_reached(old, new):
                return path
        between = [
            follow(left.x + 1, left.y, left) if left.x >= right.x else follow(right.x, right.y + 1, right)
            for left, right in pairwise(paths)
        ]
        first, last = paths[0], paths[-1]
        paths = [follow(first.x, first.y + 1, first), *between, follow(last.x + 1, last.y, last)]
    return max(paths, key=lambda path: min(path.x, old_length) + min(path.y, new_length))
