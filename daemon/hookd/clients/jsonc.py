"""Settings in JSON with comments, which a change has to leave where they are."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*+"?)|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_SEPARATORS = re.compile(r"[\s\ufeff,:]*")
_decoder = json.JSONDecoder()


class _Member(NamedTuple):
    key: str  # empty in a list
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
    """The text of an object, changed only where `values` differ. What is added can be taken out without a trace."""
    return _updated_object(text, _skip(without_comments(text), 0), values, depth=0)


def _updated_object(text: str, start: int, wanted: dict[str, Any], depth: int) -> str:
    """Works from the last member back, so that the places of the earlier ones hold."""
    kept = set()
    for member in reversed(list(_members(without_comments(text), start))):
        if member.key in kept:
            continue  # A later member has the same key, and hides this one.
        match member.value, wanted.get(member.key):
            case old, new if old == new and member.key in wanted:
                pass
            case dict(), dict(new):
                text = _updated_object(text, member.value_start, new, depth + 1)
            case list(), list(new):
                text = _updated_list(text, member.value_start, new, depth + 1)
            case _:
                text = _without(text, member, depth)
                continue
        kept.add(member.key)
    for place, (key, value) in enumerate(wanted.items()):
        if key not in kept:
            text = _with(text, start, place, f"{json.dumps(key)}: ", value, depth)
    return text


def _updated_list(text: str, start: int, wanted: list[Any], depth: int) -> str:
    members = list(_members(without_comments(text), start))
    old, new = ([json.dumps(item, sort_keys=True) for item in items] for items in ([m.value for m in members], wanted))
    for tag, first, last, new_first, new_last in reversed(SequenceMatcher(a=old, b=new, autojunk=False).get_opcodes()):
        if tag != "equal":
            for member in reversed(members[first:last]):
                text = _without(text, member, depth)
            for place, item in enumerate(wanted[new_first:new_last], first):
                text = _with(text, start, place, "", item, depth)
    return text


def _members(plain: str, start: int) -> Iterator[_Member]:
    position = _skip(plain, start + 1)
    while plain[position] not in "]}":
        key, value_start = "", position
        if plain[start] == "{":
            key, key_end = _decoder.raw_decode(plain, position)
            value_start = _skip(plain, key_end)
        value, end = _decoder.raw_decode(plain, value_start)
        yield _Member(key, value, position, value_start, end)
        position = _skip(plain, end)


def _with(text: str, start: int, place: int, label: str, value: object, depth: int) -> str:
    """With a new member at that place in the object or list. Each comment stays beside its own member."""
    plain = without_comments(text)
    members = list(_members(plain, start))
    written = f"\n{label}{json.dumps(value, indent=_indent(plain))}".replace("\n", _line_break(plain, depth + 1))
    if place < len(members) or not members:
        after = len(plain[: members[place].start].rstrip()) if members else start + 1
        return text[:after] + written + ("," if members else _line_break(plain, depth)) + text[after:]
    end = members[-1].end
    after = len(text[: _skip(plain, end)].rstrip())
    return f"{text[:end]},{text[end:after]}{written}{text[after:]}"


def _without(text: str, member: _Member, depth: int) -> str:
    plain = without_comments(text)
    previous, following = len(plain[: member.start].rstrip()) - 1, len(plain) - len(plain[member.end :].lstrip())
    before, after = text[: member.start], text[member.end :]
    if "//" not in before[previous:] or re.match(r"[ \t]*[\r\n]", after):  # Otherwise a comment needs its line break.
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
