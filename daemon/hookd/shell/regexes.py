"""Users' regular expressions, compiled by re2 so that matching takes linear time."""

import re
from functools import lru_cache
from typing import Any

import re2

from hookd.model.effects import HOLE

Regex = Any  # re2 ships no types

MAX_PATTERN_CHARACTERS = 10_000

_TOKEN = re.compile(r"[\w /:=-]{3,}+|\\.|\[\^?+\]?+(?:\[:\w+:\]|[^\]]){0,500}+\]|.", re.DOTALL)
# Most patterns are plain words, perhaps with `.*` in them, and alternatives of these. In basic and in extended syntax:
_ALTERNATIVES = [re.compile(rf"(?:[\w /:=\"'-]++|\.\*?+|{bar})*+") for bar in (r"\\\|", r"\|")]
_BRACKET_MEMBER = re.compile(r"\[:\w+:\]|[\\\[\]]")
_SWITCHABLE = frozenset("(){}|+?")  # operators when bare in extended syntax, and after a backslash in basic syntax
_GNU_ESCAPES = {"<": r"\b", ">": r"\b", "`": "^", "'": "$"} | {letter: f"\\{letter}" for letter in "wWsSbBnt"}
_ESCAPES = {ord(special): f"\\{special}" for special in "\\.+*?()|[]{}^$"}

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_POSIX_OPTIONS = re2.Options()
_POSIX_OPTIONS.log_errors = False
_POSIX_OPTIONS.longest_match = True


def matchable(text: str) -> str:
    """re2 takes only valid Unicode."""
    return text if text.isascii() else text.encode(errors="replace").decode()


@lru_cache(maxsize=256)
def compile_regex(pattern: str, *, ignore_case: bool = False, longest: bool = False) -> Regex | None:
    """A pattern in Perl's syntax. None if it is unknown, faulty or beyond re2."""
    if HOLE in pattern or len(pattern) > MAX_PATTERN_CHARACTERS:
        return None
    try:
        return re2.compile("(?i)" * ignore_case + matchable(pattern), _POSIX_OPTIONS if longest else _OPTIONS)
    except re2.error:
        return None


def compile_posix(pattern: str, *, extended: bool = False, ignore_case: bool = False) -> Regex | None:
    """A POSIX pattern with GNU's additions. Groups keep their numbers."""
    translated = translate_posix(pattern, extended=extended)
    return None if translated is None else compile_regex(translated, ignore_case=ignore_case, longest=True)


def literal(text: str) -> str:
    return text.translate(_ESCAPES)


def has_capitals(pattern: str) -> bool:
    """What makes a "smart case" search mind case."""
    return any(map(str.isupper, re.sub(r"\\.", "", pattern)))


def translate_posix(pattern: str, *, extended: bool = False) -> str | None:
    """The same pattern in Perl's syntax. None for back-references and for escapes that programs disagree on."""
    if len(pattern) > MAX_PATTERN_CHARACTERS or "[[=" in pattern or "[[." in pattern:
        return None
    if _ALTERNATIVES[extended].fullmatch(pattern):
        return pattern.replace("\\|", "|")
    tokens, parts = _TOKEN.findall(pattern), list[str]()
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        last = token[-1]
        is_first = not parts or parts[-1] in ("(", "|")
        if token[0] == "[" and len(token) > 1:
            parts.append(f"[{_BRACKET_MEMBER.sub(_bracket_member, token[1:-1])}]")
        elif last in _SWITCHABLE:
            parts.append(last if extended == (len(token) == 1) else literal(last))
        elif len(token) == 2:
            if last.isalnum() and last not in _GNU_ESCAPES:
                return None
            parts.append(_GNU_ESCAPES.get(last) or literal(last))
        elif token == "," and parts[-1:] == ["{"]:
            parts.append("0,")
        else:
            parts.append(token if extended or _is_basic_operator(token, is_first, parts, following) else literal(token))
    return "".join(parts)


def _is_basic_operator(token: str, is_first: bool, before: list[str], following: str) -> bool:
    match token:
        case "^":
            return is_first
        case "$":
            return following in ("", r"\)", r"\|")
        case "*":
            return not is_first and before[-1] != "^"
    return token in ".["


def _bracket_member(match: re.Match[str]) -> str:
    return match[0] if len(match[0]) > 1 else f"\\{match[0]}"
