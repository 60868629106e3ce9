"""Patterns as people write them, turned into the gitignore lines that they mean."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from hookd.config.patterns import literal_start
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.model.effects import HOLE
from hookd.model.paths import is_within, relative
from hookd.shell.braces import expand_braces
from hookd.shell.syntax.nodes import Text

MAX_EXPANSIONS = 1000

_HOME = re.compile(r"^(?:\$HOME|\$\{HOME\})(?=/|$)")
_PROJECT_VARIABLE = "(?:[A-Z]+_PROJECT_DIR|PWD)"  # each client has its own, and one profile serves them all
_PROJECT = re.compile(rf"^(?:\.|\${_PROJECT_VARIABLE}|\$\{{{_PROJECT_VARIABLE}\}})(?=/|$)")
_BRACES = re.compile(r"\{[^{}]*+\}")


def is_negation(line: str) -> bool:
    return line.lstrip().startswith("!")


def normalized(lines: Iterable[str]) -> list[str]:
    """The lines without stray spaces and slashes, and with braces expanded. `$HOME` becomes `~`."""
    return [sign + _normalized(choice) for sign, body in map(_split_sign, lines) for choice in _expansions(body)]


def has_too_many_expansions(line: str) -> bool:
    return len(_expansions(line)) > MAX_EXPANSIONS or any(HOLE in choice for choice in _expansions(line))


def below(root: str, lines: Sequence[str], host: Host) -> list[str]:
    """The normalized lines, with each absolute pattern that leads into `root` made relative to it."""
    return [sign + (inside(root, body, host) or body) for sign, body in map(_split_sign, lines)]


def inside(root: str, pattern: str, host: Host) -> str | None:
    """The part of an absolute or `~/` pattern below `root`, or below its place in the main checkout."""
    if not (pattern.startswith("/") or is_from_home(pattern)):
        return None
    pattern = host.expand_home(pattern)
    names, tops = pattern.split("/"), (root, host.in_main_checkout(root))
    for length in range(2, literal_start(pattern).count("/") + 3):
        spelled = "/".join(names[:length])
        folder = host.files.resolve(spelled)
        if top := next((top for top in tops if top != "/" and is_within(folder, top)), None):
            if host.files.exists(root + spelled):
                return None  # as with /app/app: git's reading has a match, and stands
            rest = "/".join(filter(None, (relative(folder, top), "/".join(names[length:]))))
            return f"/{rest or '*'}"
    return None


def is_from_home(pattern: str) -> bool:
    return pattern == "~" or pattern.startswith("~/")


def _split_sign(line: str) -> tuple[str, str]:
    line = line.lstrip()
    return ("!", line[1:].lstrip()) if line.startswith("!") else ("", line)


def _expansions(pattern: str) -> list[str]:
    """The brace expansions of a pattern, and the pattern itself, since a file's name may hold braces."""
    if "{" not in pattern:
        return [pattern]
    compact = _BRACES.sub(lambda group: re.sub(r"(?<=[{,])\s+|\s+(?=[,}])", "", group[0]), pattern)
    expanded = map(_joined, islice(expand_braces(list(_parts(compact)), Budget(math.inf)), MAX_EXPANSIONS + 1))
    return list(dict.fromkeys([pattern, *(re.sub("^[!#]", r"\\\g<0>", choice) for choice in expanded if choice)]))


def _parts(pattern: str) -> Iterator[Text]:
    for index, piece in enumerate(re.split(r"(\\.|\$\{\w+\})", pattern)):
        yield Text(piece, quoted=index % 2 == 1)


def _joined(parts: Iterable[object]) -> str:
    return "".join(part.value for part in parts if isinstance(part, Text))


def _normalized(pattern: str) -> str:
    if not pattern.endswith("\\ "):
        pattern = pattern.rstrip()
    pattern = _PROJECT.sub("/", _HOME.sub("~", pattern))
    pattern = re.sub(r"/(?:\.?/)+|/\.$", "/", pattern)
    return "/*" if pattern == "/" else pattern
