"""Applies a patch's hunks to a text."""

from collections.abc import Callable, Sequence

from hookd.host.budget import Budget
from hookd.model.effects import Hunk

_COMPARISONS: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)


def apply_hunks(text: str, hunks: Sequence[Hunk], budget: Budget) -> str | None:
    """None if a hunk fits nowhere."""
    lines = text.removesuffix("\n").split("\n") if text else []
    result: list[str] = []
    appended: list[str] = []
    copied = position = 0
    for hunk in hunks:
        budget.check()
        for anchor in hunk.anchors:
            if (found := _find(lines, [anchor], position)) is None:
                return None
            position = found + 1
        if not (old := hunk.without("+")):
            appended += hunk.without("-")
            continue
        found = _find(lines, old, max(position, len(lines) - len(old)) if hunk.at_end else position)
        if found is None:
            return None
        result += lines[copied:found] + hunk.without("-")
        copied = position = found + len(old)
    return "".join(f"{line}\n" for line in result + lines[copied:] + appended)


def _find(lines: list[str], wanted: list[str], start: int) -> int | None:
    for simplify in _COMPARISONS:
        text, part = ("\n".join(["", *map(simplify, some), ""]) for some in (lines[start:], wanted))
        if (offset := text.find(part)) >= 0:
            return start + text.count("\n", 0, offset)
    return None
