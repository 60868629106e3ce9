"""Applies a patch's hunks to a text."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from hookd.host.budget import Budget
from hookd.model.hunks import Diff, Hunk, HunkRules, Insertion

_BYTE_ORDER_MARK = "\ufeff"
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys((*range(0x2010, 0x2016), 0x2212), "-")
    | dict.fromkeys(range(0x2018, 0x201C), "'")
    | dict.fromkeys(range(0x201C, 0x2020), '"')
    | dict.fromkeys((0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000), " ")
    | {0x2026: "..."}
)


class _Splice(NamedTuple):
    start: int
    end: int
    lines: list[str]


def apply_diff(text: str, diff: Diff, budget: Budget) -> str | None:
    """The new text. None if a hunk fits nowhere, or if what the client makes of it is not known."""
    budget.before_processing(len(text) + sum(len(line) for hunk in diff.hunks for line in hunk.lines))
    if text.count("\r") > text.count("\r\n"):
        return None  # some clients end a line at a lone carriage return
    lines = text.removesuffix("\n").split("\n") if text else []
    if text.startswith(_BYTE_ORDER_MARK) and _mentions(diff, lines[0][1:]):
        return None  # some clients see past the mark
    splices = _splices(_File(lines, diff.rules), diff, budget)
    if splices is None:
        return None
    result: list[str] = []
    copied = 0
    for splice in sorted(splices, key=lambda splice: splice.start):
        if splice.start < copied:
            return None
        result += lines[copied : splice.start] + splice.lines
        copied = splice.end
    return diff.rules.joined(result + lines[copied:], had_last_newline=text.endswith("\n"))


def _mentions(diff: Diff, line: str) -> bool:
    return any(line.strip() == old.strip() for hunk in diff.hunks for old in (*hunk.anchors, *hunk.old))


def _with_plain_punctuation(line: str) -> str:
    return line.strip().translate(_PLAIN_PUNCTUATION)


class _Index:
    """Finds a run of lines, comparing each as `simplify` leaves it."""

    def __init__(self, lines: list[str], simplify: Callable[[str], str]) -> None:
        simplified = list(map(simplify, lines))
        self._simplify = simplify
        self._text = "\n".join(["", *simplified, ""])
        self._offsets = list(accumulate((len(line) + 1 for line in simplified), initial=0))
        self._last = {line: number for number, line in enumerate(simplified)}

    def find(self, lines: list[str], start: int) -> int | None:
        wanted = list(map(self._simplify, lines))
        if any(self._last.get(line, -1) < start for line in wanted):
            return None  # Otherwise each hunk that needs a looser comparison would cost a pass over the file.
        offset = self._text.find("\n".join(["", *wanted, ""]), self._offsets[start])
        return None if offset < 0 else bisect_left(self._offsets, offset)


class _File:
    def __init__(self, lines: list[str], rules: HunkRules) -> None:
        self.lines = lines
        self._comparisons: tuple[Callable[[str], str], ...] = (
            (str.strip,) if rules.reindents else (str, str.rstrip, str.strip, _with_plain_punctuation)
        )
        self._indexes: dict[Callable[[str], str], _Index] = {}

    def find(self, wanted: list[str], start: int, *, at_end: bool = False) -> int | None:
        """The first match by the strictest comparison that has one."""
        if at_end:
            start = max(start, len(self.lines) - len(wanted))
        for simplify in self._comparisons:
            if simplify not in self._indexes:
                self._indexes[simplify] = _Index(self.lines, simplify)
            if (found := self._indexes[simplify].find(wanted, start)) is not None:
                return found
        return None


def _splices(file: _File, diff: Diff, budget: Budget) -> list[_Splice] | None:
    splices, position, has_appended = [], 0, False
    for hunk in diff.hunks:
        budget.check()
        for anchor in hunk.anchors:
            if (found := file.find([anchor], position)) is None:
                return None
            position = found + 1
        if not hunk.old:
            place = _place_of_insertion(file.lines, diff.rules.insertion, position if hunk.anchors else None)
            splices.append(_Splice(place, place, [line[1:] for line in hunk.lines]))
            has_appended |= place == len(file.lines)
        elif splice := _replacement(file, hunk, position, diff.rules):
            splices.append(splice)
            position = splice.end
            if position == len(file.lines) and hunk.lines[-1][0] == "+" and has_appended:
                return None  # clients differ in which of the two additions comes last
        else:
            return None
    return splices


def _place_of_insertion(lines: list[str], insertion: Insertion, after_anchor: int | None) -> int:
    if insertion is Insertion.AFTER_ANCHOR and after_anchor is not None:
        return after_anchor
    if insertion is Insertion.BEFORE_LAST_BLANK and lines[-1:] == [""]:
        return len(lines) - 1
    return len(lines)


def _replacement(file: _File, hunk: Hunk, position: int, rules: HunkRules) -> _Splice | None:
    start = file.find(hunk.old, position, at_end=hunk.at_end)
    if start is None and hunk.lines[-1] == " ":  # a blank line that only sets the hunk off from what follows
        hunk = replace(hunk, lines=hunk.lines[:-1])
        start = file.find(hunk.old, position, at_end=hunk.at_end)
    if start is None:
        return None
    found = file.lines[start : start + len(hunk.old)]
    if rules.reindents and found != hunk.old:
        return None
    return _Splice(start, start + len(found), list(_new_lines(hunk, hunk.old if rules.rewrites_context else found)))


def _new_lines(hunk: Hunk, old: list[str]) -> Iterator[str]:
    remaining = iter(old)
    for line in hunk.lines:
        text = line[1:] if line[0] == "+" else next(remaining)
        if line[0] != "-":
            yield text
