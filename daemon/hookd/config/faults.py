"""A validation error in a settings file, turned into its line, its cause and the key that was probably meant."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping

import msgspec
from msgspec import Struct

from hookd.catalogue.wrappers import Wrapper
from hookd.config.registry import Policy
from hookd.config.schema import Examples

UNKNOWN_TABLE = "unknown table"

_OTHER_TABLES: dict[str, type[Struct]] = {"examples": Examples, "wrapper": Wrapper}


class Fault(Struct, frozen=True):
    line: int | None
    cause: str
    hides_guard: bool  # files that the writer meant to guard may be open


def explain_fault(text: str, span: slice, name: str, error: str, known: Mapping[str, Policy]) -> Fault:
    policy = known.get(name)
    if name == "floor":
        cause = "`floor` belongs in the user settings" if error == UNKNOWN_TABLE else f"`floor`: {error}"
        return Fault(_line_of(text, span, name), cause, hides_guard=False)
    if error == UNKNOWN_TABLE:
        meant = _nearest(name, [*known, *_OTHER_TABLES])
        hides_guard = name == "paths" or (meant is not None and meant in known and known[meant].guards_files)
        return Fault(_line_of(text, span, name), _unknown(name, meant), hides_guard)
    cause, _, place = error.partition(" - at `$")
    key = next(reversed(re.findall(r"[a-z][\w-]*", place)), "")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        key = unknown[1]
        keys = _keys(policy.settings if policy else _OTHER_TABLES.get(name, Examples))
        cause = _unknown(key, _nearest(key, (other for other in keys if other != key)))
    elif key:
        cause = f"`{key}`: " + ("must be deny, ask, warn or off" if key == "action" else cause)
    elif named := re.match(r"`([\w-]+)`", cause):  # a policy's own check starts with the key
        key = named[1]
    heading = policy.heading if policy else "[[wrapper]]" if name == "wrapper" else f"[{name}]"
    return Fault(_line_of(text, span, name, key), f"{heading} {cause}", bool(policy and policy.guards_files))


def _unknown(key: str, meant: str | None) -> str:
    return f"unknown key `{key}`" + (f" (did you mean `{meant}`?)" if meant else "")


def _nearest(word: str, choices: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(word.lower(), list(choices), n=1)), None)


def _keys(kind: type[Struct]) -> Iterator[str]:
    for definition in msgspec.json.schema(kind)["$defs"].values():
        yield from definition.get("properties", ())


def _line_of(text: str, span: slice, *keys: str) -> int:
    """The line of the last of these nested keys. tomllib keeps no positions, so this searches for each in turn."""
    position = span.start
    for key in filter(None, keys):
        pattern = re.compile(rf"""^[^#\n]*?(?<![\w-]){re.escape(key)}["']?[ \t]*[=.\]]""", re.M)
        found = pattern.search(text, position, span.stop)
        position = found.start() if found else position
    return text.count("\n", 0, position) + 1
