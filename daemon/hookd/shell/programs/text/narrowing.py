"""How filters narrow a view. A program that computes something from its input passes no view on."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from hookd.model.views import Lines, Matches, View

Narrow = Callable[[View], View | None]

_SED_RANGE = re.compile(r"\s*(\d{1,9})(?:,(\+?)(\d{1,9}|\$))?\s*p[;\s]*(?:\d+q[;\s]*)?")
_AWK_RANGE = re.compile(r"\s*NR *(?:>=|==) *(\d{1,9})(?: *(?:&& *NR *<=|, *NR *==) *(\d{1,9}))\s*(?:\{.*)?", re.DOTALL)
_AWK_COMPUTES = re.compile(r"\bEND\b|\+=|\+\+|\blength\b|\$[1-9N]")


def unchanged(view: View) -> View:
    return view


def of_lines(view: View) -> View | None:
    """For a filter that rewrites lines: a file's own text is still being read, but a list is being worked on."""
    return view if isinstance(view, Lines) else None


def span(first: int, count: int | None) -> Narrow:
    """`count` lines from line `first`, which below zero counts from the end."""

    def narrow(view: View) -> View:
        if isinstance(view, Matches) and first == 1 and not view.is_filtered:
            return replace(view, limit=count)
        if not isinstance(view, Lines):
            return view
        if first > 0:
            left = None if view.count is None else max(view.count - first + 1, 1)
            return Lines(view.first + first - 1, min(filter(None, (left, count)), default=None))
        if view.count is None:
            return Lines(max(first, view.first) if view.first < 0 else first)
        return Lines(view.first + max(view.count + first, 0), min(view.count, -first))

    return narrow


def by_head_or_tail(name: str, amount: str, count: int | None) -> Narrow:
    if not count or (name == "head" and count < 0):
        return unchanged
    if name == "head":
        return span(1, count)
    return span(count if amount[0] == "+" else -abs(count), None)


def by_sed(script: str, *, quiet: bool) -> Narrow:
    if not (found := quiet and _SED_RANGE.fullmatch(script)):
        return of_lines
    first, plus, last = max(int(found[1]), 1), found[2], found[3] or found[1]
    return span(first, None if last == "$" else max(int(last) + 1 - (0 if plus else first), 1))


def by_awk(code: str) -> Narrow | None:
    if _AWK_COMPUTES.search(code):
        return None
    found = _AWK_RANGE.fullmatch(code)
    return span(max(int(found[1]), 1), max(int(found[2]) - int(found[1]) + 1, 1)) if found else of_lines
