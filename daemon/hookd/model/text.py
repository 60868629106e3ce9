"""Small helpers for messages."""

import re
from collections.abc import Sequence

from hookd.model.effects import HOLE

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text as one line, with the characters that a terminal would obey escaped."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text).replace(HOLE, "…")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def words_of(name: str) -> list[str]:
    """In lower case, from a name such as `deleteVolume`, `delete_volume` or `DELETE-VOLUME`."""
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def counted(number: int, noun: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number} {plural or noun + 's'}"


def size_of(byte_count: float) -> str:
    """Such as "3.5 MB"."""
    for unit, size in (("GB", 1 << 30), ("MB", 1 << 20), ("kB", 1 << 10)):
        if byte_count >= size:
            return f"{round(byte_count / size, 1):g} {unit}"
    return counted(int(byte_count), "byte")


def some_of(names: Sequence[str], shown: int = 3) -> str:
    """A list for a message, such as "a, b, c and 4 more"."""
    head = list(names[:shown])
    if len(names) > shown:
        head.append(f"{len(names) - shown} more")
    return " and ".join(filter(None, (", ".join(head[:-1]), head[-1])))


def unchanged_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many lines two texts share at their start, and how many more at their end."""
    head = _common_length(old, new)
    return head, _common_length(old[head:][::-1], new[head:][::-1])


def _common_length(one: Sequence[object], other: Sequence[object]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(one), len(other)))
