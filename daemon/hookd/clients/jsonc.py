"""Settings in JSON with comments, which a change has to leave where they are."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*+"?)|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_SEPARATORS = re.compile(r"[\s\ufeff,:]*")
_decoder = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | None  # None in a list
    value: Any
    start: int
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """Spaces take their place, so every position stays the same."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub("[^\r\n]", " ", found[0]), text)


def values_in(text: str) -> dict[str, Any]:
    """A text that is no object has none."""
    try:
        values = json.loads(without_comments(text).removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}


def setting(values: Any, name: str) -> Any:
    """By its dotted name. None if it is not set."""
    for key in name.split("."):
        values = values.get(key) if isinstance(values, dict) else None
    return values


def with_values(text: str, values: dict[str, Any]) -> str:
    """The text of an object, changed only where `values` differ. New members go first, and go without a trace."""
    return _updated(text, _skip(without_comments(text), 0), values, depth=0)


def _updated(text: str, start: int, wanted: Any, depth: int) -> str:
    """Works from the last member back, so that the places of the earlier ones hold."""
    missing = list(wanted.items()) if isinstance(wanted, dict) else [(None, item) for item in wanted]
    for member in reversed(list(_members(without_comments(text), start))):
        if (member.key, member.value) in missing:
            missing.remove((member.key, member.value))
        elif member.key is None:
            text = _without(text, member, depth)
        elif member.key in wanted and (member.key, wanted[member.key]) not in missing:
            continue  # A later member has the same key, and hides this one.
        elif isinstance(member.value, dict | list) and isinstance(wanted.get(member.key), type(member.value)):
            missing.remove((member.key, wanted[member.key]))
            text = _updated(text, member.value_start, wanted[member.key], depth + 1)
        else:
            text = _without(text, member, depth)
    for key, value in reversed(missing):
        text = _with_first(text, start, key, value, depth)
    return text


def _members(plain: str, start: int) -> Iterator[_Member]:
    position = _skip(plain, start + 1)
    while plain[position] not in "]}":
        key, value_start = None, position
        if plain[start] == "{":
            key, key_end = _decoder.raw_decode(plain, position)
            value_start = _skip(plain, key_end)
        value, end = _decoder.raw_decode(plain, value_start)
        yield _Member(key, value, position, value_start, end)
        position = _skip(plain, end)


def _with_first(text: str, start: int, key: str | None, value: object, depth: int) -> str:
    plain = without_comments(text)
    written = ("" if key is None else f"{json.dumps(key)}: ") + json.dumps(value, indent=_indent(plain))
    member = f"\n{written}".replace("\n", _line_break(plain, depth + 1))
    is_alone = plain[_skip(plain, start + 1)] in "]}"
    return text[: start + 1] + member + (_line_break(plain, depth) if is_alone else ",") + text[start + 1 :]


def _without(text: str, member: _Member, depth: int) -> str:
    plain = without_comments(text)
    previous, following = len(plain[: member.start].rstrip()) - 1, len(plain) - len(plain[member.end :].lstrip())
    before, after = text[: member.start], text[member.end :]
    if len(before.rstrip()) == previous + 1:  # Otherwise a comment needs its line break.
        before = before.rstrip()
    if plain[following] == ",":
        return before + text[member.end : following] + text[following + 1 :]
    if plain[previous] == ",":
        return before[:previous] + before[previous + 1 :] + after
    return before + after.removeprefix(_line_break(plain, depth))


def _line_break(plain: str, depth: int) -> str:
    return ("\r\n" if "\r\n" in plain else "\n") + _indent(plain) * depth


def _indent(plain: str) -> str:
    found = re.match(r'[\s\ufeff]*\{\s*\n([ \t]+)"', plain)
    return found[1] if found else "  "


def _skip(plain: str, position: int) -> int:
    separators = _SEPARATORS.match(plain, position)
    return separators.end() if separators else position
