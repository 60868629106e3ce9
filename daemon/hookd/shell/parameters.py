"""The text operators of `${...}`."""

from collections.abc import Callable

from hookd.model.effects import HOLE
from hookd.shell.globs import has_wildcard, matcher, unescape

# Matching tries every prefix or slice, so longer values are called unknown.
MAX_MATCHED_CHARACTERS = 400
MAX_VALUE_CHARACTERS = 4 << 20

_CASES: dict[str, Callable[[str], str]] = {
    "^^": str.upper,
    ",,": str.lower,
    "^": lambda text: text[:1].upper() + text[1:],
    ",": lambda text: text[:1].lower() + text[1:],
}


def transform(value: str, operator: str, pattern: str, replacement: str) -> str:
    if operator in _CASES and not pattern:
        return _CASES[operator](value)
    if HOLE in value or HOLE in pattern:
        return _keep_folder(value, operator)
    if operator == "//" and len(value) * len(replacement) > MAX_VALUE_CHARACTERS:
        return HOLE
    if operator in ("/", "//") and not has_wildcard(pattern):
        return value.replace(unescape(pattern), replacement, 1 if operator == "/" else -1) if pattern else value
    if len(value) > MAX_MATCHED_CHARACTERS:
        return HOLE
    matches = matcher(pattern)
    shortest_first = range(len(value) + 1)
    match operator:
        case "#" | "##" | "/#":
            ends = shortest_first if operator == "#" else reversed(shortest_first)
            return next((replacement + value[end:] for end in ends if matches(value[:end])), value)
        case "%" | "%%" | "/%":
            starts = reversed(shortest_first) if operator == "%" else shortest_first
            return next((value[:start] + replacement for start in starts if matches(value[start:])), value)
        case "/" | "//":
            return _substitute(value, matches, replacement, everywhere=operator == "//")
    return HOLE


def _keep_folder(value: str, operator: str) -> str:
    """Cutting an ending off `build/…` leaves a path in `build`."""
    return value.partition(HOLE)[0] + HOLE if operator in ("%", "/%") and HOLE in value else HOLE


def _substitute(value: str, matches: Callable[[str], bool], replacement: str, *, everywhere: bool) -> str:
    result, start = [], 0
    while start < len(value):
        end = next((end for end in range(len(value), start, -1) if matches(value[start:end])), None)
        result.append(value[start] if end is None else replacement)
        start = end or start + 1
        if end and not everywhere:
            break
    return "".join(result) + value[start:]


def slice_bounds(size: int, offset: int, length: int | None) -> slice:
    start = offset if offset >= 0 else size + offset if -offset <= size else size
    return slice(start, None if length is None else start + length if length >= 0 else size + length)
